#include "frontend/text.h"

#include <algorithm>

#include "ir/hash.h"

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

bool abbreviates(std::string_view name, std::string_view full) {
  return full.ends_with(name) && (full.size() == name.size() || full[full.size() - name.size() - 1] == '.');
}

std::uint64_t mix(std::uint64_t hash, std::string_view text) {
  return ir::stable_hash("\xFF", ir::stable_hash(text, hash));  // No UTF-8 text holds this byte, so pieces stay apart.
}

}  // namespace eplc::frontend
