#pragma once

#include <cstdint>

#include "placement/plan.h"

namespace eplc::placement {

struct StageTerms {
  /// Of each stage that can be partitioned.
  std::uint32_t shards = 1;
  /// All results leave by the single stage, in the order of one machine.
  bool in_order = false;
};

/// Whether the node is one Linux machine that has work and sends nothing on.
bool can_be_job(const Plan& plan, std::uint32_t device);

/// Cuts that device's graph into stages, with as few operators in the single one as it can prove to be exact. Where
/// it adds a step to a split aggregate, the steps on earlier devices become due a millisecond sooner.
Job cut_into_stages(Plan& plan, std::uint32_t device, const StageTerms& terms);

}  // namespace eplc::placement
