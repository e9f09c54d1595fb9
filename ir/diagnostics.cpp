#include "ir/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <numeric>

namespace eplc::ir {
namespace {

constexpr std::size_t kQuotedBytesEachSide = 70;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// Control characters become spaces, so that the caret lines up and a file cannot drive the terminal.
std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  return result;
}

std::string clip_front(std::string_view text) {
  if (text.size() <= kQuotedBytesEachSide) return printable(text);
  text.remove_prefix(text.size() - kQuotedBytesEachSide);
  while (!text.empty() && continues_character(text.front())) text.remove_prefix(1);
  return "..." + printable(text);
}

std::string clip_back(std::string_view text) {
  if (text.size() <= kQuotedBytesEachSide) return printable(text);
  std::size_t size = kQuotedBytesEachSide;
  while (size > 0 && continues_character(text[size])) --size;
  return printable(text.substr(0, size)) + "...";
}

/// Edit distance that ignores letter case and counts a swap of neighbours as one edit.
std::size_t distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    std::swap(older, last);
    std::swap(last, row);
  }
  return last.back();
}

}  // namespace

void Diagnostics::error(Span where, std::string message, std::string hint) {
  all_.push_back({Severity::error, where, std::move(message), std::move(hint)});
  has_errors_ = true;
}

void Diagnostics::warning(Span where, std::string message, std::string hint) {
  all_.push_back({Severity::warning, where, std::move(message), std::move(hint)});
}

std::string render(const Diagnostic& diagnostic, const Sources& sources) {
  const Span where = diagnostic.where;
  const Span line = sources.line_of(where);
  const std::uint32_t caret = std::min(where.begin, line.end);
  const std::string before = clip_front(sources.text({line.file, line.begin, caret}));
  const std::string after = clip_back(sources.text({line.file, caret, line.end}));
  const Position at = sources.position(where);
  const auto indent = static_cast<std::size_t>(std::ranges::count_if(before, std::not_fn(continues_character)));
  return fmt::format("{}:{}:{}: {}: {}\n  {}{}\n  {}^{}{}\n", sources.path(where.file), at.line, at.column,
                     diagnostic.severity == Severity::error ? "error" : "warning", printable(diagnostic.message),
                     before, after, std::string(indent, ' '), diagnostic.hint.empty() ? "" : " ",
                     printable(diagnostic.hint));
}

std::optional<std::string> nearest(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr std::size_t kLongestCompared = 128;
  if (name.size() > kLongestCompared) return std::nullopt;
  std::optional<std::string> best;
  std::size_t to_beat = ((name.size() + 1) / 3) + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > name.size() + to_beat) continue;
    if (const std::size_t edits = distance(name, candidate); edits < to_beat) {
      best = candidate;
      to_beat = edits;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates) {
  const auto best = nearest(name, candidates);
  return best ? fmt::format("did you mean '{}'?", *best) : std::string();
}

}  // namespace eplc::ir
