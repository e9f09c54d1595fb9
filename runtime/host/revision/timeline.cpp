#include "runtime/host/revision/timeline.h"

#include <algorithm>

namespace eplc::host::revision {
namespace {

/// A segment closes once it has this many entries, and is this many times as large as its snapshot. So snapshots take
/// a fixed part of the time and the memory, and a segment costs as much to run again as its snapshot to load.
constexpr std::size_t kFewestEntries = 64;
constexpr std::size_t kWeightPerSavedByte = 16;

}  // namespace

Timeline::Timeline(Engine& engine, Herald& herald, std::uint32_t shard, core::Time start)
    : engine_(engine),
      herald_(herald),
      start_(start),
      segments_(1),
      live_(engine.start(shard, start, segments_[0].outputs)),
      reached_{start} {
  herald.announce(segments_[0].outputs, 0);
  note_doubt(start);
}

std::size_t Timeline::find(core::Time time) const {
  const auto later = std::upper_bound(segments_.begin() + 1, segments_.end(), time,
                                      [](core::Time a, const Segment& b) { return a < b.begin; });
  return later - segments_.begin() - 1;
}

/// Makes a call of the live copy, which takes it as far as `place`.
template <class Call>
void Timeline::call(const Place& place, Call make) {
  Log& outputs = segments_.back().outputs;
  const std::size_t first = outputs.entries.size();
  make(outputs);
  herald_.announce(outputs, first);
  note_doubt(reached_.time);
  reached_ = std::max(reached_, place);
}

void Timeline::note_doubt(core::Time from) {
  if (herald_.firm() < kEnd) doubt_from_ = std::min(doubt_from_, std::max(from, herald_.firm().time));
}

/// Segments meet between two milliseconds, so each result belongs to the one that has its time.
void Timeline::prepare_for(core::Time time) {
  Segment& last = segments_.back();
  if (time <= reached_.time || last.inputs.entries.size() + last.outputs.entries.size() < kFewestEntries ||
      last.inputs.weight() + last.outputs.weight() < kWeightPerSavedByte * last.state.size())
    return;
  call(reached_, [&](Log& outputs) { engine_.advance(live_, reached_.time, outputs); });
  const Losses lost = engine_.losses(live_);
  close(last, lost - std::exchange(lost_before_last_, lost));
  Segment& next = segments_.emplace_back(Segment{reached_.time + 1, engine_.save(live_), {}, {}});
  next.inputs.reserve_like(last.inputs);
  next.outputs.reserve_like(last.outputs);
}

void Timeline::close(Segment& segment, const Losses& lost) {
  lost_ += lost - segment.lost;
  segment.lost = lost;
  segment.inputs.shrink();
  segment.outputs.shrink();
}

void Timeline::run(const Place& place, std::uint32_t port, ByteView bytes, const void* event) {
  if (is_dirty() || place < reached_) return insert(place, port, bytes);
  prepare_for(place.time);
  Log& inputs = segments_.back().inputs;
  inputs.add(place, port, bytes);
  call(place, [&](Log& outputs) { engine_.run(live_, inputs.entries.back(), bytes, event, outputs); });
}

void Timeline::advance(core::Time time) {
  prepare_for(time);
  call(Place::of_clock(time), [&](Log& outputs) { engine_.advance(live_, time, outputs); });
}

void Timeline::start_draining(core::Time time) {
  if (time > reached_.time || live_.round) advance(time);
  call(reached_, [&](Log& outputs) { engine_.start_draining(live_, time, outputs); });
}

void Timeline::finish(bool drain) {
  call(reached_, [&](Log& outputs) { engine_.finish(live_, reached_.time, drain, outputs); });
}

void Timeline::insert(const Place& place, std::uint32_t port, ByteView bytes) {
  Segment& segment = segments_[find(place.time)];
  if (place.time < segment.begin) return void(++lost_[EPLC_LOSS_LATE]);
  segment.inputs.insert(place, port, bytes);
  dirty_.insert(segment.begin);
}

void Timeline::erase(const Place& place) {
  Segment& segment = segments_[find(place.time)];
  if (segment.inputs.erase(place)) dirty_.insert(segment.begin);
}

/// A snapshot from before the new start would be of a clock that has not started, so those segments become one.
void Timeline::move_start(core::Time start) {
  if (std::exchange(start_, start) == start || !segments_.front().state.empty()) return;
  join(0, find(start));
}

void Timeline::cut(core::Time end, Log& later) {
  if (reached_.time <= end && !is_dirty()) return;
  join(find(end), segments_.size() - 1);
  Log& inputs = segments_.back().inputs;
  const Place release = Place::of_clock(end, kReleaseRank);
  for (; !inputs.entries.empty() && !(inputs.entries.back().place < release); inputs.entries.pop_back())
    later.add(inputs.entries.back().place, inputs.entries.back().port, inputs[inputs.entries.back()]);
}

/// Makes one dirty segment of those from `first` to `last`.
void Timeline::join(std::size_t first, std::size_t last) {
  Segment& whole = segments_[first];
  for (std::size_t i = first + 1; i <= last; ++i) {
    const Segment& part = segments_[i];
    whole.inputs.add_all(part.inputs);
    whole.outputs.add_all(part.outputs);
    whole.lost += part.lost;
    dirty_.erase(part.begin);
  }
  dirty_.insert(whole.begin);
  const auto begin = segments_.begin() + 1;
  segments_.erase(begin + static_cast<std::ptrdiff_t>(first), begin + static_cast<std::ptrdiff_t>(last));
}

void Timeline::redo(core::Time until) {
  while (is_dirty()) redo_from(find(*dirty_.begin()), until);
}

/// A row from before the start moves the start.
Engine::Copy Timeline::open(const Segment& segment, Log& outputs) {
  if (!segment.state.empty()) return engine_.load(shard(), bytes_of(segment.state));
  const std::vector<Entry>& inputs = segment.inputs.entries;
  return engine_.start(shard(), inputs.empty() ? start_ : std::min(start_, inputs.front().place.time), outputs);
}

void Timeline::redo_from(std::size_t first, core::Time until) {
  Log outputs;
  Engine::Copy copy = open(segments_[first], outputs);
  Losses before = segments_[first].state.empty() ? Losses{} : engine_.losses(copy);
  for (std::size_t i = first;; ++i) {
    Segment& segment = segments_[i];
    Segment* next = i + 1 < segments_.size() ? &segments_[i + 1] : nullptr;
    dirty_.erase(segment.begin);
    outputs.reserve_like(segment.outputs);
    for (const Entry& entry : segment.inputs.entries) engine_.run(copy, entry, segment.inputs[entry], nullptr, outputs);
    engine_.reruns += segment.inputs.entries.size();
    engine_.advance(copy, next != nullptr ? next->begin - 1 : until, outputs);
    herald_.correct(segment.outputs, outputs);
    note_doubt(segment.begin);
    segment.outputs = std::exchange(outputs, {});
    if (next == nullptr) return take_over(std::move(copy), before, until);
    const Losses lost = engine_.losses(copy);
    close(segment, lost - std::exchange(before, lost));
    if (dirty_.count(next->begin) == 0 && engine_.agrees(copy, bytes_of(next->state))) return;
    next->state = engine_.save(copy);
  }
}

/// The copy has run the last segment, which it began with those losses.
void Timeline::take_over(Engine::Copy copy, const Losses& before, core::Time until) {
  Segment& last = segments_.back();
  live_ = std::move(copy);
  close(last, {});
  lost_before_last_ = before;
  reached_ = Place::of_clock(std::max(until, last.state.empty() ? start_ : last.begin - 1));
  if (!last.inputs.entries.empty()) reached_ = std::max(reached_, last.inputs.entries.back().place);
}

void Timeline::confirm() {
  const core::Time firm = herald_.firm().time;
  if (doubt_from_ == core::kNever || doubt_from_ > firm) return;
  for (std::size_t i = find(doubt_from_); i < segments_.size() && segments_[i].begin <= firm; ++i)
    herald_.confirm(segments_[i].outputs);
  doubt_from_ = firm;
}

void Timeline::forget(core::Time horizon) {
  while (!is_dirty() && segments_.size() > 1 && segments_[1].begin <= horizon) segments_.pop_front();
}

Losses Timeline::losses() const {
  Losses total = engine_.losses(live_) - lost_before_last_;
  return total += lost_;
}

void Timeline::save(Encoder& out) const {
  out(shard(), engine_.save(live_), start_);
  reached_.save(out);
  lost_.save(out);
  lost_before_last_.save(out);
  out(doubt_from_, segments_.size());
  for (const Segment& segment : segments_) {
    out(segment.begin, dirty_.count(segment.begin), segment.state);
    segment.inputs.save(out);
    segment.outputs.save(out);
    segment.lost.save(out);
  }
}

Timeline::Timeline(Engine& engine, Herald& herald, Decoder& in, bool with_past) : engine_(engine), herald_(herald) {
  const auto shard = in.number<std::uint32_t>();
  live_ = engine.load(shard, in.bytes());
  in(start_);
  reached_.restore(in);
  lost_.restore(in);
  lost_before_last_.restore(in);
  in(doubt_from_);
  for (std::uint64_t left = in.number(); left > 0; --left) {
    Segment& segment = segments_.emplace_back();
    in(segment.begin);
    if (in.number<bool>()) dirty_.insert(segment.begin);
    append(segment.state, in.bytes());
    segment.inputs.restore(in);
    segment.outputs.restore(in);
    segment.lost.restore(in);
  }
  if (with_past && !segments_.empty()) return;
  dirty_.clear();
  segments_ = {Segment{reached_.time, engine.save(live_), {}, {}}};
}

}  // namespace eplc::host::revision
