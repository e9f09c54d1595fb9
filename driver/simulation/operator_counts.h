#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "runtime/core/eplc.h"

namespace eplc::driver::simulation {

/// By the name of a `.op` operator: how often it was called, on all devices.
using OperatorCounts = std::map<std::string, std::uint64_t, std::less<>>;

/// The host's services, which also count those calls for the thread that makes them.
const eplc_services* counting_services();

/// Since it was last called.
OperatorCounts take_operator_counts();

}  // namespace eplc::driver::simulation
