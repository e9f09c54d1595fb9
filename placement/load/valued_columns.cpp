#include "placement/load/valued_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "placement/load/ancestors.h"
#include "placement/system/record.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

struct FoundField {
  NodeId node;
  ir::ColumnId column;
};

/// By their paths: the output's fields, and those of its sources that they do not hide.
std::multimap<std::string, FoundField> fields_in_reach(const ir::Graph& graph, NodeId sink) {
  std::multimap<std::string, FoundField> found;
  const auto add = [&](NodeId id, const std::vector<ir::Field>& fields) {
    std::vector<std::string> paths;
    for (const ir::Field& field : fields) {
      const std::string& path = paths.emplace_back(field.parent ? paths[*field.parent] + "." + field.name : field.name);
      if (!found.contains(path) || found.find(path)->second.node != sink) found.insert({path, {id, field.column}});
    }
  };
  add(sink, std::get<ir::Sink>(graph[sink].op).fields);
  for (const NodeId id : ancestors_of(graph, sink)) {
    if (const auto* source = std::get_if<ir::Source>(&graph[id].op)) add(id, source->fields);
  }
  return found;
}

/// Pairs of columns of which one is a plain copy of the other.
std::vector<std::pair<ir::ColumnId, ir::ColumnId>> copies_before(const ir::Graph& graph, NodeId sink) {
  std::vector<std::pair<ir::ColumnId, ir::ColumnId>> copies;
  const auto add = [&](const std::vector<ir::Assignment>& assignments) {
    for (const auto& [column, value] : assignments) {
      if (const auto* read = std::get_if<ir::ColumnRef>(&graph[value].kind)) copies.emplace_back(column, read->column);
    }
  };
  for (const NodeId id : ancestors_of(graph, sink)) {
    if (const auto* project = std::get_if<ir::Project>(&graph[id].op)) add(project->columns);
    if (const auto* aggregate = std::get_if<ir::Aggregate>(&graph[id].op)) add(aggregate->keys);
  }
  return copies;
}

}  // namespace

void keep_valued_field(ir::Graph& graph, NodeId sink, const ir::Quality& quality) {
  for (const auto& [path, field] : fields_in_reach(graph, sink)) {
    ir::Schema& output = graph.nodes[field.node].output;
    if (path == quality.field && field.node != sink && std::ranges::count(output, field.column) == 0)
      output.push_back(field.column);
  }
}

ir::ColumnSet valued_columns(const ir::Graph& graph, NodeId sink, const ir::Quality& quality,
                             ir::Diagnostics& diagnostics) {
  ir::ColumnSet columns;
  std::vector<std::string> numbers;
  for (const auto& [path, field] : fields_in_reach(graph, sink)) {
    if (!ir::is_number(graph[field.column].type)) continue;
    numbers.push_back(path);
    if (path == quality.field) columns.insert(field.column);
  }
  if (columns.empty()) {
    diagnostics.error(quality.where,
                      fmt::format("neither the output '{}' nor its sources have a numeric field '{}'",
                                  std::get<ir::Sink>(graph[sink].op).name, quality.field),
                      suggest(quality.field, numbers));
  }
  const auto copies = copies_before(graph, sink);
  for (std::size_t known = 0; std::exchange(known, columns.size()) != columns.size();) {
    for (const auto& [copy, original] : copies) {
      if (columns.contains(copy) || columns.contains(original)) columns.insert({copy, original});
    }
  }
  return columns;
}

}  // namespace eplc::placement
