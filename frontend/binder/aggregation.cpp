#include "frontend/binder/aggregation.h"

#include <algorithm>

#include "frontend/binder/statements.h"

namespace eplc::frontend {
namespace {

using Report = ir::Aggregate::Report;

bool same_call(const ir::AggregateCall& x, const ir::AggregateCall& y) {
  return x.function == y.function && x.arguments == y.arguments && x.filter == y.filter && x.distinct == y.distinct &&
         x.ever == y.ever && x.offset == y.offset && x.host == y.host && x.sketch == y.sketch;
}

bool finds_rows(const ir::AggregateCall& call) {
  using enum ir::AggregateFunction;
  const auto function = call.function;
  return !call.ever &&
         (function == first || function == last || function == collect || function == min_by || function == max_by);
}

void check_outside_lambdas(const Binder& b, const Reduction& reduction) {
  std::vector<ExprId> exprs = reduction.group_by.value_or(std::vector<ExprId>{});
  exprs.insert(exprs.end(), reduction.call.arguments.begin(), reduction.call.arguments.end());
  if (reduction.probe) exprs.push_back(*reduction.probe);
  if (reduction.call.filter) exprs.push_back(*reduction.call.filter);
  for (const ExprId e : exprs) {
    const ir::ColumnSet read = ir::columns_read(b.graph, e);
    if (std::ranges::none_of(b.current.lambda_columns, [&](ColumnId column) { return read.contains(column); }))
      continue;
    refuse(b.here, "an aggregate cannot read the parameter of a lambda", "use sumOf, countOf or average on the array");
  }
}

}  // namespace

Aggregation::Aggregation(Binder& b, const Feed& feed, const std::optional<ast::Grouping>& group_by)
    : b_(b), feed_(feed) {
  if (group_by) groups_ = bind_groups(b, feed.scope, *group_by);
  main_.lifetime = feed.per_trigger ? ir::Aggregate::Lifetime::delivery : ir::Aggregate::Lifetime::running;
  main_.sets = groups_.sets;
  if (has_sets()) computed_.insert(*(main_.set_number = b.column("set", ir::kInt)));
}

std::optional<Value> Aggregation::claim(const ast::Expr& e, const Scope& scope) {
  const Scope inside = scope.claimed_by(feed_.scope.claim);
  if (is_aggregate(b_, e)) {
    const Value* row = feed_.scope.rows.size() == 1 ? &feed_.scope.rows[0].value : nullptr;
    return bind_aggregate(
        b_, inside, e, row, [&](const Reduction& reduction) { return reduce(reduction); },
        !feed_.removes && !feed_.per_trigger);
  }
  const std::string name = ast::called_name(e);
  if (!has_sets() || (name != "grouping" && name != "grouping_id")) {
    return feed_.scope.claim ? feed_.scope.claim(e, scope) : std::nullopt;
  }
  check_arity(e.as<ast::expr::Call>()->name, e.operands.size(), 1, name == "grouping" ? 1 : 30);
  ExprId bits = grouping_bit(inside, e.operands[0]);
  for (const ast::Expr& key : Arguments(e.operands).subspan(1)) {
    bits = b_.apply(Function::add, {b_.apply(Function::multiply, {bits, b_.int32(2)}), grouping_bit(inside, key)});
  }
  return plain(b_, bits);
}

Value Aggregation::collected(const Value& value) {
  const auto filter = b_.constant<bool>(value.id) ? std::nullopt : std::optional(b_.is_present(value.id));
  return map_to_lists(b_, value, [&](ExprId part) {
    return reduce({{ir::AggregateFunction::collect, {part}, filter}, ir::list_of(b_.type(part)), "window"});
  });
}

/// 1 on the rows of sets that leave the key out.
ExprId Aggregation::grouping_bit(const Scope& scope, const ast::Expr& key) {
  const auto found = std::ranges::find(groups_.keys, bind(b_, scope, key).id);
  if (found == groups_.keys.end())
    refuse(key.where, "this is not a key of the 'group by'", "spell it as it stands there");
  std::vector<ExprId> in_set;
  for (std::size_t set = 0; set < groups_.sets.size(); ++set) {
    if (std::ranges::count(groups_.sets[set], found - groups_.keys.begin()) == 0) continue;
    in_set.push_back(b_.test(Function::equal, {b_.ref(*main_.set_number), b_.int32(static_cast<std::int32_t>(set))}));
  }
  return b_.choose(b_.any(std::move(in_set)), b_.int32(0), b_.int32(1));
}

ExprId Aggregation::reduce(const Reduction& reduction) {
  const Local wanted{reduction.group_by.value_or(groups_.keys), reduction.of_leavers, reduction.recent,
                     reduction.probe};
  check_outside_lambdas(b_, reduction);
  const auto is_wanted = [&](const Local& local) {
    return local.keys == wanted.keys && local.of_leavers == wanted.of_leavers && local.recent == wanted.recent &&
           local.probe == wanted.probe;
  };
  if (is_wanted({groups_.keys})) return result_of(main_, reduction);
  if (has_sets() || feed_.per_trigger) {
    unsupported(b_.here, "'group_by:', 'rate' and 'approx_frequency' with grouping sets, 'unidirectional' or 'on'",
                "compute it in a statement of its own");
  }
  auto local = std::ranges::find_if(locals_, is_wanted);
  if (local == locals_.end()) local = locals_.insert(local, wanted);
  return result_of(local->aggregate, reduction);
}

ExprId Aggregation::result_of(ir::Aggregate& aggregate, const Reduction& reduction) {
  for (const ir::Aggregate::Result& known : aggregate.results) {
    if (same_call(known.call, reduction.call)) return b_.ref(known.column);
  }
  ir::AggregateCall call = reduction.call;
  if (finds_rows(call)) {
    for (const ColumnId serial : feed_.serials) call.identity.push_back(b_.ref(serial));
  }
  const auto argument = call.arguments.empty() ? std::nullopt : b_.as_column(call.arguments[0]);
  const ColumnId column =
      b_.column(argument ? reduction.name + "_" + b_.graph[*argument].name : reduction.name, reduction.type);
  aggregate.results.push_back({column, std::move(call)});
  computed_.insert(column);
  return b_.ref(column);
}

ir::ColumnSet Aggregation::fields_read(const std::vector<ExprId>& exprs) const {
  ir::ColumnSet read;
  for (const ExprId e : exprs) read.merge(ir::columns_read(b_.graph, e));
  for (const Local& local : locals_) {
    if (std::ranges::none_of(local.aggregate.results, [&](const auto& result) { return read.contains(result.column); }))
      continue;
    for (const ExprId key : local.keys) read.merge(ir::columns_read(b_.graph, key));
    if (local.probe) read.merge(ir::columns_read(b_.graph, *local.probe));
  }
  std::erase_if(read, [&](ColumnId column) { return computed_.contains(column) || is_context_property(b_, column); });
  return read;
}

std::vector<ExprId> Aggregation::group_identity() const {
  std::vector<ExprId> identity = groups_.keys;
  if (main_.set_number) identity.push_back(b_.ref(*main_.set_number));
  return identity;
}

Assignments Aggregation::current_results() const {
  Assignments results;
  for (const ir::Aggregate::Result& result : main_.results) {
    results.push_back(
        {result.column, b_.add(ir::GroupValue{main_node_, groups_.keys, result.column}, b_.graph[result.column].type)});
  }
  return results;
}

void Aggregation::assign_keys(ir::Aggregate& aggregate, const std::vector<ExprId>& keys) {
  for (const ExprId key : keys) {
    const auto column = b_.as_column(key);
    aggregate.keys.push_back({b_.column(column ? b_.graph[*column].name : "key", b_.type(key)), key});
    computed_.insert(aggregate.keys.back().column);
  }
}

NodeId Aggregation::rows_for(const Local& local, NodeId input) {
  if (local.of_leavers) return b_.then(input, ir::Pick{ir::Pick::Rows::removed});
  if (!local.recent) return input;
  // As in Esper, old rows are dropped only when a new one comes.
  const ir::Assignment arrival{b_.column("arrival", ir::kLong), b_.now()};
  const ir::Window window{.retention = {ir::KeepRecent{*local.recent, b_.ref(arrival.column)}}, .group_by = local.keys};
  return b_.then(b_.then(b_.then(input, ir::Pick{}), ir::Project{{arrival}}), window);
}

/// An aggregate that delivers nothing, and whose results are looked up.
void Aggregation::emit_aside(NodeId input, ir::Aggregate aggregate, const std::vector<ExprId>& keys,
                             std::optional<ExprId> probe) {
  assign_keys(aggregate, keys);
  aggregate.report = Report::nothing;
  const NodeId node = b_.producing(aggregate, {input});
  for (const ir::Aggregate::Result& result : aggregate.results) {
    lookups_[b_.ref(result.column)] =
        b_.add(ir::GroupValue{node, keys, result.column, probe}, b_.graph[result.column].type);
  }
}

NodeId Aggregation::emit_groups(NodeId input, const OutputPlan& plan, const std::vector<ExprId>& exprs) {
  assign_keys(main_, groups_.keys);
  for (const ir::Assignment& key : main_.keys) replacements_[key.value] = b_.ref(key.column);
  std::vector<ExprId> resolved;
  resolved.reserve(exprs.size());
  for (const ExprId e : exprs) resolved.push_back(resolve(e));
  // A field that is no key itself, as in `select x ... group by x % 10`, is that of the group's latest row.
  for (const ColumnId field : fields_read(resolved)) {
    const ir::AggregateCall latest{.function = ir::AggregateFunction::last, .arguments = {b_.ref(field)}, .ever = true};
    replacements_[b_.ref(field)] = result_of(main_, {latest, b_.graph[field].type, "last"});
  }
  main_.report = plan.at_ticks ? Report::nothing : Report::changed_groups;
  main_.on_tick = plan.on_tick;
  return b_.producing(main_, {input});
}

NodeId Aggregation::emit(NodeId input, Form form, const OutputPlan& plan, const std::vector<ExprId>& exprs) {
  for (const Local& local : locals_) emit_aside(rows_for(local, input), local.aggregate, local.keys, local.probe);
  if (form == Form::row_for_all || form == Form::row_per_group) return emit_groups(input, plan, exprs);
  if (plan.snapshot) {
    if (!main_.results.empty()) emit_aside(input, main_, groups_.keys);
    return feed_.serials.empty() ? b_.filter(input, b_.boolean(false)) : b_.then(input, ir::Snapshot{feed_.serials});
  }
  // Even without results of its own, it holds rows until those that stand aside have seen the whole delivery.
  const auto waits = [&](const Local& local) { return feed_.has_batches || local.probe; };
  if (main_.results.empty() && std::ranges::none_of(locals_, waits)) return input;
  assign_keys(main_, groups_.keys);
  main_.report = Report::each_row;
  return main_node_ = b_.then(input, main_);
}

}  // namespace eplc::frontend
