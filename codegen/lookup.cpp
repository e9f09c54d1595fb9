#include "codegen/lookup.h"

#include <algorithm>

namespace eplc::codegen {
namespace {

const ir::Call* as_equality(const ir::Graph& graph, ir::ExprId condition) {
  const auto* call = std::get_if<ir::Call>(&graph[condition].kind);
  if (call == nullptr) return nullptr;
  if (call->function == ir::Function::is_true) return as_equality(graph, call->arguments.front());
  return call->function == ir::Function::equal || call->function == ir::Function::same ? call : nullptr;
}

}  // namespace

Equalities equalities_in(const ir::Graph& graph, const std::vector<ir::ExprId>& conditions, const ir::Schema& stored,
                         const ir::ColumnSet& unknown) {
  const ir::ColumnSet own(stored.begin(), stored.end());
  const auto is_key = [&](ir::ExprId side) {
    const ir::ColumnSet read = ir::columns_read(graph, side);
    const ir::Effects effects = ir::effects_of(graph, {side});
    return !read.empty() && std::ranges::includes(own, read) && effects.deterministic() && !effects.can_fail;
  };
  const auto is_known = [&](ir::ExprId side) {
    const ir::Effects effects = ir::effects_of(graph, {side});
    const auto hidden = [&](ir::ColumnId column) { return own.contains(column) || unknown.contains(column); };
    return std::ranges::none_of(ir::columns_read(graph, side), hidden) && !effects.impure && !effects.can_fail;
  };
  Equalities found;
  for (const ir::ExprId condition : conditions) {
    for (const ir::ExprId conjunct : ir::conjuncts(graph, condition)) {
      const ir::Call* equality = as_equality(graph, conjunct);
      for (std::size_t key = 0; equality != nullptr && key < 2; ++key) {
        if (!is_key(equality->arguments[key]) || !is_known(equality->arguments[1 - key])) continue;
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
  if (equalities.stored.empty()) return program.reach(rows.scope, rows.name) + ".slots()";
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

std::string window_slots(const Exprs& exprs, ir::NodeId window, std::optional<ir::ExprId> condition) {
  Program& program = exprs.program();
  const Searchable rows{program.names[window], program.graph[window].context, program.stored_row_of(window)};
  return slots_matching(exprs, rows,
                        condition ? equalities_in(program.graph, {*condition}, rows.row.columns) : Equalities{});
}

void declare_indexes(Program& program, const Searchable& rows, ir::StatementId statement, const std::string& room) {
  for (const IndexRequest& index : program.indexes[rows.name]) {
    program.members.push_back({fmt::format("Index<{}>", room), index.name, rows.scope, statement});
  }
}

std::string update_indexes(const Exprs& exprs, const Searchable& rows, std::string_view change,
                           std::string_view object) {
  Lines updates;
  for (const IndexRequest& index : exprs.program().indexes[rows.name]) {
    updates.push_back(fmt::format("{}.apply(env, {}, slot, {});", exprs.program().reach(rows.scope, index.name), change,
                                  hash_of(exprs.with(rows.row, object), index.keys)));
  }
  return lines(updates);
}

}  // namespace eplc::codegen
