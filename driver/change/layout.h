#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/program.h"
#include "placement/plan.h"

namespace eplc::driver {

/// What a change has to know of a plan: what runs where, and under which names its state and its links go.
struct Layout {
  struct Node {
    std::uint32_t count = 1;
    /// Why its program cannot be changed while it runs; empty if it can.
    std::string fixed;
    std::string program;
    /// A hash of its operators alone.
    std::uint64_t work = 0;
    std::vector<std::string> arguments;
    std::set<std::string> inputs;
    std::set<std::string> outputs;
    /// The statements that keep state there, by the fingerprint under which it is saved.
    std::map<std::uint64_t, std::string> states;
  };
  struct Link {
    std::string from;
    std::string to;
    std::uint64_t id = 0;
  };

  /// Those that run anything.
  std::map<std::string, Node> nodes;
  /// Those in use, in the order of the system file.
  std::vector<Link> links;
  /// The statements that run, each with the number of its filters.
  std::map<std::string, std::uint32_t> statements;
  std::uint32_t anchors = 0;
  /// Its nodes go over to other placements by themselves.
  bool is_balanced = false;

  std::set<std::string> all(std::set<std::string> Node::* names) const;
};

Layout layout_of(const Program& program, const placement::Plan& plan);

}  // namespace eplc::driver
