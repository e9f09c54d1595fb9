#include <algorithm>

#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/monotone.h"
#include "optimizer/rewrites.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// One input of a node.
using Edge = std::pair<NodeId, std::size_t>;

/// A condition on the rows of an edge.
struct Placed {
  Edge edge;
  ExprId condition;
};

bool is_inner(const Join& join) {
  return std::ranges::all_of(join.sides, [](const Join::Side& side) { return side.kind == Join::Kind::inner; });
}

/// Whether a row's stay depends on no other row, and no other row's on it.
bool keeps_rows_apart(const Window& window) {
  return window.peeks.empty() && std::ranges::all_of(window.retention, [](const Retention& keep) {
           const auto* recent = std::get_if<KeepRecent>(&keep);
           return recent != nullptr ? !recent->timestamp : std::holds_alternative<KeepUntil>(keep);
         });
}

class PushDown {
 public:
  explicit PushDown(Graph& graph) : graph_(graph), consumers_(consumers_of(graph)), shared_(shared_state(graph)) {}

  Graph run() {
    for (const NodeId id : graph_.nodes.ids()) {
      if (must_evaluate(graph_, exprs_of(graph_[id].op))) continue;
      Op& op = graph_.nodes[id].op;
      if (const auto* filter = std::get_if<Filter>(&op)) {
        const std::optional<ExprId> rest = push(id, filter->keep);
        op = rest ? Op(Filter{*rest}) : Op(Project{});
      } else if (auto* join = std::get_if<Join>(&op); join != nullptr && join->where && is_inner(*join)) {
        join->where = push(id, *join->where);
      }
    }
    GraphEdit edit(graph_);
    for (const auto& [edge, conditions] : moved_) {
      edit.insert_before(edge.first, edge.second, Filter{*make_conjunction(graph_, conditions)},
                         graph_[producer(edge)].output, origins_.at(edge));
    }
    return edit.finish();
  }

 private:
  NodeId producer(Edge edge) const { return graph_[edge.first].inputs[edge.second]; }

  /// Moves the parts of a node's condition that can go, and returns the rest.
  std::optional<ExprId> push(NodeId id, ExprId condition) {
    const std::vector<ExprId> parts = requirements(graph_, condition);
    std::vector<ExprId> rest;
    for (const ExprId part : parts) {
      const std::optional<Placed> best = can_move(graph_, {part}) ? earliest(id, part) : std::nullopt;
      if (!best) {
        rest.push_back(part);
        continue;
      }
      moved_[best->edge].push_back(best->condition);
      origins_.try_emplace(best->edge, graph_[id].where);
    }
    return rest.size() == parts.size() ? condition : make_conjunction(graph_, rest);
  }

  /// Passing only filters gains nothing, so that is no move.
  std::optional<Placed> earliest(NodeId origin, ExprId condition) {
    std::optional<Placed> best;
    for (auto at = on_input(origin, condition); at; at = cross(*at, graph_[origin].statement)) {
      if (!is_one_of<Filter>(graph_[at->edge.first].op)) best = at;
    }
    return best;
  }

  /// The input that has all the columns of a condition.
  std::optional<Placed> on_input(NodeId id, ExprId condition) const {
    const ColumnSet read = ir::columns_read(graph_, condition);
    for (std::size_t input = 0; input < graph_[id].inputs.size(); ++input) {
      const Schema& schema = graph_[producer({id, input})].output;
      if (!read.empty() && std::ranges::all_of(read, [&](ColumnId column) { return has(schema, column); }))
        return Placed{{id, input}, condition};
    }
    return std::nullopt;
  }

  /// The same condition one operator earlier. Another statement's state is left as that statement would have it.
  std::optional<Placed> cross(const Placed& at, StatementId home) {
    const NodeId id = producer(at.edge);
    const Node& node = graph_[id];
    const bool alone = consumers_[id].size() == 1 && std::ranges::count(graph_[at.edge.first].inputs, id) == 1 &&
                       !shared_.contains(id);
    if (!alone || must_evaluate(graph_, exprs_of(node.op))) return std::nullopt;
    if (const auto* project = std::get_if<Project>(&node.op)) {
      const std::optional<ExprId> condition = before(*project, at.condition);
      return condition ? on_input(id, *condition) : std::nullopt;
    }
    const auto* stream = std::get_if<Stream>(&node.op);
    const auto* window = std::get_if<Window>(&node.op);
    const auto* join = std::get_if<Join>(&node.op);
    const bool stateless = is_rowwise(node.op) || (stream != nullptr && stream->lane == Stream::Lane::events &&
                                                   node.inputs.size() == 1 && node.inputs.front() < id);
    const bool blind = (window != nullptr && keeps_rows_apart(*window) && can_move(graph_, exprs_of(node.op))) ||
                       (join != nullptr && is_inner(*join));
    return stateless || (blind && node.statement == home) ? on_input(id, at.condition) : std::nullopt;
  }

  /// The condition on a projection's input, unless that would compute something twice.
  std::optional<ExprId> before(const Project& project, ExprId condition) {
    const ColumnSet read = ir::columns_read(graph_, condition);
    const Schema defined = columns_defined(graph_, project);
    std::optional<ExprId> result = condition;
    for (const auto& [column, value] : project.columns) {
      if (!result || !read.contains(column)) continue;
      const std::optional<ColumnId> base = as_column(graph_, chain_base(graph_, value));
      if (!base || has(defined, *base)) return std::nullopt;
      result = without_column(graph_, *result, column, value);
    }
    return result;
  }

  Graph& graph_;
  const Consumers consumers_;
  const std::set<NodeId> shared_;
  std::map<Edge, std::vector<ExprId>> moved_;
  std::map<Edge, Span> origins_;
};

}  // namespace

Graph push_filters_down(Graph graph) { return PushDown(graph).run(); }

}  // namespace eplc::optimizer
