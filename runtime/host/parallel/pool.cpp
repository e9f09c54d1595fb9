#include "runtime/host/parallel/pool.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace eplc::host::parallel {

Pool::~Pool() {
  begin_round(0);
  for (std::thread& thread : threads_) thread.join();
}

void Pool::run(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count <= 1) return job(0);
  while (threads_.size() + 1 < count) threads_.emplace_back(&Pool::serve, this, threads_.size() + 1, round_.load());
  job_ = &job;
  busy_ = count;
  begin_round(count);
  attempt(0);
  await([&] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Pool::for_each(std::size_t count, std::size_t tasks, const std::function<void(std::size_t, std::size_t)>& job) {
  count = std::max<std::size_t>(std::min(count, tasks), 1);
  // A thread gets the same share each time, whose memory its cache still holds, and then helps the others.
  std::vector<Counter> next(count);
  for (std::size_t share = 0; share < count; ++share) next[share].value = tasks * share / count;
  run(count, [&](std::size_t thread) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t share = (thread + turn) % count;
      const std::size_t end = tasks * (share + 1) / count;
      for (std::size_t task = next[share].take(); task < end; task = next[share].take()) job(task, thread);
    }
  });
}

void Pool::begin_round(std::size_t count) {
  {
    const std::lock_guard lock(mutex_);
    round_ = ((round_ >> 32) + 1) << 32 | count;
  }
  begun_.notify_all();
}

void Pool::serve(std::size_t thread, std::uint64_t seen) {
  // Waking a thread takes about this long, so it watches for the next round as long before it sleeps.
  constexpr std::chrono::microseconds kVigil(50);
  for (;;) {
    const auto bedtime = std::chrono::steady_clock::now() + kVigil;
    await([&] { return round_ != seen || std::chrono::steady_clock::now() > bedtime; });
    if (round_ == seen) {
      std::unique_lock lock(mutex_);
      begun_.wait(lock, [&] { return round_ != seen; });
    }
    seen = round_;
    const auto count = static_cast<std::uint32_t>(seen);
    if (count == 0) return;
    if (thread < count) attempt(thread);
  }
}

void Pool::attempt(std::size_t thread) {
  try {
    (*job_)(thread);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
  --busy_;
}

}  // namespace eplc::host::parallel
