#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace eplc::host {

/// The processor time of the calling thread.
double thread_seconds();

/// The lock under which threads choose their next task, and their way to wait for one.
class Monitor {
 public:
  using Lock = std::unique_lock<std::mutex>;

  Lock enter();

  /// Runs `task` outside the lock, and returns the processor time that it took if it `times_tasks`. Whatever the caller
  /// then changes before it lets go of the lock is seen by those who wait.
  template <class Task>
  double outside(Lock& lock, Task&& task) {
    const bool is_timed = times_tasks;
    announce();
    lock.unlock();
    const Return back{*this, lock};
    const double begin = is_timed ? thread_seconds() : 0;
    task();
    return is_timed ? thread_seconds() - begin : 0;
  }

  /// Wakes those who wait.
  void announce();
  /// Returns after an announcement.
  void wait(Lock& lock);

  /// The clock costs a microsecond each time.
  bool times_tasks = true;

 private:
  struct Return {
    Monitor& monitor;
    Lock& lock;
    ~Return() {
      acquire(lock);
      monitor.announce();
    }
  };

  static void acquire(Lock& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::uint64_t> announcements_{0};
};

}  // namespace eplc::host
