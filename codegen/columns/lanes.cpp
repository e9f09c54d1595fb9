#include "codegen/columns/lanes.h"

#include <algorithm>

#include "codegen/column_links.h"
#include "codegen/columns/plan.h"
#include "codegen/constants.h"
#include "codegen/operators/light_window.h"
#include "codegen/operators/printers.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

/// Each lane adds to the time that the C++ compiler takes.
constexpr std::size_t kMostLanes = 8;
/// Shorter batches and slides are quicker event by event.
constexpr std::int64_t kShortestSlide = 32;
constexpr std::int64_t kLongestWindow = 1 << 28;
constexpr std::size_t kMostOperations = 200;

bool is_plain(const ir::Graph& graph, const ir::Expr& expr, const ir::Schema& row) {
  if (const auto* column = std::get_if<ir::ColumnRef>(&expr.kind)) return std::ranges::count(row, column->column) > 0;
  const auto* call = std::get_if<ir::Call>(&expr.kind);
  if (call == nullptr) return std::holds_alternative<ir::Literal>(expr.kind);
  std::vector<ir::Type> types;
  for (const ir::ExprId argument : call->arguments) types.push_back(graph[argument].type);
  return !ir::info(call->function, types, expr.type).takes_env;
}

/// Whether its expressions may be evaluated early, twice, or for rows that never reach it.
bool is_plain(const ir::Graph& graph, ir::NodeId id) {
  const std::vector<ir::ExprId> all = ir::subexpressions(graph, ir::exprs_of(graph[id].op));
  const ir::Schema& row = graph[graph[id].inputs.front()].output;
  return all.size() <= kMostOperations &&
         std::ranges::all_of(all, [&](ir::ExprId expr) { return is_plain(graph, graph[expr], row); });
}

bool is_long_enough(const ir::Graph& graph, std::optional<ir::ExprId> rows) {
  return !rows || constant_of(graph, *rows).value_or(0) >= kShortestSlide;
}

class RouteFinder {
 public:
  explicit RouteFinder(const Program& program) : program_(program), graph_(program.graph) {}

  Route find(ir::NodeId source) const {
    Passage only = follow(source);
    if (const auto exit = exit_from(source); exit && is_alone()) return {{}, exit, true};
    Route route;
    enter_context(only);
    if (const auto head = sole_reader(only.last()); head && is_alone()) {
      if (const auto lane = lane_at(only, *head)) {
        route.exit = lane->is_silent() ? std::nullopt : exit_from(lane->aggregate);
        return {{*lane}, route.exit, lane->is_silent() || route.exit};
      }
    }
    gather({source, {}}, route.lanes);
    if (route.lanes.size() > kMostLanes) route.lanes.clear();
    return route;
  }

 private:
  /// Whether an event does nothing but what the operators do with it.
  bool is_alone() const {
    const Links& links = program_.options.links;
    return !links.is_placed() || (receives_columns(links) && links.out.empty());
  }

  std::optional<ir::NodeId> sole_reader(ir::NodeId id) const {
    return program_.consumers[id].size() == 1 ? std::optional(program_.consumers[id].front()) : std::nullopt;
  }

  template <class Op>
  const Op* as(std::optional<ir::NodeId> id) const {
    return id ? std::get_if<Op>(&graph_[*id].op) : nullptr;
  }

  bool is_rowwise(ir::NodeId id) const {
    if (const auto* pick = as<ir::Pick>(id)) return pick->rows == ir::Pick::Rows::inserted;
    if (as<ir::Stream>(id) != nullptr) return !program_.queued[id] && graph_[id].inputs.size() == 1;
    return ir::is_one_of<ir::Filter, ir::Project>(graph_[id].op) && is_plain(graph_, id);
  }

  void extend(Passage& passage) const {
    for (auto next = sole_reader(passage.last()); next && is_rowwise(*next); next = sole_reader(*next))
      passage.nodes.push_back(*next);
  }

  Passage follow(ir::NodeId from) const {
    Passage passage{from, {}};
    extend(passage);
    return passage;
  }

  /// Goes on into a context that has at most one partition at a time.
  void enter_context(Passage& passage) const {
    const auto next = sole_reader(passage.last());
    const auto* enter = as<ir::Enter>(next);
    if (enter == nullptr || enter->keys) return;
    const ir::Context& context = graph_.contexts[graph_[*next].context.value()];
    if (context.parent || context.overlapping || !context.keys.empty()) return;
    passage.nodes.push_back(*next);
    extend(passage);
  }

  std::optional<Exit> exit_from(ir::NodeId from) const {
    const Passage passage = follow(from);
    const auto next = sole_reader(passage.last());
    const auto* sink = as<ir::Sink>(next);
    const auto has_any_size = [&](const ir::Field& field) { return ir::is_view(graph_[field.column].type); };
    if (sink == nullptr || std::ranges::any_of(sink->fields, has_any_size)) return std::nullopt;
    return Exit{passage, *next};
  }

  void gather(const Passage& passage, std::vector<Lane>& lanes) const {
    for (const ir::NodeId reader : program_.consumers[passage.last()]) {
      if (is_rowwise(reader)) {
        Passage longer = passage;
        longer.nodes.push_back(reader);
        gather(longer, lanes);
      } else if (const auto lane = lane_at(passage, reader)) {
        lanes.push_back(*lane);
      }
    }
  }

