// How the rows of a stream reach the partitions of a context.
#include <algorithm>

#include "frontend/binder/expressions.h"
#include "frontend/binder/statements.h"

namespace eplc::frontend {
namespace {

using Keyed = ast::context::Keyed;

bool is_of_type(Binder& b, const StreamInfo& stream, const ast::Name& type) {
  const std::string& name = require_stream(b, type).name;
  return stream.name == name || std::ranges::count(stream.ancestors, name) > 0;
}

NodeId enter(Binder& b, NodeId from, const Level& level, std::optional<std::vector<ExprId>> keys) {
  b.context = level.id;
  return b.then(from, ir::Enter{std::move(keys)});
}

NodeId enter_keyed(Binder& b, NodeId from, const Level& level, const StreamInfo& stream) {
  const Keyed::Item* item = keyed_item_for(b, *level.keyed, stream);
  if (!item) return enter(b, from, level, std::nullopt);
  const Row row{item->from.tag ? item->from.tag->text : "", stream.row, item->from.filter.stream.text};
  std::vector<ExprId> keys = partition_keys(b, level, *item, row);
  return enter(b, b.filter(from, bind_filter(b, {{row}}, item->from.filter)), level, std::move(keys));
}

/// Every category gets each row, and keeps those that pass its own test.
NodeId enter_categories(Binder& b, NodeId from, const Level& level, const StreamInfo& stream) {
  const ast::context::Categories& categories = *level.categories;
  if (!is_of_type(b, stream, categories.from.stream)) return enter(b, from, level, std::nullopt);
  const Scope scope{{{"", stream.row, categories.from.stream.text}}};
  std::vector<ExprId> tests;
  for (const ast::Definition& category : categories.labels) {
    const ExprId is_this =
        b.test(Function::equal, {level.properties.find("id")->id, b.int32(static_cast<std::int32_t>(tests.size()))});
    tests.push_back(b.all({is_this, bind_as(b, scope, category.value, ir::kBoolean, "the test of a category")}));
  }
  from = b.filter(from, bind_filter(b, scope, categories.from));
  return b.filter(enter(b, from, level, std::nullopt), b.any(std::move(tests)));
}

}  // namespace

NodeId enter_context(Binder& b, NodeId from, const StreamInfo& stream) {
  const Override outside(b.context, std::nullopt);
  const ContextInfo within = b.current.within;
  // What a level tests of a row sees only the levels around it.
  const Override entered(b.current.within, ContextInfo{within.name});
  for (const Level& level : within.levels) {
    if (level.keyed) {
      from = enter_keyed(b, from, level, stream);
    } else {
      from = level.categories ? enter_categories(b, from, level, stream) : enter(b, from, level, std::nullopt);
    }
    b.current.within.levels.push_back(level);
  }
  return from;
}

bool is_context_property(const Binder& b, ColumnId column) {
  return std::ranges::any_of(b.current.within.levels, [&](const Level& level) {
    return std::ranges::count(b.graph.contexts[level.id].properties, column) > 0;
  });
}

const Keyed::Item* keyed_item_for(Binder& b, const Keyed& keyed, const StreamInfo& stream) {
  for (const Keyed::Item& item : keyed.items) {
    if (is_of_type(b, stream, item.from.filter.stream)) return &item;
  }
  if (!stream.context) return nullptr;
  // A named window of the context is keyed by its own fields of the same names.
  const auto has_field = [&](const ast::Expr& key) { return stream.row.find(ast::spell(key)) != nullptr; };
  for (const Keyed::Item& item : keyed.items) {
    if (item.from.filter.conditions.empty() && std::ranges::all_of(item.keys, has_field)) return &item;
  }
  refuse(b.here, fmt::format("the named window '{}' lacks the keys of its context", stream.name),
         "give it fields of the same names");
}

std::vector<ExprId> partition_keys(Binder& b, const Level& level, const Keyed::Item& item, const Row& row) {
  const ir::Schema keys = b.graph.contexts[level.id].keys;
  if (item.keys.size() != keys.size())
    refuse(item.keys[0].where, "each stream of a context needs the same number of keys", "list keys that correspond");
  std::vector<ExprId> values;
  values.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i)
    values.push_back(bind_as(b, {{row}}, item.keys[i], b.graph[keys[i]].type, "this key"));
  return values;
}

Value with_partition_keys(Binder& b, const StreamInfo& stream, Value row) {
  // In a nested context Esper takes them for ordinary fields, which makes an aggregate give a row for each event.
  if (b.current.within.levels.size() > 1) return row;
  for (const Level& level : b.current.within.levels) {
    const Keyed::Item* item = level.keyed ? keyed_item_for(b, *level.keyed, stream) : nullptr;
    for (std::size_t i = 0; item && i < item->keys.size(); ++i) {
      const ExprId key = b.ref(b.graph.contexts[level.id].keys[i]);
      const auto field = std::ranges::find(row.members, ast::spell(item->keys[i]), &Member::name);
      if (field != row.members.end() && field->value.is(b.type(key))) field->value.id = key;
    }
  }
  return row;
}

}  // namespace eplc::frontend
