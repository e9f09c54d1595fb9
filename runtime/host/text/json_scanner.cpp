#include "runtime/host/text/json_scanner.h"

#include <charconv>
#include <string>

namespace eplc::host {
namespace {

char* put_utf8(std::uint32_t code, char* to) {
  constexpr std::uint8_t kLeads[] = {0, 0xC0, 0xE0, 0xF0};
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  *to++ = static_cast<char>(kLeads[more] | code >> (6 * more));
  for (int i = more - 1; i >= 0; --i) *to++ = static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
  return to;
}

}  // namespace

const char* skip_json_number(const char* at) {
  const auto take = [&](char a, char b) {
    const bool found = *at == a || *at == b;
    at += static_cast<int>(found);
    return found;
  };
  const auto take_digits = [&] {
    const char* first = at;
    at = scan_until(at, non_digits);
    return at != first;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return nullptr;
  if (take('.', '.') && !take_digits()) return nullptr;
  if (!take('e', 'E')) return at;
  take('+', '-');
  return take_digits() ? at : nullptr;
}

/// Python and others write NaN and the infinities without quotes.
const char* skip_json_word(const char* at) {
  if (const char* end = skip_json_number(at); end != nullptr && ends_json_value(*end)) return end;
  for (const std::string_view literal : {"true", "false", "null", "NaN", "Infinity", "-Infinity"}) {
    if (std::string_view(at, literal.size()) == literal && ends_json_value(at[literal.size()]))
      return at + literal.size();
  }
  return nullptr;
}

void JsonScanner::expected(const char* what) {
  if (!is_line_break(peek())) throw TextFault{at_, std::string("expected ") + what};
  throw TextFault{at_, std::string("expected ") + what + " before the end of the line",
                  "JSON Lines has one whole object on each line"};
}

std::string_view JsonScanner::skip(int depth) {
  const char* begin = here();
  if (depth > kDeepest) throw TextFault{begin, "values nest more than " + std::to_string(kDeepest) + " deep"};
  if (*begin == '{') {
    each_member([&](const Token& /*key*/) { skip(depth + 1); });
  } else if (*begin == '[') {
    each_element([&](std::uint32_t /*position*/) { skip(depth + 1); });
  } else {
    scalar();
  }
  return between(begin, at_);
}

Token JsonScanner::word() {
  const char* begin = at_;
  at_ = skip_json_word(begin);
  if (at_ != nullptr) return {between(begin, at_), begin};
  at_ = end_of_json_word(begin);
  if (at_ == begin) expected("a value");
  throw TextFault{begin, quote(between(begin, at_)) + " is not a JSON value", "text needs double quotes"};
}

Token JsonScanner::escaped_string() {
  const char* quote_mark = at_;
  const char* end = at_ + 1;
  while (*end != '"' && !is_line_break(*end)) end += *end == '\\' && !is_line_break(end[1]) ? 2 : 1;
  if (*end != '"') throw TextFault{quote_mark, "this string does not end on its line"};
  char* text = memory_->take(static_cast<std::size_t>(end - quote_mark));
  char* to = text;
  for (++at_; at_ < end;) {
    if (static_cast<unsigned char>(*at_) < ' ') throw TextFault{at_, "a control character in a string must be escaped"};
    if (*at_ == '\\') {
      to = unescape(to);
    } else {
      *to++ = *at_++;
    }
  }
  ++at_;
  return {between(text, to), quote_mark, true};
}

char* JsonScanner::unescape(char* to) {
  if (const std::size_t simple = std::string_view("\"\\/bfnrt").find(at_[1]); simple != std::string_view::npos) {
    at_ += 2;
    *to = "\"\\/\b\f\n\r\t"[simple];
    return to + 1;
  }
  const char* escape = at_;
  const std::uint32_t first = code_unit();
  if ((first & 0xF800) != 0xD800) return put_utf8(first, to);
  const std::uint32_t second = first < 0xDC00 && at_[0] == '\\' && at_[1] == 'u' ? code_unit() : 0;
  if ((second & 0xFC00) != 0xDC00) throw TextFault{escape, "this escape is half of a character"};
  return put_utf8(0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF)), to);
}

std::uint32_t JsonScanner::code_unit() {
  std::uint32_t unit = 0;
  if (at_[1] != 'u' || std::from_chars(at_ + 2, at_ + 6, unit, 16).ptr != at_ + 6) {
    throw TextFault{at_, "this is not a JSON escape", "write a backslash as \\\\"};
  }
  at_ += 6;
  return unit;
}

}  // namespace eplc::host
