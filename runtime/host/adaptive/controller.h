#pragma once

#include <cstddef>

#include "runtime/core/archive.h"
#include "runtime/host/adaptive/cost_model.h"
#include "runtime/host/adaptive/profiler.h"

namespace eplc::host::adaptive {

/// What the plan says of a link.
struct Promises {
  double bytes_per_s = 0;
  /// How many times as long as the receiver the sender takes for the same work.
  double sender_slowness = 1;
  /// The longest that a row may wait; 0 if rows never wait for a later call.
  double latency_s = 0;
  /// Frames may go earlier, and so more often, than the plan has priced.
  bool may_hurry = false;
};

/// A sender's policy: from the receiver's profile, the conditions under which codecs are chosen, the size of a batch,
/// and whether rows wait for one at all.
class Controller {
 public:
  explicit Controller(const Promises& promises) : promises_(promises) {}

  void hear(const Profile& profile) { profile_ = profile; }
  /// `row` is what the selectors make of each of them, and `raw_bytes` their size without a codec.
  void sent(std::size_t rows, std::size_t calls, const Cost& row, double raw_bytes);

  Conditions conditions() const;
  std::size_t batch_rows() const;
  bool is_eager() const { return eager_; }

  /// Of a row like the last ones, with its share of a frame's own cost. Its wait is that of a batch's first row,
  /// divided among them all.
  Cost expected() const;

  void archive(core::Archive& archive);

 private:
  Promises promises_;
  Profile profile_;
  Cost row_;
  double rows_ = 1;
  bool eager_ = false;
};

}  // namespace eplc::host::adaptive
