#include "runtime/host/history/keeper.h"

#include <algorithm>

#include "runtime/host/text/words.h"

namespace eplc::host::history {
namespace {

class Clocked final : public BatchSource {
 public:
  Clocked(Inputs inputs, std::unique_ptr<BatchSource> events, std::optional<core::Time> start,
          std::shared_ptr<ReplayClock> clock)
      : BatchSource(inputs),
        events_(std::move(events)),
        start_(start.value_or(0)),
        owes_start_(start),
        clock_(std::move(clock)) {}

  Batches read_batches() override {
    const Batches batches = std::exchange(owes_start_, false) ? Batches{&reading_, 1} : events_->read_batches();
    if (batches.size == 0) return batches;
    const Batch& last = batches[batches.size - 1];
    clock_->start = std::min<core::Time>(clock_->start, batches[0].times[0]);
    clock_->now = last.times[last.size - 1];
    return batches;
  }

  std::vector<std::string> warnings() const override { return events_->warnings(); }

 private:
  const std::unique_ptr<BatchSource> events_;
  const core::Time start_;
  const Batch reading_{kClockOnly, 1, &start_, nullptr, 0};
  bool owes_start_;
  const std::shared_ptr<ReplayClock> clock_;
};

}  // namespace

std::unique_ptr<BatchSource> clocked(Inputs inputs, std::unique_ptr<BatchSource> events,
                                     std::optional<core::Time> start, std::shared_ptr<ReplayClock> clock) {
  return std::make_unique<Clocked>(inputs, std::move(events), start, std::move(clock));
}

Keeper::Keeper(Outputs outputs, KeeperOptions options, std::shared_ptr<const ReplayClock> clock, ResultSink& others)
    : outputs_(outputs), options_(std::move(options)), clock_(std::move(clock)), others_(others), kept_(outputs.size) {
  if (options_.file.empty()) return;
  writer_.emplace(options_.file).begin();
  is_writing_ = true;
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    if (options_.headings[i]) kept_[i].stream = &writer_->stream(*options_.headings[i]);
  }
  if (options_.commits_often) commit(kAlways, {});
}

void Keeper::take(const eplc_result* first, std::size_t count) {
  std::size_t passing = 0;
  for (const eplc_result* result = first; count > 0; --count, result = eplc_next_result(result)) {
    if (result->time >= from_ && !options_.headings[result->output]) {
      if (passing++ == 0) first = result;
      continue;
    }
    if (passing > 0) others_.take(first, std::exchange(passing, 0));
    if (result->time >= from_ && writer_ && !result->removed && !failure_) keep(result);
  }
  if (passing > 0) others_.take(first, passing);
}

/// The same input, run again, must not be kept twice.
void Keeper::keep(const eplc_result* result) try {
  if (!is_writing_) writer_->begin();
  is_writing_ = true;
  Kept& kept = kept_[result->output];
  const StreamState& state = kept.stream->state();
  if (!std::exchange(kept.has_begun, true) && result->time < state.last_time) {
    throw Error(options_.file + " has rows of " + quote(state.name) + " up to " + std::to_string(state.last_time) +
                ", and this run's begin at " + std::to_string(result->time) + "; give later input, or another file");
  }
  writer_->add(*kept.stream, result->time, fields_of(outputs_[result->output]), reinterpret_cast<const char*>(result));
  latest_ = result->time;
} catch (const Error&) {
  failure_ = std::current_exception();
}

void Keeper::commit(core::Time reached, Writer::Commit how) {
  if (!std::exchange(is_writing_, false)) writer_->begin();
  if (reached != kAlways) writer_->note_clock(std::max<core::Time>(clock_->start, from_), reached);
  writer_->commit(how);
}

void Keeper::flush() {
  others_.flush();
  if (failure_) std::rethrow_exception(failure_);
  if (options_.commits_often && is_writing_) commit(std::min<core::Time>(latest_, clock_->now), {});
}

void Keeper::finish() {
  flush();
  if (writer_) commit(clock_->now, {true});
}

std::vector<std::string> Keeper::warnings() const {
  std::vector<std::string> all = others_.warnings();
  if (writer_ && writer_->moved_rows() > 0) all.push_back(describe_moved_rows(*writer_));
  return all;
}

}  // namespace eplc::host::history
