#include "runtime/host/instance.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "runtime/host/error.h"

namespace eplc::host {
namespace {

constexpr std::size_t kBufferedResults = 1024;

std::size_t words_for(std::size_t bytes) { return (bytes / sizeof(std::uint64_t)) + 1; }

std::size_t largest_result(const core::Descriptor& descriptor) {
  std::size_t size = sizeof(eplc_result);
  for (const core::OutputInfo& output : outputs_of(descriptor)) size = std::max<std::size_t>(size, output.result_size);
  return size;
}

}  // namespace

LossText describe(eplc_loss loss) {
  switch (loss) {
    case EPLC_LOSS_LATE:
      return {"late", "an event was older than the clock"};
    case EPLC_LOSS_TOO_MANY_ROWS:
      return {"too_many_rows", "a window or queue was full"};
    case EPLC_LOSS_TOO_MANY_KEYS:
      return {"too_many_keys", "there was no room for another key"};
    case EPLC_LOSS_TEXT_TOO_LONG:
      return {"text_too_long", "there was no room for a string or list"};
    case EPLC_LOSS_DIVISION_BY_ZERO:
      return {"division_by_zero", "an integer was divided by zero"};
    case EPLC_LOSS_BAD_ARGUMENT:
      return {"bad_argument", "a function or cast had no answer for its arguments"};
    case EPLC_LOSS_DUPLICATE_KEY:
      return {"duplicate_key", "a table already had the key"};
    case EPLC_LOSS_RUNAWAY:
      return {"runaway", "statements kept inserting into each other"};
    case EPLC_LOSS_LINK_FULL:
      return {"link_full", "a link lost it, or its queue was full"};
    case EPLC_LOSS_BAD_FRAME:
      return {"bad_frame", "a frame was damaged"};
    case EPLC_LOSS_KINDS:
      break;
  }
  throw std::logic_error("unknown kind of loss");
}

eplc_allocator heap_allocator() {
  return {[](void* /*user*/, std::size_t size) { return std::malloc(size); },
          [](void* /*user*/, void* memory, std::size_t /*size*/) { std::free(memory); }, nullptr};
}

Instance::Instance(const core::Descriptor& descriptor, core::Time start, ResultSink& results,
                   const eplc_services* services, std::vector<eplc_uplink> uplinks)
    : descriptor_(descriptor),
      memory_(words_for(descriptor.size)),
      results_(words_for(kBufferedResults * largest_result(descriptor))),
      uplinks_(std::move(uplinks)) {
  config_.start = start;
  config_.on_results = [](void* user, const eplc_result* first, std::size_t count) {
    static_cast<ResultSink*>(user)->take(first, count);
  };
  config_.user = &results;
  config_.results = results_.data();
  config_.results_size = results_.size() * sizeof(std::uint64_t);
  config_.allocator = heap_allocator();
  config_.services = services;
  if (!uplinks_.empty()) config_.uplink = uplinks_.front();
  if (uplinks_.size() > 1) config_.more_uplinks = &uplinks_[1];
  init();
}

void Instance::init() { require_ok(descriptor_.init(fragment(), &config_)); }

std::vector<std::uint8_t> Instance::save() {
  std::vector<std::uint8_t> state(descriptor_.save(fragment(), nullptr, 0));
  descriptor_.save(fragment(), state.data(), state.size());
  return state;
}

void Instance::checkpoint() {
  const std::vector<std::uint8_t> state = save();
  descriptor_.destroy(fragment());
  // Nothing may survive but through the saved state.
  std::fill(memory_.begin(), memory_.end(), 0xA5A5A5A5A5A5A5A5);
  init();
  require_ok(descriptor_.restore(fragment(), state.data(), state.size()));
}

std::vector<std::string> Instance::losses() { return describe_losses(*descriptor_.stats(fragment())); }

std::vector<std::string> Instance::open_windows() { return describe_open_windows(open_places()); }

std::vector<std::string> Instance::open_places() {
  std::vector<std::string> places;
  while (const char* where = descriptor_.open_window(fragment(), places.size())) places.emplace_back(where);
  return places;
}

std::vector<std::string> describe_open_windows(std::vector<std::string> places) {
  places.erase(std::unique(places.begin(), places.end()), places.end());
  for (std::string& place : places) {
    place.insert(0, "the input ended with the window at ").append(" still open; --drain closes it");
  }
  return places;
}

std::vector<std::string> describe_losses(const eplc_stats& stats) {
  std::vector<std::string> warnings;
  for (int loss = 0; loss < EPLC_LOSS_KINDS; ++loss) {
    if (stats.lost[loss] == 0) continue;
    warnings.push_back(std::to_string(stats.lost[loss]) + (stats.lost[loss] == 1 ? " row was" : " rows were") +
                       " lost: " + describe(static_cast<eplc_loss>(loss)).reason);
  }
  return warnings;
}

void require_ok(eplc_status status) {
  switch (status) {
    case EPLC_OK:
    case EPLC_LATE:
      return;
    case EPLC_RUNAWAY:
      throw Error(kRunawayMessage);
    case EPLC_NO_ROOM:
      throw Error("the queries' state does not fit in memory");
    case EPLC_CORRUPT:
    case EPLC_STATE_RESET:
    case EPLC_OUT_OF_SEQUENCE:
      break;
  }
  throw std::logic_error("a fragment refused a frame or state that eplc wrote");
}

}  // namespace eplc::host
