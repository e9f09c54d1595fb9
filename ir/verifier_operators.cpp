#include <algorithm>

#include "ir/verifier_scope.h"

namespace eplc::ir {
namespace {

struct TermRules {
  const Scope& scope;
  const std::vector<NodeId>& inputs;
  const Schema& registers;
  std::size_t child_count;

  void children(std::size_t count) const { require(child_count == count, "a term has the wrong number of children"); }

  void operator()(const term::Event& x) const {
    children(0);
    require(x.input < inputs.size(), "a term names no input");
    const Scope row = scope.with(scope.graph[inputs[x.input]].output);
    row.gives(kBoolean, x.condition);
    row.assigns(registers, x.captures);
  }
  void operator()(const term::Interval& x) const {
    children(0);
    scope.gives(kLong, x.period);
  }
  void operator()(const term::At&) const { children(0); }
  void operator()(const term::Every& x) const {
    children(1);
    scope.reads(x.distinct);
    scope.gives(kLong, x.expiry);
  }
  void operator()(const term::FollowedBy& x) const {
    children(2);
    scope.gives(kLong, x.limit);
  }
  void operator()(const term::And&) const { children(std::max<std::size_t>(child_count, 2)); }
  void operator()(const term::Or&) const { children(std::max<std::size_t>(child_count, 2)); }
  void operator()(const term::Not&) const { children(1); }
  void operator()(const term::Until& x) const {
    if (child_count != 1) children(2);
    scope.gives(kLong, x.low);
    scope.gives(kLong, x.high);
    scope.assigns(registers, x.collect);
  }
  void operator()(const term::Guard& x) const {
    children(1);
    scope.gives(kLong, x.within);
    scope.gives(kLong, x.max_matches);
    scope.gives(kBoolean, x.condition);
  }
};

/// The rules of each operator.
class NodeRules {
 public:
  NodeRules(const Graph& graph, const Node& node)
      : graph_(graph), node_(node), outer_(Scope::of(graph, node.context)), row_(outer_) {
    for (const NodeId input : node.inputs) row_.columns.insert(graph[input].output.begin(), graph[input].output.end());
  }

  void operator()(const Source& x) const {
    inputs(0);
    Schema columns;
    for (const Field& field : x.fields) columns.push_back(field.column);
    outer_.with(columns).has(node_.output);
  }
  void operator()(const Sink& x) const {
    passes_rows();
    for (const Field& field : x.fields) row_.has(field.column);
  }
  void operator()(const Stream&) const {
    require(!node_.context, "a stream is inside a context");
    for (const NodeId input : node_.inputs) outer_.with(graph_[input].output).has(node_.output);
  }
  void operator()(const Filter& x) const {
    passes_rows();
    row_.gives(kBoolean, x.keep);
  }
  void operator()(const Project& x) const {
    passes_rows();
    row_.reads(x.columns);
  }
  void operator()(const Pick&) const { passes_rows(); }
  void operator()(const Apply& x) const {
    passes_rows();
    row_.gives(kBoolean, x.call);
    const auto* call = std::get_if<HostCall>(&graph_[x.call].kind);
    require(call != nullptr && graph_.host_functions[call->function].op, "it calls no operator");
  }
  void operator()(const Prior& x) const {
    passes_rows();
    row_.reads(x.partition_by);
    for (const Prior::Lag& lag : x.lags) row_.gives(graph_[lag.column].type, lag.value);
  }

  void operator()(const Window& x) const {
    if (!node_.inputs.empty()) passes_rows();
    const Scope row = node_.inputs.empty() ? row_.with(node_.output) : row_;
    for (const Retention& keep : x.retention) std::visit([&](const auto& kind) { this->retains(row, kind); }, keep);
    row.reads(x.group_by);
    for (const Peek& peek : x.peeks) {
      row.gives(kLong, peek.distance);
      require(peek.value.has_value() != (peek.kind == Peek::Kind::prev_count), "only prev_count has no value");
      const Type type = graph_[peek.column].type;
      row.gives(peek.kind == Peek::Kind::prev_window ? element_of(type) : type, peek.value);
    }
    row.with(defined()).has_serial(x.serial);
    require(!x.pass_through || (x.retention.size() == 1 && std::holds_alternative<KeepBatch>(x.retention.front())),
            "only a lone batch window passes rows through");
  }

