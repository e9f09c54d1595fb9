#include "runtime/host/change/threshold.h"

namespace eplc::host {

void Threshold::defer(const Event& event, std::uint32_t order, Inputs inputs) {
  first_stopped_ = INT64_MIN;
  deferred_.put_event(event, order, inputs);
}

void Threshold::defer_end(bool drain) {
  first_stopped_ = INT64_MIN;
  const script::Cue cue{0, 0, 0, drain ? script::Call::drain : script::Call::finish};
  script::transfer(deferred_, cue);
}

Bytes Threshold::move(const Cut& cut) {
  cut_ = cut;
  first_stopped_ = cut.kind == Cut::Kind::here ? INT64_MIN : cut.is_at_time() ? cut.time : core::kNever;
  Bytes deferred(deferred_.written().begin(), deferred_.written().end());
  deferred_.clear();
  return deferred;
}

void Threshold::restore(Decoder& state) {
  state(cut_.kind, cut_.time, first_stopped_);
  const ByteView deferred = state.bytes();
  deferred_.bytes(deferred.data, deferred.size);
}

}  // namespace eplc::host
