#include <algorithm>
#include <charconv>

#include "runtime/host/text/block_bits.h"
#include "runtime/host/text/json_scanner.h"

namespace eplc::host {
namespace {

/// The code unit of the `\u` escape at `at`; negative if there is none.
int escaped_unit(const char* at) {
  std::uint16_t unit = 0;
  return at[0] == '\\' && at[1] == 'u' && std::from_chars(at + 2, at + 6, unit, 16).ptr == at + 6 ? unit : -1;
}

/// `checked` is where the second half of the last surrogate pair is.
bool is_valid_escape(const char* at, const char*& checked) {
  if (at[1] != 'u') return std::string_view("\"\\/bfnrt").find(at[1]) != std::string_view::npos;
  const int unit = escaped_unit(at);
  if (unit >> 10 != 0xD800 >> 10) return unit >= 0 && (unit >> 10 != 0xDC00 >> 10 || at == checked);
  checked = at + 6;
  return escaped_unit(checked) >> 10 == 0xDC00 >> 10;
}

/// How far the number or literal that holds the byte at `at` goes on from there; 0 if it is not valid.
EPLC_APART std::ptrdiff_t rest_of_word(const char* at) {
  const char* begin = at;
  while (is_digit(begin[-1]) || is_letter(begin[-1]) || begin[-1] == '.' || begin[-1] == '-' || begin[-1] == '+')
    --begin;
  const char* end = skip_json_word(begin);
  return end != nullptr && end > at ? end - at : 0;
}

/// The size of the `true`, `false` or `null` that is the value of a key at `at`; 0 if there is none.
EPLC_INLINE std::ptrdiff_t size_of_literal(const char* at) {
  const auto is = [](const char* text, const char(&word)[5]) {
    return static_cast<int>(load<std::uint32_t>(text) == load<std::uint32_t>(word));
  };
  const int size = (4 * (is(at, "true") | is(at, "null"))) + (5 * (is(at + 1, "alse") & static_cast<int>(*at == 'f')));
  return (at[-1] == ':' || at[-1] == ' ') && (at[size] == ',' || at[size] == '}') ? size : 0;
}

/// Blocks are classified this many at a time, and then judged in a loop that the compiler can vectorize.
constexpr std::size_t kJudgedBlocks = 64;

/// The bytes of each kind. Entry 0 is the block before the first. The rules read a block and the one before it only.
struct JsonClasses {
  using Blocks = Bits[1 + kJudgedBlocks];
  /// `strings` has each opening quote, and no closing one. `words` is what is left beside them, marks and spaces.
  Blocks strings, quotes, controls, separators, brackets, braces, closers, spaces, digits, zeros, minuses, points;

  EPLC_INLINE Bits outside(const Blocks& kind, std::size_t i) const { return kind[i] & ~strings[i]; }
  EPLC_INLINE Bits marks(std::size_t i) const {
    return (separators[i] | brackets[i] | braces[i] | closers[i] | controls[i]) & ~strings[i];
  }
  EPLC_INLINE Bits words(std::size_t i) const { return ~(strings[i] | quotes[i] | marks(i) | spaces[i]); }
};

/// Bits of a block, and of the one before it as far as they can affect that.
struct BitPair {
  Bits before;
  Bits now;

  EPLC_INLINE BitPair operator&(BitPair other) const { return {before & other.before, now & other.now}; }
  EPLC_INLINE BitPair operator|(BitPair other) const { return {before | other.before, now | other.now}; }
  EPLC_INLINE BitPair operator~() const { return {~before, ~now}; }
  /// The bytes that follow these.
  EPLC_INLINE BitPair after() const { return {before << 1, now << 1 | before >> 63}; }
  /// The first byte from each of these on that is not in `run`: an addition carries the bit there. No run is as long
  /// as a block.
  EPLC_INLINE Bits past(BitPair run) const {
    const Bits carry = (run.before & ~(before + run.before)) >> 63;
    return ((now | carry) + run.now) & ~run.now;
  }
};

/// `strange` gets what breaks JSON's structure, and `odd` a bit in each word that is not like `-12.5`.
EPLC_INLINE void judge_block(const JsonClasses& is, std::size_t i, Bits& strange, Bits& odd) {
  const auto outside = [&](const JsonClasses::Blocks& kind)
                           EPLC_INLINE_LAMBDA { return BitPair{is.outside(kind, i - 1), is.outside(kind, i)}; };
  const BitPair words{is.words(i - 1), is.words(i)};
  const BitPair spaces = outside(is.spaces);
  const BitPair separators = outside(is.separators);
  const BitPair digits = outside(is.digits);
  const BitPair minuses = outside(is.minuses);
  const BitPair points = outside(is.points);
  const BitPair starts = words & ~words.after();
  const BitPair after_values = outside(is.quotes).after() | (words.after() & ~words);
  strange = (is.controls[i] & is.strings[i]) | (after_values.past(spaces) & ~is.marks(i)) |
            (separators.after().past(spaces) & (separators.now | is.closers[i] | is.controls[i])) |
            (outside(is.brackets).after().past(spaces) & separators.now) |
            static_cast<Bits>((spaces.now | digits.now) == ~Bits{0});
  const BitPair first_zeros = outside(is.zeros) & (starts | minuses.after());
  odd = ((words & ~(digits | minuses | points)) | (minuses & ~starts) | ((minuses | points).after() & ~digits) |
         (points & starts) | (first_zeros.after() & digits))
            .now |
        (points.now & points.after().past(digits));
}

template <class Set>
class JsonBlocks {
 public:
  explicit JsonBlocks(const char* end) : end_(end) {}

