#include "runtime/host/text/json_sheet.h"

#include <algorithm>
#include <utility>

#include "runtime/host/text/json_scanner.h"

namespace eplc::host {
namespace {

constexpr JsonKey kUnusualKey{0, JsonKey::Role::unusual};

}  // namespace

JsonScope::Member* JsonScope::member_for(std::string_view name) {
  auto found = std::find_if(members_.begin(), members_.end(), [&](const Member& each) { return each.name == name; });
  if (found == members_.end()) {
    found = std::find_if(members_.begin(), members_.end(), [&](const Member& each) {
      return each.near != Near::other_key && same_name(each.name, name);
    });
  }
  return found == members_.end() ? nullptr : &*found;
}

JsonKey JsonScope::key_for(std::string_view name) {
  Member* member = member_for(name);
  if (member == nullptr) return {};
  member->seen = true;
  return member->name == name || member->near == Near::same_key ? member->key : kUnusualKey;
}

std::uint32_t JsonScope::claim(const std::string& name, std::uint32_t spare) {
  JsonKey key = key_for(name);
  if (key.column == 0) {
    key.column = spare;
  } else {
    member_for(name)->key = kUnusualKey;
  }
  members_.insert(members_.begin(), {name, key, Near::other_key});
  return key.column;
}

JsonKey JsonScope::learn(const char* at, std::size_t size) {
  Arena memory;
  JsonScanner json(at, memory);
  if (at[size - 1] != ':' || json.peek() != '"') return kUnusualKey;
  try {
    const JsonKey key = key_for(json.scalar().text);
    spellings_.add(at, size, key);
    return key;
  } catch (const TextFault&) {
    return kUnusualKey;
  }
}

bool JsonScope::has_seen(std::string_view name) const {
  return std::any_of(members_.begin(), members_.end(),
                     [&](const Member& each) { return each.seen && each.name == name; });
}

JsonScope& JsonSheet::add_scope(const std::vector<FieldTree>& fields) {
  JsonScope& scope = scopes_.emplace_back();
  std::vector<bool> is_later_twin(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldTree& field = fields[i];
    if (field.twin != 0) is_later_twin[i + field.twin] = true;
    if (is_later_twin[i]) continue;
    const bool is_dynamic = field.info.type == core::FieldType::dynamic;
    scope.add(field.name, key_of(fields, field),
              field.twin != 0 ? JsonScope::Near::unusual
              : is_dynamic    ? JsonScope::Near::other_key
                              : JsonScope::Near::same_key);
  }
  return scope;
}

JsonKey JsonSheet::key_of(const std::vector<FieldTree>& siblings, const FieldTree& field) {
  Column column{&siblings, &field};
  if (field.wanted && field.info.is_struct && !field.info.is_list && field.twin == 0) {
    if (field.info.used) column.positions.push_back(field.position);
    return {add_column(std::move(column)), JsonKey::Role::object, &add_scope(field.members)};
  }
  for (const FieldTree& twin : siblings) {
    if (twin.name == field.name) add_used_positions(twin, column.positions);
  }
  return {column.positions.empty() ? 0 : add_column(std::move(column))};
}

std::uint32_t JsonSheet::add_column(Column column) {
  columns_.push_back(std::move(column));
  stride_ += 2;
  return static_cast<std::uint32_t>(columns_.size() - 1);
}

void JsonSheet::clear() {
  std::fill_n(bounds_.begin(), std::exchange(dirty_, 0), 0);
  rows_ = 0;
}

}  // namespace eplc::host
