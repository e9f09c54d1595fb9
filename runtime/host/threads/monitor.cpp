#include "runtime/host/threads/monitor.h"

#include <chrono>
#include <ctime>

namespace eplc::host {
namespace {

/// About as long as a task takes. Waking a thread that sleeps takes as long again.
constexpr std::chrono::microseconds kLongestSpin{100};

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) * 1e-9);
}

Monitor::Lock Monitor::enter() {
  Lock lock(mutex_, std::defer_lock);
  acquire(lock);
  return lock;
}

/// Nobody holds the lock for long enough to be worth a sleep.
void Monitor::acquire(Lock& lock) {
  for (int tries = 0; tries < 200; ++tries, relax()) {
    if (lock.try_lock()) return;
  }
  lock.lock();
}

void Monitor::announce() {
  announcements_.fetch_add(1, std::memory_order_relaxed);
  changed_.notify_all();
}

void Monitor::wait(Lock& lock) {
  const auto has_news = [this, seen = announcements_.load(std::memory_order_relaxed)] {
    return announcements_.load(std::memory_order_relaxed) != seen;
  };
  lock.unlock();
  const auto end = std::chrono::steady_clock::now() + kLongestSpin;
  while (!has_news() && std::chrono::steady_clock::now() < end) relax();
  acquire(lock);
  changed_.wait(lock, has_news);
}

}  // namespace eplc::host
