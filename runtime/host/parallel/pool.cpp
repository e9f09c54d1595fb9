#include "runtime/host/parallel/pool.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/host/parallel/affinity.h"

namespace eplc::host::parallel {

Pool::~Pool() {
  begin_round(0);
  for (std::thread& thread : threads_) thread.join();
}

void Pool::run(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count <= 1) return job(0);
  while (threads_.size() + 1 < count) threads_.emplace_back(&Pool::serve, this, threads_.size() + 1, round_.load());
  job_ = &job;
  callers_cpu_ = sched_getcpu();
  busy_ = count;
  begin_round(count);
  attempt(0);
  await([&] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Pool::for_each(std::size_t count, std::size_t tasks, const std::function<void(std::size_t, std::size_t)>& job) {
  count = std::max<std::size_t>(std::min(count, tasks), 1);
  Shares shares(count, tasks);
  run(count, [&](std::size_t thread) { shares.take_all(thread, [&](std::size_t task) { job(task, thread); }); });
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
    if (thread >= count) continue;
    // A busy kernel wakes a thread on the core of its waker, and leaves the two to take turns there.
    if (sched_getcpu() == callers_cpu_) const Affinity elsewhere(Affinity::Rule::any_but, callers_cpu_);
    attempt(thread);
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
