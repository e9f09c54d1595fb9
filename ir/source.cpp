#include "ir/source.h"

#include <algorithm>

namespace eplc::ir {

FileId Sources::add(std::string path, std::string text) {
  std::vector<std::uint32_t> line_starts{0};
  for (std::uint32_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') line_starts.push_back(i + 1);
  }
  return files_.add({std::move(path), std::move(text), std::move(line_starts)});
}

std::vector<std::string> Sources::paths() const {
  std::vector<std::string> all;
  for (const File& file : files_) all.push_back(file.path);
  return all;
}

std::string_view Sources::text(Span span) const {
  return std::string_view(text(span.file)).substr(span.begin, span.end - span.begin);
}

Span Sources::line_of(Span span) const {
  const File& file = files_[span.file];
  const auto next = std::ranges::upper_bound(file.line_starts, span.begin);
  const std::uint32_t begin = *(next - 1);
  auto end = next == file.line_starts.end() ? static_cast<std::uint32_t>(file.text.size()) : *next - 1;
  if (end > begin && file.text[end - 1] == '\r') --end;
  return {span.file, begin, end};
}

Position Sources::position(Span span) const {
  const auto& starts = files_[span.file].line_starts;
  const auto next = std::ranges::upper_bound(starts, span.begin);
  const auto characters = std::ranges::count_if(text({span.file, *(next - 1), span.begin}),
                                                [](char byte) { return (byte & 0xC0) != 0x80; });
  return {static_cast<std::uint32_t>(next - starts.begin()), static_cast<std::uint32_t>(characters + 1)};
}

std::string Sources::cite(Span span) const {
  const std::string& full = path(span.file);
  return full.substr(full.rfind('/') + 1) + ':' + std::to_string(position(span).line);
}

}  // namespace eplc::ir
