// Fields, aliases, variables, and the dots, indexes and question marks after them.
#include <algorithm>

#include "frontend/binder/rows.h"
#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

namespace expr = ast::expr;

const std::string& prefix_of(const Row& row) { return row.alias.empty() ? *row.stream : row.alias; }

/// The field of that name in the streams of one scope. Several streams may not share it.
const Value* find_field(const Scope& scope, const ast::Name& name) {
  const Row* owner = nullptr;
  for (const Row& row : scope.rows) {
    if (!row.stream || !row.value.find(name.text)) continue;
    if (owner) {
      refuse(name.where,
             fmt::format("'{}' is a field of both '{}' and '{}'", name.text, prefix_of(*owner), prefix_of(row)),
             fmt::format("write {0}.{2} or {1}.{2}", prefix_of(*owner), prefix_of(row), name.text));
    }
    owner = &row;
  }
  return owner ? owner->value.find(name.text) : nullptr;
}

const Value* find_alias(const Scope& scope, const std::string& name) {
  for (const Row& row : scope.rows) {
    if (row.alias == name) return &row.value;
  }
  return nullptr;
}

/// A row by the name of its stream, if only one row is of that stream.
const Value* find_stream_row(const Scope& scope, const std::string& name) {
  for (const Scope* level = &scope; level; level = level->outer) {
    const auto is_named = [&](const Row& row) { return row.stream == name; };
    if (std::ranges::count_if(level->rows, is_named) == 1) return &std::ranges::find_if(level->rows, is_named)->value;
  }
  return nullptr;
}

const Value* find_in_scopes(Binder& b, const Scope& scope, const ast::Name& name) {
  for (const Scope* level = &scope; level; level = level->outer) {
    if (const Value* field = find_field(*level, name)) {
      if (!b.catalog.variables.find(name.text)) return field;
      refuse(name.where, fmt::format("'{}' is both a field and a variable", name.text),
             "put the stream's name before the field");
    }
    if (const Value* row = find_alias(*level, name.text)) return row;
  }
  for (const Level& level : b.current.within.levels) {
    if (std::ranges::count(level.tags, name.text) > 0) return level.properties.find(name.text);
  }
  return find_stream_row(scope, name.text);
}

Value context_properties(Binder& b, ir::Span where) {
  const ContextInfo& within = b.current.within;
  if (within.levels.empty()) refuse(where, "this statement has no context", "begin it with 'context Name'");
  if (within.levels.front().name == within.name) return within.levels.front().properties;
  std::vector<Member> members{{"name", plain(b, b.string(within.name))},
                              {"id", *within.levels.back().properties.find("id")}};
  for (const Level& level : within.levels) members.push_back({level.name, level.properties});
  return event(b, std::move(members));
}

std::optional<Value> find_global(Binder& b, const Scope& scope, const ast::Name& name) {
  if (const VariableInfo* variable = b.use(b.catalog.variables, name.text)) {
    if (variable->id) check_visible(b, b.graph.variables[*variable->id].context, name);
    return variable->value;
  }
  if (auto value = bind_declared(b, scope, name, {})) return value;
  if (auto value = defined_value(b, name, std::nullopt)) return value;
  const std::string word = lower_case(name.text);
  if (word == "current_timestamp") return plain(b, b.now());
  if (word == "context") return context_properties(b, name.where);
  const StreamInfo* stream = find_stored(b, name);
  if (!stream) return std::nullopt;
  if (stream->kind == StreamInfo::Kind::table && stream->primary_key.empty())
    return bind_table_row(b, scope, *stream, {});
  return collect_rows(b, rows_of_window(b, *stream));
}

