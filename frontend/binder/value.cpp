#include "frontend/binder/value.h"

#include <algorithm>
#include <set>

#include "frontend/input_limits.h"
#include "frontend/refusal.h"

namespace eplc::frontend {
namespace {

using ValueKind = Value::Kind;

std::size_t count_fields(const std::vector<Member>& members) {
  std::size_t count = members.size();
  for (const Member& member : members) count += count_fields(member.value.members);
  return count;
}

/// Calls `visit` on the value and on all values in it, but for those that have no expression.
template <class V, class Visit>
void for_each_part(V& value, const Visit& visit) {
  if (value.kind != ValueKind::nested_array) visit(value);
  for (auto& member : value.members) for_each_part(member.value, visit);
}

void add_fields(const Builder& b, const Value& event, bool with_hidden, std::optional<std::uint32_t> parent,
                std::vector<ir::Field>& fields) {
  for (const Member& member : event.members) {
    if (member.hidden && !with_hidden) continue;
    const auto position = static_cast<std::uint32_t>(fields.size());
    fields.push_back({member.name, *b.as_column(usable(b, member.value).id), member.value.is_event(), parent});
    add_fields(b, member.value, with_hidden, position, fields);
  }
}

}  // namespace

const Value* Value::find(std::string_view name, bool hidden) const {
  const auto found =
      std::ranges::find_if(members, [&](const Member& m) { return m.name == name && m.hidden == hidden; });
  return found == members.end() ? nullptr : &found->value;
}

std::vector<std::string> Value::member_names() const {
  std::vector<std::string> names;
  for (const Member& member : members) {
    if (!member.hidden) names.push_back(member.name);
  }
  return names;
}

std::string describe(const Value& value) {
  if (value.is_null()) return "null";
  if (value.is_event()) return value.type.list ? "an array of events" : "an event";
  const std::string element = ir::to_string(ir::element_of(value.type));
  if (value.type.list) return "an array of " + element;
  if (value.type == ir::kDynamic) return "a dynamic value";
  return (value.type == ir::kInt ? "an " : "a ") + element;
}

Value plain(const Builder& b, ExprId id) { return {id, b.type(id)}; }

Value untyped_null(Builder& b) { return {b.null(ir::kBoolean), ir::kBoolean, ValueKind::null}; }

Value null_like(Builder& b, const Value& value) {
  Value result = value;
  for_each_part(result, [&](Value& part) { part.id = b.null(part.type); });
  return result;
}

Value event(Builder& b, std::vector<Member> members, std::string schema) {
  if (count_fields(members) > limit::kFields) {
    refuse(b.here, fmt::format("an event may have at most {} fields, those of nested events included", limit::kFields),
           "leave out those that no query reads");
  }
  return {b.boolean(true), ir::kBoolean, ValueKind::event, std::move(schema), std::move(members)};
}

void check_distinct_names(const std::vector<Member>& members) {
  std::set<std::string_view> seen;
  for (const Member& member : members) {
    if (member.hidden || seen.insert(member.name).second) continue;
    refuse(member.where, fmt::format("the name '{}' is used twice", member.name), "give one of them another name");
  }
}

Value usable(const Builder& b, const Value& value) {
  if (value.kind == ValueKind::nested_array)
    unsupported(b.here, "an array inside an array of events", "select the other fields by name");
  return value;
}

Value map(Builder& b, const Value& value, const std::function<ExprId(ExprId)>& change) {
  Value result = value;
  for_each_part(result, [&](Value& part) {
    part.id = change(part.id);
    part.type = b.type(part.id);
  });
  return result;
}

Value map_to_lists(Builder& b, const Value& value, const std::function<ExprId(ExprId)>& gather) {
  if (value.type.list) unsupported(b.here, "arrays of arrays", "keep one array for each level");
  Value flat = value;
  for_each_part(flat, [](Value& part) {
    if (part.type.list) part = {.kind = ValueKind::nested_array};
    if (part.is_null()) part.kind = ValueKind::plain;
  });
  return map(b, flat, gather);
}

Value zip(Builder& b, const Value& first, const Value& second, const std::function<ExprId(ExprId, ExprId)>& combine) {
  const std::vector<ExprId> others = exprs_of(second);
  auto other = others.begin();
  return map(b, first, [&](ExprId id) { return combine(id, *other++); });
}

bool same_shape(const Value& first, const Value& second) {
  return first.type == second.type && first.kind == second.kind &&
         std::ranges::equal(first.members, second.members, [](const Member& x, const Member& y) {
           return x.name == y.name && same_shape(x.value, y.value);
         });
}

std::vector<ExprId> exprs_of(const Value& value) {
  std::vector<ExprId> exprs;
  for_each_part(value, [&](const Value& part) { exprs.push_back(part.id); });
  return exprs;
}

Value copy(Builder& b, const Value& value, const std::string& name, Assignments& assignments) {
  if (value.kind == ValueKind::nested_array) return value;
  Value result = value;
  assignments.push_back({b.column(name, value.type), value.id});
  result.id = b.ref(assignments.back().column);
  for (Member& member : result.members) member.value = copy(b, member.value, name + "_" + member.name, assignments);
  return result;
}

Value copy_row(Builder& b, const Value& row, Assignments& assignments) {
  std::vector<Member> members = row.members;
  for (Member& member : members) member.value = copy(b, member.value, member.name, assignments);
  return event(b, std::move(members), row.schema);
}

void assign(const Builder& b, const Value& target, const Value& value, Assignments& assignments) {
  const std::vector<ExprId> columns = exprs_of(target);
  const std::vector<ExprId> parts = exprs_of(value);
  for (std::size_t i = 0; i < columns.size(); ++i) assignments.push_back({*b.as_column(columns[i]), parts[i]});
}

Value new_row(Builder& b, const Value& shape) {
  Assignments unused;
  return copy_row(b, shape, unused);
}

ir::Schema columns_of(const Builder& b, const Value& row) {
  ir::Schema columns;
  for (const ExprId id : exprs_of(row)) {
    if (const auto column = b.as_column(id)) columns.push_back(*column);
  }
  return columns;
}

std::vector<ir::Field> fields_of(const Builder& b, const Value& row, bool with_hidden) {
  std::vector<ir::Field> fields;
  add_fields(b, row, with_hidden, std::nullopt, fields);
  return fields;
}

}  // namespace eplc::frontend
