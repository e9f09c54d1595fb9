#pragma once

#include <cstdint>
#include <initializer_list>

#include "runtime/core/codec/codes.h"
#include "runtime/core/codec/strong/array.h"

namespace eplc::core::codec {

/// The strong codec sees each value as a word. Two words are set aside: for null, and for a value that is spelt out
/// after its word. Both are NaNs with a payload that no arithmetic makes.
inline constexpr std::uint64_t kNullWord = 0xFFF5'A3C1'96E7'0D2A;
inline constexpr std::uint64_t kSpeltWord = kNullWord + 1;

constexpr bool is_value(std::uint64_t word) { return word - kNullWord > 1; }

/// The latest rows. The one that is being coded is row `now()`, and has its earlier columns.
class Rows {
 public:
  static constexpr unsigned kMostBits = 20;

  bool allocate(const Env& env, std::uint32_t columns, unsigned bits) {
    bits_ = bits;
    return words_.allocate(env, columns << bits) && outcomes_.allocate(env, columns << bits);
  }
  void reset() {
    words_.reset();
    outcomes_.reset();
    count_ = 0;
  }
  void clear(const Env& env) {
    words_.clear(env);
    outcomes_.clear(env);
  }

  std::uint64_t count() const { return count_; }
  std::uint32_t now() const { return static_cast<std::uint32_t>(count_); }
  /// How many rows before this one can be read, up to `most`.
  std::uint32_t kept(std::uint32_t most) const {
    const std::uint32_t room = (1U << bits_) - 2 < most ? (1U << bits_) - 2 : most;
    return count_ < room ? now() : room;
  }
  void advance() { ++count_; }

  EPLC_INLINE std::uint64_t& word(std::uint32_t row, std::uint32_t column) const { return words_[place(row, column)]; }
  /// How the value was coded: see `Outcome`.
  EPLC_INLINE std::uint8_t& outcome(std::uint32_t row, std::uint32_t column) const {
    return outcomes_[place(row, column)];
  }

  template <class A>
  void archive(A& a) {
    a(words_, outcomes_, count_);
  }

 private:
  /// Each column is turned by a cache line, or all of a row would meet in one set of the cache.
  EPLC_INLINE std::uint32_t place(std::uint32_t row, std::uint32_t column) const {
    return column << bits_ | ((row + (72 * column)) & ((1U << bits_) - 1));
  }

  Array<std::uint64_t> words_;
  Array<std::uint8_t> outcomes_;
  std::uint64_t count_ = 0;
  unsigned bits_ = 0;
};

/// Below `kListed`, the place of the candidate that was right. From `kNumber` on, that plus the length of an error.
struct Outcome {
  static constexpr std::uint8_t kListed = 5;
  static constexpr std::uint8_t kOther = 6;
  static constexpr std::uint8_t kNumber = 7;
};

/// Some values of a row and of the one before it. Rows that agree in them are expected to agree in the next value too.
struct Key {
  static constexpr unsigned kMostParts = 5;
  /// Twice a column's position, plus one if it is of the row before.
  std::uint16_t parts[kMostParts] = {};
  std::uint8_t size = 0;

  EPLC_INLINE static std::uint64_t word(const Rows& rows, std::uint32_t row, std::uint32_t part) {
    return rows.word(row - (part % 2), part / 2);
  }

  EPLC_INLINE std::uint64_t hash(std::uint64_t seed, const Rows& rows, std::uint32_t row) const {
    for (unsigned i = 0; i < size; ++i) seed = combine(seed + parts[i], word(rows, row, parts[i]));
    return combine(seed, size);
  }

  bool operator==(const Key& other) const {
    bool same = size == other.size;
    for (unsigned i = 0; same && i < size; ++i) same = parts[i] == other.parts[i];
    return same;
  }

  template <class A>
  void archive(A& a) {
    a(parts, size);
  }
};

/// What a column is coded with. The encoder chooses it from the rows so far, and sends it.
struct Method {
  static constexpr unsigned kKeys = 3;

  /// The last row with the same key offers its value. The best key is first, and an empty one is not used.
  Key keys[kKeys];
  /// It first asks whether a value is one of those that are offered.
  bool guesses = true;
  /// Numbers are predicted from the last row of the first key, not from the last row.
  bool follows_key = false;
  /// A value that has come before is coded as its place in a list of them.
  bool lists = false;
  /// Errors are coded by mixing contexts, which takes twice the time.
  bool mixes = true;
  /// Its key is among the later columns, so it is coded after all that are not late.
  bool late = false;

  template <class Io>
  static Method code(Io& io, Method method, std::uint32_t columns) {
    for (Key& key : method.keys) {
      key.size = io.bits(key.size, 3) % (Key::kMostParts + 1);
      for (unsigned i = 0; i < key.size; ++i)
        key.parts[i] = io.bits(key.parts[i], bit_length(2 * columns)) % (2 * columns);
    }
    for (bool* flag : {&method.guesses, &method.follows_key, &method.lists, &method.mixes, &method.late})
      *flag = code_flag(io, *flag);
    return method;
  }

  template <class A>
  void archive(A& a) {
    a(keys, guesses, follows_key, lists, mixes, late);
  }
};

}  // namespace eplc::core::codec
