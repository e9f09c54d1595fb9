#pragma once

#include <optional>
#include <string>
#include <vector>

#include "placement/plan.h"
#include "placement/search/aim.h"

// Which nodes run on Flink, and what the report says of them.
namespace eplc::placement {

/// The system in which each last cloud node that leaves its engine open may run on Flink; nothing if it has none.
std::optional<System> with_flink_where_needed(System system);

struct ScaledOut {
  std::vector<std::string> notes;
  /// Why Flink does not help a node that was given to it only for its load.
  std::optional<std::string> failure;
};

/// Gives a job to each device of the candidate's plan that asks for Flink or needs it.
ScaledOut scale_out(Plan& plan, const Candidate& candidate);

/// The kinds of its operators, each once.
std::vector<std::string> work_of(const Stage& stage);

/// A sentence for each stage, and for each reason to run at parallelism 1.
std::vector<std::string> describe_stages(const Job& job, const ir::Sources& sources);

}  // namespace eplc::placement