[[noreturn]] void unknown_name(Binder& b, const Scope& scope, const ast::Name& name) {
  std::vector<std::string> known = b.catalog.variables.names();
  std::vector<const Row*> streams;
  for (const Scope* level = &scope; level; level = level->outer) {
    for (const Row& row : level->rows) {
      if (!row.alias.empty()) known.push_back(row.alias);
      if (!row.stream) continue;
      streams.push_back(&row);
      for (const std::string& field : row.value.member_names()) known.push_back(field);
    }
  }
  const std::string as_constant = fmt::format("if it is a constant, pass -D {}=VALUE", name.text);
  if (streams.size() != 1 || streams[0]->stream->empty() || b.catalog.broken.contains(name.text)) {
    b.unknown("name", name, known, as_constant);
  }
  std::string hint = suggest(name.text, streams[0]->value.member_names());
  if (name.text.size() > 1 && name.text == upper_case(name.text)) hint = as_constant;
  if (ir::nearest(name.text, known)) hint = ir::did_you_mean(name.text, known);
  refuse(name.where, fmt::format("stream '{}' has no field '{}'", *streams[0]->stream, name.text), hint);
}

/// `name?` of an event. An undeclared field is noted, and the next pass over the program declares it.
Value dynamic_member(Binder& b, const Value& event, const std::string& name) {
  if (const Value* declared = event.find(name)) return *declared;
  if (const Value* hidden = event.find(name, true)) return *hidden;
  if (!event.schema.empty()) b.dynamic_fields[event.schema].insert(name);
  return plain(b, b.null(ir::kDynamic));
}

bool has_dynamic_step(const ast::Expr& e) {
  if (e.as<expr::Dynamic>()) return true;
  return (e.as<expr::Member>() || e.as<expr::Index>()) && has_dynamic_step(e.operands[0]);
}

/// What stands before a dot. There an alias beats a field of the same name.
Value bind_owner(Binder& b, const Scope& scope, const ast::Expr& owner, const std::string& member) {
  const auto* identifier = owner.as<expr::Identifier>();
  for (const Scope* level = &scope; identifier && level; level = level->outer) {
    const Value* row = find_alias(*level, identifier->name);
    if (row && row->find(member)) return *row;
    if (row) break;
  }
  return bind(b, scope, owner);
}

/// `Math.PI` or `acme.Limits.MAX`: a dotted name that does not begin with a value.
std::optional<Value> bind_static_member(Binder& b, const Scope& scope, const ast::Expr& e, const ast::Name& name) {
  const auto owner = ast::dotted_name(e.operands[0]);
  if (!owner || names_value(b, scope, owner->substr(0, owner->find('.')))) return std::nullopt;
  if (is_java_class(*owner)) return bind_java_constant(b, *owner, name);
  // A schema may have dots in a field's name.
  const Value* field = find_in_scopes(b, scope, {*owner + "." + name.text, e.where});
  return field ? std::optional(*field) : std::nullopt;
}

}  // namespace

Value bind_identifier(Binder& b, const Scope& scope, const ast::Name& name) {
  if (const Value* value = find_in_scopes(b, scope, name)) return usable(b, *value);
  if (auto value = find_global(b, scope, name)) return std::move(*value);
  unknown_name(b, scope, name);
}

Value bind_member(Binder& b, const Scope& scope, const ast::Expr& e) {
  const ast::Name& name = e.as<expr::Member>()->name;
  if (auto value = bind_static_member(b, scope, e, name)) return std::move(*value);
  const Value owner = bind_owner(b, scope, e.operands[0], name.text);
  if (owner.is_event() && !owner.type.list && has_dynamic_step(e)) return dynamic_member(b, owner, name.text);
  return member_of(b, owner, name);
}

Value member_of(Binder& b, const Value& event, const ast::Name& name) {
  if (event.is(ir::kDynamic))
    return plain(b, b.call(Function::dynamic_member, {event.id, b.string(name.text)}, ir::kDynamic));
  const Value* member = event.find(name.text);
  if (member && !event.type.list) return usable(b, *member);
  if (member) {
    refuse(name.where, fmt::format("an array of events has no field '{}'", name.text),
           fmt::format("pick one event first, as in [0].{0} or .lastOf().{0}", name.text));
  }
  const std::string owner = event.is_event() && !event.schema.empty() ? "'" + event.schema + "'" : describe(event);
  refuse(name.where, fmt::format("{} has no field '{}'", owner, name.text), suggest(name.text, event.member_names()));
}

