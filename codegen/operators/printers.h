#pragma once

#include "codegen/site.h"

// One printer for each operator. It declares the operator's state, and defines its functions and hooks.
namespace eplc::codegen {

// streams.cpp
void print(const Site& site, const ir::Source& source);
void print(const Site& site, const ir::Sink& sink);
void print(const Site& site, const ir::Stream& stream);

// rowwise.cpp
void print(const Site& site, const ir::Filter& filter);
void print(const Site& site, const ir::Project& project);
void print(const Site& site, const ir::Pick& pick);
void print(const Site& site, const ir::Prior& prior);
void print(const Site& site, const ir::SetVariables& set);

void print(const Site& site, const ir::Apply& apply);
void print(const Site& site, const ir::Window& window);
void print(const Site& site, const ir::Modify& modify);
void print(const Site& site, const ir::Aggregate& aggregate);
void print(const Site& site, const ir::Join& join);
void print(const Site& site, const ir::Match& match);
void print(const Site& site, const ir::Pattern& pattern);

// output.cpp
void print(const Site& site, const ir::Pace& pace);
void print(const Site& site, const ir::Hold& hold);
void print(const Site& site, const ir::Throttle& throttle);
void print(const Site& site, const ir::WarmUp& warm_up);
void print(const Site& site, const ir::Snapshot& snapshot);
void print(const Site& site, const ir::Arrange& arrange);

// contexts.cpp
void print(const Site& site, const ir::Start& start);
void print(const Site& site, const ir::Open& open);
void print(const Site& site, const ir::Enter& enter);
void print(const Site& site, const ir::Close& close);

// fleet.cpp
void print(const Site& site, const ir::Combine& combine);
void print(const Site& site, const ir::Rank& rank);

// ../shedding.cpp
void print(const Site& site, const ir::Shed& shed);

// ../links.cpp
void print(const Site& site, const ir::Send& send);
void print(const Site& site, const ir::Receive& receive);

/// An aggregate's types and member, which expressions anywhere may read, so they come before all printers.
void declare_groups(const Site& site, const ir::Aggregate& aggregate);

/// Sets the fields of a sink's C struct `result`.
std::string fill_result(const Site& sink, const Exprs& exprs);

/// Whether it is a plain length or time window. Each of its deliveries ends with its one inserted row, if it has any.
bool is_ring(const Program& program, ir::NodeId id);

/// Has each `output when` that reads `variable` look at it again, from code in `scope`.
std::string recheck_outputs(const Program& program, ir::VariableId variable, Scope scope);

/// Assigns from left to right, and stops at a value that fails.
std::string assign_variables(const Exprs& exprs, const std::vector<std::pair<ir::VariableId, ir::ExprId>>& assignments);

/// Runs `body` in each partition of `inner`, from code in the scope `outer` around it. With `settle`, it then
/// reschedules or closes the partition.
std::string in_each_partition(const Program& program, Scope outer, Scope inner, const std::string& body, bool settle);

/// The functions of a context as a whole, and its member.
std::string print_context(Program& program, ir::ContextId id);

/// `run_cascade()`, which empties the queues of all streams.
std::string print_cascade(Program& program);

}  // namespace eplc::codegen
