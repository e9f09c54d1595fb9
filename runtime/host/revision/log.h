#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/core/link/record.h"
#include "runtime/host/store/coding.h"

namespace eplc::host::revision {

using core::link::Phase;

/// The ranks of what a node releases at the end of its input: before it has begun to drain, and after.
inline constexpr std::uint64_t kReleaseRank = UINT64_MAX - 1;
inline constexpr std::uint64_t kDrainedRank = UINT64_MAX;
/// The `sender` of a node's own events, which come last.
inline constexpr std::uint32_t kOwnEvents = UINT32_MAX;

/// Where an event or a step stands in the order of one machine. No revision moves it, so it names it too.
struct Place {
  core::Time time = INT64_MIN;
  Phase phase = Phase::timers;
  /// Of an event, as in its `Envelope`. Of timers, the place of the step's first channel in the receiver's graph.
  std::uint64_t rank = 0;
  std::uint32_t sender = 0;
  std::uint32_t shard = 0;
  /// Counts the steps that have all else in common.
  std::uint32_t index = 0;

  /// After the timers of `time`, and before its events from `rank` on.
  static constexpr Place of_clock(core::Time time, std::uint64_t rank = 0) { return {time, Phase::event, rank}; }

  /// Steps that one machine would have run as one, for all devices at once.
  bool is_of_round() const { return phase == Phase::timers || rank >= kReleaseRank; }
  bool shares_round(const Place& other) const {
    return is_of_round() && other.is_of_round() && time == other.time && phase == other.phase;
  }
  /// As `Head::order`.
  std::uint32_t order() const;

  /// This place, or the next after that of the sender's step `before`, since a sender's steps keep their order.
  Place after(const Place& before) const;

  auto key() const { return std::tie(time, phase, rank, sender, shard, index); }
  bool operator<(const Place& other) const { return key() < other.key(); }
  bool operator==(const Place& other) const { return key() == other.key(); }

  void save(Encoder& out) const { out(time, phase, rank, sender, shard, index); }
  void restore(Decoder& in) { in(time, phase, rank, sender, shard, index); }
};

/// After everything.
inline constexpr Place kEnd = Place::of_clock(core::kNever, kDrainedRank);

/// The `port` of a result.
inline constexpr std::uint32_t kResultPort = UINT32_MAX;

/// An event, a step or a result, apart from its bytes.
struct Entry {
  Place place;
  /// Its input, or its link.
  std::uint32_t port = 0;
  /// How a result was given: how many devices were silent, and whether it was tentative.
  std::uint32_t silent = 0;
  bool tentative = false;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// Entries and their bytes.
class Log {
 public:
  std::vector<Entry> entries;

  ByteView operator[](const Entry& entry) const {
    return bytes_of(std::string_view(bytes_.data() + entry.offset, entry.size));
  }
  /// The memory that it takes.
  std::size_t weight() const { return bytes_.size() + (entries.size() * sizeof(Entry)); }

  void add(const Place& place, std::uint32_t port, ByteView bytes = {}) {
    entries.push_back({place, port, 0, false, static_cast<std::uint32_t>(bytes_.size())});
    extend(bytes);
  }
  /// Adds to the bytes of the entry that was added last.
  void extend(ByteView bytes) {
    bytes_ += text_in(bytes);
    entries.back().size += bytes.size;
  }

  void add_all(const Log& other);
  void clear() {
    entries.clear();
    bytes_.clear();
  }

  // For entries that are in the order of their places.
  void insert(const Place& place, std::uint32_t port, ByteView bytes);
  /// False if there is none.
  bool erase(const Place& place);

  /// Takes room for as much as `other` holds, or gives back what it does not need.
  void reserve_like(const Log& other);
  void shrink();

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  std::string bytes_;
};

}  // namespace eplc::host::revision
