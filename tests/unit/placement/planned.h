#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "placement/planner.h"

namespace eplc::placement::test {

/// Every stage from a graph and the text of a system file to the study, which is absent if there were `errors`.
struct Planned {
  /// It plans the graph as optimized, or as written; never both.
  Planned(const std::string& query, const std::string& system, bool optimize = true, const Lock* lock = nullptr);
  Planned(const ir::Graph& graph, const std::string& system, Budget budget = {});
  Planned(const Planned&) = delete;

  Choice choose(const PlanRequest& request = {}) const;
  Plan plan(Goal goal = {}, bool all = false) const { return choose({.goal = goal, .all = all}).plan; }
  std::string failure() const;
  /// The room of the `nth` operator of that kind.
  const ir::Room& room(std::string_view kind, int nth = 0) const;

  ir::Sources sources;
  std::string errors;
  Brief brief{.sources = sources};
  std::unique_ptr<Study> study;

 private:
  void prepare(const ir::Graph& graph, const std::string& system, const Lock* lock, Budget budget);
};

inline bool contains(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

/// The first `from` only.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

/// A watch with a battery and a server, joined by BLE. The arguments are more members of those objects.
std::string watch_and_cloud(const std::string& source = "", const std::string& watch = "",
                            const std::string& file = "");

/// The device that runs the `nth` operator of that kind, counted over the devices in order.
std::string device_of(const Plan& plan, std::string_view kind, int nth = 0);

}  // namespace eplc::placement::test
