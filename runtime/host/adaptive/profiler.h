#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/host/adaptive/forecast.h"

namespace eplc::host::adaptive {

/// What a receiver tells its sender. It travels as these bytes. A figure that is not known is 0.
struct Profile {
  float bytes_per_s = 0;
  /// As in `Conditions`.
  float receiver_pace = 0;
  float query_ns = 0;
  /// The forecast of arrivals, by the wall clock.
  float rows_per_s = 0;
};

/// Nothing if the bytes are no profile.
std::optional<Profile> read_profile(const std::uint8_t* bytes, std::size_t size);

/// Measures a link and its queries at the receiver. Times are seconds on one steady clock.
class Profiler {
 public:
  /// A large block comes as a few bytes and then the rest. The time between the two is the link's, however slow the
  /// sender is.
  void block_began(double now);
  void block_arrived(std::size_t bytes, double now);

  /// `listed_s` is the cost model's time for what took `seconds` to decode.
  void decoded(double seconds, double listed_s);
  void block_ran(std::size_t rows, double now);

  /// Nothing if the last one is too recent.
  std::optional<Profile> report(double now);

 private:
  struct Period {
    double bytes = 0;
    double transmit_s = 0;
    /// Of `transmit_s`, with nothing else to do.
    double waited_s = 0;
    double decode_s = 0;
    double listed_s = 0;
    double busy_s = 0;
    double rows = 0;
  };

  void estimate_bandwidth();

  Period period_;
  double began_ = 0;
  double arrived_ = 0;
  double ran_ = 0;
  /// The link may have been sending this block ever since the last one arrived.
  bool queued_ = false;

  double bytes_per_s_ = 0;
  double pace_ = 0;
  double query_ns_ = 0;
  RateForecast arrivals_;
  double report_at_ = 0;
  double report_every_ = 0.005;
};

}  // namespace eplc::host::adaptive
