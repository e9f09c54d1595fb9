#include "codegen/columns/plan.h"

#include <algorithm>

#include "codegen/constants.h"
#include "codegen/expr.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

/// A class of runtime/core/columns.
struct ColumnAccumulator {
  std::string type;
  bool counts_rows = false;
};

/// `last` is the value of the group's newest row, for as long as the group or that row is sure to be there.
bool keeps_newest(const ir::Graph& graph, const Lane& lane) {
  const bool keyed = !std::get<ir::Aggregate>(graph[lane.aggregate].op).keys.empty();
  return lane.kind == Lane::Kind::hopping &&
         (keyed || (!ir::has_timers(graph[*lane.window].op) && !lane.between.filters(graph)));
}

/// Whether its filter is `not (argument is null)`.
bool skips_nulls(const ir::Graph& graph, const ir::AggregateCall& call) {
  ir::ExprId id = call.filter.value();
  for (const ir::Function function : {ir::Function::logical_not, ir::Function::is_null}) {
    const auto* inner = std::get_if<ir::Call>(&graph[id].kind);
    if (inner == nullptr || inner->function != function) return false;
    id = inner->arguments.front();
  }
  const auto* tested = std::get_if<ir::ColumnRef>(&graph[id].kind);
  const auto* argument = std::get_if<ir::ColumnRef>(&graph[call.arguments.front()].kind);
  return tested != nullptr && argument != nullptr && tested->column == argument->column;
}

std::optional<ColumnAccumulator> column_accumulator(const ir::Graph& graph, const Lane& lane,
                                                    const ir::AggregateCall& call) {
  using enum ir::AggregateFunction;
  const bool pane = lane.kind == Lane::Kind::pane;
  if (call.distinct || (call.ever && !pane && call.function != last)) return std::nullopt;
  if (call.function == count) return ColumnAccumulator{"CountColumn", true};
  if (call.arguments.size() != 1 || ir::is_view(graph[call.arguments.front()].type)) return std::nullopt;
  const ir::Type type = graph[call.arguments.front()].type;
  const auto of = [&](std::string_view name, std::string_view more = {}) {
    return ColumnAccumulator{fmt::format("{}<{}>", name, join({value_type(type), std::string(more)}))};
  };
  if (call.function == sum) return of(ir::is_integer(type) ? "IntegerSumColumn" : "FloatingSumColumn");
  if (call.function == avg) return ColumnAccumulator{"AverageColumn", true};
  if (call.function == stddev) return ColumnAccumulator{"DeviationColumn", true};
  if (call.function == min || call.function == max) return of("ExtremeColumn", call.function == max ? "1" : "-1");
  if ((call.filter && !(pane && skips_nulls(graph, call))) || call.offset != 0) return std::nullopt;
  const auto edge = [&](bool is_first) {
    return of("EdgeColumn", fmt::format("{}, {}", is_first, call.filter.has_value()));
  };
  if (call.function == first && pane) return edge(true);
  if (call.function == last && (pane || (call.ever && keeps_newest(graph, lane)))) return edge(false);
  return std::nullopt;
}

/// A row that the call's filter rejects counts as a null.
std::string argument_of(const ir::AggregateCall& call, const Exprs& exprs) {
  const bool counts = call.function == ir::AggregateFunction::count;
  const std::string value = call.arguments.empty() ? "Boolean(true)"
                            : counts ? fmt::format("Boolean(true, ({}).present)", exprs(call.arguments[0]))
                                     : exprs(call.arguments[0]);
  return call.filter ? fmt::format("null_unless({}, {})", exprs.holds(call.filter), value) : value;
}

std::string passage_function(Program& program, const Passage& passage, const std::string& head, const RowType& in) {
  Exprs exprs = Exprs(program, {}, {}).with(in, "row");
  // A window that passes its rows through numbers them all 0.
  for (const ir::ColumnId column : program.graph[passage.from].output) {
    if (std::ranges::count(in.columns, column) == 0) exprs.bind(column, "Long(0)");
  }
  Namer locals;
  Lines body;
  Lines conditions;
  for (const ir::NodeId id : passage.nodes) {
    const ir::Op& op = program.graph[id].op;
    if (const auto* filter = std::get_if<ir::Filter>(&op)) conditions.push_back(exprs(filter->keep));
    const auto* project = std::get_if<ir::Project>(&op);
    const Exprs before = exprs;
    for (std::size_t i = 0; project != nullptr && i < project->columns.size(); ++i) {
      const auto [column, value] = project->columns[i];
      exprs.bind(column, locals.claim("new_" + snake_case(program.graph[column].name)));
      body.push_back(fmt::format("const auto {} = {};", exprs.column(column), before(value)));
    }
  }
  const RowType& out = program.row_of(passage.last());
  body.push_back(fmt::format("return {{{}, all_hold({})}};", exprs.make(out), join(conditions)));
  return block(fmt::format("EPLC_INLINE static Nullable<{}> {}(const {}& row)", out.name, head, in.name), lines(body));
}

