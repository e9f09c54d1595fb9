#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/host/feeder.h"
#include "runtime/host/instance.h"
#include "runtime/host/threads/page.h"
#include "runtime/host/threads/split.h"

namespace eplc::host {

struct SavedState {
  std::unique_ptr<std::uint8_t[]> bytes;
  std::size_t size;
};

/// One thread's share of the queries. It notes the cause of each result: twice the position of an event in the input
/// for the timers that fire before it, and one more for the event itself.
class alignas(kApart) Lane final : private ResultSink {
 public:
  struct Share {
    const core::Descriptor* descriptor;
    std::size_t number;
    /// Among how many the keys are divided; 1 if it has them all.
    std::size_t key_shares;
    /// Its first output among the whole's.
    std::uint32_t first_output;
  };

  /// Whether lanes would have to push these events one by one.
  static bool needs_single_events(const Split& split, Batches batches);

  /// `state` is the whole's, and `now` is not before its clock.
  Lane(const Split& split, Share share, std::shared_ptr<const SavedState> state, core::Time now, std::size_t batch_size,
       const eplc_services* services);

  Instance& instance() { return instance_; }

  /// The first `run` does it if nobody has.
  eplc_status load_state();
  /// `position` is that of the first event.
  void run(Batches batches, std::uint64_t position);

  /// Where its results go, and what to call when that is full.
  std::unique_ptr<Page> page;
  std::function<void()> turn_page;

 private:
  void take(const eplc_result* result, std::size_t count) override;

  void run_with_timers(const Batch& batch);
  void choose_rows(const Batch& batch);
  template <class T>
  void choose_by_key(const Batch& batch, const eplc_column& keys);
  void run_chosen(const Batch& batch);
  void run_one_by_one(const Batch& batch);
  Batch gather(const Batch& batch);
  /// Which of the chosen rows has caused the next result.
  std::uint32_t find_cause(core::Time time);

  const Split& split_;
  Share share_;
  std::shared_ptr<const SavedState> unloaded_;
  core::Time origin_;
  Feeder feeder_;
  Block gathered_;
  std::vector<char> events_;

  /// The batch under way, and the position of its first event.
  const Batch* batch_ = nullptr;
  std::uint64_t position_ = 0;
  /// Its rows that are this lane's, and the times under which they are pushed.
  std::vector<std::uint32_t> rows_;
  std::vector<core::Time> times_;
  std::uint32_t chosen_ = 0;
  /// The first of those that may have caused the next result.
  std::uint32_t next_ = 0;
  /// How many results each of them gives, if that is known, and how many the next has yet to give.
  std::uint32_t results_each_ = 0;
  std::uint32_t results_left_ = 0;
  /// The cause of all results of the call under way, where timers give results.
  std::uint64_t cause_ = 0;

  /// Last, since it calls `take` as it starts.
  Instance instance_;
};

}  // namespace eplc::host
