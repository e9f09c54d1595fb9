#include "runtime/host/revision/reception.h"

#include <algorithm>

#include "runtime/core/link/turn.h"

namespace eplc::host::revision {

Reception::Reception(Engine& engine, core::Time start) : engine_(engine) {
  Log repeated;
  if (engine.terms().transcribe != nullptr) decoder_ = engine.start(0, start, repeated);
}

eplc_status Reception::accept(std::uint32_t sender, std::uint32_t link, ByteView frame, std::optional<Report>& report,
                              const Take& take) {
  terms_ = &engine_.terms().downlinks[link];
  if (terms_->from_firmware) {
    report_ = &report.value();
    last_ = &last_places_[sender];
  } else {
    report.reset();
  }
  const eplc_status status =
      terms_->from_firmware ? transcribe(sender, frame, take)
                            : readers_[sender].accept(frame, engine_.inner().links->downlinks[link].id, report, take);
  refused_ += status != EPLC_OK ? 1 : 0;
  return status;
}

eplc_status Reception::transcribe(std::uint32_t sender, ByteView frame, const Take& take) {
  steps_.clear();
  const eplc_status status = engine_.terms().transcribe(decoder_->fragment(), sender, frame, *this);
  for (const Entry& entry : steps_.entries) take({entry.place, steps_[entry]});
  return status;
}

/// Events of one millisecond get ranks of their own, also on a link that does not number them.
Place Reception::place_of(const core::link::Head& head) const {
  if (head.phase == Phase::timers) return Place{head.time, head.phase, terms_->places[head.channel]}.after(*last_);
  if (head.order == core::link::kReleaseOrder || report_->drains)
    return Place::of_clock(head.time, report_->drains ? kDrainedRank : kReleaseRank).after(*last_);
  const bool follows = head.time == last_->time && last_->phase == Phase::event;
  return Place::of_clock(head.time, std::max<std::uint64_t>(head.order, follows ? last_->rank + 1 : 0));
}

void Reception::begin(const core::link::Head& head) {
  using core::link::Kind;
  Report& report = *report_;
  // Firmware that has started again.
  if (report.has_ended) report = {report.reached};
  Place reached = Place::of_clock(head.time);
  if (is_of_channel(head.kind)) {
    const auto phase = static_cast<std::uint8_t>(head.phase);
    steps_.add(*last_ = place_of(head), 0, {&phase, 1});
    if (!last_->is_of_round()) reached.rank = last_->rank + 1;
  }
  if (!report.drains) report.reached = std::max(report.reached, reached);
  report.drains |= head.kind == Kind::drain;
  report.has_ended = head.kind == Kind::finish;
  report.closed_at = head.time;
  if (report.has_ended) report.end = report.reached.time;
}

void Reception::write(const std::uint8_t* bytes, std::size_t size) {
  if (!steps_.entries.empty()) steps_.extend({bytes, static_cast<std::uint32_t>(size)});
}

Losses Reception::losses() const {
  Losses lost{};
  if (decoder_) lost[EPLC_LOSS_LINK_FULL] = engine_.losses(*decoder_)[EPLC_LOSS_LINK_FULL];
  lost[EPLC_LOSS_BAD_FRAME] = refused_;
  return lost;
}

void Reception::save(Encoder& out) const {
  out(refused_, readers_.size(), last_places_.size(), decoder_ ? engine_.save(*decoder_) : Bytes());
  for (const auto& [sender, reader] : readers_) {
    out(sender);
    reader.save(out);
  }
  for (const auto& [sender, place] : last_places_) {
    out(sender);
    place.save(out);
  }
}

void Reception::restore(Decoder& in) {
  std::uint64_t readers = 0;
  std::uint64_t places = 0;
  in(refused_, readers, places);
  if (const ByteView state = in.bytes(); decoder_ && state.size > 0) decoder_ = engine_.load(0, state);
  for (; readers > 0; --readers) readers_[in.number<std::uint32_t>()].restore(in);
  for (; places > 0; --places) last_places_[in.number<std::uint32_t>()].restore(in);
}

}  // namespace eplc::host::revision
