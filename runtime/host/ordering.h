#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/block.h"

namespace eplc::host {

/// Batches, and what keeps them valid.
struct Parcel {
  Batches batches;
  std::shared_ptr<const void> owner;
};

/// The next events of all the inputs, in order.
struct Shipment {
  std::vector<Batch> batches;
  std::vector<std::shared_ptr<const void>> owners;
  /// The input ends after them, with `failure` if it has one.
  bool is_last = false;
  std::exception_ptr failure;

  void clear() {
    batches.clear();
    owners.clear();
  }
};

/// Sorts events that go back in time by `lateness` at most, holding back no more than that span of them.
class Sorter {
 public:
  Sorter(Inputs inputs, core::Time lateness);

  /// Gives those that no later event can come before; after the last, all.
  Parcel sort(Batches batches, bool is_last);

 private:
  struct Held {
    core::Time time;
    std::uint64_t arrival;
    std::uint32_t input;
    std::uint32_t slot;
    char* fields;
  };

  static bool is_later(const Held& a, const Held& b);
  void hold(const Batch& batch, std::uint32_t row);
  void release(core::Time age, Block& block);
  std::uint32_t take_slot();

  Inputs inputs_;
  std::vector<EventLayout> layouts_;
  core::Time lateness_;
  core::Time latest_ = INT64_MIN;
  std::uint64_t arrivals_ = 0;
  /// Most events come in order and wait in a queue; the others wait in a heap, earliest first.
  std::deque<Held> in_order_;
  std::vector<Held> late_;
  /// The memory of one held event each.
  std::vector<Arena> slots_;
  std::vector<std::uint32_t> free_slots_;
};

/// Merges sorted sources. At equal times, earlier sources go first.
class Merger {
 public:
  void add_source() { lanes_.emplace_back(); }
  void add(std::size_t source, Parcel parcel);
  /// A failure ends the whole input, once the source's events are merged.
  void end(std::size_t source, std::exception_ptr failure);

  /// Adds events until a source that has not ended has none.
  void take(Shipment& shipment);
  /// How many of its parcels are not merged yet.
  std::size_t backlog(std::size_t source) const { return lanes_[source].parcels.size(); }

 private:
  struct Lane {
    std::deque<Parcel> parcels;
    /// What is left of the batch that was taken off the first parcel.
    Batch rest{};
    bool has_ended = false;
    std::exception_ptr failure;
  };

  bool gather_heads(Shipment& shipment);
  Lane& take_runs(Shipment& shipment);

  std::vector<Lane> lanes_;
  std::vector<Lane*> heads_;
};

}  // namespace eplc::host
