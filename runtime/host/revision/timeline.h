#pragma once

#include <deque>
#include <set>

#include "runtime/host/revision/herald.h"

namespace eplc::host::revision {

/// One copy of the fragment with its recent past, in segments: a snapshot, what came in after it, and what went out.
///
/// A change to the past makes its segment dirty. `redo` runs that again from its snapshot and tells the difference. It
/// goes on into the next segment only if it arrives there in another state than before.
class Timeline {
 public:
  Timeline(Engine& engine, Herald& herald, std::uint32_t shard, core::Time start);
  /// As `save` wrote it. Without `with_past`, the code has changed, and only the present state is of use.
  Timeline(Engine& engine, Herald& herald, Decoder& in, bool with_past);

  std::uint32_t shard() const { return live_.shard; }
  void* fragment() const { return live_.fragment(); }
  core::Time now() const { return reached_.time; }
  bool is_dirty() const { return !dirty_.empty(); }
  core::Time deadline() const { return is_dirty() ? core::kNever : engine_.deadline(live_); }
  Losses losses() const;

  // The present.

  /// If the copy is past that place, it inserts it. `event` is as for `Engine::run`.
  void run(const Place& place, std::uint32_t port, ByteView bytes, const void* event);
  void advance(core::Time time);
  void start_draining(core::Time time);
  void finish(bool drain);

  // The past.

  void insert(const Place& place, std::uint32_t port, ByteView bytes);
  void erase(const Place& place);
  void move_start(core::Time start);
  /// Takes the clock back to `end`. What came in after that goes to `later`.
  void cut(core::Time end, Log& later);
  /// Leaves the clock at `until`.
  void redo(core::Time until);
  /// Once the herald's `firm` has moved on.
  void confirm();
  /// Nothing before `horizon` will change any more.
  void forget(core::Time horizon);

  void save(Encoder& out) const;

  /// For whoever wakes it: the earliest time for which it has an alarm.
  core::Time alarm = core::kNever;

 private:
  struct Segment {
    /// It has all from this time until the next one's.
    core::Time begin = INT64_MIN;
    /// Empty if the fragment starts here.
    Bytes state;
    Log inputs;
    Log outputs;
    /// What was lost in it, once it is closed.
    Losses lost{};
  };

  std::size_t find(core::Time time) const;
  void prepare_for(core::Time time);
  template <class Call>
  void call(const Place& place, Call make);
  void join(std::size_t first, std::size_t last);
  void redo_from(std::size_t first, core::Time until);
  Engine::Copy open(const Segment& segment, Log& outputs);
  void take_over(Engine::Copy copy, const Losses& before, core::Time until);
  void close(Segment& segment, const Losses& lost);
  void note_doubt(core::Time from);

  Engine& engine_;
  Herald& herald_;
  core::Time start_ = 0;
  std::deque<Segment> segments_;
  /// By their `begin`.
  std::set<core::Time> dirty_;
  Engine::Copy live_;
  /// The live copy has run all that is before this.
  Place reached_;
  /// The losses of all closed segments, and the live copy's counts when the last one opened.
  Losses lost_{};
  Losses lost_before_last_{};
  /// No result before this is tentative.
  core::Time doubt_from_ = core::kNever;
};

}  // namespace eplc::host::revision
