#include "runtime/host/printer.h"

#include <unistd.h>

#include <cerrno>

#include "runtime/host/error.h"

namespace eplc::host {

Printer::Printer(Outputs outputs, const PrintOptions& options, int file)
    : format_(outputs, options),
      file_(file),
      is_csv_(options.format == PrintOptions::Format::csv),
      before_writing_(options.before_writing) {
  if (options.header) format_.put_header(text_);
}

void Printer::take(const eplc_result* first, std::size_t count) {
  constexpr std::size_t kWriteSize = std::size_t{192} << 10;
  if (standing_) return hold(first, count);
  left_out_ += format_.put(first, count, text_, coverage_);
  if (text_.text().size() < kWriteSize) return;
  write(text_.text());
  text_.clear();
}

void Printer::expect_retractions(core::Time history) {
  if (is_csv_ && history > 0) standing_.emplace(history);
}

void Printer::hold(const eplc_result* result, std::size_t count) {
  for (TextBuffer line; count > 0; --count, result = eplc_next_result(result)) {
    line.clear();
    const std::size_t left_out = format_.put(result, 1, line);
    if (eplc_is_marked(result, EPLC_RETRACTED)) {
      standing_->retract(result->time, line.text());
      left_out_ -= left_out;
    } else {
      if (!line.text().empty()) standing_->add(result->time, line.text());
      left_out_ += left_out;
    }
  }
}

void Printer::flush() { print({}, 0); }

void Printer::finish() { print(standing_ ? standing_->take(true) : "", 0); }

void Printer::print(std::string_view lines, std::size_t left_out) {
  write(text_.text());
  text_.clear();
  if (standing_) write(standing_->take(false));
  write(lines);
  left_out_ += left_out;
  if (error_ != 0) throw Error(std::string("cannot write the results: ") + std::strerror(error_));
}

void Printer::write(std::string_view text) {
  if (!text.empty() && before_writing_) before_writing_();
  while (!text.empty() && error_ == 0) {
    const ssize_t size = ::write(file_, text.data(), text.size());
    if (size >= 0) text.remove_prefix(static_cast<std::size_t>(size));
    if (size < 0 && errno != EINTR) error_ = errno;
  }
}

std::vector<std::string> Printer::warnings() const {
  if (left_out_ == 0) return {};
  return {"CSV cannot mark remove-stream rows, and left out " + std::to_string(left_out_) + "; use --format jsonl"};
}

}  // namespace eplc::host
