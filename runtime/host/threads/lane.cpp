#include "runtime/host/threads/lane.h"

#include <algorithm>

#include "runtime/core/compare.h"

namespace eplc::host {
namespace {

/// Where times repeat more often than once in this many rows, the rows are pushed one by one.
constexpr std::uint32_t kShortestMeanRun = 16;
/// So many rows are laid out for that at a time.
constexpr std::uint32_t kLaidOutTogether = 256;
/// Events that may go anywhere are dealt out this many at a time.
constexpr std::uint64_t kDealtTogether = 256;

/// It must not agree with the fragment's own hash, or each lane would fill only a part of its tables.
template <class T>
EPLC_INLINE std::uint64_t scatter(T key) {
  const std::uint64_t hash = static_cast<std::uint64_t>(core::rank_of(key)) * 0xD6E8FEB86659FD93;
  return (hash ^ hash >> 32) * 0xD6E8FEB86659FD93 >> 32;
}

EPLC_INLINE std::uint64_t scatter(core::Text key) {
  std::uint64_t hash = key.size;
  if (key.size < 4) {
    for (const char byte : key) hash = hash << 8 | static_cast<std::uint8_t>(byte);
  } else if (key.size < 8) {
    hash = std::uint64_t{load<std::uint32_t>(key.data)} << 32 | load<std::uint32_t>(key.end() - 4);
  } else {
    for (std::size_t at = 0; at + 8 < key.size; at += 8) hash = core::hash(hash, load<std::uint64_t>(key.data, at));
    hash ^= load<std::uint64_t>(key.end() - 8);
  }
  return scatter(hash);
}

template <class T>
void gather_values(const void* from, const std::uint32_t* rows, std::size_t count, char* to) {
  for (std::size_t i = 0; i < count; ++i) store(to, i * sizeof(T), load<T>(from, rows[i] * sizeof(T)));
}

}  // namespace

Lane::Lane(const Split& split, Share share, std::shared_ptr<const SavedState> state, core::Time now,
           std::size_t batch_size, const eplc_services* services)
    : split_(split),
      share_(share),
      unloaded_(std::move(state)),
      origin_(now),
      feeder_(*share.descriptor, batch_size),
      gathered_(inputs_of(*share.descriptor)),
      instance_(*share.descriptor, now, *this, services) {}

bool Lane::needs_single_events(const Split& split, Batches batches) {
  if (split.timers_give_results) return true;
  if (split.ignores_time || !split.results_per_event.empty()) return false;
  std::size_t events = 0;
  std::size_t repeats = 0;
  for (const Batch& batch : batches) {
    events += batch.size;
    for (std::uint32_t i = 1; i < batch.size; ++i) repeats += static_cast<int>(batch.times[i] == batch.times[i - 1]);
  }
  return events < kShortestMeanRun * repeats;
}

eplc_status Lane::load_state() {
  const std::shared_ptr<const SavedState> state = std::move(unloaded_);
  return share_.descriptor->restore(instance_.fragment(), state->bytes.get(), state->size);
}

void Lane::run(Batches batches, std::uint64_t position) {
  if (unloaded_) require_ok(load_state());
  position_ = position;
  for (const Batch& batch : batches) {
    batch_ = &batch;
    if (split_.timers_give_results) {
      run_with_timers(batch);
    } else if (batch.input != kClockOnly) {
      choose_rows(batch);
      run_chosen(batch);
    } else if (!split_.ignores_time) {
      feeder_.feed(instance_.fragment(), batch);
    }
    position_ += batch.size;
  }
}

void Lane::run_with_timers(const Batch& batch) {
  for (std::uint32_t row = 0; row < batch.size; ++row) {
    cause_ = 2 * (position_ + row);
    require_ok(share_.descriptor->advance(instance_.fragment(), batch.times[row]));
    ++cause_;
    feeder_.feed(instance_.fragment(), batch.part(row, 1));
  }
}

void Lane::choose_rows(const Batch& batch) {
  if (rows_.size() < batch.size) {
    rows_.resize(batch.size);
    times_.resize(batch.size);
  }
  chosen_ = 0;
  if (const std::optional<std::uint32_t> key = share_.key_shares > 1 ? (*split_.keys)[batch.input] : std::nullopt) {
    return with_type(share_.descriptor->inputs[batch.input].fields[*key].type,
                     [&](auto zero) { choose_by_key<decltype(zero)>(batch, batch.columns[*key]); });
  }
  for (std::uint32_t row = 0; row < batch.size; ++row) {
    const bool is_ours =
        share_.key_shares == 1 || (position_ + row) / kDealtTogether % share_.key_shares == share_.number;
    if (is_ours) rows_[chosen_++] = row;
  }
}

template <class T>
void Lane::choose_by_key(const Batch& batch, const eplc_column& keys) {
  const eplc_column column = keys;
  const Share share = share_;
  std::uint32_t* chosen = rows_.data();
  for (std::uint32_t row = 0, first = batch.first, size = batch.size; row < size; ++row) {
    const std::size_t at = first + row;
    const std::uint64_t hash = is_null(column, at) ? 0 : scatter(load<T>(column.values, at * sizeof(T)));
    *chosen = row;
    chosen += static_cast<int>(hash * share.key_shares >> 32 == share.number);
  }
  chosen_ = static_cast<std::uint32_t>(chosen - rows_.data());
}

/// Where each event gives as many results, counting them finds the cause of each. Otherwise a result's time names its
/// event, if no two in a call have the same. Queries that ignore time are given positions, which never repeat.
void Lane::run_chosen(const Batch& batch) {
  core::Time* times = times_.data();
  std::uint32_t repeats = 0;
  for (std::uint32_t i = 0, count = chosen_; i < count; ++i) {
    times[i] = split_.ignores_time ? origin_ + static_cast<core::Time>(position_ + rows_[i]) : batch.times[rows_[i]];
    repeats += static_cast<int>(i > 0 && times[i] == times[i - 1]);
  }
  const bool counts = !split_.results_per_event.empty();
  results_each_ = results_left_ = counts ? split_.results_per_event[batch.input] : 0;
  if (chosen_ < kShortestMeanRun * (counts ? 1 : repeats + 1)) return run_one_by_one(batch);
  const Batch rows = chosen_ == batch.size ? batch : gather(batch);
  for (std::uint32_t from = 0, to = 0; from < chosen_; from = to) {
    for (++to; to < chosen_ && (counts || times[to] > times[to - 1]);) ++to;
    next_ = from;
    feeder_.feed(instance_.fragment(), {batch.input, to - from, &times[from], rows.columns, rows.first + from});
  }
}

void Lane::run_one_by_one(const Batch& batch) {
  const core::InputInfo& input = share_.descriptor->inputs[batch.input];
  const std::size_t stride = core::align_to_8(input.event_size);
  if (events_.size() < kLaidOutTogether * stride) events_.resize(kLaidOutTogether * stride);
  for (std::uint32_t from = 0; from < chosen_; from += kLaidOutTogether) {
    const std::uint32_t count = std::min(chosen_ - from, kLaidOutTogether);
    gathered_.table(batch.input).layout().copy_rows(batch, &rows_[from], count, events_.data(), stride);
    for (std::uint32_t i = 0; i < count; ++i) {
      next_ = from + i;
      const eplc_status status = input.push(instance_.fragment(), times_[from + i], &events_[i * stride]);
      if (EPLC_UNLIKELY(status != EPLC_OK)) require_ok(status);
    }
  }
}

Batch Lane::gather(const Batch& batch) {
  ColumnTable& table = gathered_.table(batch.input);
  table.clear();
  table.reserve(chosen_);
  for (const EventLayout::Field& field : table.layout().used()) {
    const eplc_column& column = batch.columns[field.position];
    const ColumnRoom room = table.room(field.position);
    const char* values = static_cast<const char*>(column.values) + (std::size_t{batch.first} * field.width);
    with_width(field.width,
               [&](auto zero) { gather_values<decltype(zero)>(values, rows_.data(), chosen_, room.values); });
    for (std::uint32_t i = 0; column.nulls != nullptr && i < chosen_; ++i) {
      if (is_null(column, batch.first + rows_[i])) room.set_null(i);
    }
  }
  table.commit(chosen_);
  return {batch.input, chosen_, times_.data(), table.columns(), 0};
}

EPLC_INLINE std::uint32_t Lane::find_cause(core::Time time) {
  if (results_each_ == 0) {
    while (next_ + 1 < chosen_ && times_[next_] < time) ++next_;
    return next_;
  }
  if (--results_left_ > 0) return next_;
  results_left_ = results_each_;
  return next_++;
}

void Lane::take(const eplc_result* result, std::size_t count) {
  // What a fragment gives as it starts, the whole has given already.
  if (!page) return;
  for (; count > 0; --count, result = eplc_next_result(result)) {
    eplc_result& copy = page->add(*result, share_.first_output + result->output);
    if (!split_.timers_give_results) {
      const std::uint32_t row = rows_[find_cause(result->time)];
      copy.time = batch_->times[row];
      cause_ = (2 * (position_ + row)) + 1;
    }
    page->causes.push_back(cause_);
  }
  if (page->is_full()) turn_page();
}

}  // namespace eplc::host
