#include "runtime/host/adaptive/profiler.h"

#include <cstring>

namespace eplc::host::adaptive {
namespace {

/// A frame that is handed over within this long after the last was there already.
constexpr double kAtOnce = 20e-6;
/// The transmission of less cannot be told from the cost of a frame.
constexpr std::size_t kMeasurableBytes = 2048;
constexpr double kSlowestReports = 0.1;

}  // namespace

std::optional<Profile> read_profile(const std::uint8_t* bytes, std::size_t size) {
  Profile profile;
  if (size != sizeof profile) return std::nullopt;
  std::memcpy(static_cast<void*>(&profile), bytes, size);
  for (const float figure : {profile.bytes_per_s, profile.receiver_pace, profile.query_ns, profile.rows_per_s}) {
    const bool plausible = figure > 1e-6F && figure < 1e15F;
    if (figure != 0 && !plausible) return std::nullopt;
  }
  return profile;
}

void Profiler::block_began(double now) {
  queued_ = now - ran_ < kAtOnce;
  began_ = now;
}

void Profiler::block_arrived(std::size_t bytes, double now) {
  if (bytes >= kMeasurableBytes) {
    period_.bytes += bytes;
    period_.transmit_s += now - (queued_ ? arrived_ : began_);
    period_.waited_s += now - began_ > kAtOnce ? now - began_ : 0;
  }
  arrived_ = now;
}

void Profiler::decoded(double seconds, double listed_s) {
  period_.decode_s += seconds;
  period_.listed_s += listed_s;
}

void Profiler::block_ran(std::size_t rows, double now) {
  period_.busy_s += now - arrived_;
  period_.rows += rows;
  arrivals_.count(rows, now);
  ran_ = now;
}

std::optional<Profile> Profiler::report(double now) {
  // Smaller batches than these take longer for each row than the codecs are to blame for.
  constexpr double kTimeableSeconds = 20e-6;
  if (now < report_at_ || period_.rows == 0) return std::nullopt;
  estimate_bandwidth();
  if (period_.listed_s > kTimeableSeconds) smooth(pace_, period_.decode_s / period_.listed_s);
  smooth(query_ns_, (period_.busy_s - period_.decode_s) / period_.rows * 1e9);
  period_ = {};
  report_at_ = now + report_every_;
  report_every_ = std::min(report_every_ * 1.5, kSlowestReports);
  return Profile{static_cast<float>(bytes_per_s_), static_cast<float>(pace_), static_cast<float>(query_ns_),
                 static_cast<float>(arrivals_.per_second())};
}

/// A receiver that hardly waited has only learnt that the link is no slower than itself.
void Profiler::estimate_bandwidth() {
  if (period_.transmit_s <= 0) return;
  const double seen = period_.bytes / period_.transmit_s;
  if (period_.waited_s > period_.transmit_s / 8) {
    bytes_per_s_ = seen;
  } else if (bytes_per_s_ > 0) {
    bytes_per_s_ = std::clamp(seen, bytes_per_s_, 2 * bytes_per_s_);
  }
}

}  // namespace eplc::host::adaptive
