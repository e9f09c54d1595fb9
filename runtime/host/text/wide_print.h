#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host/event.h"

namespace eplc::host {

/// A number as text, somewhere in `text`.
struct alignas(32) NumberSlot {
  char text[24];
  std::uint8_t begin;
  /// 0 if the number was left out.
  std::uint8_t size;
};

inline constexpr std::size_t kMostPrintedWide = 64;

/// Prints eight numbers at a time with AVX-512, as `number_text.h` would print them. It leaves out those that need an
/// exponent, and the like. Each is at `offset` in its row, and both arrays go on to a multiple of eight. There are
/// `kMostPrintedWide` at most.
void print_wide(const char* const* rows, std::size_t count, std::uint32_t offset, core::FieldType type, NumberSlot* to);

}  // namespace eplc::host
