#include "runtime/host/text/text_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

/// A read's text, its columns and its results fit a core's cache together.
constexpr std::size_t kReadSize = std::size_t{192} << 10;
/// Room for a last line break, and for scanners that read past the end.
constexpr std::size_t kPadding = 1 + TextWindow::kMargin;

class File {
 public:
  explicit File(const std::string& path)
      : path_(path), file_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status{};
    if (file_ < 0 || ::fstat(file_, &status) != 0) fail();
    if (S_ISREG(status.st_mode)) size = static_cast<std::uint64_t>(status.st_size);
#ifdef F_SETPIPE_SZ
    // By default a pipe holds a third of a read, and its writer stops for each one.
    if (S_ISFIFO(status.st_mode)) ::fcntl(file_, F_SETPIPE_SZ, 1 << 20);
#endif
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(file_); }

  std::size_t read(char* buffer, std::size_t capacity) const {
    for (;;) {
      const ssize_t count = ::read(file_, buffer, capacity);
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) fail();
    }
  }

  bool is_ready() const {
    pollfd wanted{file_, POLLIN, 0};
    return size || ::poll(&wanted, 1, 0) > 0;
  }

  std::optional<std::uint64_t> size;

 private:
  [[noreturn]] void fail() const { throw Error("cannot read '" + path_ + "': " + std::strerror(errno)); }

  std::string path_;
  int file_;
};

}  // namespace

TextFile TextFile::open(const std::string& path) {
  const auto file = std::make_shared<File>(path);
  TextFile text(path == "-" ? "<stdin>" : path,
                [file](char* buffer, std::size_t capacity) { return file->read(buffer, capacity); });
  text.is_ready_ = [file] { return file->is_ready(); };
  text.length_ = file->size;
  return text;
}

bool TextFile::extend(bool may_wait) {
  move_to(buffer_);
  const std::size_t old_end = end_;
  while (end_ == old_end && !finished_ && (may_wait || !is_ready_ || is_ready_())) {
    refuse_long_row();
    const std::size_t searched = std::max(end_ + 1, filled_) - 1;
    finished_ = !read_more();
    if (finished_ && filled_ > end_ && buffer_[filled_ - 1] != '\n') buffer_[filled_++] = '\n';
    // A last CR waits, since the next read may begin with its LF.
    std::size_t end = filled_ > kMargin && buffer_[filled_ - 1] == '\r' ? filled_ - 1 : filled_;
    while (end > searched && !is_line_break(buffer_[end - 1])) --end;
    if (end > searched) end_ = end;
    if (!started_ && (end_ > kMargin || filled_ >= kReadSize)) accept_encoding();
  }
  return end_ > old_end;
}

/// The file reads into the buffer of `lines`, which is in the cache of the thread that will parse it.
bool TextFile::hand_over(TextWindow& lines, bool may_wait, std::optional<int> most_lines) {
  lines.assign({}, 1);
  move_to(lines.buffer_);
  if (empty()) extend(may_wait);
  lines.begin_ = begin_;
  const char* cut = most_lines ? begin() : end();
  for (int line = 0; cut < end() && line < most_lines; ++line) cut = skip_line_break(end_of_line(cut));
  lines.end_ = lines.filled_ = begin_ + static_cast<std::size_t>(cut - begin());
  lines.first_line_ = first_line_;
  consume(cut);
  move_to(lines.buffer_);
  return !lines.empty();
}

void TextFile::move_to(std::vector<char>& other) {
  first_line_ = line_of(begin());
  const std::size_t size = filled_ - begin_;
  if (other.size() < kMargin + size + kPadding) other.resize(kMargin + size + kPadding);
  std::memmove(&other[kMargin], begin(), size);
  buffer_.swap(other);
  end_ -= begin_ - kMargin;
  filled_ = kMargin + size;
  begin_ = kMargin;
}

bool TextFile::read_more() {
  const std::size_t wanted = std::max(kReadSize, filled_);
  if (buffer_.size() < filled_ + wanted + kPadding) buffer_.resize(filled_ + wanted + (wanted / 16));
  const std::size_t size = read_(&buffer_[filled_], wanted);
  filled_ += size;
  return size > 0;
}

void TextFile::accept_encoding() {
  started_ = true;
  const std::string_view text(&buffer_[kMargin], filled_ - kMargin);
  if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF") || text.substr(0, 4).find('\0') != text.npos) {
    throw InputError(name_ + ":1:1: error: this is UTF-16 or binary data; save it as UTF-8 text\n");
  }
  if (starts_with(text, "\x1F\x8B") || starts_with(text, "PK\x03\x04")) {
    throw InputError(name_ + ":1:1: error: this is a compressed file or a workbook; unpack it, or save it as CSV\n");
  }
  if (starts_with(text, "\xEF\xBB\xBF")) begin_ += 3;
}

}  // namespace eplc::host
