#include "optimizer/bound.h"

#include <algorithm>
#include <utility>

#include "ir/analysis.h"
#include "ir/walk.h"
#include "optimizer/bound/flows.h"
#include "optimizer/bound/rules.h"
#include "optimizer/bound/shortfall.h"
#include "optimizer/bound/state.h"

namespace eplc::optimizer {
namespace bounds {
namespace {

constexpr double kOrderBytes = 128;

using ir::NodeId;

constexpr double kLargestBytes = 1e13;

class Surveyor {
 public:
  Surveyor(const ir::Graph& graph, const ir::Declarations& declarations, const ir::Sources& sources)
      : graph_(graph), sources_(sources), flows_(graph, declarations), queued_(graph.nodes.size()) {
    // Not `queued_streams`: a stream that only a source feeds needs its queue too once a link comes between them.
    const ir::Table<NodeId, bool> matters = ir::order_matters(graph);
    for (const NodeId id : graph.nodes.ids()) {
      // In order, so that each finds those before it done and the recursion stays shallow.
      flows_.of(id);
      for (const ir::ColumnId column : graph[id].output) flows_.values().of(column);
      for (const NodeId input : graph[id].inputs) queued_[input] = queued_[input] || matters[id];
    }
  }

  ir::Bounds run() {
    ir::Bounds all;
    for (const NodeId id : graph_.nodes.ids()) all.rooms.add(room_of(id));
    for (const ir::ContextId id : graph_.contexts.ids()) {
      all.partitions.add(flows_.partitions(id).known() ? whole(flows_.partitions(id)) : 0);
    }
    return all;
  }

 private:
  std::uint32_t require(const Limit& limit, const char* what, std::string_view key, ir::StatementId statement) {
    return shortfall_.require(limit, what, key, sources_.cite(graph_.statements[statement].where));
  }

  ir::Room room_of(NodeId id) {
    const ir::Node& node = graph_[id];
    const WorstCase& worst = flows_.of(id);
    ir::Room room;
    const auto count = [&](const Limit& limit, const char* what, std::string_view key) {
      return require(limit, what, key, node.statement);
    };
    const bool is_stream = std::holds_alternative<ir::Stream>(node.op);
    if (!is_stream || queued_[id]) {
      room.capacity.keys = count(most(worst.keys, 1), "its keys", "keys");
      room.capacity.rows = count(most(most(worst.rows, folded_rows(id)), 1), "the rows that it holds", "rows");
      room.capacity.delivery = count(most(worst.delivery, 1), "the rows of one delivery", "rows");
    }
    const Footprint state = (state_of(graph_, id, room.capacity, flows_) * copies(node.context)) + shared_state(id);
    room.ram_bytes = static_cast<std::uint64_t>(std::min(state.bytes, kLargestBytes));

    const ir::StatementLimits declared = flows_.declared(node.statement);
    room.text.bytes = count(or_declared(state.block_bytes, declared.length), "the length of its text", "length");
    // A value is copied before the one that it replaces is given up.
    const Limit spare = state.blocks.value() > 0 ? row_of(graph_, node.output, flows_.values()).blocks + 2 : 0;
    room.text.count = count(or_declared(state.blocks + spare, declared.rows), "the strings in its lists", "rows");
    room.text.scratch = count(scratch(id), "the text that it computes", "length");
    room.step = step_of(id);
    room.unbounded = std::exchange(shortfall_, {}).explain();
    return room;
  }

  Limit folded_rows(NodeId id) {
    Limit rows = 0;
    for (const ir::Fold& fold : folds_of(graph_, id)) {
      if (keeps_of(fold.call, false) != Keeps::summary) rows = most(rows, flows_.values().rows(fold, id));
    }
    return or_declared(rows, flows_.declared(graph_[id].statement).rows);
  }

  /// How many partitions there are of a context, within all of those around it.
  double copies(std::optional<ir::ContextId> context) {
    double product = 1;
    for (; context; context = graph_.contexts[*context].parent) {
      product *= require(flows_.partitions(*context), "the partitions of its context", "keys",
                         graph_.contexts[*context].statement);
    }
    return product;
  }

  /// Variables, contexts and the indexes of windows, each counted with the first operator that needs it.
  Footprint shared_state(NodeId id) {
    const ir::Op& op = graph_[id].op;
    Footprint all;
    for (const ir::VariableId variable : ir::effects_of(graph_, op).variables) {
      if (!counted_variables_.insert(variable).second) continue;
      const ir::Variable& declared = graph_.variables[variable];
      all = all + ((row({{declared.type, flows_.values().of(variable, id)}}) + 8) * copies(declared.context));
      // The orders of `eplc set`: one for each variable, and a few for the time to come.
      if (!declared.context) all = all + (kOrderBytes * (counted_variables_.size() == 1 ? 4 : 1));
    }
    if (const auto* open = std::get_if<ir::Open>(&op);
        open != nullptr && counted_contexts_.insert(open->context).second) {
      const ir::Context& context = graph_.contexts[open->context];
      const double around = copies(context.parent);
      const double open_at_once = copies(open->context) / around;
      const Footprint partitions = map(open_at_once, row_of(graph_, context.keys, flows_.values()) + 16,
                                       row_of(graph_, context.properties, flows_.values()) + 24);
      all = all + ((partitions + timers(open_at_once) + 16) * around);
    }
    for (const NodeId window : searched_windows(id)) {
      all = all + (index(slots_of(graph_, window, flows_.room_for(window))) * copies(graph_[window].context));
    }
    return all;
  }

