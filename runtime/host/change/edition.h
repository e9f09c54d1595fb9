#pragma once

#include <string>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/host/change/change.h"

namespace eplc::host {

/// A fragment, and the arguments that its plan and the system file supply.
struct Edition {
  const core::Descriptor* descriptor = nullptr;
  const eplc_services* services = nullptr;
  std::vector<std::string> defaults;

  std::string program() const;
};

/// Other placements that were compiled into a program, and this node's part in going from any of them to any other.
struct Alternatives {
  std::vector<Edition> editions;
  std::vector<Change> changes;
};

/// The one symbol that the shared object of a fragment exports. It brings services only if it needs regular
/// expressions.
inline constexpr const char* kFragmentEntry = "eplc_fragment";
using FragmentEntry = void(const core::Descriptor** descriptor, const eplc_services** services);

/// It stays loaded until the process ends, since readers and sinks go on using its tables. Throws `Error`.
Edition load_edition(ByteView shared_object);

/// The value of the last `name` among arguments, or nothing.
std::string argument_value(const std::vector<std::string>& arguments, const std::string& name);

}  // namespace eplc::host
