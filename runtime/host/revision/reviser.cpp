#include "runtime/host/revision/reviser.h"

#include <algorithm>

#include "runtime/core/env.h"

namespace eplc::host::revision {
namespace {

/// The least time for which a node with links leaves its own clock alone.
constexpr core::Time kShortestPoll = 100;

}  // namespace

Reviser::Reviser(const core::Descriptor& inner, const Terms& terms, Inputs inputs, const eplc_config& config)
    : inputs_(inputs),
      engine_(inner, terms, config),
      herald_(engine_, config),
      history_(engine_, herald_, config.start),
      reception_(engine_, config.start),
      roll_(inner, terms, config.start),
      clock_(config.start) {
  if (inputs.size > 0) own_ = roll_.report(kOwnEvents);
  herald_.hand_over();
}

void Reviser::push(std::uint32_t input, core::Time time, const void* event) {
  // A change of a loaded table may have no time of its own.
  if (time == INT64_MIN) time = own_->reached.time;
  if (time < own_->reached.time || own_->has_ended) {
    ++late_;
    status_ = EPLC_LATE;
    return;
  }
  clock_ = std::max(clock_, time);
  if (is_span(inputs_[input])) return take_span(load<Span>(event));
  ++events_;
  Envelope envelope = envelope_of(inputs_[input], event);
  if (envelope.is_absent) envelope = {time, time == own_->reached.time ? own_->reached.rank : 0};
  push_row(input, envelope, event);
}

/// Revisions that follow each other are settled together, by whatever next moves the clock.
void Reviser::push_row(std::uint32_t input, const Envelope& envelope, const void* event) {
  const std::uint32_t shard = shard_of(inputs_[input], engine_.terms().keys[input], event);
  const Place place{envelope.time, Phase::event, envelope.rank, kOwnEvents, shard};
  if (envelope.erases) return amend({place, {}}, input);
  const ByteView bytes = engine_.encode(input, event);
  if (place < own_->reached) return amend({place, bytes}, input);
  own_->reached = Place::of_clock(place.time, place.rank + 1);
  if (roll_.has_links()) {
    amend({place, bytes}, input);
    return proceed();
  }
  history_.run(place, input, bytes, event);
  history_.pass(own_->reached);
}

void Reviser::take_span(const Span& span) {
  if (!span.lacks_start) own_->start = span.start;
  if (!span.lacks_end) own_->end = span.end;
  roll_.hear(kOwnEvents, *own_);
  if (own_->start) history_.move_start(*roll_.start());
}

void Reviser::amend(const Amendment& amendment, std::uint32_t port) {
  const auto& [place, step] = amendment;
  if (place < history_.limit()) return step.size > 0 ? history_.insert(place, port, step) : history_.erase(place);
  if (step.size > 0) {
    waiting_.emplace_hint(waiting_.end(), place, Waiting{port, {step.begin(), step.end()}});
  } else {
    waiting_.erase(place);
  }
}

void Reviser::advance(core::Time now) {
  clock_ = std::max(clock_, now);
  if (!own_ || own_->has_ended) return;
  own_->reached = std::max(own_->reached, Place::of_clock(now));
  proceed();
}

void Reviser::finish(bool drain) {
  if (!own_ || own_->has_ended) return;
  own_->has_ended = true;
  own_->drains = drain;
  own_->closed_at = own_->reached.time;
  proceed();
}

void Reviser::receive(std::uint32_t sender, ByteView frame) {
  const std::optional<std::uint32_t> link = roll_.link_of(sender);
  if (!link || ending_) return void(status_ = link ? EPLC_OUT_OF_SEQUENCE : EPLC_CORRUPT);
  std::optional<Report> heard = roll_.report(sender);
  status_ = reception_.accept(sender, *link, frame, heard, [&](Amendment amendment) {
    amendment.place.sender = sender;
    amendment.place.shard %= kShards;
    events_ += amendment.step.size > 0 ? 1 : 0;
    amend(amendment, *link);
  });
  if (!heard) return;
  roll_.hear(sender, *heard);
  if (const std::optional<core::Time> start = roll_.start()) history_.move_start(*start);
  const bool is_behind =
      heard->reached.time < history_.limit().time && !heard->has_ended && roll_.latest_credible(*link) != core::kNever;
  if (is_behind && !returning_) returning_ = sender;
  if (!is_behind && returning_ == sender) returning_.reset();
  proceed();
}

void Reviser::set_wall_clock(core::Time now) {
  roll_.set_wall_clock(now);
  returning_.reset();
  set_aside_absurd();
  proceed();
}

void Reviser::set_aside_absurd() {
  for (auto at = waiting_.end(); at != waiting_.begin();) {
    const auto& [place, waiting] = *--at;
    if (place.sender == kOwnEvents || roll_.report(place.sender).drains) continue;
    if (place.time <= roll_.latest_credible(waiting.port)) return;
    ++herald_.coverage().ahead;
    at = waiting_.erase(at);
  }
}

/// Corrects the past, and then runs what it can of the present.
void Reviser::proceed() {
  if (own_) roll_.hear(kOwnEvents, *own_);
  if (ending_) return;
  if (roll_.has_ended()) return conclude();
  if (returning_) return;
  const Place allowed = roll_.limit();
  const Place limit = allowed < kEnd ? std::max(allowed, history_.limit()) : history_.limit();
  const Place firm = roll_.run_to(limit);
  const Place firm_before = herald_.firm();
  herald_.doubt(firm, firm < kEnd ? roll_.silent() : 0);
  history_.settle();
  if (firm_before < herald_.firm()) history_.confirm();
  run_up_to(limit);
  if (limit.phase == Phase::event) history_.pass(limit);
}

void Reviser::run_up_to(const Place& limit) {
  for (; !waiting_.empty() && waiting_.begin()->first < limit; waiting_.erase(waiting_.begin())) {
    const auto& [place, waiting] = *waiting_.begin();
    history_.run(place, waiting.port, bytes_of(waiting.bytes));
  }
}

/// The clock ends with the last row that stands, which may be earlier than it has been.
void Reviser::conclude() {
  const Report ending = roll_.ending();
  const core::Time end = ending.end.value_or(ending.reached.time);
  const Log later = history_.cut(end);
  for (const Entry& entry : later.entries) amend({entry.place, later[entry]}, entry.port);
  herald_.doubt(kEnd, 0);
  history_.settle();
  history_.confirm();
  run_up_to(Place::of_clock(end, kReleaseRank));
  history_.pass(Place::of_clock(end, kReleaseRank));
  herald_.sort_results();
  run_up_to(Place::of_clock(end, kDrainedRank));
  if (ending.drains && roll_.has_links()) history_.start_draining();
  run_up_to(kEnd);
  history_.finish(std::max(end, ending.closed_at), ending.drains);
  ending_ = {Place::of_clock(end), kEnd, 0, roll_.start(), ending.end, true, ending.drains, engine_.closed_at};
}

Report Reviser::report() const {
  if (ending_) return *ending_;
  return {history_.limit(), herald_.firm(), herald_.silent(), roll_.start()};
}

eplc_status Reviser::leave() {
  clock_ = std::max(clock_, history_.limit().time);
  herald_.hand_over();
  herald_.send_due(report(), clock_);
  const eplc_status inner = engine_.take_status();
  const eplc_status own = std::exchange(status_, EPLC_OK);
  return inner != EPLC_OK ? inner : own;
}

void Reviser::flush() {
  proceed();
  leave();
  herald_.flush(report(), clock_);
}

void Reviser::expect(std::uint32_t link, std::uint32_t senders) {
  std::uint32_t& devices = herald_.coverage().devices;
  devices = static_cast<std::uint32_t>(std::max<std::int64_t>(devices + roll_.expect(link, senders), 0));
}

bool Reviser::identify(std::uint32_t sender, std::string_view key) {
  if (roll_.link_of(sender)) engine_.identities[sender] = key;
  return roll_.link_of(sender).has_value();
}

/// Nothing from the links runs until the node's own clock has passed it.
core::Time Reviser::next_deadline() const {
  if (!own_ || own_->has_ended) return herald_.deadline();
  const core::Time now = own_->reached.time;
  if (roll_.has_links()) return core::earliest(herald_.deadline(), core::Env::after(now, kShortestPoll));
  return history_.is_settled() ? core::earliest(herald_.deadline(), history_.deadline()) : now;
}

bool Reviser::awaits(std::uint32_t sender) const {
  const Report& last = roll_.report(sender);
  return roll_.link_of(sender) && !last.has_ended && !(history_.limit() < last.reached && roll_.limit() < last.reached);
}

const eplc_stats& Reviser::stats() {
  Losses lost = history_.losses();
  lost += reception_.losses();
  lost[EPLC_LOSS_LATE] += late_;
  stats_ = {events_, herald_.results(), {}};
  std::transform(lost.begin(), lost.end(), stats_.lost,
                 [](std::int64_t count) { return std::clamp<std::int64_t>(count, 0, UINT32_MAX); });
  return stats_;
}

}  // namespace eplc::host::revision
