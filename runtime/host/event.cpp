#include "runtime/host/event.h"

namespace eplc::host {

std::optional<std::uint32_t> find_input(Inputs inputs, std::string_view name) {
  std::uint32_t endings = 0;
  std::uint32_t found = 0;
  for (std::uint32_t i = 0; i < inputs.size; ++i) {
    const std::string_view full = inputs[i].name;
    if (full == name) return i;
    if (full.substr(full.rfind('.') + 1) != name) continue;
    found = i;
    ++endings;
  }
  return endings == 1 ? std::optional(found) : std::nullopt;
}

}  // namespace eplc::host
