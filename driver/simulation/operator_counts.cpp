#include "driver/simulation/operator_counts.h"

#include <unordered_map>
#include <utility>

#include "runtime/core/services.h"
#include "runtime/host/services.h"

namespace eplc::driver::simulation {
namespace {

/// A service gets no context. The names are constants of fragments, which stay loaded.
thread_local std::unordered_map<const char*, std::uint64_t> calls_by_name;

}  // namespace

const eplc_services* counting_services() {
  static const eplc_services services = [] {
    eplc_services counting = *host::services();
    counting.on_operator = [](const char* name) { ++calls_by_name[name]; };
    return counting;
  }();
  return &services;
}

OperatorCounts take_operator_counts() {
  OperatorCounts counts;
  for (const auto& [name, calls] : std::exchange(calls_by_name, {})) counts[name] += calls;
  return counts;
}

}  // namespace eplc::driver::simulation
