#include "optimizer/bound/definitions.h"

#include <algorithm>

#include "ir/walk.h"
#include "optimizer/expressions.h"

namespace eplc::optimizer::bounds {
namespace {

struct Collector {
  const ir::Graph& graph;
  Definitions& all;
  ir::NodeId node;

  void add(ir::ColumnId column, decltype(Definition::how) how) const {
    all.columns[column].push_back({node, std::move(how)});
  }
  void add(const std::vector<ir::Assignment>& assignments, bool or_null = true) const {
    for (const auto& [column, value] : assignments) add(column, Definition::Copy{value, or_null});
  }
  void add(const std::vector<std::pair<ir::VariableId, ir::ExprId>>& assignments) const {
    for (const auto& [variable, value] : assignments)
      all.variables[variable].push_back({node, Definition::Copy{value}});
  }

  /// Assignments to registers, each run so many `times` at most.
  void add_repeated(const std::vector<ir::Assignment>& assignments, const Limit& times) const {
    for (const auto& [column, value] : assignments) {
      auto call = as_call(graph, value);
      const bool may_stay = call && call->function == ir::Function::choose && call->arguments.size() == 3 &&
                            as_column(graph, call->arguments[2]) == column;
      if (may_stay) call = as_call(graph, call->arguments[1]);
      if (call && call->function == ir::Function::list_append && as_column(graph, call->arguments[0]) == column) {
        add(column, Definition::Appended{call->arguments[1], times});
      } else {
        add(column, Definition::Copy{value});
      }
    }
  }

  void operator()(const ir::Source& source) const {
    std::vector<std::string> names;
    for (const ir::Field& field : source.fields) {
      names.push_back((field.parent ? names[*field.parent] : source.name) + "." + field.name);
      add(field.column, Definition::Field{names.back()});
    }
  }
  void operator()(const ir::Project& project) const { add(project.columns, false); }
  void operator()(const ir::Prior& prior) const {
    for (const ir::Prior::Lag& lag : prior.lags) add(lag.column, Definition::Copy{lag.value});
  }
  void operator()(const ir::Window& window) const {
    for (const ir::Peek& peek : window.peeks) {
      if (peek.kind == ir::Peek::Kind::prev_window) {
        add(peek.column, Definition::Aggregated{{ir::AggregateFunction::collect, {peek.value.value()}}});
      } else if (peek.value) {
        add(peek.column, Definition::Copy{*peek.value});
      }
    }
  }
  void operator()(const ir::Aggregate& aggregate) const {
    add(aggregate.keys, !aggregate.sets.empty());
    for (const auto& [column, call] : aggregate.results) add(column, Definition::Aggregated{call});
  }
  void operator()(const ir::Match& match) const {
    Limit longest = static_cast<double>(match.states.size());
    for (std::uint32_t state = 0; state < match.states.size(); ++state) {
      if (std::ranges::any_of(match.states[state].next, [&](std::uint32_t next) { return next <= state; }))
        longest = Limit::none();
    }
    for (const ir::MatchVariable& variable : match.variables) add_repeated(variable.captures, longest);
  }
  void operator()(const ir::Pattern& pattern) const {
    for (const ir::Term& term : pattern.terms) {
      if (const auto* event = std::get_if<ir::term::Event>(&term.kind)) add(event->captures);
      if (const auto* until = std::get_if<ir::term::Until>(&term.kind)) {
        add_repeated(until->collect, until->high ? highest(graph, *until->high) : Limit::none());
      }
    }
  }
  void operator()(const ir::Modify& modify) const {
    add(modify.initial);
    for (const ir::Modify::Clause& clause : modify.clauses) {
      for (const ir::Modify::Action& action : clause.actions) add(action.values);
    }
  }
  void operator()(const ir::Pace& pace) const {
    if (pace.when) add(pace.when->then);
  }
  void operator()(const ir::Hold& hold) const { add(hold.refresh); }
  void operator()(const ir::SetVariables& set) const { add(set.assignments); }
  void operator()(const ir::Open& open) const { add(open.values, false); }
  void operator()(const ir::Close& close) const { add(close.values); }
  /// A column that is missed here has no bound, which is safe.
  void operator()(const auto& /*defines_nothing*/) const {}
};

}  // namespace

Definitions definitions_of(const ir::Graph& graph) {
  Definitions all;
  for (const ir::NodeId id : graph.nodes.ids()) {
    const Collector collector{graph, all, id};
    std::visit(collector, graph[id].op);
    for (const ir::ExprId expr : ir::subexpressions(graph, ir::exprs_of(graph[id].op))) {
      if (const auto* let = std::get_if<ir::Let>(&graph[expr].kind)) {
        collector.add(let->column, Definition::Copy{let->value, false});
      }
    }
  }
  return all;
}

}  // namespace eplc::optimizer::bounds
