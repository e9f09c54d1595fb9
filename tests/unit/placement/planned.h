#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "placement/planner.h"

namespace eplc::placement::test {

/// Every stage from a graph and the text of a system file to the problem, which is absent if there were `errors`.
struct Planned {
  Planned(const std::string& query, const std::string& system, bool optimize = true);
  Planned(const ir::Graph& graph, const std::string& system);
  Planned(const Planned&) = delete;

  Plan plan(Goal goal = {}, bool all = false) const;
  std::string failure() const;
  /// The room of the `nth` operator of that kind.
  const ir::Room& room(std::string_view kind, int nth = 0) const;

  ir::Sources sources;
  std::string errors;
  std::optional<Deployment> deployment;
  ir::Estimates estimates;
  ir::Bounds bounds;
  std::optional<Problem> problem;

 private:
  void prepare(const ir::Graph& graph, const std::string& system);
};

/// A watch with a battery and a server, joined by BLE. The arguments are more members of those objects.
std::string watch_and_cloud(const std::string& source = "", const std::string& watch = "",
                            const std::string& file = "");

/// The device that runs the `nth` operator of that kind, counted over the devices in order.
std::string device_of(const Plan& plan, std::string_view kind, int nth = 0);

}  // namespace eplc::placement::test