  /// Once for each search, since each may have an index of its own.
  std::vector<NodeId> searched_windows(NodeId id) const {
    const ir::Op& op = graph_[id].op;
    std::vector<NodeId> windows;
    for (const ir::Fold& fold : folds_of(graph_, id)) {
      if (const auto* rows = std::get_if<ir::WindowRows>(&fold.over)) windows.push_back(rows->window);
    }
    if (const auto* modify = std::get_if<ir::Modify>(&op)) windows.push_back(modify->window);
    if (const auto* join = std::get_if<ir::Join>(&op)) {
      for (const ir::Join::Side& side : join->sides) {
        if (side.table) windows.insert(windows.end(), join->sides.size() - 1, *side.table);
      }
    }
    return windows;
  }

  Limit text_of(ir::ColumnId column) { return text_bytes({graph_[column].type, flows_.values().of(column)}); }

  std::optional<ir::Step> step_of(NodeId id) {
    const ir::StatementLimits declared = flows_.declared(graph_[id].statement);
    const double partitions = graph_[id].context ? INFINITY : 1;
    const Limit rows = or_declared(flows_.of(id).out.rows().step * partitions, declared.rows);
    Limit bytes = 0;
    for (const ir::ColumnId column : graph_[id].output) bytes = bytes + or_declared(text_of(column), declared.length);
    if (!rows.known() || !bytes.known()) return std::nullopt;
    return ir::Step{whole(most(rows, 1)), whole(bytes * rows)};
  }

  /// The text that one evaluation of an expression computes. It all stays until the step ends.
  Limit scratch_of(ir::ExprId id, NodeId node, std::map<ir::ExprId, Limit>& known) {
    if (const auto found = known.find(id); found != known.end()) return found->second;
    const ir::Expr& expr = graph_[id];
    Limit bytes = 0;
    for (const ir::ExprId operand : ir::operands_of(expr.kind)) bytes = bytes + scratch_of(operand, node, known);
    if (const auto* fold = std::get_if<ir::Fold>(&expr.kind)) bytes = bytes * flows_.values().rows(*fold, node);
    if (ir::effects_of(graph_, std::vector{id}).uses_scratch && !std::holds_alternative<ir::Let>(expr.kind)) {
      const Limit own = text_bytes({expr.type, flows_.values().of(id, node)});
      bytes = bytes + or_declared(own, flows_.declared(graph_[node].statement).length);
    }
    return known[id] = bytes;
  }

  Limit scratch(NodeId id) {
    const ir::Node& node = graph_[id];
    const ir::Effects effects = ir::effects_of(graph_, node.op);
    if (!effects.uses_scratch) return 0;
    const ir::StatementLimits declared = flows_.declared(node.statement);
    Limit each = 0;
    std::map<ir::ExprId, Limit> known;
    for (const ir::ExprId root : ir::exprs_of(node.op)) each = each + scratch_of(root, id, known);
    for (const ir::ColumnId column : ir::columns_defined(graph_, node.op)) {
      if (graph_[column].type.list) each = each + or_declared(text_of(column), declared.length);
    }
    const WorstCase& worst = flows_.of(id);
    const bool tries_each_row =
        std::holds_alternative<ir::Match>(node.op) || std::holds_alternative<ir::Pattern>(node.op) ||
        std::holds_alternative<ir::Join>(node.op) || std::holds_alternative<ir::Modify>(node.op);
    const Limit rows = most(flows_.into(id).rows().step * (tries_each_row ? worst.rows + 1 : 1), worst.out.rows().step);
    return each * copies(node.context) *
           require(or_declared(rows, declared.rows), "the rows of one event", "rows", node.statement);
  }

  const ir::Graph& graph_;
  const ir::Sources& sources_;
  Flows flows_;
  /// Of the operator in hand.
  Shortfall shortfall_;
  ir::Table<NodeId, bool> queued_;
  std::set<ir::VariableId> counted_variables_;
  std::set<ir::ContextId> counted_contexts_;
};

}  // namespace
}  // namespace bounds

ir::Bounds bound(const ir::Graph& graph, const ir::Declarations& declarations, const ir::Sources& sources) {
  return bounds::Surveyor(graph, declarations, sources).run();
}

}  // namespace eplc::optimizer
