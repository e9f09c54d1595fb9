// The host code of steps.epl: the sensor that it reads and the store that it writes to.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>

struct AccelSample {
  std::int64_t ts;
  /// In g.
  double x, y, z;
  /// 1 while the watch's own motor shakes it.
  int vibe;
};

/// Stands in for the sensor with a made-up walk: two steps a second, and a buzz in the last five seconds of each
/// minute.
[[eplc::target("wearable")]] inline std::optional<AccelSample> getAccelData(int hertz, int minutes) {
  static std::int64_t sample = 0;
  const std::int64_t ts = sample++ * 1000 / hertz;
  if (ts >= minutes * std::int64_t{60'000}) return std::nullopt;
  const bool heel_strike = ts % 500 < 120;
  return AccelSample{ts, 0.1, 0.2, heel_strike ? 1.5 : 0.9, ts % 60'000 >= 55'000 ? 1 : 0};
}

/// Stands in for a database. Its use of the operating system keeps it off the watch.
inline void persistResult(std::int64_t steps, const char* database, const char* series) {
  std::fprintf(stderr, "%s %s=%lld\n", database, series, static_cast<long long>(steps));
}
