#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "placement/model/bans.h"
#include "placement/model/measures.h"
#include "placement/search/linear.h"

namespace eplc::placement {

/// What a lock file settles beside the devices of operators.
struct Settled {
  std::map<LinkId, Cadence> cadences;
  std::map<LinkId, Codec> codecs;
  /// For each output, the links that lead to it.
  std::map<std::string, LinkSet> routes;
};

/// Every scheme of some problems, which are graphs of one program on one system.
class Catalog {
 public:
  explicit Catalog(const System& system, Budget allowed = {}) : measures(system), budget(allowed) {}
  Catalog(const Catalog&) = delete;

  /// Adds nothing if the links do not lead from its sources to its outputs, which is reported.
  void add(const Problem& problem, const Settled& settled, ir::Diagnostics& diagnostics);

  LinearSolver& solver_of(const Space& space);
  const Bans& bans_of(const Space& space);

  const Measures measures;
  Budget budget;
  std::deque<Space> spaces;
  /// Those of one space, and within it of one schedule, stand together.
  std::deque<Scheme> schemes;
  /// Otherwise there were too many ways to choose routes or codecs, and these are a selection.
  bool complete = true;

 private:
  void add_schemes(const Space& space, const Settled& settled, std::size_t most);

  std::map<const Space*, LinearSolver> solvers_;
  std::map<const Space*, Bans> bans_;
};

}  // namespace eplc::placement
