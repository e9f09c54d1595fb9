#include "runtime/host/adaptive/cost_model.h"

#include <algorithm>

#include "runtime/host/event.h"

namespace eplc::host::adaptive {
namespace {

struct Times {
  double encode_ns;
  double decode_ns;
};

/// What comes before and after the codec itself.
Times preparation(const bulk::Codec& codec, core::FieldType type, bool raw) {
  if (is_text(type)) return {raw ? 5.0 : 12.0, 1.5};
  const bool is_float = type == core::FieldType::float32 || type == core::FieldType::float64;
  const bool scales_each = !raw && codec.id != bulk::CodecId::dictionary && codec.id != bulk::CodecId::bitmap;
  if (is_float && scales_each) return {1.6, 0.8};
  return !raw && codec.encode_raw != nullptr ? Times{0.8, 0.5} : Times{0, 0};
}

}  // namespace

double Cost::busiest() const { return std::max({compress, transmit, decompress + query}); }

Cost& Cost::operator+=(const Cost& more) {
  return *this = {wait + more.wait, compress + more.compress, transmit + more.transmit, decompress + more.decompress,
                  query + more.query};
}

Cost cost_of(const bulk::Codec& codec, core::FieldType type, double bytes, const Conditions& conditions) {
  const bool raw = codec.takes_raw(value_size(type));
  const double units = raw && codec.encode == nullptr ? value_size(type) : 1;
  const Times around = preparation(codec, type, raw);
  Cost cost;
  cost.compress = ((units * codec.encode_ns) + around.encode_ns) * conditions.sender_pace;
  cost.transmit = bytes * 1e9 / conditions.bytes_per_s;
  cost.decompress = ((units * codec.decode_ns) + around.decode_ns) * conditions.receiver_pace;
  return cost;
}

}  // namespace eplc::host::adaptive
