#include "frontend/syntax/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Kind = Token::Kind;

struct Spelling {
  std::string_view written;
  std::string_view meant;
};

constexpr std::array<Spelling, 12> kLongSymbols{{{"->", "->"},
                                                 {"=>", "=>"},
                                                 {"<=", "<="},
                                                 {">=", ">="},
                                                 {"!=", "!="},
                                                 {"<>", "!="},
                                                 {"==", "="},
                                                 {"||", "||"},
                                                 {"≤", "<="},
                                                 {"≥", ">="},
                                                 {"≠", "!="},
                                                 {"→", "->"}}};
constexpr std::string_view kShortSymbols = "()[]{},;:.?@#=<>+-*/%&|^";
constexpr std::array<std::string_view, 7> kSpaces{" ", "\t", "\r", "\n", "\f", "\u00A0", "\uFEFF"};
constexpr std::array<std::string_view, 4> kCurlyQuotes{"‘", "’", "“", "”"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_hex_digit(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
bool is_continuation(char c) { return (c & 0xC0) == 0x80; }

/// The bytes of the UTF-8 character that `text` starts with, or 0 if it is malformed.
std::size_t character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t size = 2 + (lead >= 0xE0) + (lead >= 0xF0);
  return size <= text.size() && std::all_of(&text[1], text.data() + size, is_continuation) ? size : 0;
}

/// Beyond ASCII anything counts, but for the blocks that hold signs, spaces and punctuation.
bool starts_with_letter(std::string_view text) {
  if (text.empty()) return false;
  const auto c = static_cast<unsigned char>(text[0]);
  if (c >= 0x80) return c != 0xC2 && c != 0xE2 && c != 0xEF && character_size(text) > 0;
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 4> kLeads{0x00, 0xC0, 0xE0, 0xF0};
  int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(kLeads.at(more) | (code >> (6 * more)));
  while (more-- > 0) text += static_cast<char>(0x80 | ((code >> (6 * more)) & 0x3F));
}

Token invalid(std::string why, std::string_view hint) {
  return {.kind = Kind::invalid, .text = std::move(why), .hint = hint};
}
Token not_utf8() { return invalid("this text is not UTF-8", "save the file as UTF-8"); }

class Lexer {
 public:
  Lexer(std::string_view text, ir::FileId file) : text_(text), file_(file) {}

  Token next() {
    const bool comments_closed = skip_blanks();
    const std::size_t begin = at_;
    Token token = comments_closed ? scan() : abandon_file("this comment is never closed", "end it with */");
    token.where = {file_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(at_)};
    return token;
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  bool take(std::string_view prefix) {
    if (!rest().starts_with(prefix)) return false;
    at_ += prefix.size();
    return true;
  }

  template <std::size_t N>
  bool take_any(const std::array<std::string_view, N>& prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view prefix) { return take(prefix); });
  }

  void skip_while(bool (*test)(char)) {
    while (test(peek())) ++at_;
  }

  /// SQL's `--` needs a space after it or nothing before it, so that `a--1` stays arithmetic.
  bool at_line_comment() const {
    if (rest().starts_with("//")) return true;
    return rest().starts_with("--") &&
           (at_ == 0 || text_[at_ - 1] == '\n' || std::string_view(" \t\r\n-").find(peek(2)) != std::string_view::npos);
  }

  /// Returns false at a comment that has no end.
  bool skip_blanks() {
    while (true) {
      if (at_line_comment()) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (rest().starts_with("/*")) {
        const std::size_t close = text_.find("*/", at_ + 2);
        if (close == std::string_view::npos) return false;
        at_ = close + 2;
      } else if (!take_any(kSpaces)) {
        return true;
      }
    }
  }

  Token abandon_file(std::string why, std::string_view hint) {
    at_ = text_.size();
    return invalid(std::move(why), hint);
  }

  Token scan() {
    if (at_ == text_.size()) return {Kind::end};
    if (at_ == 0 && (take("\xFF\xFE") || take("\xFE\xFF")))
      return abandon_file("this file is UTF-16", "save it as UTF-8");
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return number();
    if (starts_with_letter(rest())) return word();
    if (take(R"(""")")) return block_string();
    if (peek() == '\'' || peek() == '"') return quoted(Kind::string);
    if (peek() == '`') return quoted(Kind::quoted_name);
    return symbol();
  }

  Token word() {
    const std::size_t begin = at_;
    while (is_digit(peek()) || starts_with_letter(rest())) at_ += character_size(rest());
    const std::string_view text = text_.substr(begin, at_ - begin);
    return {Kind::word, std::string(text), lower_case(text)};
  }

  Token number() {
    const std::size_t begin = at_;
    if (is_hex_digit(peek(2)) && (take("0x") || take("0X"))) {
      skip_while(is_hex_digit);
    } else {
      skip_while(is_digit);
      if (take(".")) skip_while(is_digit);
      skip_exponent();
    }
    // In `1d` the letter is a suffix, and in `1day` it is not.
    if (std::string_view("lLfFdD").find(peek()) != std::string_view::npos && !starts_with_letter(rest().substr(1)))
      ++at_;
    return {Kind::number, lower_case(text_.substr(begin, at_ - begin))};
  }

  void skip_exponent() {
    const std::size_t digits = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if ((peek() != 'e' && peek() != 'E') || !is_digit(peek(digits))) return;
    at_ += digits;
    skip_while(is_digit);
  }

  Token block_string() {
    const std::size_t close = text_.find(R"(""")", at_);
    if (close == std::string_view::npos) return abandon_file("this string is never closed", "add the closing quotes");
    const std::string_view text = text_.substr(at_, close - at_);
    at_ = close + 3;
    return {Kind::string, std::string(text)};
  }

  Token quoted(Kind kind) {
    const char quote = text_[at_++];
    std::string text;
    bool well_formed = true;
    while (at_ < text_.size()) {
      if (peek() == quote) {
        ++at_;
        if (peek() != quote) return well_formed ? Token{kind, text} : not_utf8();
      } else if (kind == Kind::string && take("\\")) {
        unescape(text);
        continue;
      }
      const std::size_t size = character_size(rest());
      well_formed &= size > 0;
      text += rest().substr(0, size);
      at_ += std::max<std::size_t>(size, 1);
    }
    return invalid(kind == Kind::string ? "this string is never closed" : "this name is never closed",
                   "add the closing quote");
  }

  /// An unknown escape keeps its backslash, so that `'\d+'` is a regular expression.
  void unescape(std::string& text) {
    constexpr std::string_view kLetters = "ntrbf\"'\\";
    constexpr std::string_view kMeanings = "\n\t\r\b\f\"'\\";
    if (const std::size_t known = kLetters.find(peek()); known != std::string_view::npos) {
      text += kMeanings[known];
      ++at_;
    } else if (const auto unit = code_unit("u")) {
      const bool is_high_surrogate = (*unit & 0xFC00) == 0xD800;
      const auto low = is_high_surrogate ? code_unit("\\u") : std::nullopt;
      append_utf8(text, low ? 0x10000 + ((*unit & 0x3FF) << 10) + (*low & 0x3FF) : *unit);
    } else {
      text += '\\';
    }
  }

  std::optional<std::uint32_t> code_unit(std::string_view prefix) {
    if (!rest().starts_with(prefix) || rest().size() < prefix.size() + 4) return std::nullopt;
    const char* digits = rest().data() + prefix.size();
    std::uint32_t unit = 0;
    if (std::from_chars(digits, digits + 4, unit, 16).ptr != digits + 4) return std::nullopt;
    at_ += prefix.size() + 4;
    return unit;
  }

  Token symbol() {
    for (const auto& [written, meant] : kLongSymbols) {
      if (take(written)) return {Kind::symbol, std::string(written), std::string(meant)};
    }
    if (take_any(kCurlyQuotes)) return invalid("a curly quote cannot delimit a string", "write ' or \"");
    const std::string character(rest().substr(0, character_size(rest())));
    at_ += std::max<std::size_t>(character.size(), 1);
    if (character.empty() || character[0] == '\0') return not_utf8();
    if (kShortSymbols.find(character) != std::string_view::npos) return {Kind::symbol, character, character};
    if (character == "!") return invalid("'!' is no operator", "write 'not'");
    return invalid(fmt::format("unexpected character '{}'", character), "put a name that has it in backticks");
  }

  std::string_view text_;
  ir::FileId file_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Token> lex(const ir::Sources& sources, ir::FileId file) {
  Lexer lexer(sources.text(file), file);
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != Kind::end) tokens.push_back(lexer.next());
  return tokens;
}

}  // namespace eplc::frontend
