#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "optimizer/bound/limit.h"

namespace eplc::optimizer::bounds {

/// Rounded up, and `UINT32_MAX` at most.
std::uint32_t whole(const Limit& limit);

/// Gathers all that one operator has no bound on, so that its user can declare it in one go.
class Shortfall {
 public:
  /// The limit. If there is none it notes that, and gives 1 to go on with. `key` of the capacities of `statement` would
  /// stand in for it.
  std::uint32_t require(const Limit& limit, const std::string& what, std::string_view key,
                        const std::string& statement);

  /// `has no bound on its keys; declare 'keys' of A.id, or 'keys' for "q.epl:3" under 'capacities'`, or nothing.
  std::string explain() const;

 private:
  /// Keys, by statement.
  using Capacities = std::map<std::string, std::set<std::string>>;

  std::vector<std::string> unbounded_;
  std::set<std::string> wants_;
  /// Those that would do in place of `wants_`, and those that nothing else can replace.
  Capacities instead_;
  Capacities needed_;
};

}  // namespace eplc::optimizer::bounds
