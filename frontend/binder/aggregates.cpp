// The arguments and the type of each aggregate function. The clause that it stands in decides how it is computed.
#include <algorithm>
#include <limits>

#include "frontend/binder/rows.h"
#include "frontend/binder/sketches.h"
#include "frontend/input_limits.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Aggregate = ir::AggregateFunction;

struct Builtin {
  std::string_view name;
  Aggregate function;
  bool ever = false;
};

constexpr Builtin kBuiltins[] = {{"count", Aggregate::count},
                                 {"countever", Aggregate::count, true},
                                 {"sum", Aggregate::sum},
                                 {"min", Aggregate::min},
                                 {"fmin", Aggregate::min},
                                 {"minever", Aggregate::min, true},
                                 {"fminever", Aggregate::min, true},
                                 {"max", Aggregate::max},
                                 {"fmax", Aggregate::max},
                                 {"maxever", Aggregate::max, true},
                                 {"fmaxever", Aggregate::max, true},
                                 {"first", Aggregate::first},
                                 {"firstever", Aggregate::first, true},
                                 {"last", Aggregate::last},
                                 {"lastever", Aggregate::last, true},
                                 {"nth", Aggregate::last},
                                 {"minby", Aggregate::min_by},
                                 {"minbyever", Aggregate::min_by, true},
                                 {"maxby", Aggregate::max_by},
                                 {"maxbyever", Aggregate::max_by, true},
                                 {"leaving", Aggregate::count},
                                 {"rate", Aggregate::count},
                                 {"window", Aggregate::collect},
                                 {"sorted", Aggregate::collect},
                                 {"approx_count_distinct", Aggregate::approx_distinct},
                                 {"approx_distinct", Aggregate::approx_distinct},
                                 {"approx_percentile", Aggregate::approx_quantile},
                                 {"approx_quantile", Aggregate::approx_quantile},
                                 {"percentile_approx", Aggregate::approx_quantile},
                                 {"approx_median", Aggregate::approx_quantile},
                                 {"approx_frequency", Aggregate::approx_frequency},
                                 {"countminsketch", Aggregate::count, true},
                                 {"countminsketchadd", Aggregate::count, true}};

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> all = [] {
    std::vector<Builtin> names(std::begin(kBuiltins), std::end(kBuiltins));
    for (const ir::AggregateInfo& info : ir::all_aggregates()) {
      if (info.family == ir::AggregateFamily::statistic) names.push_back({info.name, info.function});
    }
    return names;
  }();
  return all;
}

const Builtin* find_builtin(std::string_view name) {
  const auto found = std::ranges::find(builtins(), name, &Builtin::name);
  return found == builtins().end() ? nullptr : &*found;
}

/// Named arguments come last.
Arguments positional_arguments(const ast::Expr& e) {
  return {e.operands.begin(),
          std::ranges::find_if(e.operands, [](const ast::Expr& a) { return a.as<ast::expr::Named>(); })};
}

bool is_bare_star(const ast::Expr& e) { return e.as<ast::expr::Star>() && e.operands.empty(); }

/// Binds one call.
class AggregateBinder {
 public:
  AggregateBinder(const Invocation& call, const Value* row, const Reducer& reduce, bool windowless)
      : call_(call),
        b_(call.b),
        row_(row),
        reduce_(reduce),
        windowless_(windowless),
        word_(lower_case(call.name.text)) {
    shared_.name = word_;
  }

  Value bind_call(const ast::Expr& e) {
    shared_.call.distinct = e.as<ast::expr::Call>()->distinct;
    for (const ast::Expr& named : Arguments(e.operands).subspan(call_.arguments.size())) bind_named(named);
    const Builtin* builtin = find_builtin(word_);
    shared_.call.function = aggregate_function(word_);
    shared_.call.ever = builtin && builtin->ever;
    if (word_ == "leaving") return plain(b_, leaving());
    if (word_ == "rate") return plain(b_, rate());
    if (word_.starts_with("countminsketch")) refuse_count_min();
    using Family = ir::AggregateFamily;
    switch (ir::info(shared_.call.function).family) {
        // clang-format off
      case Family::count: return count();
      case Family::sum: case Family::statistic: return arithmetic();
      case Family::extreme: return extreme();
      case Family::position: return by_position();
      case Family::extreme_by: return by_key();
      case Family::collect: return word_ == "sorted" ? sorted() : window();
      case Family::host: return host();
      case Family::sketch: return plain(b_, reduce_(bind_sketch(call_, shared_)));
      case Family::first_to_leave: throw ir::Bug("no query names this aggregate");
        // clang-format on
    }
    throw ir::Bug("unknown aggregate");
  }

 private:
  [[noreturn]] void refuse_count_min() const {
    refuse(call_.name.where, fmt::format("'{}' is not allowed here", call_.name.text),
           "'create table' has countMinSketch(), and an 'into table' of its own has countMinSketchAdd(value); "
           "elsewhere use approx_frequency(value)");
  }

