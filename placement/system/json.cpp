#include "placement/system/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <set>

namespace eplc::placement {
namespace {

constexpr int kDeepestNesting = 32;
constexpr int kMostValues = 500'000;

void append_utf8(std::string& text, std::uint32_t code) {
  const int continuations = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const std::uint32_t lead = continuations == 0 ? 0 : 0xFF80U >> continuations;
  text += static_cast<char>(lead | code >> (6 * continuations));
  for (int i = continuations - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

/// Throws an `ir::Diagnostic` at the first error.
class Parser {
 public:
  Parser(ir::FileId file, std::string_view text) : file_(file), text_(text) {}

  Json document() {
    if (take("\xFF\xFE") || take("\xFE\xFF")) fail(0, "this file is UTF-16", "save it as UTF-8");
    take("\xEF\xBB\xBF");
    Json root = value(0);
    skip_blanks();
    if (at_ < text_.size()) fail(at_, "unexpected text after the end of the JSON value", "check the braces above");
    return root;
  }

 private:
  [[noreturn]] void fail(std::size_t at, std::string message, std::string hint = {}) const {
    throw ir::Diagnostic{ir::Severity::error, span(at, at), std::move(message), std::move(hint)};
  }

  ir::Span span(std::size_t begin, std::size_t end) const {
    return {file_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }

  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  bool take(std::string_view expected) {
    if (!text_.substr(at_).starts_with(expected)) return false;
    at_ += expected.size();
    return true;
  }

  bool take_token(std::string_view expected) {
    skip_blanks();
    return take(expected);
  }

  void skip_blanks() {
    for (;;) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      if (take("//")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (take("/*")) {
        const std::size_t end = text_.find("*/", at_);
        if (end == std::string_view::npos) fail(at_ - 2, "this comment never ends", "close it with */");
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  Json value(int depth) {
    skip_blanks();
    if (depth > kDeepestNesting) fail(at_, fmt::format("values nest more than {} deep", kDeepestNesting));
    if (++values_ > kMostValues) fail(at_, fmt::format("this file has more than {} values", kMostValues));
    const std::size_t begin = at_;
    Json json;
    if (take("{")) {
      json = {.kind = Json::Kind::object, .items = members(depth + 1)};
    } else if (take("[")) {
      json.kind = Json::Kind::array;
      separated("]", [&] { json.items.push_back(value(depth + 1)); });
    } else if (peek() == '"') {
      json = {.kind = Json::Kind::string, .text = string()};
    } else {
      json = word();
    }
    json.where = span(begin, at_);
    return json;
  }

  template <class ParseItem>
  void separated(std::string_view close, const ParseItem& parse_item) {
    while (!take_token(close)) {
      parse_item();
      const std::size_t end = at_;
      if (take_token(close)) return;
      if (take(",")) continue;
      fail(end, fmt::format("expected ',' or '{}'", close),
           std::isalpha(static_cast<unsigned char>(peek())) != 0 ? "a quantity goes in quotes, as \"10 Hz\"" : "");
    }
  }

  std::vector<Json> members(int depth) {
    std::vector<Json> all;
    std::set<std::string> seen;
    separated("}", [&] {
      const std::size_t begin = at_;
      if (peek() != '"') fail(at_, "expected a key in double quotes, or '}'");
      std::string key = string();
      const ir::Span key_where = span(begin, at_);
      if (!seen.insert(key).second) fail(begin, fmt::format("'{}' is given twice", key), "remove one");
      if (!take_token(":")) fail(key_where.end, "expected ':' after the key");
      all.push_back(value(depth));
      all.back().key = std::move(key);
      all.back().key_where = key_where;
    });
    return all;
  }

  Json word() {
    const std::size_t begin = at_;
    at_ = std::min(text_.find_first_of(" \t\r\n,:]}/", at_), text_.size());
    Json json{.text = std::string(text_.substr(begin, at_ - begin))};
    if (json.text == "null") return json;
    json.kind = json.text == "true" || json.text == "false" ? Json::Kind::boolean : Json::Kind::number;
    if (json.kind == Json::Kind::boolean) return json;
    const auto [end, error] = std::from_chars(text_.data() + begin, text_.data() + at_, json.number);
    if (error != std::errc{} || end != text_.data() + at_ || !std::isfinite(json.number)) {
      fail(begin, "expected a value", json.text.empty() ? "" : "names and quantities go in double quotes");
    }
    return json;
  }

  std::string string() {
    const std::size_t begin = at_++;
    std::string result;
    while (!take("\"")) {
      if (at_ == text_.size() || peek() == '\n') fail(begin, "this string never ends", "close it with \"");
      if (take("\\")) {
        append_utf8(result, escape());
      } else {
        result += text_[at_++];
      }
    }
    return result;
  }

  std::uint32_t escape() {
    if (take("u")) {
      const std::uint32_t code = hex();
      const bool first_of_pair = code >= 0xD800 && code < 0xDC00;
      return first_of_pair && take("\\u") ? 0x10000 + ((code & 0x3FF) << 10 | (hex() & 0x3FF)) : code;
    }
    const std::size_t which = std::string_view("\"\\/bfnrt").find(peek());
    if (which == std::string_view::npos) fail(at_ - 1, "unknown escape", "write a backslash as \\\\");
    ++at_;
    return "\"\\/\b\f\n\r\t"[which];
  }

  std::uint32_t hex() {
    const std::string_view digits = text_.substr(at_, 4);
    std::uint32_t code = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr - digits.data() != 4) {
      fail(at_, "expected four hexadecimal digits");
    }
    at_ += 4;
    return code;
  }

  ir::FileId file_;
  std::string_view text_;
  std::size_t at_ = 0;
  int values_ = 0;
};

}  // namespace

std::optional<Json> parse_json(const ir::Sources& sources, ir::FileId file, ir::Diagnostics& diagnostics) {
  try {
    return Parser(file, sources.text(file)).document();
  } catch (const ir::Diagnostic& error) {
    diagnostics.error(error.where, error.message, error.hint);
    return std::nullopt;
  }
}

}  // namespace eplc::placement
