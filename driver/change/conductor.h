#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/change/recipe.h"
#include "driver/control/client.h"

namespace eplc::driver {

/// A change that has been decided: it is carried through, if need be by a later command.
struct Decision {
  std::uint64_t id = 0;
  /// When all nodes cut, or `kNever` for wherever the heads are.
  core::Time time = core::kNever;
  std::set<std::string> nodes;
  std::set<std::string> heads;
};

/// Leads the running nodes through a change. Each step fails, naming the node, if one cannot be reached or refuses.
class Conductor {
 public:
  /// Finds each device of those nodes.
  Conductor(const ReachOptions& reach, const std::set<std::string>& nodes);

  /// Has nodes that have gone over to another placement come back to the plan's, and stay there for a while.
  void bring_home(const Recipe& recipe, core::Time patience_ms);
  /// Checks that they run what the recipe begins with, and clears away what an abandoned change has left.
  void inspect(const Recipe& recipe, const Layout& running);
  /// `fragments` are the shared objects, by node. If it fails, all is as it was.
  Decision prepare(const Recipe& recipe, const std::map<std::string, std::string>& fragments);
  /// Stops the heads, and finds the time at which all can cut.
  void agree(Decision& decision);
  /// Gives up a change that no node has committed.
  void abort(const Decision& decision);

  enum class Outcome : std::uint8_t { completed, given_up, pending };
  /// Commits, and waits that long for all to swap. Nodes that are down meanwhile are tried again.
  Outcome complete(const Decision& decision, core::Time patience_ms);

  /// What it is waiting for; or the longest that a node was held up.
  const std::string& delay() const { return delay_; }
  std::uint64_t pause_us() const;

 private:
  struct Party {
    std::string node;
    RemoteNode remote;
    host::Standing standing;
  };

  template <class Action>
  void for_all(Action action);
  std::vector<std::string> devices_of(const std::string& node) const;
  void check_devices(const std::string& sender, const std::string& receiver, const Layout& running) const;
  bool advance(Party& party, const Decision& decision);

  std::vector<Party> parties_;
  std::string delay_;
};

}  // namespace eplc::driver
