#pragma once

#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/scalar/utf8.h"
#include "runtime/core/value.h"

// `java.lang.String` and `like`. Lengths and positions count UTF-16 units.
namespace eplc::core {

inline Int length(String text) {
  return {is_ascii(text.value) ? static_cast<std::int32_t>(text.value.size) : Units(text.value).skip(INT32_MAX),
          text.present};
}

inline String concat(Env& env, String a, String b) {
  if (!all_present(a, b)) return {};
  return write_text(env, [&](TextWriter& out) {
    out.put(a.value);
    out.put(b.value);
  });
}

inline String trim(String text) {
  const auto is_blank = [&](std::uint32_t at) { return static_cast<std::uint8_t>(text.value[at]) <= ' '; };
  std::uint32_t begin = 0;
  std::uint32_t end = text.value.size;
  while (begin < end && is_blank(begin)) ++begin;
  while (begin < end && is_blank(end - 1)) --end;
  return {slice(text.value, begin, end), text.present};
}

/// Null out of range. UTF-8 cannot hold half of a surrogate pair, so the whole character goes with its first half.
inline String substring(String text, Int begin, Int end) {
  if (!all_present(text, begin, end)) return {};
  Units units(text.value);
  if (end.value < begin.value || units.skip(begin.value) != begin.value) return {};
  const std::uint32_t first = units.byte();
  if (units.skip(end.value - begin.value) != end.value - begin.value) return {};
  return slice(text.value, first, units.byte());
}

inline Boolean starts_with(String text, String part) {
  return {occurs_at(text.value, part.value, 0), all_present(text, part)};
}
inline Boolean ends_with(String text, String part) {
  return {occurs_at(text.value, part.value, text.value.size - part.value.size), all_present(text, part)};
}

inline Int index_of(String text, String part, Int from) {
  if (!all_present(text, part, from)) return {};
  Units units(text.value);
  units.skip(from.value);
  for (std::uint32_t at = units.byte(); at <= text.value.size; ++at) {
    if (occurs_at(text.value, part.value, at)) return length(slice(text.value, 0, at));
  }
  return -1;
}

inline Int last_index_of(String text, String part, Int from = INT32_MAX) {
  if (!all_present(text, part, from)) return {};
  Units units(text.value);
  units.skip(from.value);
  for (std::uint32_t at = units.byte() + 1; from.value >= 0 && at-- > 0;) {
    if (occurs_at(text.value, part.value, at)) return length(slice(text.value, 0, at));
  }
  return -1;
}

inline Boolean contains(String text, String part) {
  return {index_of(text, part, 0).value >= 0, all_present(text, part)};
}

/// The difference of the first units that differ, or else of the lengths.
inline Int compare_to(String a, String b) {
  if (!all_present(a, b)) return {};
  Units left(a.value);
  Units right(b.value);
  while (!left.done() && !right.done()) {
    const auto difference = static_cast<std::int32_t>(left.next() - right.next());
    if (difference != 0) return difference;
  }
  return left.skip(INT32_MAX) - right.skip(INT32_MAX);
}

/// An empty `target` is found around every character.
inline String replace(Env& env, String text, String target, String replacement) {
  if (!all_present(text, target, replacement)) return {};
  return write_text(env, [&](TextWriter& out) {
    for (std::uint32_t at = 0;;) {
      const bool found = occurs_at(text.value, target.value, at);
      if (found) out.put(replacement.value);
      if (at == text.value.size) return;
      if (found && target.value.size != 0) {
        at += target.value.size;
        continue;
      }
      const std::uint32_t begin = at;
      read_character(text.value, at);
      out.put(slice(text.value, begin, at));
    }
  });
}

/// A `like` pattern, read one symbol at a time.
class LikePattern {
 public:
  /// Symbols that are not UTF-16 units.
  static constexpr char32_t kAnyOne = 0x10000, kAnyRun = 0x10001, kEnd = 0x10002;

  LikePattern(Text pattern, Text escape) : units_(pattern), escape_(escape.size != 0 ? Units(escape).next() : kEnd) {}

  char32_t next() {
    const char32_t unit = next_unit();
    if (unit == escape_) return next_unit();
    if (unit == '%') return kAnyRun;
    return unit == '_' ? kAnyOne : unit;
  }

 private:
  char32_t next_unit() { return units_.done() ? kEnd : units_.next(); }

  Units units_;
  char32_t escape_;
};

/// On a mismatch only the latest `%` takes one more unit, which bounds the work by text times pattern.
inline bool matches_like(Text text, Text pattern, Text escape) {
  struct Position {
    Units text;
    LikePattern pattern;
  };
  Position now{Units(text), LikePattern(pattern, escape)};
  Position after_run = now;
  for (bool has_run = false;;) {
    const char32_t symbol = now.pattern.next();
    if (symbol == LikePattern::kAnyRun) {
      after_run = now;
      has_run = true;
    } else if (now.text.done()) {
      return symbol == LikePattern::kEnd;
    } else if (now.text.next() != symbol && symbol != LikePattern::kAnyOne) {
      if (!has_run) return false;
      after_run.text.next();
      now = after_run;
    }
  }
}

/// The plain letters at the front of the pattern are compared as bytes, and often they and a `%` are all of it.
EPLC_INLINE Boolean like(String text, String pattern, String escape) {
  if (!all_present(text, pattern, escape)) return {};
  const auto is_plain = [&](char c) {
    return static_cast<std::uint8_t>(c) < 0x80 && c != '%' && c != '_' &&
           (escape.value.size == 0 || c != escape.value[0]);
  };
  std::uint32_t plain = 0;
  while (plain < pattern.value.size && is_plain(pattern.value[plain])) ++plain;
  if (!occurs_at(text.value, slice(pattern.value, 0, plain), 0)) return false;
  const Text rest = slice(pattern.value, plain, pattern.value.size);
  if (rest.size == 1 && rest[0] == '%' && (escape.value.size == 0 || escape.value[0] != '%')) return true;
  return matches_like(slice(text.value, plain, text.value.size), rest, escape.value);
}

}  // namespace eplc::core
