#include "runtime/host/text/text_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr std::size_t kReadSize = std::size_t{128} << 10;
/// Room for a last line break, and for scanners that read a word at a time.
constexpr std::size_t kPadding = 1 + TextFile::kReadableAfter;
constexpr std::size_t kQuotedBytesEachSide = 70;

class File {
 public:
  explicit File(const std::string& path)
      : path_(path), file_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (file_ < 0) fail();
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(file_); }

  std::size_t read(char* buffer, std::size_t capacity) const {
    for (;;) {
      const ssize_t size = ::read(file_, buffer, capacity);
      if (size >= 0) return static_cast<std::size_t>(size);
      if (errno != EINTR) fail();
    }
  }

 private:
  [[noreturn]] void fail() const { throw Error("cannot read '" + path_ + "': " + std::strerror(errno)); }

  std::string path_;
  int file_;
};

/// LF, CR LF and CR alone. It sees every byte of the input, so it counts in bytes, which compilers vectorize.
std::uint64_t count_line_breaks(const char* at, const char* end) {
  std::uint64_t total = 0;
  while (at < end) {
    const std::ptrdiff_t size = std::min<std::ptrdiff_t>(end - at, 224);
    std::uint8_t count = 0;
    for (std::ptrdiff_t i = 0; i < size; ++i) count += (at[i] == '\n') | ((at[i] == '\r') & (at[i + 1] != '\n'));
    total += count;
    at += size;
  }
  return total;
}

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

TextFile TextFile::open(const std::string& path) {
  return {path == "-" ? "<stdin>" : path, [file = std::make_shared<File>(path)](char* buffer, std::size_t capacity) {
            return file->read(buffer, capacity);
          }};
}

TextFile::TextFile(std::string name, Read read)
    : name_(std::move(name)), read_(std::move(read)), buffer_(kReadSize + kPadding) {}

bool TextFile::extend() {
  drop_consumed();
  const std::size_t old_end = end_;
  while (end_ == old_end && !finished_) {
    if (filled_ > kLongestRow) throw diagnose({begin(), "this row is longer than 16 MiB", "is a quote left open?"});
    const std::size_t searched = std::max(end_ + 1, filled_) - 1;
    finished_ = !read_more();
    if (finished_ && filled_ > end_ && buffer_[filled_ - 1] != '\n') buffer_[filled_++] = '\n';
    // A last CR waits, since the next read may begin with its LF.
    std::size_t end = filled_ > 0 && buffer_[filled_ - 1] == '\r' ? filled_ - 1 : filled_;
    while (end > searched && !is_line_break(buffer_[end - 1])) --end;
    if (end > searched) end_ = end;
    if (!started_ && (end_ > 0 || filled_ >= kReadSize)) accept_encoding();
  }
  return end_ > old_end;
}

void TextFile::drop_consumed() {
  first_line_ = line_of(begin());
  std::memmove(buffer_.data(), begin(), filled_ - begin_);
  filled_ -= begin_;
  end_ -= begin_;
  begin_ = 0;
}

bool TextFile::read_more() {
  if (buffer_.size() - kPadding - filled_ < kReadSize / 2) buffer_.resize(2 * buffer_.size());
  const std::size_t size = read_(buffer_.data() + filled_, buffer_.size() - kPadding - filled_);
  filled_ += size;
  return size > 0;
}

void TextFile::accept_encoding() {
  started_ = true;
  const std::string_view text(buffer_.data(), filled_);
  if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF") || text.substr(0, 4).find('\0') != text.npos) {
    throw InputError(name_ + ":1:1: error: this is UTF-16 or binary data; save it as UTF-8 text\n");
  }
  if (starts_with(text, "\x1F\x8B") || starts_with(text, "PK\x03\x04")) {
    throw InputError(name_ + ":1:1: error: this is a compressed file or a workbook; unpack it, or save it as CSV\n");
  }
  if (starts_with(text, "\xEF\xBB\xBF")) begin_ = 3;
}

std::uint64_t TextFile::line_of(const char* where) const {
  return first_line_ + count_line_breaks(buffer_.data(), where);
}

InputError TextFile::diagnose(const TextFault& fault) const {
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
