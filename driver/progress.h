#pragma once

#include <chrono>
#include <mutex>

#include "runtime/host/intake.h"
#include "runtime/host/options.h"

namespace eplc::driver {

/// One line on standard error that says how far a long run has come, if that is a terminal. It leaves no trace.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void watch(host::Intake& intake);
  /// The options of a printer that takes the line away before it writes to the terminal.
  host::PrintOptions make_way(host::PrintOptions options);
  /// It stays away for a second.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds kPatience{1000};
  static constexpr std::chrono::milliseconds kPeriod{200};

  void show(const host::Progress& progress);

  std::mutex mutex_;
  Clock::time_point begin_;
  Clock::time_point next_;
  bool is_shown_ = false;
};

}  // namespace eplc::driver