  void operator()(const Aggregate& x) const {
    x.report == Aggregate::Report::each_row ? passes_rows() : makes_rows();
    row_.reads(x.keys);
    for (const Aggregate::Result& result : x.results) {
      verify_type(graph_, result.call, graph_[result.column].type);
      row_.reads(result.call.arguments);
      row_.reads(result.call.filter);
      row_.reads(result.call.identity);
    }
    for (const auto& set : x.sets) below(x.keys.size(), set, "a grouping set names no key");
  }

  void operator()(const Join& x) const {
    ColumnSet joined;
    std::size_t taken = 0;
    for (const Join::Side& side : x.sides) {
      if (side.table) require_node<Window>(graph_, *side.table);
      require(side.table || taken < node_.inputs.size(), "a side has no input");
      const Schema columns = side.table ? stored_columns(graph_, *side.table) : graph_[node_.inputs[taken++]].output;
      for (const ColumnId column : columns) require(joined.insert(column).second, "two sides share a column");
      outer_.with(columns).has_serial(side.serial);
    }
    inputs(taken);
    const Scope all = row_.with(defined());
    for (const Join::Side& side : x.sides) all.gives(kBoolean, side.on);
    all.gives(kBoolean, x.where);
    all.has(node_.output);
  }

  void operator()(const Match& x) const {
    makes_rows();
    row_.reads(x.partition_by);
    row_.has_serial(x.serial);
    outer_.with(x.registers).gives(kLong, x.interval);
    for (const MatchVariable& variable : x.variables) {
      row_.with(x.registers).gives(kBoolean, variable.define);
      row_.with(x.registers).assigns(x.registers, variable.captures);
    }
    below(x.states.size(), x.starts, "a start is no state");
    for (const MatchState& state : x.states) {
      below(x.variables.size(), {state.variable}, "a state names no variable");
      below(x.states.size(), state.next, "a state leads to no state");
    }
  }

  void operator()(const Pattern& x) const {
    require(!x.terms.empty(), "a pattern has no term");
    const Scope registers = outer_.with(x.registers);
    registers.has(node_.output);
    for (std::size_t i = 0; i < x.terms.size(); ++i) {
      below(i, x.terms[i].children, "a term comes before its child");
      std::visit(TermRules{registers, node_.inputs, x.registers, x.terms[i].children.size()}, x.terms[i].kind);
    }
  }

  void operator()(const Pace& x) const {
    paced(x.period, x.count);
    if (x.after) amounts(x.after->period, x.after->count);
    if (!x.when) return;
    outer_.with(x.when->counters).gives(kBoolean, x.when->condition);
    outer_.with(x.when->counters).reads(x.when->then);
  }
  void operator()(const Hold& x) const {
    passes_rows();
    row_.assigns(graph_[node_.inputs.front()].output, x.refresh);
    row_.reads(x.keys);
  }
  void operator()(const Throttle& x) const {
    paced(x.period, x.count);
    row_.reads(x.keys);
  }
  void operator()(const WarmUp& x) const { paced(x.period, x.count); }
  void operator()(const Snapshot& x) const {
    passes_rows();
    for (const ColumnId serial : x.serials) row_.has_serial(serial);
  }
  void operator()(const Arrange& x) const {
    paced(x.limit, x.offset);
    row_.reads(x.distinct);
    row_.reads(x.order);
  }
  void operator()(const SetVariables& x) const {
    passes_rows();
    row_.reads(x.assignments);
  }

  void operator()(const Modify& x) const {
    require_node<Window>(graph_, x.window);
    passes_rows();
    const Scope both = row_.with(defined());
    both.gives(kBoolean, x.where);
    both.reads(x.initial);
    for (const Modify::Clause& clause : x.clauses) {
      both.gives(kBoolean, clause.condition);
      for (const Modify::Action& action : clause.actions) {
        both.gives(kBoolean, action.condition);
        const bool emits = action.kind == Modify::Action::Kind::emit;
        both.assigns(emits ? defined() : stored_columns(graph_, x.window), action.values);
      }
    }
  }

