#pragma once

#include <memory>
#include <queue>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/host/revision/timeline.h"

namespace eplc::host::revision {

/// Where keys never affect each other, each goes to one of this many timelines.
inline constexpr std::uint32_t kShards = 1 << 14;

/// The shard of an event, by the field at `key`; 0 is for events without a key. It is the same on every node.
std::uint32_t shard_of(const core::InputInfo& input, std::int32_t key, const void* event);

/// The timelines of a node, on one clock.
class History {
 public:
  History(Engine& engine, Herald& herald, core::Time start);

  /// All that is before this has run.
  const Place& limit() const { return limit_; }
  bool is_settled() const { return dirty_.empty(); }
  /// The next timer, or an earlier time.
  core::Time deadline() const { return alarms_.empty() ? core::kNever : alarms_.top().first; }

  // The present. Each settles first.

  /// `place` is not before the limit. `event` is as for `Engine::run`.
  void run(const Place& place, std::uint32_t port, ByteView bytes, const void* event = nullptr);
  /// Moves the limit on to a `Place::of_clock`, and runs the timers up to there.
  void pass(const Place& limit);
  /// Of a node with senders, at its limit.
  void start_draining();
  void finish(core::Time time, bool drain);

  // The past. Results change at the next `settle`.

  void insert(const Place& place, std::uint32_t port, ByteView bytes);
  void erase(const Place& place);
  void move_start(core::Time start);
  /// Takes the limit back to the end of that millisecond, and gives what came in after it.
  Log cut(core::Time end);
  void settle();
  /// Once the herald's `firm` has moved on.
  void confirm();

  Losses losses() const;
  /// As `Descriptor::open_window`.
  const char* open_window(std::size_t n) const;

  void save(Encoder& out) const;
  /// What it keeps of a saved history: that depends on whether the code, and the keys, are the same.
  enum class Keep : std::uint8_t { clock, state, all };
  void restore(Decoder& in, Keep keep);

 private:
  using Alarm = std::pair<core::Time, std::uint32_t>;

  core::Time horizon() const;
  Timeline& timeline(std::uint32_t shard);
  Timeline& enrol(std::unique_ptr<Timeline> made);
  template <class Change>
  void change(Timeline& changed, Change make);
  void wake_up_to(core::Time time);

  Engine& engine_;
  Herald& herald_;
  core::Time start_;
  Place limit_;
  bool draining_ = false;
  /// In the order in which they began.
  std::vector<std::unique_ptr<Timeline>> timelines_;
  std::unordered_map<std::uint32_t, Timeline*> by_shard_;
  std::vector<Timeline*> dirty_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
  /// Calls of timelines since they last forgot their old segments.
  std::uint64_t calls_ = 0;
  /// Events and steps that were older than the history.
  std::uint64_t too_old_ = 0;
};

}  // namespace eplc::host::revision
