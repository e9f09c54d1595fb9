#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <unordered_map>
#include <vector>

#include "runtime/core/value.h"
#include "runtime/host/link/file.h"

namespace eplc::host {

/// Milliseconds on a clock that never jumps, and that goes on while the machine sleeps.
core::Time steady_now();

/// Waits for descriptors, on one thread.
class Loop {
 public:
  Loop();

  /// Calls `on_ready` while a descriptor is ready for what is wanted of it. It may be destroyed from within any call.
  class Watch {
   public:
    Watch(Loop& loop, int descriptor, std::function<void()> on_ready);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    void want(bool input, bool room);

   private:
    friend class Loop;
    Loop& loop_;
    int descriptor_;
    std::uint32_t events_ = 0;
    std::function<void()> on_ready_;
  };

  /// Serves what is ready, after waiting for something until `deadline` on the steady clock. False if nothing was.
  bool wait(core::Time deadline);

  /// The milliseconds that it has spent waiting.
  core::Time idle() const { return idle_; }

  /// A descriptor to which any thread or signal handler may write eight bytes, to end a `wait`.
  const std::shared_ptr<File>& bell() const { return bell_; }
  static void ring(int bell);

  /// Runs blocking work on a thread of its own, which rings when the result is ready.
  template <class Work>
  auto errand(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    std::thread([task = std::move(task), bell = bell_]() mutable {
      task();
      ring(bell->descriptor());
    }).detach();
    return result;
  }

 private:
  void serve(int descriptor);

  File poller_;
  std::shared_ptr<File> bell_;
  std::unordered_map<int, Watch*> watches_;
  /// Regular files, which epoll refuses.
  std::vector<int> always_ready_;
  Watch bell_watch_;
  core::Time idle_ = 0;
};

template <class T>
bool is_ready(const std::future<T>& errand) {
  return errand.valid() && errand.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

/// When to try again: soon at first, and then every few seconds.
class Backoff {
 public:
  Backoff() = default;
  Backoff(core::Time first, core::Time longest) : first_(first), longest_(longest) {}

  core::Time due() const { return due_; }
  void fail(core::Time now) {
    due_ = now + pause_;
    pause_ = core::earliest(2 * pause_, longest_);
  }
  void succeed() { *this = {first_, longest_}; }

 private:
  core::Time due_ = 0;
  core::Time first_ = 10;
  core::Time longest_ = 2000;
  core::Time pause_ = first_;
};

}  // namespace eplc::host
