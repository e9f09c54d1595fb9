#pragma once

#include <cstdint>

#include "runtime/core/archive.h"

// A sketch travels between nodes as its saved bytes, in a string.
namespace eplc::core {

/// It lasts until the next event or timer. Null, with the failure noted, if there is no room.
template <class Sketch>
String pack_sketch(Env& env, Sketch& sketch) {
  Archive counting = Archive::saving(env, nullptr, 0);
  counting(sketch);
  auto* bytes = env.temporary<std::uint8_t>(counting.position());
  if (bytes == nullptr) return {};
  Archive::saving(env, bytes, counting.position())(sketch);
  return Text{reinterpret_cast<const char*>(bytes), static_cast<std::uint32_t>(counting.position())};
}

/// Bytes that are no such sketch change nothing, and count as a bad frame.
template <class Sketch>
void merge_packed(Env& env, Sketch& sketch, String packed) {
  if (!packed.present || packed.value.size == 0) return;
  Sketch part;
  Archive loading = Archive::loading(env, reinterpret_cast<const std::uint8_t*>(packed.value.data), packed.value.size);
  loading(part);
  if (loading.require(loading.position() == packed.value.size, EPLC_CORRUPT)) {
    sketch.merge(env, part);
  } else {
    env.lose(EPLC_LOSS_BAD_FRAME);
  }
  dispose(env, part);
}

}  // namespace eplc::core
