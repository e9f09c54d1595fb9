#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/value.h"

// Reading and writing the UTF-8 that strings are held in.
namespace eplc::core {

inline Text slice(Text text, std::uint32_t begin, std::uint32_t end) { return {text.data + begin, end - begin}; }

inline bool occurs_at(Text text, Text part, std::uint32_t at) {
  if (at > text.size || part.size > text.size - at) return false;
  return part.size == 0 || (text[at] == part[0] && __builtin_memcmp(text.data + at, part.data, part.size) == 0);
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr char ascii_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

/// Then each byte is a character, and a UTF-16 unit.
inline bool is_ascii(Text text) {
  std::uint8_t bits = 0;
  EPLC_SCALAR_LOOP
  for (const char c : text) bits |= static_cast<std::uint8_t>(c);
  return bits < 0x80;
}

/// The value of a digit in any base up to 16; 16 for anything else.
constexpr std::uint32_t digit_value(char c) {
  if (is_digit(c)) return c - '0';
  return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'f' ? ascii_lower(c) - 'a' + 10 : 16;
}

/// The character at `at`, which moves past it. A byte that starts no character reads as U+FFFD.
inline char32_t read_character(Text text, std::uint32_t& at) {
  const auto lead = static_cast<std::uint8_t>(text[at++]);
  if (lead < 0x80) return lead;
  const std::uint32_t more = (lead >= 0xC0 ? 1 : 0) + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (more == 0 || more > text.size - at) return 0xFFFD;
  char32_t character = lead & (0x3F >> more);
  for (std::uint32_t i = 0; i < more; ++i) {
    if ((text[at + i] & 0xC0) != 0x80) return 0xFFFD;
    character = character << 6 | (text[at + i] & 0x3F);
  }
  at += more;
  return character;
}

/// Text as the UTF-16 units in which Java counts lengths and positions.
class Units {
 public:
  explicit Units(Text text) : text_(text) {}

  bool done() const { return at_ == text_.size && low_half_ == 0; }
  /// The offset past the last character that was read, in whole or in half.
  std::uint32_t byte() const { return at_; }

  char32_t next() {
    const char32_t character = low_half_ != 0 ? low_half_ : read_character(text_, at_);
    const bool pair = character > 0xFFFF;
    low_half_ = pair ? 0xDC00 + (character & 0x3FF) : 0;
    return pair ? 0xD7C0 + (character >> 10) : character;
  }

  /// Passes up to `count` units, and returns how many there were.
  std::int32_t skip(std::int32_t count) {
    std::int32_t passed = 0;
    for (; passed < count && !done(); ++passed) next();
    return passed;
  }

 private:
  Text text_;
  std::uint32_t at_ = 0;
  char32_t low_half_ = 0;
};

/// Writes text, or without a buffer only measures it.
class TextWriter {
 public:
  explicit TextWriter(char* out = nullptr) : out_(out) {}
  std::uint64_t size() const { return size_; }

  void put(char c) {
    if (out_ != nullptr) out_[size_] = c;
    ++size_;
  }
  void put(Text text) {
    if (out_ != nullptr && text.size != 0) __builtin_memcpy(out_ + size_, text.data, text.size);
    size_ += text.size;
  }

  void put_character(char32_t character) {
    if (character < 0x80) return put(static_cast<char>(character));
    int more = 1 + (character >= 0x800 ? 1 : 0) + (character >= 0x10000 ? 1 : 0);
    put(static_cast<char>(0xFF80 >> more | character >> (6 * more)));
    while (more-- > 0) put(static_cast<char>(0x80 | (character >> (6 * more) & 0x3F)));
  }

  /// In decimal, with zeros in front up to `width` digits.
  void put_integer(std::int64_t value, std::uint32_t width = 1) {
    if (value < 0) put('-');
    char digits[20];
    std::uint32_t count = 0;
    const auto bits = static_cast<std::uint64_t>(value);
    for (std::uint64_t rest = value < 0 ? -bits : bits; rest != 0; rest /= 10) {
      digits[count++] = static_cast<char>('0' + (rest % 10));
    }
    for (; width > count; --width) put('0');
    while (count > 0) put(digits[--count]);
  }

 private:
  char* out_;
  std::uint64_t size_ = 0;
};

/// A temporary string. `write(TextWriter&)` runs twice: to measure it, and to fill it.
template <class Write>
String write_text(Env& env, Write write) {
  TextWriter measured;
  write(measured);
  if (env.failed || measured.size() == 0) return Text{};
  const auto size = static_cast<std::uint32_t>(measured.size() < UINT32_MAX ? measured.size() : UINT32_MAX);
  char* data = env.temporary<char>(size);
  if (data == nullptr) return {};
  TextWriter out(data);
  write(out);
  return Text{data, size};
}

}  // namespace eplc::core
