#include "runtime/host/link/outlet.h"

#include <sys/random.h>

namespace eplc::host {
namespace {

enum class OutletStep : std::uint8_t { delivered, session };

std::uint64_t new_session() {
  std::uint64_t number = 0;
  if (getrandom(&number, sizeof number, 0) != sizeof number) throw_system_error("cannot get a random number");
  return (number >> 8) + 1;
}

}  // namespace

Outlet::Outlet(Station& station, std::string to, const SpoolOptions& options)
    : station_(station),
      to_(std::move(to)),
      spool_(station.ledger.folder(), to_),
      session_(new_session()),
      options_(options) {}

/// An eighth of the spool is kept for urgent outputs, and never less than the frame at hand.
bool Outlet::put(ByteView frame, bool urgent, bool stands_alone) {
  const std::uint64_t reserve = std::max<std::uint64_t>(options_.bytes / 8, frame.size);
  if (drops() && !gate_.pass({depth() + frame.size, options_.bytes, reserve}, urgent, stands_alone)) {
    complaint_.make("the spool for " + to_ + " is full; dropping what does not fit");
    return false;
  }
  spool_.append(frame);
  ++frames_;
  bytes_ += frame.size;
  return true;
}

void Outlet::begin() { deliver_up_to(spool_.oldest()); }

ByteView Outlet::releasable(Offset offset) {
  if (offset >= released_) return {};
  const ByteView bytes = spool_.read(offset);
  return {bytes.data, static_cast<std::uint32_t>(std::min<Offset>(bytes.size, released_ - offset))};
}

void Outlet::deliver_up_to(Offset offset) {
  if (offset > spool_.first()) station_.ledger.note(*this, OutletStep::delivered, offset);
}

void Outlet::renew_session() { station_.ledger.step(*this, OutletStep::session, new_session()); }

void Outlet::apply(Decoder& step) {
  if (step.number<OutletStep>() == OutletStep::session) return step(session_);
  spool_.release(step.number());
  released_ = std::max(released_, spool_.first());
}

void Outlet::save(Encoder& state) {
  state(session_, gate_.dropped, gate_.broken, frames_, bytes_);
  spool_.save(state);
}

void Outlet::restore(Decoder& state) {
  state(session_, gate_.dropped, gate_.broken, frames_, bytes_);
  spool_.restore(state);
  released_ = spool_.end();
}

void Outlet::measure(Metrics& metrics) const {
  metrics.add("spool_bytes", {{"to", to_}}, depth());
  metrics.add("spool_limit_bytes", {{"to", to_}}, options_.bytes);
  metrics.add("spool_dropped_total", {{"to", to_}}, gate_.dropped);
  metrics.add("sent_bytes_total", {{"to", to_}}, bytes_);
}

}  // namespace eplc::host