  void bind_named(const ast::Expr& argument) {
    const auto* named = argument.as<ast::expr::Named>();
    const std::string name = named ? lower_case(named->name.text) : "";
    if (name == "group_by") {
      shared_.group_by = bind_keys(b_, call_.scope, argument.operands);
    } else if (name == "filter" && argument.operands.size() == 1) {
      add_filter(argument.operands[0]);
    } else {
      refuse(argument.where, "an aggregate ends with 'filter: condition' or 'group_by: (keys)', and nothing else",
             "move or drop this argument");
    }
  }

  void add_filter(const ast::Expr& condition) {
    shared_.call.filter =
        b_.both(shared_.call.filter, bind_as(b_, call_.scope, condition, ir::kBoolean, "the filter of an aggregate"));
  }

  /// The first argument; a second is a filter.
  const ast::Expr& value_and_filter() {
    call_.takes(1, 2);
    if (call_.arguments.size() == 2) add_filter(call_.arguments[1]);
    return call_.arguments[0];
  }

  ExprId reduce(std::vector<ExprId> arguments, ir::Type type) const {
    Reduction reduction = shared_;
    reduction.call.arguments = std::move(arguments);
    reduction.type = type;
    return reduce_(reduction);
  }

  const Value& whole_row() const {
    if (!row_)
      refuse(call_.name.where, fmt::format("it is not clear which stream '{}' takes", word_), "name one: alias.*");
    return *row_;
  }

  /// For aggregates that give whole values back, so that `distinct` means nothing.
  Value any_value() const {
    if (shared_.call.distinct)
      refuse(call_.name.where, fmt::format("'{}' cannot be 'distinct'", word_), "drop 'distinct'");
    const bool of_rows = call_.arguments.empty() || is_bare_star(call_.arguments[0]) || word_ == "sorted" ||
                         word_.find("by") != std::string::npos;
    return of_rows ? whole_row() : bind(b_, call_.scope, call_.arguments[0]);
  }

  Value count() {
    const ast::Expr& counted = value_and_filter();
    if (is_bare_star(counted) && !shared_.call.distinct) return plain(b_, reduce({}, ir::kLong));
    const Value value = bind(b_, call_.scope, counted);
    if (value.is_event() && shared_.call.distinct)
      refuse(counted.where, "'distinct' needs a value, not an event", "name a field");
    return plain(b_, reduce({value.id}, ir::kLong));
  }

  ExprId reduce_with(Aggregate function, bool ever, std::vector<ExprId> arguments, ir::Type type) {
    shared_.call.function = function;
    shared_.call.ever = ever;
    return reduce(std::move(arguments), type);
  }
  ExprId rows_now() { return reduce_with(Aggregate::count, false, {}, ir::kLong); }
  ExprId some_left() {
    return b_.test(Function::greater, {reduce_with(Aggregate::count, true, {}, ir::kLong), rows_now()});
  }

  ExprId leaving() {
    call_.takes(0);
    return some_left();
  }

  /// Rows a second, over a period or between the timestamps of the last row to leave and the last to come.
  /// Null until a row has left.
  ExprId rate() {
    call_.takes(1, 2);
    const auto per_second = [&](ExprId amount, ExprId milliseconds) {
      const ExprId scaled = b_.apply(Function::multiply, {b_.cast(amount, ir::kDouble), b_.float64(1000)});
      return b_.apply(Function::divide, {scaled, b_.cast(milliseconds, ir::kDouble)});
    };
    if (call_.arguments[0].as<ast::expr::Period>() || call_.arguments[0].as<ast::expr::Literal>()) {
      shared_.recent = bind_duration(b_, {}, value_and_filter(), "a period");
      return b_.only_if(some_left(), per_second(rows_now(), *shared_.recent));
    }
    const ExprId time = call_.argument(0, ir::kLong);
    const ExprId amount = call_.arguments.size() == 1
                              ? rows_now()
                              : reduce_with(Aggregate::sum, false, {call_.argument(1, ir::kDouble)}, ir::kDouble);
    const ExprId latest = reduce_with(Aggregate::last, true, {time}, ir::kLong);
    shared_.of_leavers = true;
    return per_second(amount,
                      b_.apply(Function::subtract, {latest, reduce_with(Aggregate::last, true, {time}, ir::kLong)}));
  }

  Value arithmetic() {
    const ast::Expr& e = value_and_filter();
    const ExprId value = as_number(b_, bind(b_, call_.scope, e), e.where, fmt::format("the argument of '{}'", word_));
    const ir::Type type =
        shared_.call.function == Aggregate::sum ? promoted(b_.type(value), b_.type(value)) : ir::kDouble;
    return plain(b_, reduce({b_.cast(value, type)}, type));
  }

  Value extreme() {
    const ExprId value = bind_ordered(b_, call_.scope, value_and_filter(), fmt::format("the argument of '{}'", word_));
    shared_.call.distinct = false;
    return plain(b_, reduce({value}, b_.type(value)));
  }

