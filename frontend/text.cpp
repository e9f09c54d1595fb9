#include "frontend/text.h"

#include <algorithm>

namespace eplc::frontend {
namespace {

std::string move_letters(std::string_view text, char from, char to) {
  std::string moved(text);
  for (char& c : moved) {
    if (c >= from && c <= from + ('z' - 'a')) c = static_cast<char>(c - from + to);
  }
  return moved;
}

}  // namespace

std::string lower_case(std::string_view text) { return move_letters(text, 'A', 'a'); }
std::string upper_case(std::string_view text) { return move_letters(text, 'a', 'A'); }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (std::size_t i = 0; i < parts.size(); ++i) joined.append(i == 0 ? "" : separator).append(parts[i]);
  return joined;
}

bool abbreviates(std::string_view name, std::string_view full) {
  return full.ends_with(name) && (full.size() == name.size() || full[full.size() - name.size() - 1] == '.');
}

std::uint64_t mix(std::uint64_t hash, std::string_view text) {
  constexpr std::uint64_t kPrime = 0x100000001b3;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * kPrime;
  return (hash ^ 0xFF) * kPrime;  // No UTF-8 text holds this byte, so pieces stay apart.
}

}  // namespace eplc::frontend
