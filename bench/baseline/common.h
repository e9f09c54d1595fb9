// Data set, naive reference answers and CPU-time harness of the baseline.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

#ifndef ROWS
#define ROWS (1 << 22)
#endif

constexpr size_t kRows = ROWS;
constexpr size_t kAvgRows = 1024, kGroupRows = 512, kTumbleRows = 16384;
constexpr int kCategories = 4, kEventTypes = 8, kUsers = 32, kGroups = kEventTypes * kUsers;
constexpr float kThreshold = 0.5f;

struct Event {
  int64_t ts;
  float value, cpu, disk;
  int32_t category, event_type, user;
  int group() const { return event_type * kUsers + user; }
};
static_assert(sizeof(Event) == 32);

// SplitMix64.
struct Draws {
  uint64_t state = 42;
  int32_t operator()(uint32_t bound) {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return int32_t((z ^ z >> 31) % bound);
  }
};

// Independent uniform draws. Floats are dyadic, so sums are exact in any order.
inline Event make_event(int64_t i, Draws& draw) {
  return {i,
          draw(4096) / 4.f,
          draw(1024) / 1024.f,
          (1 + draw(4096)) / 4096.f,
          draw(kCategories),
          draw(kEventTypes),
          draw(kUsers)};
}

inline std::vector<Event> make_events() {
  std::vector<Event> events(kRows);
  Draws draw;
  for (size_t i = 0; i < kRows; ++i) events[i] = make_event(int64_t(i), draw);
  return events;
}

using Events = std::vector<Event>;
inline size_t window_start(size_t i, size_t rows) { return i + 1 < rows ? 0 : i + 1 - rows; }
inline double naive_q1(const Events& e, size_t i) {
  double sum = 0;
  for (size_t j = window_start(i, kAvgRows); j <= i; ++j) sum += e[j].value;
  return sum / std::min(i + 1, kAvgRows);
}
inline double naive_q5(const Events& e, size_t i) {
  double sum = 0;
  for (size_t j = window_start(i, kGroupRows); j <= i; ++j)
    if (e[j].category == e[i].category) sum += e[j].cpu;
  return sum;
}
inline double naive_q6(const Events& e, size_t i) {
  float best = 0;
  for (size_t j = window_start(i, kGroupRows); j <= i; ++j)
    if (e[j].group() == e[i].group()) best = std::max(best, e[j].disk);
  return best;
}
inline size_t naive_filter_rows(const Events& e) {
  return std::count_if(e.begin(), e.end(), [](const Event& x) { return x.cpu > kThreshold; });
}

inline double cpu_seconds(clockid_t clock = CLOCK_PROCESS_CPUTIME_ID) {
  timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}
inline void escape(const void* p) { asm volatile("" : : "r"(p) : "memory"); }

// Events per CPU-second: the median of `samples` samples of at least 0.1 s each, after a warm-up pass. With no
// samples, that of the warm-up.
template <class Pass>
double measure(Pass pass, int samples) {
  const auto sample = [&](double seconds) {
    double start = cpu_seconds(), spent;
    size_t passes = 0;
    do pass(), ++passes;
    while ((spent = cpu_seconds() - start) <= seconds);
    return passes * kRows / spent;
  };
  std::vector<double> rates{sample(0)};
  if (samples > 0) rates.clear();
  while (samples--) rates.push_back(sample(0.1));
  std::sort(rates.begin(), rates.end());
  return rates[rates.size() / 2];
}
