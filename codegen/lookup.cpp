#include "codegen/lookup.h"

#include <algorithm>

#include "codegen/ranges.h"

namespace eplc::codegen {
namespace {

const ir::Call* as_equality(const ir::Graph& graph, ir::ExprId condition) {
  const auto* call = std::get_if<ir::Call>(&graph[condition].kind);
  if (call == nullptr) return nullptr;
  if (call->function == ir::Function::is_true) return as_equality(graph, call->arguments.front());
  return call->function == ir::Function::equal || call->function == ir::Function::same ? call : nullptr;
}

/// The searches that try every row.
std::vector<IndexRequest>& scans(Program& program, const Searchable& rows) {
  return program.indexes[rows.name + " scans"];
}

/// Each search has its own, since it holds what it found.
std::vector<IndexRequest>& range_indexes(Program& program, const Searchable& rows) {
  return program.indexes[rows.name + " ranges"];
}

}  // namespace

bool is_stored_key(const ir::Graph& graph, ir::ExprId id, const ir::ColumnSet& stored) {
  const ir::ColumnSet read = ir::columns_read(graph, id);
  const ir::Effects effects = ir::effects_of(graph, {id});
  return !read.empty() && std::ranges::includes(stored, read) && effects.deterministic() && !effects.can_fail;
}

bool is_known_before(const ir::Graph& graph, ir::ExprId id, const ir::ColumnSet& stored, const ir::ColumnSet& unknown) {
  const ir::Effects effects = ir::effects_of(graph, {id});
  const auto hidden = [&](ir::ColumnId column) { return stored.contains(column) || unknown.contains(column); };
  return std::ranges::none_of(ir::columns_read(graph, id), hidden) && !effects.impure && !effects.can_fail;
}

Equalities equalities_in(const ir::Graph& graph, const std::vector<ir::ExprId>& conditions, const ir::Schema& stored,
                         const ir::ColumnSet& unknown) {
  const ir::ColumnSet own(stored.begin(), stored.end());
  Equalities found;
  for (const ir::ExprId condition : conditions) {
    for (const ir::ExprId conjunct : ir::conjuncts(graph, condition)) {
      const ir::Call* equality = as_equality(graph, conjunct);
      for (std::size_t key = 0; equality != nullptr && key < 2; ++key) {
        if (!is_stored_key(graph, equality->arguments[key], own) ||
            !is_known_before(graph, equality->arguments[1 - key], own, unknown))
          continue;
        found.stored.push_back(equality->arguments[key]);
        found.wanted.push_back(equality->arguments[1 - key]);
      }
    }
  }
  return found;
}

std::string hash_of(const Exprs& exprs, const std::vector<ir::ExprId>& values) {
  return values.empty() ? "0U" : fmt::format("hash_of({})", join(exprs(values)));
}

std::string slots_matching(const Exprs& exprs, const Searchable& rows, const Equalities& equalities) {
  Program& program = exprs.program();
  if (equalities.stored.empty()) {
    scans(program, rows).emplace_back();
    return program.reach(rows.scope, rows.name) + ".slots()";
  }
  std::vector<IndexRequest>& requests = program.indexes[rows.name];
  const std::string text = hash_of(exprs.with(rows.row, "row"), equalities.stored);
  auto index = std::ranges::find(requests, text, &IndexRequest::text);
  if (index == requests.end()) {
    index =
        requests.insert(index, {fmt::format("{}_index{}", rows.name, requests.size() + 1), equalities.stored, text});
  }
  const std::string name = index->name;
  return fmt::format("{}.find({})", program.reach(rows.scope, name), hash_of(exprs, equalities.wanted));
}

std::string slots_for(const Exprs& exprs, const Searchable& rows, const std::vector<ir::ExprId>& conditions,
                      const ir::ColumnSet& unknown) {
  Program& program = exprs.program();
  const Equalities equalities = equalities_in(program.graph, conditions, rows.row.columns, unknown);
  const bool may_range = equalities.stored.empty() && !program.graph.fixed;
  const std::optional<KeyRange> range = may_range ? range_in(exprs, conditions, rows.row, unknown) : std::nullopt;
  if (!range) return slots_matching(exprs, rows, equalities);
  program.include("storage/range_index");
  std::vector<IndexRequest>& requests = range_indexes(program, rows);
  requests.push_back({fmt::format("{}_range{}", rows.name, requests.size() + 1), {range->key}, ""});
  const std::string state = program.reach(rows.scope, rows.name);
  return fmt::format("{}.find(env, {}, {}.slots(), [&](Slot held) {{ return {}; }})",
                     program.reach(rows.scope, requests.back().name), range->bounds, state,
                     exprs.with(rows.row, state + "[held]")(range->key));
}

std::string slots_for(const Exprs& exprs, const Searchable& rows, std::optional<ir::ExprId> condition) {
  return slots_for(exprs, rows, condition ? std::vector{*condition} : std::vector<ir::ExprId>(), {});
}

std::string window_slots(const Exprs& exprs, ir::NodeId window, std::optional<ir::ExprId> condition) {
  Program& program = exprs.program();
  const Searchable rows{program.names[window], program.graph[window].context, program.stored_row_of(window)};
  // Batches deliver their rows in another order than the one in which they hold them.
  const bool in_order =
      std::ranges::none_of(std::get<ir::Window>(program.graph[window].op).retention, ir::holds_batches);
  if (in_order || !condition) return slots_for(exprs, rows, condition);
  return slots_matching(exprs, rows, equalities_in(program.graph, {*condition}, rows.row.columns));
}

std::optional<ir::Schema> plain_columns(const ir::Graph& graph, const std::vector<ir::ExprId>& ids) {
  ir::Schema columns;
  for (const ir::ExprId id : ids) {
    const auto* column = std::get_if<ir::ColumnRef>(&graph[id].kind);
    if (column == nullptr) return std::nullopt;
    columns.push_back(column->column);
  }
  std::ranges::sort(columns);
  return columns;
}

bool is_only_searched_by(Program& program, const Searchable& rows, const std::vector<ir::ExprId>& keys) {
  const auto columns = plain_columns(program.graph, keys);
  const auto is_by_keys = [&](const IndexRequest& index) {
    return plain_columns(program.graph, index.keys) == columns;
  };
  return columns && scans(program, rows).empty() && range_indexes(program, rows).empty() &&
         std::ranges::all_of(program.indexes[rows.name], is_by_keys);
}

void declare_indexes(Program& program, const Searchable& rows, ir::StatementId statement, const std::string& room) {
  for (const IndexRequest& index : program.indexes[rows.name]) {
    program.members.push_back({fmt::format("Index<{}>", room), index.name, rows.scope, statement});
  }
  for (const IndexRequest& index : range_indexes(program, rows))
    program.members.push_back({"RangeIndex", index.name, rows.scope, statement});
}

std::string update_indexes(const Exprs& exprs, const Searchable& rows, std::string_view change,
                           std::string_view object) {
  Lines updates;
  for (const IndexRequest& index : exprs.program().indexes[rows.name]) {
    updates.push_back(fmt::format("{}.apply(env, {}, slot, {});", exprs.program().reach(rows.scope, index.name), change,
                                  hash_of(exprs.with(rows.row, object), index.keys)));
  }
  for (const IndexRequest& index : range_indexes(exprs.program(), rows)) {
    updates.push_back(fmt::format("{}.apply(env, {}, slot, {});", exprs.program().reach(rows.scope, index.name), change,
                                  exprs.with(rows.row, object)(index.keys.front())));
  }
  return lines(updates);
}

}  // namespace eplc::codegen
