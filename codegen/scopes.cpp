#include "codegen/scopes.h"

#include <algorithm>

#include "codegen/control_lines.h"
#include "codegen/fingerprint.h"
#include "codegen/site.h"

namespace eplc::codegen {
namespace {

/// A piece of code, and the statement that it is for.
using Step = std::pair<ir::StatementId, std::string>;

std::vector<Step> start_steps(Program& program, Scope scope) {
  std::vector<Step> steps;
  for (const ir::VariableId id : program.effects.variables) {
    const ir::Variable& variable = program.graph.variables[id];
    if (variable.context != scope) continue;
    steps.emplace_back(variable.statement, fmt::format("assign(env, {}, {});", program.variable(id),
                                                       Exprs(program, scope, {})(variable.initial)));
  }
  for (const auto hook : {&Hooks::start, &Hooks::begin}) {
    for (const ir::NodeId id : program.graph.nodes.ids()) {
      const std::string& code = program.hooks[id].*hook;
      if (program.graph[id].context == scope && !code.empty()) steps.emplace_back(program.graph[id].statement, code);
    }
  }
  return steps;
}

/// An operator's timer, or those of a context's partitions.
struct Timer {
  ir::NodeId node;
  std::string deadline;
  std::string fire;
};

/// All timers due at one instant run before anything that they insert. Where a stream calls its readers at once,
/// that means the readers' timers first: so those behind more such streams go first.
int streams_before(const ir::Graph& graph, const ir::Table<ir::NodeId, bool>& order_matters, ir::NodeId id) {
  int streams = 0;
  for (;; id = graph[id].inputs.front()) {
    streams += std::holds_alternative<ir::Stream>(graph[id].op) ? 1 : 0;
    if (order_matters[id] || graph[id].inputs.empty()) return streams;
  }
}

/// A join runs once all the timers of its statement have: output that is due at the same instant does not see it.
void hold_joins(const Program& program, std::vector<Timer>& timers) {
  std::map<ir::NodeId, std::vector<Timer*>> by_join;
  for (Timer& timer : timers) {
    if (timer.fire != program.hooks[timer.node].fire) continue;
    for (auto& [join, feeding] : by_join) {
      if (reached_at_once(program, join).contains(timer.node)) feeding.push_back(&timer);
    }
    for (const ir::NodeId reached : reached_at_once(program, timer.node)) {
      if (std::holds_alternative<ir::Join>(program.graph[reached].op)) by_join[reached].push_back(&timer);
    }
  }
  for (const auto& [join, feeding] : by_join) {
    if (feeding.size() < 2) continue;
    feeding.front()->fire = lines({hold_join(program, join), feeding.front()->fire});
    feeding.back()->fire = lines({feeding.back()->fire, release_join(program, join)});
  }
}

std::vector<Timer> timers_of(const Program& program, Scope scope) {
  const std::size_t depth = program.levels(scope).size();
  std::vector<Timer> timers;
  std::set<ir::ContextId> listed;
  for (const ir::NodeId id : program.graph.nodes.ids()) {
    const Hooks& hooks = program.hooks[id];
    const std::vector<ir::ContextId> levels = program.levels(program.graph[id].context);
    if (hooks.fire.empty()) continue;
    if (program.graph[id].context == scope) {
      timers.push_back({id, hooks.deadline, hooks.fire});
    } else if (levels.size() > depth && program.graph.contexts[levels[depth]].parent == scope &&
               listed.insert(levels[depth]).second) {
      timers.push_back(
          {id, program.partitions(levels[depth]) + ".deadline()",
           program.call(fmt::format("fire_{}_partitions", program.context_names[levels[depth]]), scope) + ';'});
    }
  }
  const ir::Table<ir::NodeId, bool> matters = ir::order_matters(program.graph);
  std::ranges::stable_sort(timers, std::greater{},
                           [&](const Timer& timer) { return streams_before(program.graph, matters, timer.node); });
  hold_joins(program, timers);
  if (!scope && has_control_lines(program))
    timers.insert(timers.begin(), {{}, "orders.deadline(env)", "orders.fire(*this);"});
  return timers;
}

std::string timer_functions(const Program& program, Scope scope, const std::string& deadline, const std::string& fire) {
  Lines deadlines{"Time due = kNever;"};
  Lines firing;
  for (const Timer& timer : timers_of(program, scope)) {
    deadlines.push_back(fmt::format("due = earliest(due, {});", timer.deadline));
    if (scope && !firing.empty())
      firing.push_back(fmt::format("if ({} != 0) return;", program.reach(scope, "closed_by")));
    firing.push_back(timer.fire);
  }
  deadlines.emplace_back("return due;");
  return join({block(fmt::format("Time {} const", program.signature(deadline, scope)), lines(deadlines)),
               block("void " + program.signature(fire, scope), lines(firing))},
              "\n\n");
}

}  // namespace

void declare_variables(Program& program) {
  for (const ir::VariableId id : program.effects.variables) {
    const ir::Variable& variable = program.graph.variables[id];
    program.members.push_back(
        {value_type(variable.type), program.variable_names[id], variable.context, variable.statement});
  }
}

std::string print_partition_functions(Program& program, ir::ContextId context) {
  const std::string& name = program.context_names[context];
  Lines start;
  for (const Step& step : start_steps(program, context)) start.push_back(step.second);
  return join({block("void " + program.signature("start_" + name, context), lines(start)),
               timer_functions(program, context, "deadline_" + name, "fire_" + name)},
              "\n\n");
}

std::string print_partition_type(const Program& program, ir::ContextId context) {
  Lines members;
  Lines names;
  for (const Member& member : program.members) {
    if (member.scope != context) continue;
    members.push_back(fmt::format("{} {}{{}};", member.type, member.name));
    names.push_back(member.name);
  }
  return state_struct(program.partition_type(context), members, names);
}

std::string print_root_functions(Program& program) {
  std::map<ir::StatementId, Lines> saved;
  for (const Member& member : program.members) {
    if (!member.scope && member.saved) saved[member.statement].push_back(member.name);
  }
  const std::vector<Step> steps = start_steps(program, {});
  for (const Step& step : steps) saved[step.first];
  const ir::Table<ir::StatementId, std::string> fingerprints = fingerprint_literals(program);
  Lines statements;
  for (const auto& [statement, members] : saved) {
    statements.push_back(fmt::format("visit({});  // {}", join({fingerprints[statement], join(members)}),
                                     comment_text(program.sources.cite(program.graph.statements[statement].where))));
  }
  Lines start;
  for (const auto& [statement, code] : steps)
    start.push_back(only_if(fmt::format("is_new({})", fingerprints[statement]), code));
  start.emplace_back("run_cascade();\nenv.wake = deadline();");
  return join({"// The state of each statement, under its fingerprint.\n" +
                   block("template <class Visit> void statements(Visit&& visit)", lines(statements)),
               block("template <class IsNew> void start(IsNew is_new)", lines(start)),
               timer_functions(program, {}, "deadline", "fire_timers")},
              "\n\n");
}

}  // namespace eplc::codegen
