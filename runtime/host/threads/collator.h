#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/host/text/bytes.h"
#include "runtime/host/threads/press.h"

namespace eplc::host {

/// Merges the results of lanes into the order that one fragment gives them: by cause, then time, then lane. Every call
/// is made under the monitor's lock.
class Collator {
 public:
  Collator(Monitor& monitor, PagePool& pool, Press& press, std::size_t lanes)
      : monitor_(monitor), pool_(pool), press_(press), lanes_(lanes), heads_(lanes) {}

  /// With a `cause`, the lane promises that no later result has a smaller one.
  void add(std::size_t lane, std::unique_ptr<Page> page, std::optional<std::uint64_t> cause);
  bool has_room(std::size_t lane) const { return lanes_[lane].pages.size() < kMostPages; }
  bool is_idle() const { return !is_merging_ && !may_merge_; }

  /// Merges a page for the press. False if it cannot now.
  bool merge(Monitor::Lock& lock, std::size_t worker);

 private:
  static constexpr std::size_t kMostPages = 6;

  /// A result's place in that order, but for its lane.
  using Rank = Uint128;

  static Rank rank_of(std::uint64_t cause, core::Time time) {
    return Rank{cause} << 64 | (static_cast<std::uint64_t>(time) ^ std::uint64_t{1} << 63);
  }

  struct Queue {
    std::deque<std::unique_ptr<Page>> pages;
    /// No later result of the lane ranks lower.
    Rank floor = 0;
  };

  /// What is left of a lane's first page. Without one, its rank is the lane's floor.
  struct Head {
    Rank rank = 0;
    const eplc_result* result = nullptr;
    const std::uint64_t* cause = nullptr;
    const std::uint64_t* end = nullptr;
  };

  Head& first_head();
  bool load_heads();
  void merge_heads(Page& page);

  Monitor& monitor_;
  PagePool& pool_;
  Press& press_;
  std::vector<Queue> lanes_;
  bool may_merge_ = false;
  bool is_merging_ = false;
  /// The thread that merges uses them outside the lock.
  std::vector<Head> heads_;
};

}  // namespace eplc::host
