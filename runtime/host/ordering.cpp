#include "runtime/host/ordering.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace eplc::host {
namespace {

Batch take_first(Batches& batches) {
  --batches.size;
  return *batches.data++;
}

}  // namespace

Sorter::Sorter(Inputs inputs, core::Time lateness)
    : inputs_(inputs), layouts_(inputs.begin(), inputs.end()), lateness_(lateness) {}

bool Sorter::is_later(const Held& a, const Held& b) {
  return std::tie(a.time, a.arrival) > std::tie(b.time, b.arrival);
}

Parcel Sorter::sort(Batches batches, bool is_last) {
  auto block = std::make_shared<Block>(inputs_);
  for (const Batch& batch : batches) {
    for (std::uint32_t row = 0; row < batch.size; ++row) {
      hold(batch, row);
      release(lateness_, *block);
    }
  }
  if (is_last) release(0, *block);
  return {block->batches(), block};
}

void Sorter::hold(const Batch& batch, std::uint32_t row) {
  Held held{batch.times[row], arrivals_++, batch.input, take_slot(), nullptr};
  if (batch.input != kClockOnly) {
    const EventLayout& layout = layouts_[batch.input];
    held.fields = slots_[held.slot].take(inputs_[batch.input].event_size);
    layout.copy_row(batch, row, held.fields);
    if (layout.has_views()) slots_[held.slot].own_views(fields_of(inputs_[batch.input]), held.fields);
  }
  if (held.time >= latest_) {
    latest_ = held.time;
    in_order_.push_back(held);
  } else {
    late_.push_back(held);
    std::push_heap(late_.begin(), late_.end(), is_later);
  }
}

void Sorter::release(core::Time age, Block& block) {
  while (!in_order_.empty()) {
    const bool is_late = !late_.empty() && is_later(in_order_.front(), late_.front());
    const Held held = is_late ? late_.front() : in_order_.front();
    if (latest_ - held.time < age) return;
    if (is_late) {
      std::pop_heap(late_.begin(), late_.end(), is_later);
      late_.pop_back();
    } else {
      in_order_.pop_front();
    }
    if (held.input != kClockOnly && layouts_[held.input].has_views()) {
      block.memory.own_views(fields_of(inputs_[held.input]), held.fields);
    }
    block.add({held.time, held.input, held.fields});
    free_slots_.push_back(held.slot);
  }
}

std::uint32_t Sorter::take_slot() {
  if (free_slots_.empty()) {
    slots_.emplace_back();
    return static_cast<std::uint32_t>(slots_.size() - 1);
  }
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  slots_[slot].reset();
  return slot;
}

void Merger::add(std::size_t source, Parcel parcel) {
  if (parcel.batches.size > 0) lanes_[source].parcels.push_back(std::move(parcel));
}

void Merger::end(std::size_t source, std::exception_ptr failure) {
  lanes_[source].has_ended = true;
  lanes_[source].failure = std::move(failure);
}

void Merger::take(Shipment& shipment) {
  while (gather_heads(shipment)) take_runs(shipment).parcels.pop_front();
}

/// False if the merge cannot go on.
bool Merger::gather_heads(Shipment& shipment) {
  heads_.clear();
  for (Lane& lane : lanes_) {
    if (!lane.parcels.empty()) {
      heads_.push_back(&lane);
    } else if (!lane.has_ended || lane.failure) {
      shipment.is_last = lane.has_ended;
      shipment.failure = lane.failure;
      return false;
    }
  }
  for (Lane* lane : heads_) {
    if (lane->rest.size == 0) lane->rest = take_first(lane->parcels.front().batches);
    shipment.owners.push_back(lane->parcels.front().owner);
  }
  shipment.is_last = heads_.empty();
  return !heads_.empty();
}

/// Returns the lane whose first parcel has run out.
Merger::Lane& Merger::take_runs(Shipment& shipment) {
  if (Lane& only = *heads_[0]; heads_.size() == 1) {
    const Batches others = only.parcels.front().batches;
    shipment.batches.push_back(std::exchange(only.rest, {}));
    shipment.batches.insert(shipment.batches.end(), others.begin(), others.end());
    return only;
  }
  for (;;) {
    Lane* first = heads_[0];
    // The last time at which `first` still comes before all the others.
    core::Time until = core::kNever;
    for (std::size_t i = 1; i < heads_.size(); ++i) {
      const core::Time time = heads_[i]->rest.times[0];
      const core::Time earliest = first->rest.times[0];
      until = time < earliest ? earliest - 1 : std::min(until, time);
      if (time < earliest) first = heads_[i];
    }
    Batch& rest = first->rest;
    std::uint32_t size = rest.times[rest.size - 1] <= until ? rest.size : 1;
    while (size < rest.size && rest.times[size] <= until) ++size;
    shipment.batches.push_back(rest.part(0, size));
    rest = rest.part(size, rest.size - size);
    if (rest.size > 0) continue;
    if (first->parcels.front().batches.size == 0) return *first;
    rest = take_first(first->parcels.front().batches);
  }
}

}  // namespace eplc::host
