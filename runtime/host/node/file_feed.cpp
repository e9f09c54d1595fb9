#include "runtime/host/node/file_feed.h"

#include "runtime/host/input.h"

namespace eplc::host {
namespace {

enum class FeedStep : std::uint8_t { block, script, end };

/// How long it feeds before a commit.
constexpr core::Time kFeedTurnMs = 4;

[[noreturn]] void refuse_changed_input() {
  throw Error("the input is not the one that the state folder was made from; give the same files, or another --state");
}

}  // namespace

FileFeed::FileFeed(Station& station, Machine& machine, const InputOptions& options, bool drain)
    : station_(station),
      machine_(machine),
      repeatable_(is_repeatable(options)),
      drain_(drain),
      reader_(
          station.loop, [inputs = inputs_of(machine.descriptor()), options] { return open_inputs(inputs, options); },
          !repeatable_),
      player_(machine) {}

core::Time FileFeed::work(core::Time now) {
  try {
    while (machine_.takes_local_input() && take_block()) {
      if (!machine_.fault().empty()) throw Error(machine_.fault());
      if (steady_now() - now >= kFeedTurnMs) return now;
    }
  } catch (const Error&) {
    station_.fail();
  }
  return core::kNever;
}

/// False if none is ready.
bool FileFeed::take_block() {
  catch_up();
  block_ = reader_.next();
  if (!block_) return false;
  if (block_->size == 0) {
    warnings_ = reader_.warnings();
    station_.ledger.step(*this, FeedStep::end, drain_);
  } else if (repeatable_) {
    station_.ledger.step(*this, FeedStep::block, events_in(*block_));
  } else {
    writer_.clear();
    for (const Batch& batch : *block_)
      writer_.put_batch({0, 0, static_cast<std::uint16_t>(batch.input)}, inputs_of(machine_.descriptor()), batch);
    station_.ledger.step(*this, FeedStep::script, writer_.written());
  }
  return true;
}

void FileFeed::catch_up() {
  while (repeatable_ && read_ < events_) {
    const std::uint64_t events = events_in(reader_.next().value());
    read_ += events;
    if (events == 0 || read_ > events_) refuse_changed_input();
  }
}

void FileFeed::apply(Decoder& step) {
  switch (step.number<FeedStep>()) {
    case FeedStep::block:
      return feed_block(step.number());
    case FeedStep::script:
      return player_.play(step.bytes());
    case FeedStep::end:
      return machine_.finish(step.number<bool>());
  }
}

void FileFeed::feed_block(std::uint64_t events) {
  if (station_.ledger.is_replaying()) {
    catch_up();
    block_ = repeatable_ ? reader_.next() : std::nullopt;
    if (!block_ || events_in(*block_) != events) refuse_changed_input();
  }
  for (const Batch& batch : *block_) machine_.feed(batch);
  read_ = events_ += events;
}

}  // namespace eplc::host
