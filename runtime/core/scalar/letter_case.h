#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/scalar/case_table.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/scalar/utf8.h"

// Upper and lower case as Java has them in an English locale.
namespace eplc::core {

template <std::size_t N>
char32_t map_case(const CaseRun (&runs)[N], char32_t character) {
  for (const CaseRun& run : runs) {
    if (character < run.first) break;
    const std::uint32_t offset = character - run.first;
    if (offset % run.stride == 0 && offset / run.stride < run.count) return character + run.shift;
  }
  return character;
}

inline void put_upper(TextWriter& out, char32_t character) {
  for (const CaseExpansion& expansion : kUpperExpansions) {
    if (character < expansion.letter) break;
    if (character != expansion.letter) continue;
    for (const char16_t capital : expansion.capitals) {
      if (capital != 0) out.put_character(capital);
    }
    return;
  }
  out.put_character(map_case(kToUpper, character));
}

template <char (*Change)(char)>
String change_ascii(Env& env, Text text) {
  return write_text(env, [&](TextWriter& out) {
    EPLC_SCALAR_LOOP
    for (const char c : text) out.put(Change(c));
  });
}

inline String upper(Env& env, String text) {
  if (!text.present) return {};
  if (is_ascii(text.value)) return change_ascii<ascii_upper>(env, text.value);
  return write_text(env, [&](TextWriter& out) {
    for (std::uint32_t at = 0; at < text.value.size;) put_upper(out, read_character(text.value, at));
  });
}

inline bool has_case(char32_t character) {
  return map_case(kToUpper, character) != character || map_case(kToLower, character) != character;
}

/// Sigma has another form at the end of a word, and a dotted I keeps its dot.
inline String lower(Env& env, String text) {
  if (!text.present) return {};
  if (is_ascii(text.value)) return change_ascii<ascii_lower>(env, text.value);
  const auto ends_word = [&](std::uint32_t at) {
    return at == text.value.size || !has_case(read_character(text.value, at));
  };
  return write_text(env, [&](TextWriter& out) {
    char32_t before = 0;
    for (std::uint32_t at = 0; at < text.value.size;) {
      const char32_t character = read_character(text.value, at);
      const bool final_sigma = character == U'\u03A3' && has_case(before) && ends_word(at);
      out.put_character(final_sigma ? U'\u03C2' : map_case(kToLower, character));
      if (character == U'\u0130') out.put_character(U'\u0307');
      before = character;
    }
  });
}

inline Boolean equals_ignore_case(String a, String b) {
  if (!all_present(a, b)) return {};
  const auto next_folded = [](Text text, std::uint32_t& at) {
    return map_case(kToLower, map_case(kToUpper, read_character(text, at)));
  };
  std::uint32_t in_a = 0;
  std::uint32_t in_b = 0;
  while (in_a < a.value.size && in_b < b.value.size) {
    if (next_folded(a.value, in_a) != next_folded(b.value, in_b)) return false;
  }
  return in_a == a.value.size && in_b == b.value.size;
}

}  // namespace eplc::core