Value mapped_member(Binder& b, const Scope& scope, const Value& receiver, const ast::Expr& key) {
  const ExprId name = bind_as(b, scope, key, ir::kString, "the name of a field");
  if (const auto known = b.constant<std::string>(name)) return member_of(b, receiver, {*known, key.where});
  if (receiver.is(ir::kDynamic)) return plain(b, b.call(Function::dynamic_member, {receiver.id, name}, ir::kDynamic));
  refuse(key.where, "the name of an event's field must be a constant", "declare the field as a map");
}

Value bind_dynamic(Binder& b, const Scope& scope, const ast::Expr& e) {
  const ast::Expr& property = e.operands[0];
  if (const auto* member = property.as<expr::Member>()) {
    const Value owner = bind_owner(b, scope, property.operands[0], member->name.text);
    return owner.is_event() && !owner.type.list ? dynamic_member(b, owner, member->name.text)
                                                : member_of(b, owner, member->name);
  }
  // In `items[0]?` and `tags('a')?` it is the name that may be missing.
  const ast::Expr& root = property.as<expr::Index>() ? property.operands[0] : property;
  const auto* call = root.as<expr::Call>();
  const auto* identifier = root.as<expr::Identifier>();
  const std::string name = identifier ? identifier->name : call && root.operands.size() == 1 ? call->name.text : "";
  if (name.empty() || names_value(b, scope, name)) return bind(b, scope, property);
  const Value* row = only_row(scope);
  if (!row)
    refuse(e.where, fmt::format("it is not clear which stream '{}?' is a field of", name),
           "put the stream's name before it");
  return bind(b, scope.with({{name, dynamic_member(b, *row, name)}}), property);
}

Value bind_index(Binder& b, const Scope& scope, const ast::Expr& e) {
  const Arguments indexes = Arguments(e.operands).subspan(1);
  if (const auto* identifier = e.operands[0].as<expr::Identifier>()) {
    const ast::Name name{identifier->name, e.where};
    const StreamInfo* table = find_in_scopes(b, scope, name) ? nullptr : find_stored(b, name);
    if (table && table->kind == StreamInfo::Kind::table) return bind_table_row(b, scope, *table, indexes);
  }
  const Value list = bind(b, scope, e.operands[0]);
  if (!list.type.list && !list.is(ir::kDynamic))
    refuse(e.where, fmt::format("{} has no elements", describe(list)), "drop the index");
  if (indexes.size() > 1) refuse(indexes[1].where, "an array takes one index", "only a table takes several keys");
  const ExprId index = b.cast(bind_as(b, scope, indexes[0], ir::kLong, "an index"), ir::kInt);
  return list.type.list ? element_at(b, list, index)
                        : plain(b, b.call(Function::dynamic_element, {list.id, index}, ir::kDynamic));
}

Value element_at(Binder& b, const Value& list, ExprId index) {
  return map(b, list,
             [&](ExprId part) { return b.call(Function::list_at, {part, index}, ir::element_of(b.type(part))); });
}

const Value* only_row(const Scope& scope) {
  for (const Scope* level = &scope; level; level = level->outer) {
    const auto is_stream = [](const Row& row) { return row.stream.has_value(); };
    const auto streams = std::ranges::count_if(level->rows, is_stream);
    if (streams > 0) return streams == 1 ? &std::ranges::find_if(level->rows, is_stream)->value : nullptr;
  }
  return nullptr;
}

bool names_field(Binder& b, const Scope& scope, const std::string& name) {
  return find_in_scopes(b, scope, {name, b.here}) != nullptr;
}

bool names_value(Binder& b, const Scope& scope, const std::string& name) {
  const auto* stream = b.catalog.streams.find(name);
  const bool is_defined = std::ranges::count(b.options.defines, name, &Define::name) > 0;
  return names_field(b, scope, name) || b.catalog.variables.find(name) || find_declared(b, name) ||
         (stream && stream->info.window) || is_defined || b.catalog.broken.contains(name) ||
         is_one_of(lower_case(name), {"context", "current_timestamp"});
}

}  // namespace eplc::frontend
