#include "frontend/refusal.h"

#include <algorithm>

#include "frontend/text.h"

namespace eplc::frontend {

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  constexpr std::ptrdiff_t kMostListed = 12;
  if (known.empty()) return "there are none";
  if (std::string hint = ir::did_you_mean(name, known); !hint.empty()) return hint;
  const std::vector<std::string> listed(known.begin(), known.begin() + std::min(std::ssize(known), kMostListed));
  return "choose from " + join(listed, ", ") + (listed.size() < known.size() ? ", ..." : "");
}

}  // namespace eplc::frontend
