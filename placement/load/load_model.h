#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "placement/load/curves.h"
#include "placement/search/aim.h"

namespace eplc::placement {

/// A plan's load as linear functions of its rates. The planner and the running nodes shed by the one solver, which is
/// the runtime's, so this is only written here: runtime/host/load/model.h reads it, and says what its members mean.
struct LoadModel {
  using Terms = std::map<std::uint32_t, double>;

  struct Source {
    std::string name;
    DeviceId node = 0;
    double rate = 1;
  };
  struct Drop {
    std::string name;
    DeviceId node = 0;
    std::optional<std::uint32_t> parent;
    double least = 0;
    double most = 1;
    Terms per_event;
  };
  struct Resource {
    DeviceId node = 0;
    DeviceId to = 0;
    double capacity = 1;
    bool stated = false;
    Terms per_event;
    Terms per_row;
  };
  struct Output {
    std::string name;
    DeviceId node = 0;
    std::int64_t latency_ms = 0;
    std::int64_t limit_ms = 0;
    double memory_ms = 0;
    double memory_rows = 0;
    std::vector<std::uint32_t> drops;
    std::vector<std::uint32_t> resources;
    std::vector<LossStep> steps;
  };

  const System* system = nullptr;
  /// The first is the clock.
  std::vector<Source> sources{{}};
  std::vector<Drop> drops;
  /// Each node's processor, and then the links that are used.
  std::vector<Resource> resources;
  std::vector<Output> outputs;

  /// The rows that come to a drop each second if nothing is shed.
  double rows_at(std::uint32_t drop) const;
  /// The share of a resource that is used when the drops keep these shares.
  double usage(const Resource& resource, const std::vector<double>& keeps) const;
  std::string text() const;
};

/// Whether it runs the program of a Linux node, which alone measures load and sets drops again.
bool runs_program(const SystemNode& node);

/// `whole` has the estimates of the plan's graph with nothing shed.
LoadModel load_model_of(const Scheme& scheme, const Placement& placement, const ir::Estimates& whole);

/// What the linear program gives.
struct Shedding {
  /// For each drop, the share of `rows_at` that it passes.
  std::vector<double> keeps;
  /// The quality that is lost each second.
  double loss = 0;
  /// If not, the curves do not allow enough to be shed.
  bool fits = true;
};

/// Takes `LoadModel::text`, and the share of each resource that may be used.
using ShedSolver = std::function<Shedding(const std::string& model, double capacity)>;

}  // namespace eplc::placement
