#include "driver/control/replayed_changes.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/exit.h"
#include "placement/system/record.h"
#include "runtime/host/control/value.h"

namespace eplc::driver {
namespace {

ir::Variable& settable_named(ir::Graph& graph, const std::string& name) {
  std::vector<std::string> names;
  for (ir::Variable& variable : graph.variables) {
    if (variable.name == name && variable.context)
      throw Failure(Exit::fault, fmt::format("--set: '{}' has a value in each partition of a context", name));
    if (variable.name == name) return variable;
    names.push_back(variable.name);
  }
  const std::string hint = names.empty() ? "" : placement::suggest(name, names);
  throw Failure(Exit::fault, fmt::format("--set: the queries have no variable '{}' that can change{}{}", name,
                                         hint.empty() ? "" : "; ", hint));
}

}  // namespace

void add_changes(ir::Graph& graph, const std::vector<VariableChange>& changes) {
  for (const auto& [assignment, time] : changes) {
    ir::Variable& variable = settable_named(graph, assignment.name);
    const host::Bytes value =
        host::encode_value(assignment, static_cast<core::FieldType>(variable.type.scalar), variable.type.list);
    variable.changes.insert(std::ranges::upper_bound(variable.changes, time, {}, &ir::Variable::Change::time),
                            {time, {value.begin(), value.end()}});
  }
}

}  // namespace eplc::driver
