#include "runtime/host/bulk/codec.h"

#include <algorithm>
#include <iterator>

#include "runtime/host/bulk/eager_codecs.h"
#include "runtime/host/bulk/lazy_codecs.h"

namespace eplc::host::bulk {
namespace {

void copy_out(const void* values, Raw raw, Writer& out) { out.bytes(values, raw.bytes()); }
void copy_in(Reader& in, Raw raw, void* values) {
  std::copy_n(in.bytes(raw.bytes()), raw.bytes(), static_cast<std::uint8_t*>(values));
}

constexpr Codec kStandardCodecs[] = {
    {CodecId::none, "none", true, 0.03F, 0.04F, nullptr, nullptr, copy_out, copy_in},
    {CodecId::null_suppression, "null-suppression", true, 1.1F, 0.5F, suppress_nulls, decode_offsets},
    {CodecId::variable_null_suppression, "variable-null-suppression", true, 2.2F, 1.3F, suppress_nulls_of_each,
     restore_nulls_of_each},
    {CodecId::elias_gamma, "elias-gamma", true, 4.0F, 5.0F, encode_elias_gamma, decode_elias_gamma},
    {CodecId::elias_delta, "elias-delta", true, 5.0F, 6.0F, encode_elias_delta, decode_elias_delta},
    {CodecId::base_delta, "base-delta", false, 1.1F, 0.5F, encode_base_delta, decode_offsets},
    {CodecId::delta, "delta", false, 1.7F, 1.1F, encode_deltas, decode_deltas},
    {CodecId::run_length, "run-length", false, 1.1F, 0.5F, encode_runs, decode_runs},
    {CodecId::bitmap, "bitmap", false, 2.5F, 0.6F, encode_bitmaps, decode_bitmaps},
    {CodecId::dictionary, "dictionary", false, 2.5F, 0.6F},
};

template <class Test>
const Codec* first_codec(const Codecs& codecs, Test test) {
  const auto found = std::find_if(codecs.begin(), codecs.end(), test);
  return found != codecs.end() ? *found : nullptr;
}

}  // namespace

Codecs standard_codecs(const Codecs& more) {
  Codecs codecs;
  for (const Codec& codec : kStandardCodecs) codecs.push_back(&codec);
  codecs.insert(codecs.end(), more.begin(), more.end());
  return codecs;
}

const Codec& standard_codec(CodecId id) {
  return *std::find_if(std::begin(kStandardCodecs), std::end(kStandardCodecs),
                       [&](const Codec& each) { return each.id == id; });
}

const Codec* find_codec(const Codecs& codecs, std::string_view name) {
  return first_codec(codecs, [&](const Codec* codec) { return codec->name == name; });
}

const Codec* find_codec(const Codecs& codecs, CodecId id) {
  return first_codec(codecs, [&](const Codec* codec) { return codec->id == id; });
}

}  // namespace eplc::host::bulk
