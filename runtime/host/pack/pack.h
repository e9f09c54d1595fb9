#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/host/bulk/batch_encoder.h"
#include "runtime/host/pack/bounds.h"
#include "runtime/host/pack/container.h"
#include "runtime/host/text/text_file.h"

// Packing streams, as unpacking does: it holds one frame's rows at a time.
namespace eplc::host::pack {

struct Options {
  Layout layout;
  /// The most rows of a frame; 0 leaves it to the goal.
  std::uint64_t batch_rows = 0;
  std::vector<Bound> bounds;
  std::vector<std::string> keys;
  bulk::Options speed;
};

/// Packs some columns of CSV or flat JSON Lines, and gives what the user should know. Throws `InputError` at a bad row.
std::vector<std::string> pack(TextFile text, Options options, const Write& write);

}  // namespace eplc::host::pack
