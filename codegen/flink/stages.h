#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "codegen/fragment.h"

// The generated text of a device's Flink job. runtime/host/flink/tables.h has what it defines beside the fragments.
namespace eplc::codegen {

/// What Flink runs of a job: all but the ingress.
struct StageText {
  /// Its source also defines `NAME_stage()`.
  std::string name;
  Fragment text;
};

std::vector<StageText> print_stages(const placement::Plan& plan, std::size_t device, const ir::Sources& sources);

/// It has the name of the device, and defines `NAME_ingress()`; `for_program`, also `NAME_descriptor()`.
Fragment print_ingress(const placement::Plan& plan, std::size_t device, const ir::Sources& sources, bool for_program);

/// job.properties, from which Queries.java builds the job.
std::string print_job_properties(const placement::Plan& plan, std::size_t device);

}  // namespace eplc::codegen
