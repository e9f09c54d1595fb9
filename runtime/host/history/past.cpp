#include "runtime/host/history/past.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace eplc::host::history {

Past::Past(Inputs inputs, Database file, PastOptions options, BegunInput other)
    : BatchSource(inputs),
      inputs_(inputs),
      file_(std::move(file)),
      options_(std::move(options)),
      other_(std::move(other)) {
  const Contents contents = read_contents(file_);
  for (const auto& [input, range] : options_.streams) {
    Lane& lane = lanes_.emplace_back();
    lane.stream = inputs_[input].name;
    lane.until = std::min(range.until, options_.range.until);
    lane.cursor.emplace(file_, *contents.find(lane.stream), fields_of(inputs_[input]), input,
                        std::max(range.from, options_.range.from));
  }
  if (other_.source) lanes_.emplace_back().until = options_.range.until;
  look_at_file();
}

/// Each commit has all the rows up to some point of their order, so they can be merged without waiting for the next.
/// False if nothing is new.
bool Past::look_at_file() {
  const Contents contents = read_contents(file_);
  bool is_new = std::exchange(reached_, contents.reached) != contents.reached;
  for (Lane& lane : lanes_) {
    if (const StreamState* stream = lane.cursor ? contents.find(lane.stream) : nullptr)
      is_new |= std::exchange(lane.end_row, stream->rows) != stream->rows;
  }
  return is_new;
}

void Past::refill(Lane& lane) {
  if (lane.rest.size > 0 || lane.is_past_its_end) return;
  if (lane.cursor) {
    lane.rest = lane.cursor->read(lane.end_row);
  } else {
    if (other_.first.size == 0) other_.first = other_.source->read_batches();
    lane.is_past_its_end = other_.first.size == 0;
    if (lane.is_past_its_end) return;
    lane.rest = other_.first[0];
    other_.first = {other_.first.data + 1, other_.first.size - 1};
  }
  const core::Time* times = lane.rest.times;
  const auto size = static_cast<std::uint32_t>(std::lower_bound(times, times + lane.rest.size, lane.until) - times);
  lane.is_past_its_end = std::exchange(lane.rest.size, size) != size;
}

/// Until a lane runs out of what it can give without reading, which would spoil the batches so far.
void Past::merge() {
  for (;;) {
    Lane* first = nullptr;
    std::pair<core::Time, std::int32_t> limit{core::kNever, INT32_MAX};
    for (Lane& lane : lanes_) {
      if (lane.rest.size == 0) continue;
      const bool is_earlier = first == nullptr || lane.place(0) < first->place(0);
      if (first != nullptr) limit = std::min(limit, (is_earlier ? first : &lane)->place(0));
      if (is_earlier) first = &lane;
    }
    if (first == nullptr) return;
    Batch& rest = first->rest;
    std::uint32_t size = first->place(rest.size - 1) < limit ? rest.size : 1;
    while (size < rest.size && first->place(size) < limit) ++size;
    batches_.push_back(rest.part(0, size));
    clock_ = rest.times[size - 1];
    rest = rest.part(size, rest.size - size);
    if (rest.size > 0) continue;
    if (first->cursor || other_.first.size == 0) return;
    refill(*first);
  }
}

bool Past::move_clock() {
  const core::Time end = std::min(reached_, options_.range.until - 1);
  if (other_.source || end <= clock_ || end < options_.range.from) return false;
  clock_ = end;
  batches_.push_back({kClockOnly, 1, &clock_, nullptr, 0});
  return true;
}

Batches Past::read_batches() {
  constexpr std::chrono::milliseconds kPoll{20};
  for (batches_.clear();;) {
    for (Lane& lane : lanes_) refill(lane);
    merge();
    if (!batches_.empty() || move_clock() || !options_.follows || reached_ >= options_.range.until)
      return view_of(batches_);
    while (!look_at_file()) std::this_thread::sleep_for(kPoll);
  }
}

std::vector<std::string> Past::warnings() const {
  return other_.source ? other_.source->warnings() : std::vector<std::string>();
}

}  // namespace eplc::host::history
