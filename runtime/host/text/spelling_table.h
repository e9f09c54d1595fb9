#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/host/text/bytes.h"

namespace eplc::host {

/// Remembers what short pieces of a `TextWindow` were found to mean, byte for byte.
template <class Meaning>
class SpellingTable {
 public:
  /// `size` is not 0.
  EPLC_INLINE const Meaning* find(const char* at, std::size_t size) const {
    const Ends ends = ends_of(at, size);
    for (std::size_t i = slot_of(at, size, ends);; i = next_slot(i)) {
      const Entry& entry = entries_[i];
      const std::uint64_t differs =
          (entry.ends.first ^ ends.first) | (entry.ends.last ^ ends.last) | (entry.size ^ size);
      if (differs == 0 && has_middle(entry, at)) return &entry.meaning;
      if (entry.size == 0) return nullptr;
    }
  }

  /// A table that is full forgets it, so keys that never come again cannot fill the memory.
  void add(const char* at, std::size_t size, Meaning meaning) {
    if (texts_.size() == kMostEntries || size > kLongest) return;
    const std::string& text = texts_.emplace_back(at, size);
    const Entry entry{ends_of(at, size), size, text.data(), meaning};
    if (8 * texts_.size() > entries_.size()) rebuild(shift_ - 2);
    // A key that is not in its own slot costs a misprediction, so a small table looks for a seed that has none.
    bool is_perfect = place(entry);
    for (int tries = 0; !is_perfect && texts_.size() <= 64 && tries < 16; ++tries) is_perfect = rebuild(shift_);
  }

 private:
  static constexpr std::size_t kMostEntries = 2048;
  static constexpr std::size_t kLongest = 256;

  /// The first and the last eight bytes, which are all there is to most keys.
  struct Ends {
    std::uint64_t first;
    std::uint64_t last;
  };

  struct Entry {
    Ends ends;
    std::size_t size;
    const char* text;
    Meaning meaning;
  };

  EPLC_INLINE static Ends ends_of(const char* at, std::size_t size) {
    const auto count = static_cast<std::ptrdiff_t>(size < 8 ? size : 8);
    return {load<std::uint64_t>(at) & first_bytes<std::uint64_t>(count),
            load<std::uint64_t>(at + size - 8) & last_bytes<std::uint64_t>(count)};
  }

  EPLC_INLINE std::size_t slot_of(const char* at, std::size_t size, Ends ends) const {
    std::uint64_t middle = 0;
#pragma GCC unroll 1
    for (std::size_t i = 8; i + 8 < size; i += 8) middle = (middle ^ middle >> 32 ^ load<std::uint64_t>(at, i)) * seed_;
    return ((ends.first * seed_) + ((__builtin_bswap64(ends.last) ^ middle) * (seed_ >> 1))) >> shift_;
  }

  EPLC_INLINE static bool has_middle(const Entry& entry, const char* at) {
    for (std::size_t i = 8; i + 8 < entry.size; i += 8) {
      if (load<std::uint64_t>(at, i) != load<std::uint64_t>(entry.text, i)) return false;
    }
    return true;
  }

  /// Both return whether no slot was taken.
  bool place(const Entry& entry) {
    const std::size_t own = slot_of(entry.text, entry.size, entry.ends);
    std::size_t i = own;
    while (entries_[i].size != 0) i = next_slot(i);
    entries_[i] = entry;
    return i == own;
  }

  bool rebuild(int shift) {
    shift_ = shift;
    seed_ *= 0xD1342543DE82EF95;
    bool is_perfect = true;
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(std::size_t{1} << (64 - shift)))) {
      if (entry.size != 0) is_perfect &= place(entry);
    }
    return is_perfect;
  }

  std::size_t next_slot(std::size_t i) const { return (i + 1) & (entries_.size() - 1); }

  std::vector<Entry> entries_ = std::vector<Entry>(4);
  int shift_ = 62;
  std::uint64_t seed_ = 0x9E3779B97F4A7C15;
  std::deque<std::string> texts_;
};

}  // namespace eplc::host
