#include "optimizer/bound/shortfall.h"

#include <fmt/format.h>

#include <algorithm>

namespace eplc::optimizer::bounds {

std::uint32_t whole(const Limit& limit) {
  return static_cast<std::uint32_t>(std::min<double>(std::ceil(limit.value()), UINT32_MAX));
}

std::uint32_t Shortfall::require(const Limit& limit, const std::string& what, std::string_view key,
                                 const std::string& statement) {
  if (limit.known()) return whole(limit);
  if (std::ranges::find(unbounded_, what) == unbounded_.end()) unbounded_.push_back(what);
  wants_.insert(limit.wants().begin(), limit.wants().end());
  (limit.wants().empty() ? needed_ : instead_)[statement].insert(fmt::format("'{}'", key));
  return 1;
}

std::string Shortfall::explain() const {
  if (unbounded_.empty()) return {};
  std::vector<std::string> capacities;
  for (const auto& [statement, keys] : needed_.empty() ? instead_ : needed_) {
    capacities.push_back(fmt::format("{} for \"{}\"", fmt::join(keys, " and "), statement));
  }
  const std::string inputs =
      wants_.empty() ? "" : fmt::format("{}, {} ", fmt::join(wants_, " and "), needed_.empty() ? "or" : "and");
  return fmt::format("has no bound on {}; declare {}{} under 'capacities'", fmt::join(unbounded_, " or "), inputs,
                     fmt::join(capacities, " and "));
}

}  // namespace eplc::optimizer::bounds
