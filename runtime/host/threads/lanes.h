#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/host/replay.h"
#include "runtime/host/threads/lane.h"
#include "runtime/host/threads/load.h"

namespace eplc::host {

/// Lanes that go on from the state of a running fragment.
///
/// A lane of keys starts with the state of all keys. That of the others' is never touched again, and gives no results.
class Lanes {
 public:
  Lanes(std::function<Split()> find_split, std::size_t batch_size, const eplc_services* services)
      : find_split_(std::move(find_split)), batch_size_(batch_size), services_(services) {}

  bool may_fork() const { return find_split_ != nullptr; }
  /// Splits `whole` before the events of `next`. It stays empty if the queries cannot be split, or if under `load`
  /// that would cost more than it saves.
  void fork(Instance& whole, Batches next, std::size_t threads, const Load& load);

  std::size_t size() const { return lanes_.size(); }
  bool is_by_key() const { return split_ && split_->keys; }
  Lane& operator[](std::size_t number) { return *lanes_[number]; }

  /// The losses and the open windows, as the whole would have reported them.
  ReplayReport report(bool drained);

 private:
  std::function<Split()> find_split_;
  std::optional<Split> split_;
  std::size_t batch_size_;
  const eplc_services* services_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  /// Every lane's counts begin with these.
  eplc_stats inherited_{};
};

}  // namespace eplc::host
