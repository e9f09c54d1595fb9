#include "runtime/host/text/text_window.h"

#include <algorithm>

#include "runtime/host/text/marks.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr std::size_t kQuotedBytesEachSide = 70;

std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), continues_character));
}

std::string clip_front(std::string_view text) {
  if (text.size() <= kQuotedBytesEachSide) return printable(text);
  text.remove_prefix(text.size() - kQuotedBytesEachSide);
  while (!text.empty() && continues_character(text.front())) text.remove_prefix(1);
  return "..." + printable(text);
}

}  // namespace

void TextWindow::assign(std::string_view text, std::uint64_t line) {
  begin_ = end_ = kMargin;
  first_line_ = line;
  append(text);
}

void TextWindow::append(std::string_view text) {
  if (const std::size_t size = end_ + text.size() + 1 + kMargin; size > buffer_.size()) buffer_.resize(size);
  end_ += text.copy(&buffer_[end_], text.size());
  if (!text.empty() && !is_line_break(text.back())) buffer_[end_++] = '\n';
  filled_ = end_;
  buffer_[end_] = ' ';
}

std::uint64_t TextWindow::line_of(const char* where) const {
  return first_line_ + count_line_breaks(buffer_.data() + kMargin, where);
}

void TextWindow::refuse_long_row() const {
  if (filled_ - begin_ <= kLongestRow) return;
  throw diagnose({begin(), "this row is longer than 16 MiB", "is a quote left open?"});
}

InputError TextWindow::diagnose(const TextFault& fault) const {
  const char* line = fault.where;
  while (line > begin() && !is_line_break(line[-1])) --line;
  const std::string_view front = between(line, fault.where);
  const std::string_view back = between(fault.where, std::find_if(fault.where, &buffer_[filled_], is_line_break));
  const std::string before = clip_front(front);
  return InputError(name_ + ":" + std::to_string(line_of(line)) + ":" + std::to_string(count_characters(front) + 1) +
                    ": error: " + fault.message + "\n  " + before + clip(back, kQuotedBytesEachSide) + "\n  " +
                    std::string(count_characters(before), ' ') + (fault.hint.empty() ? "^" : "^ ") + fault.hint + "\n");
}

}  // namespace eplc::host
