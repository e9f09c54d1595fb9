#include "codegen/project/templates.h"

#include "codegen/project/runtime_files.h"

namespace eplc::codegen {

std::string fill_template(const std::string& name, const Files& words) {
  constexpr std::string_view kEnd = "@END@\n";
  std::string text = embedded("targets/project/" + name + ".in");
  for (std::size_t at = text.find('@'); at != std::string::npos; at = text.find('@', at)) {
    const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_ ", at + 1);
    const std::string word = text.substr(at + 1, end - at - 1);
    if (text[end] != '@') {
      ++at;  // Javadoc's own.
    } else if (word.starts_with("IF ")) {
      const std::size_t close = text.find(kEnd, end);
      text.erase(close, kEnd.size());
      text.erase(at, (words.at(word.substr(3)).empty() ? close : end + 2) - at);
    } else {
      text.replace(at, end + 1 - at, words.at(word));
      at += words.at(word).size();
    }
  }
  return text;
}

}  // namespace eplc::codegen
