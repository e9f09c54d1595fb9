#pragma once

#include <cstddef>

#include "runtime/core/descriptor.h"
#include "runtime/host/bulk/codec.h"

// CompressStreamDB's cost model: a row waits for its batch, is compressed, transmitted, decompressed and queried.
namespace eplc::host::adaptive {

/// What the choice of a codec depends on, besides the data.
struct Conditions {
  double bytes_per_s = 125e6;
  /// How many times as long as its listed time a codec takes on either machine.
  double sender_pace = 1;
  double receiver_pace = 1;
  /// Rows go as they come, in batches too small for a lazy codec.
  bool eager = false;
  /// The rows on which codecs are tried, and the share of all time that trying them may take while nothing shifts.
  std::size_t sample_rows = bulk::kMostPieceRows;
  double trial_share = 1.0 / 32;
};

/// Nanoseconds for each row, or for each batch if multiplied by its rows.
struct Cost {
  double wait = 0;
  double compress = 0;
  double transmit = 0;
  double decompress = 0;
  double query = 0;

  double total() const { return wait + compress + transmit + decompress + query; }
  /// The stage that limits throughput: the sender, the link or the receiver.
  double busiest() const;
  Cost& operator+=(const Cost& more);
  Cost operator*(double times) const {
    return {wait * times, compress * times, transmit * times, decompress * times, query * times};
  }
};

/// Of one value that `codec` makes `bytes` of.
Cost cost_of(const bulk::Codec& codec, core::FieldType type, double bytes, const Conditions& conditions);

}  // namespace eplc::host::adaptive
