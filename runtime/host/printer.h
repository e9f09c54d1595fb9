#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/eplc.h"
#include "runtime/host/event.h"
#include "runtime/host/options.h"
#include "runtime/host/revision/standing.h"
#include "runtime/host/text/result_format.h"

namespace eplc::host {

/// Where a fragment's results go.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  /// As `eplc_config::on_results`. It is called from inside the fragment, so it does not throw.
  virtual void take(const eplc_result* first, std::size_t count) = 0;
  /// Passes on what it holds, since input may now keep us waiting. Throws `Error` if any result could not be written.
  virtual void flush() {}
  /// Says where to find, in `take`, how many devices the results cover.
  virtual void cover(const eplc_coverage* /*coverage*/) {}
  /// What it could not pass on.
  virtual std::vector<std::string> warnings() const { return {}; }
};

/// Prints results as JSON Lines or CSV to a file descriptor, in large writes.
class Printer final : public ResultSink {
 public:
  /// Throws `UsageError` if the options do not fit the outputs.
  Printer(Outputs outputs, const PrintOptions& options, int file);

  void take(const eplc_result* first, std::size_t count) override;
  void flush() override;
  void cover(const eplc_coverage* coverage) override { coverage_ = coverage; }
  std::vector<std::string> warnings() const override;

  /// Results may be retracted for that long. CSV cannot say so, and then prints each row once it is final.
  void expect_retractions(core::Time history);
  bool holds_rows() const { return standing_.has_value(); }
  /// No more results will come. Throws as `flush`.
  void finish();

  const ResultFormat& format() const { return format_; }
  /// Writes lines that `format` made elsewhere, and counts the rows that it left out. Throws as `flush`.
  void print(std::string_view lines, std::size_t left_out);

 private:
  void hold(const eplc_result* result, std::size_t count);
  void write(std::string_view text);

  ResultFormat format_;
  TextBuffer text_;
  int file_;
  bool is_csv_;
  std::optional<revision::StandingLines> standing_;
  std::function<void()> before_writing_;
  const eplc_coverage* coverage_ = nullptr;
  std::uint64_t left_out_ = 0;
  int error_ = 0;
};

inline std::unique_ptr<ResultSink> make_printer(Outputs outputs, const PrintOptions& options, int file) {
  return std::make_unique<Printer>(outputs, options, file);
}

}  // namespace eplc::host
