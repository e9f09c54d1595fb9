// `create schema`.
#include <algorithm>

#include "frontend/binder/statements.h"
#include "frontend/binder/types.h"

namespace eplc::frontend {
namespace {

/// A field may be declared again, with the type that it had.
void add_members(std::vector<Member>& members, const std::vector<Member>& more, ir::Span where) {
  for (const Member& member : more) {
    const auto known = std::ranges::find(members, member.name, &Member::name);
    if (member.hidden) continue;
    if (known == members.end()) {
      members.push_back(member);
    } else if (!same_shape(known->value, member.value)) {
      refuse(where,
             fmt::format("field '{}' is both {} and {}", member.name, describe(known->value), describe(member.value)),
             "rename it, or give it one type");
    }
  }
}

Value require_event_type(Binder& b, const ast::Name& name) {
  if (auto type = find_event_type(b, name)) return std::move(*type);
  if (name.text.find('.') == std::string::npos) b.unknown("schema", name, b.catalog.streams.names());
  unsupported(name.where, fmt::format("the Java class '{}'", name.text),
              "list its fields, or declare a struct in a --host header");
}

std::string timestamp_field(const Value& row, const std::optional<ast::Name>& name, std::string inherited) {
  if (!name) return inherited;
  const Value* field = row.find(name->text);
  if (field && field->is(ir::kLong)) return name->text;
  refuse(name->where, fmt::format("a timestamp must be a long field, and '{}' is not", name->text),
         field ? "declare it as long" : suggest(name->text, row.member_names()));
}

/// Readers of a type see the events of the types that inherit from it.
void inherit(Binder& b, StreamInfo& child, const ast::Name& name) {
  const StreamInfo& parent = require_stream(b, name);
  child.ancestors.push_back(parent.name);
  child.ancestors.insert(child.ancestors.end(), parent.ancestors.begin(), parent.ancestors.end());
  if (child.start_timestamp.empty()) child.start_timestamp = parent.start_timestamp;
  if (child.end_timestamp.empty()) child.end_timestamp = parent.end_timestamp;
  Value row = child.row;
  for (Member& member : row.members) member.from_wildcard = true;
  insert_into(b, child.exit, row, {name});
}

/// A variant stream has the fields that all its types share.
void declare_variant(Binder& b, const ast::CreateSchema& schema) {
  std::vector<Member> shared = require_event_type(b, schema.variants.front()).members;
  for (const ast::Name& name : schema.variants) {
    const Value type = require_event_type(b, name);
    std::erase_if(shared, [&](const Member& member) {
      const Value* other = type.find(member.name);
      return !other || !same_shape(*other, member.value);
    });
  }
  declare_source(b, schema.name, event(b, std::move(shared)));
}

}  // namespace

std::vector<Member> bind_fields(Binder& b, const std::vector<ast::Field>& fields) {
  std::vector<Member> members;
  b.for_each_reporting(fields, [&](const ast::Field& field) {
    members.push_back({field.name.text, null_of_type(b, field.type), field.name.where});
  });
  check_distinct_names(members);
  return members;
}

void bind_statement(Binder& b, const ast::CreateSchema& schema) {
  if (!schema.variants.empty()) return declare_variant(b, schema);
  std::vector<Member> members;
  for (const ast::Name& name : schema.inherits) add_members(members, require_stream(b, name).row.members, name.where);
  for (const ast::Name& name : schema.copies) add_members(members, require_event_type(b, name).members, name.where);
  add_members(members, event(b, bind_fields(b, schema.fields)).members, schema.name.where);
  StreamInfo& stream = declare_source(b, schema.name, event(b, std::move(members)));
  for (const ast::Name& name : schema.inherits) inherit(b, stream, name);
  stream.start_timestamp = timestamp_field(stream.row, schema.start_timestamp, stream.start_timestamp);
  stream.end_timestamp = timestamp_field(stream.row, schema.end_timestamp, stream.end_timestamp);
}

}  // namespace eplc::frontend