  Value by_position() {
    call_.takes(word_ == "nth" ? 2 : 0, 2);
    if (call_.arguments.size() == 2 && shared_.call.ever) {
      add_filter(call_.arguments[1]);
    } else if (call_.arguments.size() == 2) {
      shared_.call.offset =
          static_cast<std::uint32_t>(bind_constant(b_, call_.arguments[1], 0, limit::kLookBack, "an offset"));
    }
    const Value value = any_value();
    // In Esper nulls count only where the aggregate looks into a window.
    const bool skips_nulls = word_ == "nth" || shared_.call.ever || (windowless_ && call_.arguments.size() < 2);
    if (skips_nulls && !b_.constant<bool>(value.id))
      shared_.call.filter = b_.both(shared_.call.filter, b_.is_present(value.id));
    return map(b_, value, [&](ExprId part) { return reduce({part}, b_.type(part)); });
  }

  ExprId null_lowest(ExprId key) const {
    const ir::Type type = b_.type(key);
    if (type == ir::kString) return b_.apply(Function::coalesce, {key, b_.string("")});
    if (!ir::is_number(type)) return key;
    const ExprId lowest = ir::is_integer(type) ? b_.int64(std::numeric_limits<std::int64_t>::min())
                                               : b_.float64(-std::numeric_limits<double>::infinity());
    return b_.apply(Function::coalesce, {b_.cast(key, b_.type(lowest)), lowest});
  }

  Value by_key() {
    call_.takes(1);
    const ExprId key =
        null_lowest(bind_ordered(b_, call_.scope, call_.arguments[0], fmt::format("the argument of '{}'", word_)));
    return map(b_, any_value(), [&](ExprId part) { return reduce({part, key}, b_.type(part)); });
  }

  ExprId collected(ExprId part) const { return reduce({part}, ir::list_of(b_.type(part))); }

  Value null_if_empty(const Value& list) const {
    return map(b_, list, [&](ExprId part) {
      Assignments lets;
      const ExprId shared = b_.share(part, lets);
      const ExprId size = b_.call(Function::list_size, {shared}, ir::kInt);
      return b_.with(lets, b_.only_if(b_.test(Function::greater, {size, b_.int32(0)}), shared));
    });
  }

  Value window() {
    call_.takes(0, 1);
    return null_if_empty(map_to_lists(b_, any_value(), [&](ExprId part) { return collected(part); }));
  }

  /// Stable sorts from the last key to the first, which take the other keys along.
  Value sorted() {
    call_.takes(1, 3);
    std::vector<Member> parts{{"row", any_value()}};
    for (const ast::Expr& key : call_.arguments) {
      parts.push_back(
          {"key", plain(b_, bind_ordered(b_, call_.scope, key.as<ast::expr::Ordered>() ? key.operands[0] : key,
                                         "a sort key"))});
    }
    Value lists = map_to_lists(b_, event(b_, std::move(parts)), [&](ExprId part) { return collected(part); });
    for (std::size_t i = call_.arguments.size(); i > 0; --i) {
      const auto* ordered = call_.arguments[i - 1].as<ast::expr::Ordered>();
      lists = sorted_by(b_, lists, lists.members[i].value.id, ordered && ordered->descending);
    }
    return null_if_empty(lists.members[0].value);
  }

  Value host() {
    const HostInvocation chosen = resolve_host_call(call_, host_overloads(b_, call_.name));
    shared_.call.host = chosen.function;
    return plain(b_, reduce(chosen.arguments, b_.graph.host_functions[chosen.function].result->type));
  }

  const Invocation& call_;
  Binder& b_;
  const Value* row_;
  const Reducer& reduce_;
  bool windowless_;
  std::string word_;
  /// What all reductions of this call have in common.
  Reduction shared_;
};

}  // namespace

bool is_aggregate(const Binder& b, const ast::Expr& e) {
  const auto* call = e.as<ast::expr::Call>();
  if (!call) return false;
  const std::string word = lower_case(call->name.text);
  if (word == "min" || word == "max") return positional_arguments(e).size() < 2;
  return find_builtin(word) || has_role(b, host_overloads(b, call->name), ir::HostFunction::Role::aggregate);
}

Aggregate aggregate_function(std::string_view name) {
  const Builtin* builtin = find_builtin(name);
  return builtin ? builtin->function : Aggregate::host;
}

std::vector<std::string> aggregate_names() {
  std::vector<std::string> names;
  for (const Builtin& builtin : builtins()) names.emplace_back(builtin.name);
  return names;
}

Value bind_aggregate(Binder& b, const Scope& scope, const ast::Expr& e, const Value* row, const Reducer& reduce,
                     bool windowless) {
  const Invocation call{b, scope, e.as<ast::expr::Call>()->name, positional_arguments(e)};
  return AggregateBinder(call, row, reduce, windowless).bind_call(e);
}

}  // namespace eplc::frontend