std::string constants_of(const ir::Graph& graph, const Lane& lane, const RowType& row, bool counts_rows) {
  const auto& aggregate = std::get<ir::Aggregate>(graph[lane.aggregate].op);
  const bool pane = lane.kind == Lane::Kind::pane;
  const ir::Op& window = graph[lane.window.value_or(lane.aggregate)].op;
  std::string fields;
  for (const ir::ColumnId column : row.columns) fields.insert(0, std::ranges::count(lane.held, column) > 0 ? "1" : "0");
  fields.erase(0, fields.find('1'));
  const bool integers = std::ranges::all_of(aggregate.keys, [&](const ir::Assignment& key) {
    return ir::is_integer(graph[key.column].type) || graph[key.column].type == ir::kBoolean;
  });
  return fmt::format(R"(static constexpr Reach kReach = Reach::{};
static constexpr std::int64_t kSize = {};
static constexpr Reads kReads = Reads::{};
static constexpr std::uint64_t kFields = 0b0{};
static constexpr int kIntegers = {};
static constexpr bool kSlotted = {};
static constexpr bool kCountsRows = {};)",
                     pane ? "pane" : (ir::has_timers(window) || own_time_of(graph, lane) ? "time" : "length"),
                     pane ? 0 : constant_of(graph, ir::exprs_of(window).front()).value(),
                     lane.is_silent() ? "nothing" : (lane.kind == Lane::Kind::changes ? "changes" : "arrivals"), fields,
                     integers ? static_cast<int>(aggregate.keys.size()) : -1,
                     !aggregate.keys.empty() || lane.between.filters(graph),
                     counts_rows || lane.kind == Lane::Kind::changes);
}

}  // namespace

bool has_plan(const ir::Graph& graph, const Lane& lane) {
  constexpr std::ptrdiff_t kMostFields = 63;
  const ir::Schema& row = graph[lane.before.last()].output;
  const auto can_hold = [&](ir::ColumnId column) {
    return !graph[column].type.list && std::ranges::find(row, column) - row.begin() < kMostFields;
  };
  const auto& results = std::get<ir::Aggregate>(graph[lane.aggregate].op).results;
  return std::ranges::all_of(lane.held, can_hold) && std::ranges::all_of(results, [&](const auto& result) {
           return column_accumulator(graph, lane, result.call).has_value();
         });
}

std::string declare_plan(Program& program, const Lane& lane) {
  program.include("columns/order");
  const auto& aggregate = std::get<ir::Aggregate>(program.graph[lane.aggregate].op);
  const Program::Groups& groups = program.groups.at(lane.aggregate);
  const RowType& row = program.row_of(lane.before.last());
  const RowType& input = program.row_of(lane.between.last());
  const Exprs exprs = Exprs(program, {}, {}).with(input, "row");
  Lines members;
  Lines names;
  Lines visits;
  bool counts_rows = false;
  for (const auto& [column, call] : aggregate.results) {
    const ColumnAccumulator accumulator = column_accumulator(program.graph, lane, call).value();
    counts_rows |= accumulator.counts_rows;
    names.push_back(groups.accumulators.at(column));
    members.push_back(fmt::format("{} {};", accumulator.type, names.back()));
    visits.push_back(fmt::format("visit_({0}, &{1}::{0}, [](const {2}& row) EPLC_INLINE_LAMBDA {{ return {3}; }});",
                                 names.back(), groups.state, input.name, argument_of(call, exprs)));
  }
  members.insert(members.begin(), {fmt::format("using Row = {};\nusing Key = {};", row.name, groups.key.name),
                                   constants_of(program.graph, lane, row, counts_rows)});
  members.push_back(passage_function(program, lane.between, "admit", row));
  members.push_back(block(fmt::format("EPLC_INLINE static Key key(const {}& row)", input.name),
                          fmt::format("return {};", groups.key.make(exprs(values_of(aggregate.keys))))));
  const std::optional<ir::ExprId> timestamp = own_time_of(program.graph, lane);
  members.push_back(
      block("EPLC_INLINE static Long time(const Row& row, Time now)",
            fmt::format("return {};", timestamp ? Exprs(program, {}, {}).with(row, "row")(*timestamp) : "now")));
  members.push_back(block("template <class F> EPLC_INLINE void each(F&& visit_)", lines(visits)));
  std::string name = program.rows.claim(pascal_case(program.names[lane.aggregate]) + "Plan");
  program.types.push_back(state_struct(name, members, names));
  return name;
}

std::string declare_passage(Program& program, const Passage& passage, ir::NodeId to) {
  program.include("columns/chunk");
  std::string name = "on_the_way_to_" + program.names[to];
  program.types.push_back(passage_function(program, passage, name, program.row_of(passage.from)));
  return name;
}

}  // namespace eplc::codegen
