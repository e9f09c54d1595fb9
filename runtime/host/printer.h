#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/core/eplc.h"
#include "runtime/host/event.h"
#include "runtime/host/options.h"

namespace eplc::host {

/// Where a fragment's results go.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  /// As `eplc_config::on_results`. It is called from inside the fragment, so it does not throw.
  virtual void take(const eplc_result* first, std::size_t count) = 0;
  /// Passes on what it holds, since input may now keep us waiting. Throws `Error` if any result could not be written.
  virtual void flush() {}
  /// What it could not pass on.
  virtual std::vector<std::string> warnings() const { return {}; }
};

/// Prints results as JSON Lines or CSV to a file descriptor. `outputs` must outlive the result.
/// Throws `UsageError` if the options do not fit the outputs.
std::unique_ptr<ResultSink> make_printer(Outputs outputs, const PrintOptions& options, int file);

}  // namespace eplc::host
