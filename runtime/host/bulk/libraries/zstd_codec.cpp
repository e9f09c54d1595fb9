#include "runtime/host/bulk/libraries/zstd_codec.h"

#include <zstd.h>

#include <new>

#include "runtime/host/bulk/libraries/shuffle.h"

namespace eplc::host::bulk {
namespace {

/// This thread's.
template <class Context, Context* (*create)(), std::size_t (*release)(Context*)>
Context* zstd_context() {
  thread_local const std::unique_ptr<Context, std::size_t (*)(Context*)> context(create(), release);
  if (!context) throw std::bad_alloc();
  return context.get();
}

void encode_zstd(const void* values, Raw raw, Writer& out) {
  const std::size_t bound = ZSTD_compressBound(raw.bytes());
  const std::size_t size = ZSTD_compressCCtx(zstd_context<ZSTD_CCtx, ZSTD_createCCtx, ZSTD_freeCCtx>(), out.room(bound),
                                             bound, shuffled(values, raw), raw.bytes(), 1);
  // Within the bound, it fails only for lack of memory.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  out.advance(size);
}

void decode_zstd(Reader& in, Raw raw, void* values) {
  const std::size_t coded = in.rest().size;
  unshuffle(raw, values, [&](char* to) {
    expect(ZSTD_decompressDCtx(zstd_context<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx>(), to, raw.bytes(),
                               in.bytes(coded), coded) == raw.bytes());
  });
}

}  // namespace

const Codec& zstd_codec() {
  static constexpr Codec kCodec{CodecId::zstd, "zstd", false, 1.8F, 1.0F, nullptr, nullptr, encode_zstd, decode_zstd};
  return kCodec;
}

}  // namespace eplc::host::bulk
