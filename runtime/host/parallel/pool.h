#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace eplc::host::parallel {

/// Waits for another thread that is usually microseconds from making `ready` true.
template <class Ready>
void await(Ready&& ready) {
  for (std::uint64_t spins = 0; !ready(); ++spins) {
    if (spins > 2000) std::this_thread::yield();
    // The other is held up, perhaps by a full pipe.
    if (spins > 4000) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

/// On a cache line of its own.
struct alignas(64) Counter {
  std::atomic<std::size_t> value{0};

  std::size_t take() { return value.fetch_add(1, std::memory_order_relaxed); }
};

/// Tasks that may run in any order. A thread gets the same stretch of them each time, whose memory its cache still
/// holds, and then helps the others.
class Shares {
 public:
  Shares(std::size_t threads, std::size_t tasks) : tasks_(tasks), next_(threads) {
    for (std::size_t share = 0; share < threads; ++share) next_[share].value = tasks * share / threads;
  }

  template <class Job>
  void take_all(std::size_t thread, Job&& job) {
    for (std::size_t turn = 0; turn < next_.size(); ++turn) {
      const std::size_t share = (thread + turn) % next_.size();
      const std::size_t end = tasks_ * (share + 1) / next_.size();
      for (std::size_t task = next_[share].take(); task < end; task = next_[share].take()) job(task);
    }
  }

 private:
  std::size_t tasks_;
  std::vector<Counter> next_;
};

/// Threads that start when they are first needed, and sleep between jobs.
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Calls `job(0)` on this thread and `job(1)` to `job(count - 1)` on others. Throws what any of them threw.
  void run(std::size_t count, const std::function<void(std::size_t thread)>& job);

  /// Calls `job` once for each task, on whichever of `count` threads is free.
  void for_each(std::size_t count, std::size_t tasks,
                const std::function<void(std::size_t task, std::size_t thread)>& job);

 private:
  void serve(std::size_t thread, std::uint64_t seen);
  void attempt(std::size_t thread);
  void begin_round(std::size_t count);

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable begun_;
  /// The round's number in the high half and its threads in the low half. A round without threads ends them all.
  std::atomic<std::uint64_t> round_{0};
  std::atomic<std::size_t> busy_{0};
  const std::function<void(std::size_t)>* job_ = nullptr;
  int callers_cpu_ = 0;
  std::exception_ptr failure_;
};

}  // namespace eplc::host::parallel
