#pragma once

#include <cstdint>

#include "runtime/core/codec/integer_model.h"
#include "runtime/core/compare.h"

namespace eplc::core::codec {

/// A reader's room for `count` elements, which take at least `bits_each`. A writer needs none.
template <class T, class Io>
T* room_for(Io& io, std::uint32_t& count, unsigned bits_each, const Record& record) {
  if constexpr (!Io::kWrites) {
    if (!io.require(std::uint64_t{count} * bits_each)) count = 0;
    if (count != 0) return record.env->template temporary<T>(count);
  }
  return nullptr;
}

/// Remembers a few short strings, and sends those as their place among them.
class TextModel {
 public:
  bool surprised_by(Text /*value*/, const Record& /*record*/) const { return false; }

  template <class Io>
  EPLC_APART Text code(Io& io, Text value, const Record& record) {
    const unsigned found = Io::kWrites ? find(value) : 0;
    if (!code_flag(io, found != kSlots)) return spell(io, value, record);
    const Slot& slot = slots_[io.bits(found, kSlotBits)];
    std::uint32_t size = slot.size;
    char* copy = room_for<char>(io, size, 0, record);
    if (copy == nullptr) return value;
    __builtin_memcpy(copy, slot.bytes, size);
    return {copy, size};
  }

  template <class A>
  void archive(A& a) {
    for (Slot& slot : slots_) {
      a(slot.size);
      if (!a.require(slot.size <= sizeof slot.bytes, EPLC_CORRUPT)) slot.size = 0;
      for (unsigned i = 0; i < slot.size; ++i) a(slot.bytes[i]);
    }
    a(sizes_, oldest_);
  }

 private:
  static constexpr unsigned kSlotBits = 3;
  static constexpr unsigned kSlots = 1U << kSlotBits;
  struct Slot {
    std::uint8_t size = 0;
    std::uint8_t bytes[23] = {};
  };

  unsigned find(Text value) const {
    unsigned i = 0;
    while (i < kSlots && !identical(value, Text{reinterpret_cast<const char*>(slots_[i].bytes), slots_[i].size})) ++i;
    return i;
  }

  template <class Io>
  Text spell(Io& io, Text value, const Record& record) {
    std::uint32_t size = code_adaptive(io, value.size, sizes_);
    char* copy = room_for<char>(io, size, 8, record);
    Slot* slot = size <= sizeof(Slot::bytes) ? &slots_[oldest_++ % kSlots] : nullptr;
    if (slot != nullptr) slot->size = size;
    for (std::uint32_t i = 0; i < size; ++i) {
      const auto byte = static_cast<std::uint8_t>(io.bits(Io::kWrites ? value[i] : 0, 8));
      if (copy != nullptr) copy[i] = static_cast<char>(byte);
      if (slot != nullptr) slot->bytes[i] = byte;
    }
    return copy != nullptr ? Text{copy, size} : value;
  }

  Slot slots_[kSlots];
  Magnitude sizes_;
  std::uint8_t oldest_ = 0;
};

}  // namespace eplc::core::codec
