#pragma once

#include <cstdint>

#include "runtime/core/compare.h"
#include "runtime/core/env.h"
#include "runtime/core/scalar/convert.h"

// Values that are held as JSON text. Damaged text gives some value or null, and is never read out of bounds.
namespace eplc::core {

/// The values of an array, or the keys and values of an object in turn.
class JsonItems {
 public:
  explicit JsonItems(Text container) : json_(container) {}

  /// Empty at the end.
  Text next() {
    const std::uint32_t begin = at_;
    for (std::uint32_t depth = 0; at_ < json_.size; ++at_) {
      const char c = json_[at_];
      if (c == '"') {
        skip_string();
      } else if (c == '[' || c == '{') {
        ++depth;
      } else if (c == ']' || c == '}' ? depth-- == 0 : depth == 0 && (c == ',' || c == ':')) {
        return trim(slice(json_, begin, at_++)).value;
      }
    }
    return {};
  }

 private:
  void skip_string() {
    for (++at_; at_ < json_.size && json_[at_] != '"'; ++at_) {
      if (json_[at_] == '\\') ++at_;
    }
  }

  Text json_;
  std::uint32_t at_ = 1;
};

/// The character that tells a value's kind; `n` for null.
inline char json_kind(Dynamic json) { return json.present && json.value.size != 0 ? json.value[0] : 'n'; }
inline Dynamic json_value(Text json) { return {json, json_kind(json) != 'n'}; }

/// The UTF-16 unit of the escape whose letter is at `at`, which moves past it.
inline char32_t read_json_escape(Text content, std::uint32_t& at) {
  const char letter = content[at++];
  constexpr Text kLetters = text("bfnrt").value;
  for (std::uint32_t i = 0; i < kLetters.size; ++i) {
    if (letter == kLetters[i]) return "\b\f\n\r\t"[i];
  }
  if (letter != 'u' || content.size - at < 4) return static_cast<std::uint8_t>(letter);
  char32_t unit = 0;
  for (int i = 0; i < 4; ++i) unit = unit << 4 | (digit_value(content[at++]) & 15);
  return unit;
}

/// The next character between the quotes of a JSON string.
inline char32_t read_json_character(Text content, std::uint32_t& at) {
  if (content[at] != '\\' || at + 1 == content.size) return read_character(content, at);
  const char32_t unit = read_json_escape(content, ++at);
  if (unit >> 11 != 0xD800 >> 11) return unit;
  if (unit >= 0xDC00 || !occurs_at(content, text("\\u").value, at)) return 0xFFFD;
  return (unit - 0xD7C0) << 10 | (read_json_escape(content, ++at) & 0x3FF);
}

inline Text json_content(Text string) { return string.size < 2 ? Text{} : slice(string, 1, string.size - 1); }

inline bool json_string_is(Text string, Text wanted) {
  const Text content = json_content(string);
  std::uint32_t at = 0;
  std::uint32_t wanted_at = 0;
  while (at < content.size && wanted_at < wanted.size) {
    if (read_json_character(content, at) != read_character(wanted, wanted_at)) return false;
  }
  return at == content.size && wanted_at == wanted.size;
}

inline Dynamic dynamic_member(Dynamic object, String name) {
  if (json_kind(object) != '{' || !name.present) return {};
  JsonItems items(object.value);
  for (Text key = items.next(); key.size != 0; key = items.next()) {
    const Text value = items.next();
    if (json_string_is(key, name.value)) return json_value(value);
  }
  return {};
}

inline Dynamic dynamic_element(Dynamic array, Int position) {
  if (json_kind(array) != '[' || !position.present || position.value < 0) return {};
  JsonItems items(array.value);
  Text item = items.next();
  for (std::int32_t i = 0; i < position.value && item.size != 0; ++i) item = items.next();
  return json_value(item);
}

/// The Java class that Esper would hold it in.
inline String dynamic_type(Dynamic json) {
  const char kind = json_kind(json);
  if (kind == 'n') return {};
  if (kind == '"') return text("String");
  if (kind == 't' || kind == 'f') return text("Boolean");
  if (kind == '{') return text("LinkedHashMap");
  if (kind == '[') return text("Object[]");
  std::int64_t whole = 0;
  if (!from_integer_text(json.value, whole)) return text("Double");
  return whole == static_cast<std::int32_t>(whole) ? text("Integer") : text("Long");
}

/// Each `read_json` leaves null where the value is of another kind.
template <class Number>
void read_json(Env& env, Text json, Nullable<Number>& number) {
  if (!is_digit(json[0]) && json[0] != '-') return;
  std::int64_t whole = 0;
  number = from_integer_text(json, whole) ? cast<Nullable<Number>>(Long(whole))
                                          : cast<Nullable<Number>>(cast<Double>(env, String(json)));
}

inline void read_json(Env& /*env*/, Text json, Boolean& truth) {
  truth = {json[0] == 't', json[0] == 't' || json[0] == 'f'};
}

/// Any value has a text: a string its content, the others their JSON.
inline void read_json(Env& env, Text json, String& string) {
  const Text content = json_content(json);
  string = json[0] == '"' ? content : json;
  if (json[0] != '"' || !contains(content, text("\\")).value) return;
  string = write_text(env, [&](TextWriter& out) {
    for (std::uint32_t at = 0; at < content.size;) out.put_character(read_json_character(content, at));
  });
}

template <class Result>
Result from_dynamic(Env& env, Dynamic json);

template <class Element>
void read_json(Env& env, Text json, List<Nullable<Element>>& list) {
  if (json[0] != '[') return;
  std::uint32_t size = 0;
  for (JsonItems items(json); items.next().size != 0;) ++size;
  auto* elements = size != 0 ? env.temporary<Nullable<Element>>(size) : nullptr;
  if (elements == nullptr && size != 0) return;
  JsonItems items(json);
  for (std::uint32_t i = 0; i < size; ++i) elements[i] = from_dynamic<Nullable<Element>>(env, items.next());
  list = View<Nullable<Element>>{elements, size};
}

template <class Result>
Result from_dynamic(Env& env, Dynamic json) {
  Result result;
  if (json_kind(json) != 'n') read_json(env, json.value, result);
  return result;
}

/// JSON has no NaN or infinity: they are strings, as in results.
template <class T>
void put_json(Env& env, TextWriter& out, T value) {
  const Text digits = to_text(env, value).value;
  bool quoted = false;
  if constexpr (kIsFloating<T>) quoted = !__builtin_isfinite(value);
  if (quoted) out.put('"');
  out.put(digits);
  if (quoted) out.put('"');
}

inline void put_json(Env& /*env*/, TextWriter& out, Text string) {
  out.put('"');
  for (const char c : string) {
    if (static_cast<std::uint8_t>(c) < ' ') {
      out.put(c < 16 ? text("\\u000").value : text("\\u001").value);
      out.put("0123456789abcdef"[c & 15]);
      continue;
    }
    if (c == '"' || c == '\\') out.put('\\');
    out.put(c);
  }
  out.put('"');
}

template <class Element>
void put_json(Env& env, TextWriter& out, View<Nullable<Element>> list) {
  out.put('[');
  for (const Nullable<Element>& element : list) {
    if (&element != list.begin()) out.put(',');
    element.present ? put_json(env, out, element.value) : out.put(text("null").value);
  }
  out.put(']');
}

template <class T>
Dynamic to_dynamic(Env& env, Nullable<T> from) {
  if (!from.present) return {};
  return write_text(env, [&](TextWriter& out) { put_json(env, out, from.value); });
}

}  // namespace eplc::core
