#include "runtime/host/ordering.h"

#include <algorithm>
#include <tuple>

#include "runtime/host/arena.h"

namespace eplc::host {
namespace {

constexpr std::size_t kBlockSize = 1024;

Events view_of(const std::vector<Event>& events) { return {events.data(), static_cast<std::uint32_t>(events.size())}; }

class Sorter final : public EventSource {
 public:
  Sorter(std::unique_ptr<EventSource> source, Inputs inputs, core::Time lateness)
      : source_(std::move(source)), inputs_(inputs), lateness_(lateness) {}

  Events read() override {
    block_.clear();
    while (!has_due() && !finished_) hold(source_->read());
    // Slots are reused only by a later `hold`, so the block's events stay valid until the next call.
    while (has_due() && block_.size() < kBlockSize) {
      std::pop_heap(held_.begin(), held_.end(), is_later);
      block_.push_back(held_.back().event);
      free_slots_.push_back(held_.back().slot);
      held_.pop_back();
    }
    return view_of(block_);
  }

  std::vector<std::string> warnings() const override { return source_->warnings(); }

 private:
  struct Held {
    Event event;
    std::uint64_t arrival;
    std::size_t slot;
  };

  static bool is_later(const Held& a, const Held& b) {
    return std::tie(a.event.time, a.arrival) > std::tie(b.event.time, b.arrival);
  }

  bool has_due() const { return !held_.empty() && (finished_ || latest_ - held_.front().event.time >= lateness_); }

  void hold(Events events) {
    finished_ = events.size == 0;
    for (Event event : events) {
      const std::size_t slot = take_slot();
      if (event.input != kClockOnly) event.fields = slots_[slot].copy_event(inputs_[event.input], event.fields);
      latest_ = std::max(latest_, event.time);
      held_.push_back({event, arrivals_++, slot});
      std::push_heap(held_.begin(), held_.end(), is_later);
    }
  }

  std::size_t take_slot() {
    if (free_slots_.empty()) {
      slots_.emplace_back();
      return slots_.size() - 1;
    }
    const std::size_t slot = free_slots_.back();
    free_slots_.pop_back();
    slots_[slot].reset();
    return slot;
  }

  std::unique_ptr<EventSource> source_;
  Inputs inputs_;
  core::Time lateness_;
  core::Time latest_ = INT64_MIN;
  std::uint64_t arrivals_ = 0;
  bool finished_ = false;
  /// A heap, earliest first.
  std::vector<Held> held_;
  /// The memory of one held event each.
  std::vector<Arena> slots_;
  std::vector<std::size_t> free_slots_;
  std::vector<Event> block_;
};

class Merger final : public EventSource {
 public:
  explicit Merger(std::vector<std::unique_ptr<EventSource>> sources) : sources_(std::move(sources)) {
    for (const auto& source : sources_) lanes_.push_back({source.get(), {}});
  }

  /// A block ends when a lane runs dry, since reading on would invalidate the events taken from it.
  Events read() override {
    for (Lane& lane : lanes_) {
      if (is_dry(lane)) lane.rest = lane.source->read();
    }
    lanes_.erase(std::remove_if(lanes_.begin(), lanes_.end(), is_dry), lanes_.end());
    block_.clear();
    while (!lanes_.empty()) {
      Lane& lane = *std::min_element(lanes_.begin(), lanes_.end(),
                                     [](const Lane& a, const Lane& b) { return a.rest[0].time < b.rest[0].time; });
      block_.push_back(*lane.rest.data++);
      if (--lane.rest.size == 0) break;
    }
    return view_of(block_);
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all;
    for (const auto& source : sources_) {
      for (std::string& warning : source->warnings()) all.push_back(std::move(warning));
    }
    return all;
  }

 private:
  struct Lane {
    EventSource* source;
    Events rest;
  };

  static bool is_dry(const Lane& lane) { return lane.rest.size == 0; }

  std::vector<std::unique_ptr<EventSource>> sources_;
  std::vector<Lane> lanes_;
  std::vector<Event> block_;
};

}  // namespace

std::unique_ptr<EventSource> sort_by_time(std::unique_ptr<EventSource> source, Inputs inputs, core::Time lateness) {
  if (lateness == 0) return source;
  return std::make_unique<Sorter>(std::move(source), inputs, lateness);
}

std::unique_ptr<EventSource> merge_by_time(std::vector<std::unique_ptr<EventSource>> sources) {
  if (sources.size() == 1) return std::move(sources[0]);
  return std::make_unique<Merger>(std::move(sources));
}

}  // namespace eplc::host
