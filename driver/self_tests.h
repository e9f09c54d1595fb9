#pragma once

#include <optional>
#include <vector>

#include "codegen/project/port.h"
#include "driver/program.h"

namespace eplc::driver {

/// Runs the self-test of each wearable and phone here, where each is given the frames of those before it. By device;
/// none for a node that has no input then, or whose results may rightly differ on its own processor.
std::vector<std::optional<codegen::SelfTestKey>> work_out_self_tests(const Program& program,
                                                                     const placement::Plan& plan);

}  // namespace eplc::driver
