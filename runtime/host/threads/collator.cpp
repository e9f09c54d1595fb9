#include "runtime/host/threads/collator.h"

#include <algorithm>

namespace eplc::host {

void Collator::add(std::size_t lane, std::unique_ptr<Page> page, std::optional<std::uint64_t> cause) {
  if (cause) lanes_[lane].floor = rank_of(*cause, INT64_MIN);
  page->count() == 0 ? pool_.give_back(std::move(page)) : lanes_[lane].pages.push_back(std::move(page));
  may_merge_ = true;
}

bool Collator::merge(Monitor::Lock& lock, std::size_t worker) {
  if (!may_merge_ || is_merging_ || !press_.has_room()) return false;
  is_merging_ = true;
  std::unique_ptr<Page> page = pool_.take(worker);
  while ((may_merge_ = load_heads()) && !page->is_full()) monitor_.outside(lock, [&] { merge_heads(*page); });
  press_.add(std::move(page));
  is_merging_ = false;
  monitor_.announce();
  return true;
}

EPLC_INLINE Collator::Head& Collator::first_head() {
  std::size_t first = 0;
  for (std::size_t lane = 1; lane < heads_.size(); ++lane) {
    // Which lane is next cannot be predicted, so it must not be a branch.
    first += (lane - first) & (0 - static_cast<std::size_t>(heads_[lane].rank < heads_[first].rank));
  }
  return heads_[first];
}

/// Returns whether the next result is known.
bool Collator::load_heads() {
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    Head& head = heads_[i];
    auto& pages = lanes_[i].pages;
    if (head.cause != head.end) continue;
    if (head.result != nullptr) {
      lanes_[i].floor = std::max(lanes_[i].floor, head.rank);
      pool_.give_back(std::move(pages.front()));
      pages.pop_front();
    }
    head = {lanes_[i].floor};
    if (pages.empty()) continue;
    const Page& page = *pages.front();
    head = {rank_of(page.causes[0], page.first()->time), page.first(), page.causes.data(),
            page.causes.data() + page.count()};
  }
  return first_head().result != nullptr;
}

void Collator::merge_heads(Page& page) {
  while (!page.is_full()) {
    Head& head = first_head();
    if (head.result == nullptr) return;
    // Most pages are in another core's cache, and the processor cannot guess which one is read next.
    __builtin_prefetch(reinterpret_cast<const char*>(head.result) + 2048);
    __builtin_prefetch(head.cause + 64);
    page.add(*head.result, head.result->output);
    if (++head.cause == head.end) return;
    head.result = eplc_next_result(head.result);
    head.rank = rank_of(*head.cause, head.result->time);
  }
}

}  // namespace eplc::host