  EPLC_INLINE BlockBits operator()(const char* at) {
    if (next_ == count_) judge(at);
    const std::size_t i = next_++;
    BlockBits block{marks_[i], 0, escapes_, strange_[i] | bad_escapes_[i]};
    for (Bits odd = odd_[i]; odd != 0;) {
      const int first = __builtin_ctzll(odd);
      std::ptrdiff_t size = size_of_literal(at + first);
      if (EPLC_UNLIKELY(size == 0)) size = rest_of_word(at + first);
      if (size == 0) {
        block.strange |= odd;
        break;
      }
      odd &= ~first_bits(first + size);
    }
    return block;
  }

 private:
  EPLC_INLINE void judge(const char* at) {
    for (JsonClasses::Blocks* kind :
         {&is_.strings, &is_.quotes, &is_.controls, &is_.separators, &is_.brackets, &is_.braces, &is_.closers,
          &is_.spaces, &is_.digits, &is_.zeros, &is_.minuses, &is_.points}) {
      (*kind)[0] = count_ > 0 ? (*kind)[count_] : kind == &is_.controls ? ~Bits{0} : 0;
    }
    const std::size_t count = std::min<std::size_t>(kJudgedBlocks, (end_ - at + 63) / 64);
    QuoteParity parity = parity_;
    for (std::size_t i = 0; i < count; ++i) classify(at + (64 * i), i + 1, parity);
    for (std::size_t i = 0; i < count; ++i) {
      marks_[i] = is_.marks(i + 1);
      judge_block(is_, i + 1, strange_[i], odd_[i]);
    }
    parity_ = parity;
    next_ = 0;
    count_ = count;
  }

  EPLC_INLINE void classify(const char* text, std::size_t i, QuoteParity& parity) {
    // No store below can change a copy, so it is loaded once.
    alignas(64) char at[64];
    std::memcpy(at, text, sizeof at);
    const Bits backslashes = Set::any_of(at, '\\');
    Bits quotes = Set::any_of(at, '"');
    bad_escapes_[i - 1] = 0;
    if (EPLC_UNLIKELY((backslashes | escapers_.carry) != 0)) quotes &= ~escaped(text, backslashes, bad_escapes_[i - 1]);
    is_.quotes[i] = quotes;
    is_.strings[i] = parity.inside<Set>(quotes);
    is_.controls[i] = Set::within(at, 0, ' ' - 1);
    is_.separators[i] = Set::any_of(at, ':', ',');
    is_.brackets[i] = Set::any_of(at, '[');
    is_.braces[i] = Set::any_of(at, '{');
    is_.closers[i] = Set::any_of(at, '}', ']');
    is_.spaces[i] = Set::any_of(at, ' ');
    is_.digits[i] = Set::within(at, '0', '9');
    is_.zeros[i] = Set::any_of(at, '0');
    is_.minuses[i] = Set::any_of(at, '-');
    is_.points[i] = Set::any_of(at, '.');
  }

  /// The bytes that a backslash escapes.
  EPLC_INLINE Bits escaped(const char* at, Bits backslashes, Bits& bad) {
    escapes_ |= backslashes;
    Bits active = 0;
    for (backslashes &= ~escapers_.carry; backslashes != 0;) {
      const Bits first = backslashes & (0 - backslashes);
      if (!is_valid_escape(at + __builtin_ctzll(first), low_surrogate_)) bad |= first;
      active |= first;
      backslashes &= ~(first | first << 1);
    }
    return escapers_.after(active);
  }

  const char* end_;
  const char* low_surrogate_ = nullptr;
  QuoteParity parity_;
  Follower escapers_;
  Bits escapes_ = 0;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  JsonClasses is_;
  Bits marks_[kJudgedBlocks];
  Bits strange_[kJudgedBlocks];
  Bits bad_escapes_[kJudgedBlocks];
  Bits odd_[kJudgedBlocks];
};

}  // namespace

void Marks::find_in_json(const char* text, std::size_t size) {
  found = with_simd(simd_, [=, to = make_room(size)](auto set) EPLC_INLINE_LAMBDA {
    JsonBlocks<decltype(set)> blocks(text + size);
    return find_marks<decltype(set)>(text, size, blocks, to);
  });
}

}  // namespace eplc::host