  std::optional<Lane> lane_at(const Passage& before, ir::NodeId head) const {
    Lane lane{.before = before};
    std::optional<ir::NodeId> next = head;
    if (as<ir::Window>(next) != nullptr) next = sole_reader(lane.window.emplace(*next));
    if (as<ir::Pace>(next) != nullptr) next = sole_reader(lane.pace.emplace(*next));
    if (!lane.window && !lane.pace) return std::nullopt;
    lane.between = follow(lane.pace ? *lane.pace : *lane.window);
    next = sole_reader(lane.between.last());
    const auto* aggregate = as<ir::Aggregate>(next);
    if (aggregate == nullptr || !can_stand_in(lane, *next)) return std::nullopt;
    lane.aggregate = *next;
    const std::optional<Lane::Kind> kind = kind_of(lane, *aggregate);
    if (!kind) return std::nullopt;
    lane.kind = *kind;
    lane.held = held_columns(lane);
    return has_plan(graph_, lane) ? std::optional(lane) : std::nullopt;
  }

  /// Nothing else may look at the aggregate's groups, or need the rows that leave.
  bool can_stand_in(const Lane& lane, ir::NodeId id) const {
    const auto& aggregate = std::get<ir::Aggregate>(graph_[id].op);
    const auto is_own = [&](ir::NodeId node) { return ir::is_one_of<ir::Filter, ir::Project>(graph_[node].op); };
    return std::ranges::all_of(lane.between.nodes, is_own) && !program_.effects.nodes.contains(id) &&
           !program_.shapes[id].removes && aggregate.sets.empty() && !aggregate.set_number && is_plain(graph_, id);
  }

  std::optional<Lane::Kind> kind_of(const Lane& lane, const ir::Aggregate& aggregate) const {
    using Report = ir::Aggregate::Report;
    const auto* window = as<ir::Window>(lane.window);
    const auto* pace = as<ir::Pace>(lane.pace);
    if (pace != nullptr && (pace->when || pace->after || !is_long_enough(graph_, pace->count))) return std::nullopt;
    if (window != nullptr && window->pass_through) {
      const auto& keep = std::get<ir::KeepBatch>(window->retention.front());
      if (pace != nullptr || !is_plain(graph_, *lane.window) || !is_long_enough(graph_, keep.size)) return std::nullopt;
      return Lane::Kind::pane;
    }
    if (aggregate.lifetime != ir::Aggregate::Lifetime::running) return std::nullopt;
    if ((pace != nullptr) != (aggregate.report == Report::nothing)) return std::nullopt;
    if (window == nullptr) return Lane::Kind::pane;
    if (!is_sliding(*lane.window) || aggregate.keep_empty_groups) return std::nullopt;
    const bool timed = ir::has_timers(graph_[*lane.window].op);
    const bool by_rows_time = own_time_of(graph_, lane).has_value();
    if (pace != nullptr) {
      const bool counts_leaving =
          by_rows_time || (timed && pace->count) || aggregate.on_tick == ir::Aggregate::OnTick::idle_groups;
      return counts_leaving ? std::nullopt : std::optional(Lane::Kind::hopping);
    }
    if (aggregate.report == Report::each_row) return Lane::Kind::arrivals;
    if (timed) return std::nullopt;
    if (aggregate.keys.empty() && !lane.between.filters(graph_)) return Lane::Kind::arrivals;
    return by_rows_time ? std::nullopt : std::optional(Lane::Kind::changes);
  }

  bool is_sliding(ir::NodeId id) const {
    const auto& window = std::get<ir::Window>(graph_[id].op);
    const bool recent = !window.retention.empty() && std::holds_alternative<ir::KeepRecent>(window.retention.front());
    const bool in_turn = is_ring(program_, id) || (recent && is_light(program_, id) && is_plain(graph_, id));
    if (!in_turn || window.serial || graph_[id].context) return false;
    const std::int64_t size = constant_of(graph_, ir::exprs_of(graph_[id].op).front()).value_or(0);
    return size > 0 && (size <= kLongestWindow || recent);
  }

  ir::Schema held_columns(const Lane& lane) const {
    ir::ColumnSet read;
    std::vector<ir::NodeId> readers = lane.between.nodes;
    readers.push_back(lane.aggregate);
    if (own_time_of(graph_, lane)) readers.push_back(*lane.window);
    for (const ir::NodeId id : readers) {
      for (const ir::ExprId expr : ir::exprs_of(graph_[id].op)) read.merge(ir::columns_read(graph_, expr));
    }
    ir::Schema held = graph_[lane.before.last()].output;
    std::erase_if(held, [&](ir::ColumnId column) { return !read.contains(column); });
    return held;
  }

  const Program& program_;
  const ir::Graph& graph_;
};

}  // namespace

bool Passage::filters(const ir::Graph& graph) const {
  return std::ranges::any_of(nodes, [&](ir::NodeId id) { return ir::is_one_of<ir::Filter>(graph[id].op); });
}

std::optional<ir::ExprId> own_time_of(const ir::Graph& graph, const Lane& lane) {
  if (!lane.window) return std::nullopt;
  const auto* recent = std::get_if<ir::KeepRecent>(&std::get<ir::Window>(graph[*lane.window].op).retention.front());
  return recent != nullptr ? recent->timestamp : std::nullopt;
}

Route route_of(const Program& program, ir::NodeId source) {
  const Links& links = program.options.links;
  if (!program.options.columns || program.graph.fixed || !(links.in.empty() || receives_columns(links))) return {};
  return RouteFinder(program).find(source);
}

}  // namespace eplc::codegen
