#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/host/store/folder.h"

namespace eplc::host {

/// What one of a node's two programs may do with the state that it has.
struct Mandate {
  enum class Right : std::uint8_t {
    /// Its state is missing, or only partly copied.
    none,
    /// It has all that has left the node, and the other may have that too. To go on alone it has to ask the witness.
    shared,
    /// The other cannot lead until this one lets it.
    sole,
  };

  /// It rises whenever the right to lead is given anew.
  std::uint64_t term = 0;
  Right right = Right::none;
};

/// Of the program with that state folder; nothing if it has never been one of two.
std::optional<Mandate> load_mandate(const std::string& state);

/// `folder` is the `replica_folder`.
void store_mandate(const StateFolder& folder, const Mandate& mandate);

}  // namespace eplc::host
