#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/host/printer.h"

namespace eplc::host {

/// An `eplc_allocator` over `malloc`.
eplc_allocator heap_allocator();

/// A running fragment, with its memory and a buffer of 1,024 results.
class Instance {
 public:
  /// `services` may be null if the fragment calls none.
  Instance(const core::Descriptor& descriptor, core::Time start, ResultSink& results, const eplc_services* services,
           std::vector<eplc_uplink> uplinks = {});
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() { descriptor_.destroy(fragment()); }

  const core::Descriptor& descriptor() const { return descriptor_; }
  /// The first argument of the descriptor's functions.
  void* fragment() { return memory_.data(); }

  std::vector<std::uint8_t> save();
  /// Saves the state, destroys the fragment, and restores the state into a new one.
  void checkpoint();

  /// A warning for each kind of loss that was counted.
  std::vector<std::string> losses();
  /// Where the windows are that hold rows back, and a note for each.
  std::vector<std::string> open_places();
  std::vector<std::string> open_windows();

 private:
  void init();

  const core::Descriptor& descriptor_;
  std::vector<std::uint64_t> memory_;
  std::vector<std::uint64_t> results_;
  std::vector<eplc_uplink> uplinks_;
  eplc_config config_{};
};

struct LossText {
  /// A word, for figures.
  const char* name;
  const char* reason;
};

LossText describe(eplc_loss loss);

inline constexpr const char* kRunawayMessage =
    "statements keep inserting into each other without end; give the cycle a condition that stops it";

/// "3 rows were lost: ..." for each kind of loss in `stats`.
std::vector<std::string> describe_losses(const eplc_stats& stats);

/// A note for each of `Descriptor::open_window`'s places.
std::vector<std::string> describe_open_windows(std::vector<std::string> places);

/// Throws `Error` for a status that ends a replay.
void require_ok(eplc_status status);

}  // namespace eplc::host
