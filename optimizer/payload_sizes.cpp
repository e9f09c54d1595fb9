#include "optimizer/payload_sizes.h"

#include <algorithm>

#include "ir/analysis.h"
#include "ir/walk.h"

namespace eplc::optimizer {
namespace {

using Sizes = std::map<ir::ColumnId, double>;

/// A `%size` is shared among the item's files or, if it has none, among its strings and lists.
void add_stated_sizes(const ir::Graph& graph, const ir::Apply& apply, Sizes& sizes) {
  const std::optional<double> bytes = ir::function_of(graph, apply).op.value().item_bytes;
  if (!bytes) return;
  ir::Schema bulky = apply.results;
  const bool has_file = std::ranges::any_of(bulky, [&](ir::ColumnId column) { return graph[column].type.file; });
  std::erase_if(bulky, [&](ir::ColumnId id) { return has_file ? !graph[id].type.file : !is_view(graph[id].type); });
  for (const ir::ColumnId column : bulky) sizes[column] = *bytes / static_cast<double>(bulky.size());
}

void add_copied_size(const ir::Graph& graph, ir::ColumnId column, const std::vector<ir::ExprId>& from, Sizes& sizes) {
  if (sizes.empty() || !is_view(graph[column].type)) return;
  for (const ir::ExprId value : from) {
    for (const ir::ColumnId read : ir::columns_read(graph, value)) {
      if (sizes.contains(read) && graph[read].type.file == graph[column].type.file)
        sizes[column] = std::max(sizes[column], sizes[read]);
    }
  }
}

}  // namespace

Sizes payload_sizes(const ir::Graph& graph, const ir::Declarations& declarations, double assumed_file) {
  Sizes sizes;
  for (const auto& [column, limits] : declarations.fields) {
    if (graph[column].type.file && limits.length) sizes[column] = *limits.length;
  }
  for (const ir::Node& node : graph.nodes) {
    if (const auto* apply = std::get_if<ir::Apply>(&node.op)) {
      add_stated_sizes(graph, *apply, sizes);
    } else if (const auto* project = std::get_if<ir::Project>(&node.op)) {
      for (const auto& [column, value] : project->columns) add_copied_size(graph, column, {value}, sizes);
    } else if (const auto* aggregate = std::get_if<ir::Aggregate>(&node.op)) {
      for (const auto& [column, call] : aggregate->results) add_copied_size(graph, column, call.arguments, sizes);
    }
  }
  for (const ir::ColumnId column : graph.columns.ids()) {
    if (graph[column].type.file) sizes.try_emplace(column, assumed_file);
  }
  return sizes;
}

}  // namespace eplc::optimizer