  void operator()(const Start&) const {
    inputs(0);
    outer_.has(node_.output);
  }
  void operator()(const Open& x) const {
    const Context& context = graph_.contexts[x.context];
    require(context.parent == node_.context, "it is not in the scope around its context");
    require(node_.output.empty(), "it has an output");
    row_.assigns(context.properties, x.values);
  }
  void operator()(const Enter& x) const {
    passes_rows();
    row_.reads(x.keys);
    const auto type = [&](auto id) { return graph_[id].type; };
    require(!x.keys || std::ranges::equal(*x.keys, own_context().keys, {}, type, type),
            "its keys are not its context's");
  }
  void operator()(const Close& x) const {
    require(!node_.inputs.empty() && node_.output.empty(), "it takes rows and delivers no columns");
    row_.assigns(own_context().properties, x.values);
  }
  void operator()(const Combine& x) const {
    require(!node_.inputs.empty() && !node_.context, "it has no input, or is inside a context");
    for (const NodeId input : node_.inputs) outer_.with(graph_[input].output).has(node_.output);
    const Scope own = outer_.with(node_.output);
    own.reads(x.keys);
    for (const Combine::Part& part : x.parts) own.has(part.columns);
  }
  void operator()(const Rank& x) const {
    passes_rows();
    row_.gives(kLong, x.value);
  }
  void operator()(const Shed& x) const {
    passes_rows();
    require(!node_.context, "it is inside a context");
    if (x.value) row_.gives(kDouble, x.value);
  }
  void operator()(const Send&) const { passes_rows(); }
  void operator()(const Receive&) const { inputs(0); }

 private:
  Schema defined() const { return columns_defined(graph_, node_.op); }
  const Context& own_context() const {
    require(node_.context.has_value(), "it is in no context");
    return graph_.contexts[*node_.context];
  }

  static void below(std::size_t limit, const std::vector<std::uint32_t>& positions, std::string_view rule) {
    require(std::ranges::all_of(positions, [&](std::uint32_t position) { return position < limit; }), rule);
  }
  void inputs(std::size_t count) const { require(node_.inputs.size() == count, "it has the wrong number of inputs"); }
  void passes_rows() const {
    inputs(1);
    row_.with(defined()).has(node_.output);
  }
  void makes_rows() const {
    inputs(1);
    outer_.with(defined()).has(node_.output);
  }
  /// Longs that read no row.
  template <class... Exprs>
  void amounts(const Exprs&... exprs) const {
    (outer_.gives(kLong, exprs), ...);
  }
  void paced(std::optional<ExprId> first, std::optional<ExprId> second) const {
    passes_rows();
    amounts(first, second);
  }

  void retains(const Scope& /*row*/, const KeepLast& x) const { amounts(x.size); }
  void retains(const Scope& /*row*/, const KeepUntilQuiet& x) const { amounts(x.period); }
  void retains(const Scope& /*row*/, const KeepFirst& x) const { amounts(x.size, x.period); }
  static void retains(const Scope& row, const KeepUntil& x) { row.gives(kLong, x.expiry); }
  static void retains(const Scope& row, const KeepUnique& x) { row.reads(x.keys); }
  void retains(const Scope& row, const KeepRecent& x) const {
    amounts(x.period);
    row.gives(kLong, x.timestamp);
  }
  void retains(const Scope& row, const KeepBest& x) const {
    amounts(x.size);
    row.reads(x.order);
    row.reads(x.unique);
  }
  void retains(const Scope& row, const KeepWhile& x) const {
    row.reads(x.oldest);
    row.reads(x.newest);
    const Schema ends = columns_defined(graph_, Project{x.oldest});
    row.with(x.extent)
        .with(ends)
        .with(columns_defined(graph_, Project{x.newest}))
        .with(columns_defined(graph_, Aggregate{.results = x.tallies}))
        .gives(kBoolean, x.condition);
  }
  void retains(const Scope& row, const KeepBatch& x) const {
    amounts(x.size, x.period, x.reference);
    row.gives(kLong, x.timestamp);
  }

  const Graph& graph_;
  const Node& node_;
  /// The properties of the contexts around it, and those with its input row.
  Scope outer_;
  Scope row_;
};

}  // namespace

void verify_operator(const Graph& graph, const Node& node) { std::visit(NodeRules(graph, node), node.op); }

}  // namespace eplc::ir
