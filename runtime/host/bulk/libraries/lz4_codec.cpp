#include "runtime/host/bulk/libraries/lz4_codec.h"

#include <lz4.h>

#include "runtime/host/bulk/libraries/shuffle.h"

namespace eplc::host::bulk {
namespace {

void encode_lz4(const void* values, Raw raw, Writer& out) {
  const int size = static_cast<int>(raw.bytes());
  const int bound = LZ4_compressBound(size);
  out.advance(LZ4_compress_default(shuffled(values, raw), reinterpret_cast<char*>(out.room(bound)), size, bound));
}

void decode_lz4(Reader& in, Raw raw, void* values) {
  const int coded = static_cast<int>(in.rest().size);
  const int size = static_cast<int>(raw.bytes());
  unshuffle(raw, values, [&](char* to) {
    expect(LZ4_decompress_safe(reinterpret_cast<const char*>(in.bytes(coded)), to, coded, size) == size);
  });
}

}  // namespace

const Codec& lz4_codec() {
  static constexpr Codec kCodec{CodecId::lz4, "lz4", false, 0.9F, 0.5F, nullptr, nullptr, encode_lz4, decode_lz4};
  return kCodec;
}

}  // namespace eplc::host::bulk
