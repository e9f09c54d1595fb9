// Where operators and expressions keep their expressions.
#include <array>

#include "ir/walk.h"

namespace eplc::ir {
namespace {

class Operands {
 public:
  explicit Operands(const std::function<void(ExprId&)>& visit) : visit_(visit) {}

  template <class... Parts>
  void all(Parts&... parts) {
    (of(parts), ...);
  }

 private:
  void of(ExprId& id) { visit_(id); }
  template <class T>
  void of(std::optional<T>& part) {
    if (part) of(*part);
  }
  template <class T>
  void of(std::vector<T>& parts) {
    for (T& part : parts) of(part);
  }
  template <class... T>
  void of(std::variant<T...>& part) {
    std::visit([this](auto& kind) { this->of(kind); }, part);
  }
  void of(std::pair<VariableId, ExprId>& x) { all(x.second); }
  void of(Assignment& x) { all(x.value); }
  void of(SortKey& x) { all(x.value); }
  void of(AggregateCall& x) { all(x.arguments, x.filter, x.identity); }

  void of(Literal&) {}
  void of(ColumnRef&) {}
  void of(VariableRef&) {}
  void of(Now&) {}
  void of(Turn&) {}
  void of(Call& x) { all(x.arguments); }
  void of(HostCall& x) { all(x.arguments); }
  void of(Let& x) { all(x.value, x.body); }
  void of(WindowRows&) {}
  void of(Range& x) { all(x.count); }
  void of(Fold& x) { all(x.over, x.call); }
  void of(GroupValue& x) { all(x.keys, x.probe); }

  void of(KeepLast& x) { all(x.size); }
  void of(KeepRecent& x) { all(x.period, x.timestamp); }
  void of(KeepUntil& x) { all(x.expiry); }
  void of(KeepUntilQuiet& x) { all(x.period); }
  void of(KeepFirst& x) { all(x.size, x.period); }
  void of(KeepUnique& x) { all(x.keys); }
  void of(KeepBest& x) { all(x.size, x.order, x.unique); }
  void of(KeepBatch& x) { all(x.size, x.period, x.timestamp, x.reference); }
  void of(KeepWhile& x) { all(x.condition, x.oldest, x.newest, x.tallies); }
  void of(Peek& x) { all(x.distance, x.value); }

  void of(term::Event& x) { all(x.condition, x.captures); }
  void of(term::Interval& x) { all(x.period); }
  void of(term::At&) {}
  void of(term::Every& x) { all(x.distinct, x.expiry); }
  void of(term::FollowedBy& x) { all(x.limit); }
  void of(term::And&) {}
  void of(term::Or&) {}
  void of(term::Not&) {}
  void of(term::Until& x) { all(x.low, x.high, x.collect); }
  void of(term::Guard& x) { all(x.within, x.max_matches, x.condition); }
  void of(Term& x) { all(x.kind); }

  void of(Prior::Lag& x) { all(x.value); }
  void of(Aggregate::Result& x) { all(x.call); }
  void of(Join::Side& x) { all(x.on); }
  void of(MatchVariable& x) { all(x.define, x.captures); }
  void of(Pace::When& x) { all(x.condition, x.then); }
  void of(Modify::Action& x) { all(x.condition, x.values); }
  void of(Modify::Clause& x) { all(x.condition, x.actions); }

  void of(Source& x) { all(x.generator); }
  void of(Sink&) {}
  void of(Stream&) {}
  void of(Filter& x) { all(x.keep); }
  void of(Project& x) { all(x.columns); }
  void of(Pick&) {}
  void of(Apply& x) { all(x.call); }
  void of(Prior& x) { all(x.partition_by, x.lags); }
  void of(Window& x) { all(x.retention, x.group_by, x.peeks); }
  void of(Aggregate& x) { all(x.keys, x.results); }
  void of(Join& x) { all(x.sides, x.where); }
  void of(Match& x) { all(x.partition_by, x.variables, x.interval); }
  void of(Pattern& x) { all(x.terms); }
  void of(Pace& x) { all(x.period, x.count, x.when, x.after); }
  void of(Hold& x) { all(x.keys, x.refresh); }
  void of(Throttle& x) { all(x.keys, x.period, x.count); }
  void of(WarmUp& x) { all(x.period, x.count); }
  void of(Snapshot&) {}
  void of(Arrange& x) { all(x.distinct, x.order, x.limit, x.offset); }
  void of(SetVariables& x) { all(x.assignments); }
  void of(Modify& x) { all(x.where, x.initial, x.clauses); }
  void of(Start&) {}
  void of(Open& x) { all(x.values); }
  void of(Enter& x) { all(x.keys); }
  void of(Close& x) { all(x.values); }
  void of(Combine& x) { all(x.keys); }
  void of(Rank& x) { all(x.value); }
  void of(Shed& x) { all(x.value); }
  void of(Send&) {}
  void of(Receive&) {}

  const std::function<void(ExprId&)>& visit_;
};

template <class Holder>
std::vector<ExprId> collect(const Holder& holder) {
  std::vector<ExprId> found;
  const std::function<void(ExprId&)> add = [&](ExprId& id) { found.push_back(id); };
  Operands(add).all(const_cast<Holder&>(holder));
  return found;
}

}  // namespace

void for_each_expr(Op& op, const std::function<void(ExprId&)>& visit) { Operands(visit).all(op); }
void for_each_operand(ExprKind& kind, const std::function<void(ExprId&)>& visit) { Operands(visit).all(kind); }
std::vector<ExprId> exprs_of(const Op& op) { return collect(op); }
std::vector<ExprId> operands_of(const ExprKind& kind) { return collect(kind); }

std::string_view kind_name(const Op& op) {
  static constexpr std::array kNames{
      "source", "sink",    "stream", "filter", "project",  "pick",    "prior",    "window",  "aggregate", "join",
      "match",  "pattern", "pace",   "hold",   "throttle", "warm_up", "snapshot", "arrange", "set",       "modify",
      "start",  "open",    "enter",  "close",  "combine",  "rank",    "shed",     "send",    "receive",   "operator"};
  static_assert(kNames.size() == std::variant_size_v<Op>);
  return kNames.at(op.index());
}

}  // namespace eplc::ir
