#include "runtime/host/text/text_buffer.h"

#include <algorithm>

#include "runtime/host/text/number_text.h"
#include "runtime/host/text/words.h"

namespace eplc::host {

void TextBuffer::put_integer(std::int64_t value) { end_at(write_integer(room(kNumberRoom), value)); }
void TextBuffer::put_floating(double value) { end_at(write_floating(room(kNumberRoom), value)); }
void TextBuffer::put_floating(float value) { end_at(write_floating(room(kNumberRoom), value)); }

/// It takes 16 bytes at a time, and never reads outside `text`: a short one is gathered from its two ends.
template <class IsSpecial>
EPLC_INLINE bool TextBuffer::put_if_plain(std::string_view text, bool quoted, IsSpecial is_special) {
  const std::size_t size = text.size();
  char* to = room(size + 2);
  *to = '"';
  to += static_cast<int>(quoted);
  const auto copy = [&](auto zero, std::size_t at) {
    const auto piece = load<decltype(zero)>(text.data(), at);
    store(to, at, piece);
    return piece;
  };
  using Words = std::uint64_t __attribute__((vector_size(16)));
  const auto test = [&](std::uint64_t a, std::uint64_t b) {
    return is_special(core::bits_as<UnsignedBytes>(Words{a, b}));
  };
  ByteLanes special{};
  if (size >= 16) {
    for (std::size_t at = 0; at < size; at += 16) special |= is_special(copy(UnsignedBytes{}, std::min(at, size - 16)));
  } else if (size >= 8) {
    special = test(copy(std::uint64_t{}, 0), copy(std::uint64_t{}, size - 8));
  } else if (size >= 4) {
    special = test(copy(std::uint32_t{}, 0) * 0x100000001ULL, copy(std::uint32_t{}, size - 4) * 0x100000001ULL);
  } else if (size > 0) {
    const std::uint64_t ends = each_byte(copy(std::uint8_t{}, 0)) >> 32 | each_byte(copy(std::uint8_t{}, size - 1))
                                                                              << 32;
    special = test(ends, each_byte(copy(std::uint8_t{}, size / 2)));
  }
  if (top_bits(special) != 0) return false;
  to[size] = '"';
  end_at(to + size + static_cast<int>(quoted));
  return true;
}

void TextBuffer::put_json_string(std::string_view text) {
  if (put_if_plain(text, true, [](UnsignedBytes c) { return (c == '"') | (c == '\\') | (c < ' '); })) return;
  char* to = room((6 * text.size()) + 2);
  *to++ = '"';
  for (const char c : text) {
    if (c != '"' && c != '\\' && static_cast<unsigned char>(c) >= ' ') {
      *to++ = c;
    } else if (const std::size_t simple = std::string_view("\"\\\n\r\t").find(c); simple != std::string_view::npos) {
      *to++ = '\\';
      *to++ = "\"\\nrt"[simple];
    } else {
      to = std::copy_n("\\u00", 4, to);
      *to++ = static_cast<char>('0' + (c >> 4));
      *to++ = "0123456789abcdef"[c & 0xF];
    }
  }
  *to++ = '"';
  end_at(to);
}

void TextBuffer::put_inert_csv_cell(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const char lead = first == std::string_view::npos ? ' ' : text[first];
  // A signed number, or a sign alone, computes nothing.
  const bool is_sum =
      (lead == '+' || lead == '-') && text.find_first_not_of("0123456789.,", first + 1) != std::string_view::npos;
  lead == '=' || lead == '@' || is_sum ? put_csv_cell("'" + std::string(text)) : put_csv_cell(text);
}

void TextBuffer::put_csv_cell(std::string_view text) {
  const auto is_special = [](UnsignedBytes c) { return (c == ',') | (c == '"') | (c == '\n') | (c == '\r'); };
  if (!text.empty() && !is_blank(text.front()) && !is_blank(text.back()) && put_if_plain(text, false, is_special))
    return;
  put('"');
  for (const char c : text) {
    if (c == '"') put(c);
    put(c);
  }
  put('"');
}

}  // namespace eplc::host
