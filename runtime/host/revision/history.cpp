#include "runtime/host/revision/history.h"

#include <algorithm>

#include "runtime/core/checkpoint.h"
#include "runtime/host/revision/envelope.h"

namespace eplc::host::revision {
namespace {

/// Old segments are dropped once there have been this many calls, and four for each timeline.
constexpr std::uint64_t kFewestCallsPerSweep = 256;

}  // namespace

/// Integers of any width agree. Neighbouring ones get different shards.
std::uint32_t shard_of(const core::InputInfo& input, std::int32_t key, const void* event) {
  if (key < 0 || load<bool>(event, input.fields[key].null_offset)) return 0;
  const std::uint64_t value = with_type(input.fields[key].type, [&](auto zero) -> std::uint64_t {
    const auto found = load<decltype(zero)>(event, input.fields[key].offset);
    if constexpr (std::is_same_v<decltype(zero), core::Text>) {
      return core::checkpoint_format::checksum(reinterpret_cast<const std::uint8_t*>(found.data), found.size);
    } else {
      return static_cast<std::int64_t>(found);
    }
  });
  return 1 + ((value + (((value / kShards) * 0x9E3779B97F4A7C15) >> 40)) % (kShards - 1));
}

History::History(Engine& engine, Herald& herald, core::Time start)
    : engine_(engine), herald_(herald), start_(start), limit_{start} {
  timeline(0);
}

core::Time History::horizon() const { return before(limit_.time, engine_.terms().history_ms); }

Timeline& History::timeline(std::uint32_t shard) {
  if (const auto known = by_shard_.find(shard); known != by_shard_.end()) return *known->second;
  Timeline& made = enrol(std::make_unique<Timeline>(engine_, herald_, shard, start_));
  if (draining_) made.start_draining(limit_.time);
  return made;
}

Timeline& History::enrol(std::unique_ptr<Timeline> made) {
  Timeline& added = *timelines_.emplace_back(std::move(made));
  by_shard_[added.shard()] = &added;
  change(added, [] {});
  return added;
}

/// After any change, a timeline may be dirty, or have an earlier timer.
template <class Change>
void History::change(Timeline& changed, Change make) {
  const bool was_dirty = changed.is_dirty();
  make();
  ++calls_;
  if (changed.is_dirty() && !was_dirty) dirty_.push_back(&changed);
  const core::Time due = changed.deadline();
  if (due < changed.alarm) alarms_.emplace(changed.alarm = due, changed.shard());
}

/// An alarm may be earlier than its timeline's timer. It is set again, and the timeline is left alone.
void History::wake_up_to(core::Time time) {
  while (deadline() <= time && !draining_) {
    const Alarm alarm = alarms_.top();
    alarms_.pop();
    Timeline& woken = *by_shard_[alarm.second];
    if (woken.alarm != alarm.first) continue;
    woken.alarm = core::kNever;
    change(woken, [&] {
      if (woken.deadline() == alarm.first) woken.advance(alarm.first);
    });
  }
}

/// More steps of a round may follow, so the timers of its millisecond wait: each copy runs its own before a step.
void History::run(const Place& place, std::uint32_t port, ByteView bytes, const void* event) {
  settle();
  wake_up_to(place.is_of_round() ? place.time - 1 : place.time);
  Timeline& chosen = timeline(place.shard);
  const std::uint64_t forged = engine_.forged;
  change(chosen, [&] { chosen.run(place, port, bytes, event); });
  herald_.coverage().forged += engine_.forged - forged;
  limit_ = std::max(limit_, place);
}

void History::pass(const Place& limit) {
  settle();
  limit_ = std::max(limit_, limit);
  wake_up_to(limit_.time);
  if (calls_ < kFewestCallsPerSweep + (4 * timelines_.size())) return;
  calls_ = 0;
  for (const auto& each : timelines_) each->forget(horizon());
}

void History::start_draining() {
  settle();
  draining_ = true;
  for (const auto& each : timelines_) each->start_draining(limit_.time);
}

void History::finish(core::Time time, bool drain) {
  settle();
  for (const auto& each : timelines_) {
    if (each->now() < time) each->advance(time);
    each->finish(drain);
  }
  alarms_ = {};
}

void History::insert(const Place& place, std::uint32_t port, ByteView bytes) {
  if (place.time < horizon()) return void(++too_old_);
  Timeline& chosen = timeline(place.shard);
  change(chosen, [&] { chosen.insert(place, port, bytes); });
}

void History::erase(const Place& place) {
  const auto known = by_shard_.find(place.shard);
  if (known != by_shard_.end() && place.time >= horizon()) change(*known->second, [&] { known->second->erase(place); });
}

void History::move_start(core::Time start) {
  if (std::exchange(start_, start) == start) return;
  for (const auto& each : timelines_) change(*each, [&] { each->move_start(start); });
}

Log History::cut(core::Time end) {
  Log later;
  if (limit_.time <= end) return later;
  limit_ = Place::of_clock(end, kReleaseRank);
  for (const auto& each : timelines_) change(*each, [&] { each->cut(end, later); });
  return later;
}

void History::settle() {
  if (is_settled()) return;
  for (Timeline* each : std::exchange(dirty_, {})) change(*each, [&] { each->redo(limit_.time); });
}

void History::confirm() {
  for (const auto& each : timelines_) each->confirm();
}

Losses History::losses() const {
  Losses total{};
  total[EPLC_LOSS_LATE] = static_cast<std::int64_t>(too_old_);
  for (const auto& each : timelines_) total += each->losses();
  return total;
}

const char* History::open_window(std::size_t n) const {
  std::vector<std::string_view> places;
  for (const auto& each : timelines_) {
    for (std::size_t i = 0; const char* where = engine_.inner().open_window(each->fragment(), i); ++i) {
      if (std::count(places.begin(), places.end(), where) == 0) places.emplace_back(where);
    }
  }
  return n < places.size() ? places[n].data() : nullptr;
}

void History::save(Encoder& out) const {
  limit_.save(out);
  out(start_, draining_, calls_, too_old_, timelines_.size());
  for (const auto& each : timelines_) each->save(out);
  out(dirty_.size());
  for (const Timeline* each : dirty_) out(each->shard());
}

void History::restore(Decoder& in, Keep keep) {
  timelines_.clear();
  by_shard_.clear();
  alarms_ = {};
  limit_.restore(in);
  std::uint64_t calls = 0;
  in(start_, draining_, calls, too_old_);
  if (keep == Keep::clock) start_ = limit_.time;
  for (std::uint64_t left = keep == Keep::clock ? 0 : in.number(); left > 0; --left)
    enrol(std::make_unique<Timeline>(engine_, herald_, in, keep == Keep::all));
  for (std::uint64_t left = keep == Keep::all ? in.number() : 0; left > 0; --left)
    dirty_.push_back(&timeline(in.number<std::uint32_t>()));
  timeline(0);
  calls_ = calls;
}

}  // namespace eplc::host::revision
