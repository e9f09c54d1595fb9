#include "driver/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <utility>

namespace eplc::driver {
namespace {

/// Not while the job is in the background.
bool owns_terminal() {
  const char* kind = std::getenv("TERM");
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb") &&
         (foreground <= 0 || foreground == getpgrp());
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string rounded_count(double count) {
  return count < 1e4   ? fmt::format("{:.0f}", count)
         : count < 1e6 ? fmt::format("{:.0f} k", count / 1e3)
                       : fmt::format("{:.1f} M", count / 1e6);
}

/// `42%, 120.3 M rows, 35.1 M a second, 5 s left`
std::string describe_progress(const host::Progress& progress, double seconds) {
  const auto rows = static_cast<double>(progress.events);
  std::string text = fmt::format("{} rows, {} a second", rounded_count(rows), rounded_count(rows / seconds));
  const std::optional<double> part = progress.part();
  if (!part) return text;
  const double left = std::ceil(seconds * (1 - *part) / *part);
  return fmt::format("{:.0f}%, {}, {:.0f} {} left", std::floor(100 * *part), text, left < 120 ? left : left / 60,
                     left < 120 ? "s" : "min");
}

}  // namespace

void ProgressLine::watch(host::Intake& intake) {
  begin_ = Clock::now();
  next_ = begin_ + kPatience;
  if (isatty(STDERR_FILENO) != 0) intake.on_progress = [this](const host::Progress& progress) { show(progress); };
}

/// Results that go down a pipe may reach the terminal too, but there is no telling when.
host::PrintOptions ProgressLine::make_way(host::PrintOptions options) {
  if (isatty(STDOUT_FILENO) != 0) options.before_writing = [this] { erase(); };
  return options;
}

void ProgressLine::show(const host::Progress& progress) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + kPeriod;
  if (!owns_terminal()) return;
  const std::string text = "eplc: " + describe_progress(progress, std::chrono::duration<double>(now - begin_).count());
  fmt::print(stderr, "{}\x1B[K\r", text.substr(0, terminal_width() - 1));
  is_shown_ = true;
}

void ProgressLine::erase() {
  const std::lock_guard lock(mutex_);
  next_ = Clock::now() + kPatience;
  if (std::exchange(is_shown_, false)) std::fputs("\x1B[K", stderr);
}

}  // namespace eplc::driver
