#include "frontend/op/cpp_text.h"

#include <algorithm>
#include <cctype>
#include <string>

#include "frontend/text.h"

namespace eplc::frontend {
namespace {

std::size_t past(std::string_view text, std::string_view closing, std::size_t from) {
  const std::size_t at = text.find(closing, from);
  return at == std::string_view::npos ? text.size() : at + closing.size();
}

/// One that is not closed ends with its line.
std::size_t end_of_literal(std::string_view text, std::size_t at) {
  const char quote = text[at++];
  for (; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == quote) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return std::min(at, text.size());
}

std::size_t end_of_raw_literal(std::string_view text, std::size_t quote) {
  const std::size_t body = past(text, "(", quote);
  return past(text, ')' + std::string(text.substr(quote + 1, body - quote - 2)) + '"', body);
}

bool begins_comment(std::string_view text) { return text.starts_with("//") || text.starts_with("/*"); }

}  // namespace

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::size_t end_of_token(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("//")) return std::min(text.find('\n', at), text.size());
  if (rest.starts_with("/*")) return past(text, "*/", at + 2);
  if (rest.front() == '"' || rest.front() == '\'') return end_of_literal(text, at);
  if (!is_word_character(rest.front())) return at + 1;
  const bool is_number = std::isdigit(static_cast<unsigned char>(rest.front())) != 0;
  std::size_t size = 0;
  while (size < rest.size() && (is_word_character(rest[size]) || (is_number && rest[size] == '\''))) ++size;
  const bool is_raw =
      rest.substr(size).starts_with('"') && is_one_of(rest.substr(0, size), {"R", "LR", "uR", "UR", "u8R"});
  return is_raw ? end_of_raw_literal(text, at + size) : at + size;
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  while (at < text.size() &&
         (std::isspace(static_cast<unsigned char>(text[at])) != 0 || begins_comment(text.substr(at)))) {
    at = end_of_token(text, at);
  }
  return at;
}

}  // namespace eplc::frontend
