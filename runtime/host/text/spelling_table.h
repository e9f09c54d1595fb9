#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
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
    for (std::size_t i = slot_of(at, size, ends);; i = (i + 1) & mask_) {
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
    if (8 * texts_.size() > entries_.size()) grow();
    place({ends_of(at, size), size, text.data(), meaning});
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
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    std::uint64_t hash = ends.first * kOdd;
#pragma GCC unroll 1
    for (std::size_t i = 8; i + 8 < size; i += 8) hash = (hash ^ hash >> 32 ^ load<std::uint64_t>(at, i)) * kOdd;
    return ((hash ^ hash >> 32 ^ ends.last) * kOdd >> 48) & mask_;
  }

  EPLC_INLINE static bool has_middle(const Entry& entry, const char* at) {
    for (std::size_t i = 8; i + 8 < entry.size; i += 8) {
      if (load<std::uint64_t>(at, i) != load<std::uint64_t>(entry.text, i)) return false;
    }
    return true;
  }

  void place(const Entry& entry) {
    std::size_t i = slot_of(entry.text, entry.size, entry.ends);
    while (entries_[i].size != 0) i = (i + 1) & mask_;
    entries_[i] = entry;
  }

  void grow() {
    std::vector<Entry> old(4 * entries_.size());
    old.swap(entries_);
    mask_ = entries_.size() - 1;
    for (const Entry& entry : old) {
      if (entry.size != 0) place(entry);
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(4);
  std::size_t mask_ = 3;
  std::deque<std::string> texts_;
};

}  // namespace eplc::host
