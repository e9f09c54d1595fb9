#pragma once

#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/scalar/cast.h"
#include "runtime/core/scalar/text.h"
#include "runtime/core/services.h"

// Casts to and from text, as Esper spells and reads each type.
namespace eplc::core {

inline String to_text(Env& /*env*/, bool value) { return value ? text("true") : text("false"); }

template <class T>
String to_text(Env& env, T value) {
  if constexpr (kIsFloating<T>) {
    if (env.services == nullptr) return bad_argument<String>(env);
    char digits[kNumberTextBytes];
    const std::uint32_t size = sizeof(T) == sizeof(float) ? env.services->print_float(static_cast<float>(value), digits)
                                                          : env.services->print_double(value, digits);
    return write_text(env, [&](TextWriter& out) { out.put(Text{digits, size}); });
  } else {
    return write_text(env, [&](TextWriter& out) { out.put_integer(value); });
  }
}

/// `word` is in lower case.
inline bool spells(Text text, Text word) {
  for (std::uint32_t i = 0; i < text.size && i < word.size; ++i) {
    if (ascii_lower(text[i]) != word[i]) return false;
  }
  return text.size == word.size;
}

/// Takes a prefix that is in lower case, if the text has it in either case.
inline bool take_prefix(Text& text, Text prefix) {
  if (text.size < prefix.size || !spells(slice(text, 0, prefix.size), prefix)) return false;
  text = slice(text, prefix.size, text.size);
  return true;
}

/// The base that `Byte.decode` finds: `0x1F`, `#1F` and `017`.
inline std::uint32_t take_base(Text& digits) {
  if (take_prefix(digits, text("0x").value) || take_prefix(digits, text("#").value)) return 16;
  return digits.size > 1 && digits[0] == '0' ? 8 : 10;
}

/// False if the text is no value of the type. A long may end in `L`.
template <class Integer>
bool from_integer_text(Text digits, Integer& value) {
  const bool negative = take_prefix(digits, text("-").value);
  if (!negative) take_prefix(digits, text("+").value);
  if (sizeof(Integer) == 8 && digits.size != 0 && ascii_lower(digits[digits.size - 1]) == 'l') --digits.size;
  const std::uint32_t base = sizeof(Integer) == 1 ? take_base(digits) : 10;
  const std::uint64_t most = (UINT64_MAX >> (65 - (8 * sizeof(Integer)))) + (negative ? 1 : 0);
  std::uint64_t magnitude = 0;
  for (const char c : digits) {
    const std::uint32_t digit = digit_value(c);
    if (digit >= base || magnitude > (most - digit) / base) return false;
    magnitude = (magnitude * base) + digit;
  }
  value = static_cast<Integer>(negative ? -magnitude : magnitude);
  return digits.size != 0;
}

template <class Integer>
bool from_text(const Env& /*env*/, Text digits, Integer& value) {
  return from_integer_text(digits, value);
}
inline bool from_text(const Env& /*env*/, Text word, bool& value) {
  value = spells(word, text("true").value);
  return value || spells(word, text("false").value);
}
inline bool from_text(const Env& env, Text digits, float& value) {
  return env.services != nullptr && env.services->parse_float(digits, value);
}
inline bool from_text(const Env& env, Text digits, double& value) {
  return env.services != nullptr && env.services->parse_double(digits, value);
}

template <class Result, class From>
Result cast(Env& env, Nullable<From> from) {
  return from.present ? to_text(env, from.value) : Result{};
}

template <class Result>
Result cast(Env& env, String from) {
  Result result{{}, from.present};
  if (from.present && !from_text(env, trim(from).value, result.value)) return bad_argument<Result>(env);
  return result;
}

}  // namespace eplc::core
