#include "runtime/host/revision/engine.h"

#include <algorithm>

namespace eplc::host::revision {

void Engine::Destroy::operator()(std::uint64_t* memory) const {
  descriptor->destroy(memory);
  delete[] memory;
}

void Engine::Tap::begin(const core::link::Head& head) {
  end_step();
  if (head.kind == core::link::Kind::drain) engine_.cursor_.rank = kDrainedRank;
  if (head.kind == core::link::Kind::finish) engine_.closed_at = std::max(engine_.closed_at, head.time);
  if (!is_of_channel(head.kind)) return;
  const std::uint64_t rank =
      head.phase == Phase::timers ? engine_.terms_.uplinks[uplink_].places[head.channel] : engine_.cursor_.rank;
  place_ = {head.time, head.phase, rank, 0, engine_.cursor_.shard};
  step_ += static_cast<char>(head.phase);
}

void Engine::Tap::write(const std::uint8_t* bytes, std::size_t size) {
  step_.append(reinterpret_cast<const char*>(bytes), size);
}

void Engine::Tap::end_step() {
  if (step_.empty()) return;
  Log& out = *engine_.out_;
  const auto before =
      std::find_if(out.entries.rbegin(), out.entries.rend(), [&](const Entry& entry) { return entry.port == uplink_; });
  out.add(before != out.entries.rend() ? place_.after(before->place) : place_, uplink_, bytes_of(step_));
  step_.clear();
}

Engine::Engine(const core::Descriptor& inner, const Terms& terms, const eplc_config& config)
    : urgent(inner.links != nullptr ? inner.links->uplink_count : 0), inner_(inner), terms_(terms), config_(config) {
  for (std::uint32_t n = 0; n < urgent.size(); ++n)
    uplinks_.push_back({nullptr, static_cast<core::link::StepTap*>(&taps_.emplace_back(*this, n)), nullptr});
  config_.on_results = [](void* engine, const eplc_result* first, std::size_t count) {
    static_cast<Engine*>(engine)->take_results(first, count);
  };
  config_.user = this;
  if (!uplinks_.empty()) config_.uplink = uplinks_.front();
  if (uplinks_.size() > 1) config_.more_uplinks = &uplinks_[1];
}

void Engine::aim(const Copy& copy, const Place& place, Log& out) {
  cursor_ = {place.time, place.phase, place.phase == Phase::event ? place.rank : 0, 0, copy.shard};
  out_ = &out;
}

void Engine::conclude(eplc_status status) {
  for (Tap& tap : taps_) tap.end_step();
  if (status_ == EPLC_OK) status_ = status;
}

void Engine::take_results(const eplc_result* result, std::size_t count) {
  for (; count > 0; --count, result = eplc_next_result(result)) {
    const eplc_result head{result->time, 0, result->output, result->removed, 0};
    writer_.clear();
    script::transfer(writer_, head);
    script::transfer_fields(writer_, fields_of(inner_.outputs[head.output]), const_cast<eplc_result*>(result));
    out_->add(head.time == cursor_.time ? cursor_ : Place{head.time}, kResultPort, writer_.written());
  }
}

Engine::Copy Engine::start(std::uint32_t shard, core::Time time, Log& out) {
  Copy copy{Memory(new std::uint64_t[(inner_.size + 7) / 8], {&inner_}), shard, {}};
  aim(copy, {time}, out);
  config_.start = time;
  conclude(inner_.init(copy.fragment(), &config_));
  return copy;
}

ByteView Engine::encode(std::uint32_t input, const void* event) {
  event_.clear();
  script::transfer_fields(event_, fields_of(inner_.inputs[input]), const_cast<void*>(event));
  // No bytes would mean that it is taken back.
  if (event_.written().size == 0) script::transfer(event_, input);
  return event_.written();
}

void Engine::run(Copy& copy, const Entry& entry, ByteView bytes, const void* event, Log& out) {
  if (copy.round && !copy.round->shares_round(entry.place)) close_round(copy, out);
  aim(copy, entry.place, out);
  if (entry.place.sender != kOwnEvents) return run_step(copy, entry, bytes);
  const core::InputInfo& input = inner_.inputs[entry.port];
  if (event == nullptr) {
    reader_.begin(bytes);
    event = reader_.take_event(input);
  }
  if (terms_.set_order != nullptr) terms_.set_order(copy.fragment(), entry.place.order());
  conclude(input.push(copy.fragment(), entry.place.time, event));
}

void Engine::run_step(Copy& copy, const Entry& entry, ByteView bytes) {
  const Place& place = entry.place;
  core::link::Step step;
  step.head = {place.time, place.order(), 0, core::link::Kind::insert, bytes[0] == 0 ? Phase::timers : Phase::event};
  step.link = entry.port;
  step.is_of_round = place.is_of_round();
  step.records = core::delivery::drop_front(bytes, 1);
  if (const auto known = identities.find(place.sender); known != identities.end())
    step.identity = core::Text{known->second.data(), static_cast<std::uint32_t>(known->second.size())};
  if (step.is_of_round) copy.round = place;
  std::uint32_t refused = 0;
  conclude(terms_.run_step(copy.fragment(), step, refused));
  forged += refused;
}

void Engine::close_round(Copy& copy, Log& out) {
  if (!copy.round) return;
  const Place round = *std::exchange(copy.round, std::nullopt);
  aim(copy, round, out);
  conclude(terms_.close_round(copy.fragment(), {round.time, round.order(), 0, core::link::Kind::insert, round.phase}));
}

void Engine::advance(Copy& copy, core::Time time, Log& out) {
  close_round(copy, out);
  aim(copy, {time}, out);
  conclude(inner_.advance(copy.fragment(), time));
}

void Engine::start_draining(Copy& copy, core::Time time, Log& out) {
  aim(copy, Place::of_clock(time, kReleaseRank), out);
  conclude(terms_.start_draining(copy.fragment()));
}

void Engine::finish(Copy& copy, core::Time time, bool drain, Log& out) {
  close_round(copy, out);
  aim(copy, Place::of_clock(time, terms_.start_draining != nullptr ? kDrainedRank : kReleaseRank), out);
  conclude(inner_.finish(copy.fragment(), drain));
}

Bytes Engine::save(const Copy& copy) {
  const std::size_t size = inner_.save(copy.fragment(), saved_.data(), saved_.size());
  if (size > saved_.size()) {
    saved_.resize(2 * size);
    inner_.save(copy.fragment(), saved_.data(), saved_.size());
  }
  return {saved_.data(), saved_.data() + size};
}

/// What a fragment gives as it starts has been given before.
Engine::Copy Engine::load(std::uint32_t shard, ByteView state) {
  Log repeated;
  Copy copy = start(shard, 0, repeated);
  const eplc_status status = inner_.restore(copy.fragment(), state.data, state.size);
  conclude(EPLC_OK);
  if (status != EPLC_OK && status != EPLC_STATE_RESET) throw Error("the saved state is damaged");
  return copy;
}

bool Engine::agrees(const Copy& copy, ByteView state) {
  return terms_.gist(copy.fragment()) == terms_.gist(load(copy.shard, state).fragment());
}

Losses Engine::losses(const Copy& copy) const {
  Losses lost{};
  std::copy_n(inner_.stats(copy.fragment())->lost, lost.size(), lost.begin());
  return lost;
}

}  // namespace eplc::host::revision
