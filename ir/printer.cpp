#include "ir/printer.h"

#include <fmt/format.h>

#include <array>
#include <type_traits>

#include "ir/text.h"
#include "ir/walk.h"

namespace eplc::ir {
namespace {

template <class... Parts>
std::string words(const Parts&... parts) {
  return join({std::string(parts)...}, " ");
}

std::string flag(std::string_view name, bool set) { return std::string(set ? name : ""); }

template <class Enum, class... Names>
std::string one_of(Enum value, const Names&... names) {
  return std::array<std::string, sizeof...(names)>{names...}.at(index(value));
}

std::string number(double value) {
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

std::string literal(const Value& value, Type type) {
  return std::visit(Overloaded{[](std::monostate) { return std::string("null"); },
                               [](bool truth) { return fmt::format("{}", truth); },
                               [&](std::int64_t n) { return fmt::format("{}{}", n, flag("L", type == kLong)); },
                               [&](double x) { return number(x) + flag("f", type == kFloat); },
                               [](const std::string& text) { return fmt::format("{:?}", text); }},
                    value);
}

/// `of` gives the text of any part of a graph; that of an absent part is empty.
class Printer {
 public:
  explicit Printer(const Graph& graph) : graph_(graph) {}

  std::string of(ExprId id) const {
    const Expr& expr = graph_[id];
    return std::visit(
        Overloaded{[&](const Literal& x) { return literal(x.value, expr.type); },
                   [&](const Call& x) { return call(x, expr.type); }, [&](const auto& x) { return this->of(x); }},
        expr.kind);
  }
  template <class... T>
  std::string of(const std::variant<T...>& x) const {
    return std::visit([this](const auto& kind) { return this->of(kind); }, x);
  }

  std::string line(NodeId id) const {
    const Node& x = graph_[id];
    return words(of(id), "=", fmt::format("{}({})", kind_name(x.op), bare(x.inputs)), of(x.op), part("in", x.context),
                 part("rows", x.capacity.rows), part("keys", x.capacity.keys), part("delivery", x.capacity.delivery),
                 "->", of(x.output));
  }
  std::string line(VariableId id) const {
    const Variable& x = graph_.variables[id];
    return words("variable", to_string(x.type), of(id), "=", of(x.initial), part("in", x.context));
  }
  std::string line(ContextId id) const {
    const Context& x = graph_.contexts[id];
    return words("context", of(id), part("in", x.parent), part("properties", x.properties), part("keys", x.keys),
                 flag("overlapping", x.overlapping), part("number", x.number), part("capacity", x.capacity));
  }

 private:
  template <class T>
  std::string of(const std::optional<T>& x) const {
    return x ? of(*x) : "";
  }
  template <class T>
  std::string bare(const std::vector<T>& items) const {
    std::vector<std::string> parts;
    parts.reserve(items.size());
    for (const T& item : items) parts.push_back(of(item));
    return join(parts, ", ");
  }
  template <class T>
  std::string of(const std::vector<T>& items) const {
    return "[" + bare(items) + "]";
  }
  /// `label value`, unless the value is absent, empty or 0.
  template <class T>
  std::string part(std::string_view label, const T& value) const {
    const std::string text = of(value);
    const bool unset =
        text.empty() || (text == "[]" && requires { value.size(); }) || (text == "0" && std::is_integral_v<T>);
    return unset ? "" : words(label, text);
  }

  static std::string of(std::uint32_t n) { return std::to_string(n); }
  static std::string of(NodeId id) { return fmt::format("n{}", index(id)); }
  std::string of(ColumnId id) const { return fmt::format("{}#{}", graph_[id].name, index(id)); }
  std::string of(VariableId id) const { return "$" + graph_.variables[id].name; }
  std::string of(ContextId id) const { return fmt::format("{}@{}", graph_.contexts[id].name, index(id)); }
  std::string of(HostFunctionId id) const { return graph_.host_functions[id].name; }
  std::string of(const Assignment& x) const { return words(of(x.column), ":=", of(x.value)); }
  std::string of(const std::pair<VariableId, ExprId>& x) const { return words(of(x.first), ":=", of(x.second)); }
  std::string of(const SortKey& x) const { return words(of(x.value), flag("desc", x.descending)); }
  static std::string of(const Crontab& x) {
    return fmt::format("cron({:x} {:x} {:x} {:x} {:x} {:x})", x.seconds, x.minutes, x.hours, x.days, x.months,
                       x.weekdays);
  }
  static std::string of(const Shape& x) {
    return words(flag("single", x.single), flag("removes", x.removes), flag("fifo", x.fifo), flag("ticks", x.ticks));
  }

  std::string call(const Call& x, Type result) const {
    std::vector<Type> types;
    std::vector<std::string> operands;
    for (const ExprId argument : x.arguments) {
      types.push_back(graph_[argument].type);
      operands.push_back(of(argument));
    }
    const FunctionInfo function = info(x.function, types, result);
    if (function.infix.empty()) {
      return fmt::format("{}{}({})", function.name, flag("<" + to_string(result) + ">", function.typed),
                         join(operands, ", "));
    }
    if (operands.size() == 1) return std::string(function.infix) + operands.front();
    return "(" + join(operands, fmt::format(" {} ", function.infix)) + ")";
  }
  std::string of(const Sketch& x) const {
    return words(part("bits", x.bits), part("width", x.width), part("depth", x.depth), part("listed", x.listed),
                 part("billionths", x.billionths), part("seed", x.seed), part("top", x.top));
  }
  std::string of(const AggregateCall& x) const {
    const std::string name = x.host ? of(x.host) : std::string(info(x.function).name);
    return name + "(" +
           words(flag("merges", x.merges), flag("ever", x.ever), flag("distinct", x.distinct), bare(x.arguments),
                 part("offset", x.offset), part("where", x.filter), part("identity", x.identity), of(x.sketch)) +
           ")";
  }
  std::string of(const ColumnRef& x) const { return of(x.column); }
  std::string of(const VariableRef& x) const { return of(x.variable); }
  static std::string of(const Turn&) { return "turn"; }
  static std::string of(const Now&) { return "now"; }
  std::string of(const HostCall& x) const { return fmt::format("{}({})", of(x.function), bare(x.arguments)); }
  std::string of(const Let& x) const {
    return fmt::format("(let {} := {} in {})", of(x.column), of(x.value), of(x.body));
  }
  static std::string of(const WindowRows& x) { return of(x.window); }
  std::string of(const Range& x) const { return words(of(x.index), "below", of(x.count)); }
  std::string of(const Fold& x) const { return fmt::format("({} over {})", of(x.call), of(x.over)); }
  std::string of(const GroupValue& x) const {
    return of(x.aggregate) + of(x.keys) + "." + of(x.result) + (x.probe ? "(" + of(*x.probe) + ")" : "");
  }

  std::string of(const KeepLast& x) const { return words("last", of(x.size)); }
  std::string of(const KeepRecent& x) const { return words("recent", of(x.period), part("by", x.timestamp)); }
  std::string of(const KeepUntil& x) const { return words("until", of(x.expiry)); }
  std::string of(const KeepUntilQuiet& x) const { return words("until_quiet", of(x.period)); }
  std::string of(const KeepFirst& x) const { return words("first", part("size", x.size), part("period", x.period)); }
  std::string of(const KeepUnique& x) const {
    return words("unique", of(x.keys), one_of(x.clash, "replace", "ignore", "fail"));
  }
  std::string of(const KeepBest& x) const {
    return words("best", of(x.size), "by", of(x.order), part("unique", x.unique));
  }
  std::string of(const KeepBatch& x) const {
    return words("batch", part("size", x.size), part("period", x.period), part("by", x.timestamp),
                 part("reference", x.reference), flag("force_update", x.force_update),
                 flag("start_eager", x.start_eager));
  }
  std::string of(const KeepWhile& x) const {
    return words(one_of(x.mode, "while", "batch_until", "batch_before"), of(x.condition), part("oldest", x.oldest),
                 part("newest", x.newest), part("tallies", x.tallies));
  }
  std::string of(const Peek& x) const {
    return words(of(x.column), ":=", one_of(x.kind, "prev", "prev_tail", "prev_count", "prev_window"), of(x.distance),
                 of(x.value));
  }

  std::string of(const term::Event& x) const {
    return words("input", of(x.input), part("if", x.condition), part("captures", x.captures));
  }
  std::string of(const term::Interval& x) const { return words("interval", of(x.period)); }
  static std::string of(const term::At& x) { return words("at", of(x.when)); }
  std::string of(const term::Every& x) const {
    return words("every", part("distinct", x.distinct), part("expiry", x.expiry));
  }
  std::string of(const term::FollowedBy& x) const { return words("followed_by", part("limit", x.limit)); }
  static std::string of(const term::And&) { return "and"; }
  static std::string of(const term::Or&) { return "or"; }
  static std::string of(const term::Not&) { return "not"; }
  std::string of(const term::Until& x) const {
    return words("until", part("low", x.low), part("high", x.high), part("collect", x.collect));
  }
  std::string of(const term::Guard& x) const {
    return words("guard", part("within", x.within), part("max", x.max_matches), part("while", x.condition));
  }
  std::string of(const Term& x) const { return words(of(x.kind), part("of", x.children)); }

  std::string of(const Field& x) const {
    return words(x.name + ":", of(x.column), flag("struct", x.is_struct), part("of", x.parent));
  }
  std::string of(const Prior::Lag& x) const { return words(of(x.column), ":=", of(x.value), "back", of(x.distance)); }
  std::string of(const Aggregate::Result& x) const { return words(of(x.column), ":=", of(x.call)); }
  std::string of(const Join::Side& x) const {
    return words(one_of(x.kind, "inner", "left", "right", "full"), part("table", x.table),
                 flag("unidirectional", x.unidirectional), part("serial", x.serial), part("on", x.on));
  }
  std::string of(const MatchVariable& x) const {
    return words(x.name, part("as", x.define), part("captures", x.captures));
  }
  std::string of(const MatchState& x) const {
    return words("takes", of(x.variable), one_of(x.appetite, "", "greedy", "reluctant"), part("next", x.next),
                 flag("final", x.final));
  }
  std::string of(const Pace::When& x) const {
    return words(of(x.condition), part("then", x.then), part("counters", x.counters));
  }
  std::string of(const Modify::Action& x) const {
    return words(one_of(x.kind, "update", "erase", "insert", "emit"), of(x.values), part("if", x.condition));
  }
  std::string of(const Modify::Clause& x) const {
    return words(x.matched ? "matched" : "unmatched", part("if", x.condition), of(x.actions));
  }

  std::string of(const Source& x) const {
    return words(x.name, flag("optional", x.optional), part("from", x.generator));
  }
  std::string of(const Sink& x) const { return words(x.name, of(x.fields)); }
  static std::string of(const Stream& x) {
    return words(x.name, one_of(x.lane, "window_changes", "window_inserts", ""), flag("virtual", x.is_virtual));
  }
  std::string of(const Filter& x) const { return words("keep", of(x.keep)); }
  std::string of(const Project& x) const { return bare(x.columns); }
  std::string of(const Apply& x) const { return words(of(x.results), ":=", of(x.call), flag("state", x.keeps_state)); }
  static std::string of(const Pick& x) { return one_of(x.rows, "inserted", "removed", "both"); }
  std::string of(const Prior& x) const { return words(of(x.lags), part("by", x.partition_by)); }
  std::string of(const Window& x) const {
    return words(of(x.retention), flag("union", x.retain_union), part("by", x.group_by), part("peeks", x.peeks),
                 part("serial", x.serial), flag("pass_through", x.pass_through));
  }
  std::string of(const Aggregate& x) const {
    return words(of(x.results), part("by", x.keys), part("sets", x.sets), part("set_number", x.set_number),
                 one_of(x.report, "each_row", "changed_groups", "silent"),
                 one_of(x.on_tick, "", "tick_idle_groups", "tick_all_groups", "tick_fed_groups"),
                 one_of(x.lifetime, "", "per_delivery", "per_batch"), flag("keep_empty_groups", x.keep_empty_groups));
  }
  std::string of(const Join& x) const { return words(of(x.sides), part("where", x.where)); }
  std::string of(const Match& x) const {
    return words(of(x.variables), "states", of(x.states), "starts", of(x.starts), part("by", x.partition_by),
                 part("registers", x.registers), one_of(x.skip, "", "skip_to_next_row", "skip_to_current_row"),
                 flag("all_matches", x.all_matches), part("interval", x.interval),
                 flag("or_terminated", x.or_terminated), part("serial", x.serial));
  }
  std::string of(const Pattern& x) const { return words(of(x.terms), part("registers", x.registers)); }
  std::string of(const Pace& x) const {
    return words(part("period", x.period), part("count", x.count), part("at", x.at), part("when", x.when),
                 part("after", x.after), flag("on_close", x.on_close), flag("slides", x.slides));
  }
  std::string of(const Hold& x) const {
    return words(one_of(x.keep, "all", "last", "change"), part("by", x.keys), flag("repeat_idle", x.repeat_idle),
                 flag("repeat_on_removal", x.repeat_on_removal), part("refresh", x.refresh));
  }
  std::string of(const Throttle& x) const {
    return words(part("by", x.keys), part("period", x.period), part("count", x.count));
  }
  std::string of(const WarmUp& x) const { return words(part("period", x.period), part("count", x.count)); }
  std::string of(const Snapshot& x) const { return part("serials", x.serials); }
  std::string of(const Arrange& x) const {
    return words(part("distinct", x.distinct), part("order", x.order), part("limit", x.limit),
                 part("offset", x.offset));
  }
  std::string of(const SetVariables& x) const { return bare(x.assignments); }
  std::string of(const Modify& x) const {
    return words(of(x.window), part("where", x.where), part("initial", x.initial), of(x.clauses),
                 flag("force", x.force));
  }
  static std::string of(const Start&) { return ""; }
  std::string of(const Open& x) const { return words(of(x.context), of(x.values)); }
  std::string of(const Enter& x) const { return part("by", x.keys); }
  std::string of(const Close& x) const { return bare(x.values); }
  std::string of(const Combine::Part& x) const {
    return words(one_of(x.kind, "sum", "exact_sum", "least", "greatest"), of(x.columns));
  }
  std::string of(const Combine& x) const {
    return words(of(x.parts), part("by", x.keys), fmt::format("every {} ms", x.period_ms),
                 part("steps_after", x.steps_after), part("order", x.order));
  }
  std::string of(const Rank& x) const { return words(of(x.value), flag("together", x.together)); }
  std::string of(const Shed& x) const { return words(of(x.number), "keep", number(x.keep), part("by", x.value)); }
  static std::string of(const Send& x) { return words("link", of(x.link), "channel", of(x.channel), of(x.shape)); }
  static std::string of(const Receive& x) { return words("link", of(x.link), "channel", of(x.channel), of(x.shape)); }

  const Graph& graph_;
};

}  // namespace

std::string print(const Graph& graph) {
  const Printer printer(graph);
  std::string text;
  for (const ContextId id : graph.contexts.ids()) text += printer.line(id) + "\n";
  for (const VariableId id : graph.variables.ids()) text += printer.line(id) + "\n";
  for (const NodeId id : graph.nodes.ids()) text += printer.line(id) + "\n";
  return text;
}

std::string print(const Graph& graph, ExprId expr) { return Printer(graph).of(expr); }
std::string print(const Graph& graph, const Op& op) { return Printer(graph).of(op); }

}  // namespace eplc::ir
