#include "runtime/host/node/machine.h"

#include <algorithm>

#include "runtime/core/link/frame.h"
#include "runtime/host/link/script_io.h"
#include "runtime/host/node/script_player.h"
#include "runtime/host/options.h"
#include "runtime/host/text/number_in.h"

namespace eplc::host {
namespace {

enum class MachineStep : std::uint8_t { start, flush, advice };

template <bool Urgent>
void put_frame(void* uplink, const std::uint8_t* frame, std::size_t size) {
  static_cast<Uplink*>(uplink)->put({frame, static_cast<std::uint32_t>(size)}, Urgent,
                                    core::link::is_restart_point(frame, size));
}

void store_key(const core::FieldInfo& field, const std::string& key, void* event) {
  store(event, field.null_offset, false);
  with_type(field.type, [&](auto value) {
    if constexpr (std::is_same_v<decltype(value), core::Text>) {
      value = {key.data(), static_cast<std::uint32_t>(key.size())};
    } else if constexpr (!std::is_same_v<decltype(value), bool>) {
      const auto number = number_in<decltype(value)>(key);
      if (!number) throw UsageError("--device " + key + " is no value of the field '" + field.name + "'");
      value = *number;
    }
    store(event, field.offset, value);
  });
}

}  // namespace

bool has_local_input(const core::Descriptor& fragment) {
  return fragment.input_count > 0 || fragment.links == nullptr || fragment.links->downlink_count == 0;
}

Machine::Machine(Station& station, const core::Descriptor& descriptor, const eplc_services* services,
                 MachineOptions options)
    : station_(station), descriptor_(&descriptor), services_(services), options_(std::move(options)) {
  fit();
}

void Machine::fit() {
  links_ = descriptor_->links != nullptr ? *descriptor_->links : core::LinkInfo{};
  inputs_ = inputs_of(*descriptor_);
  arrivals_.assign(inputs_.size, 0);
  feeder_.emplace(*descriptor_, ReplayOptions().batch_size);
  layouts_ = std::vector<EventLayout>(inputs_.begin(), inputs_.end());
  for (std::uint32_t input = 0; input < inputs_.size; ++input)
    with_device_key({0, input, layouts_[input].blank().data()});
  singly_ = links_.set_order != nullptr || links_.device_keys != nullptr ||
            std::any_of(uplinks_.begin(), uplinks_.end(), [](const Uplink* uplink) { return uplink->drops(); });
}

void Machine::connect(ResultSink& results, std::vector<Uplink*> uplinks) {
  results_ = &results;
  uplinks_ = std::move(uplinks);
  fit();
  for (std::uint32_t i = 0; i < uplinks_.size(); ++i) {
    uplinks_[i]->on_advice = [this, i](ByteView advice) {
      station_.ledger.step(*this, MachineStep::advice, i, advice);
    };
  }
}

void Machine::begin() {
  if (options_.start && !instance_) station_.ledger.step(*this, MachineStep::start, *options_.start);
  called_ = instance_.has_value();
}

void Machine::start(core::Time time) {
  if (instance_) return;
  start_ = time;
  std::vector<eplc_uplink> callbacks;
  for (Uplink* uplink : uplinks_) callbacks.push_back({put_frame<false>, uplink, put_frame<true>});
  instance_.emplace(*descriptor_, time, *results_, services_, std::move(callbacks));
  results_->cover(links_.coverage != nullptr ? links_.coverage(fragment()) : nullptr);
  stop_links();
  for (const auto& set_up : set_ups_) set_up();
}

core::Time Machine::next_deadline() {
  return instance_ ? core::earliest(descriptor_->next_deadline(fragment()), threshold_.deadline()) : core::kNever;
}

bool Machine::ended() const {
  return links_.downlink_count == 0 ? finished_ : instance_ && links_.ended(instance_->fragment());
}

std::vector<std::string> Machine::open_windows() {
  return instance_ ? instance_->open_places() : std::vector<std::string>();
}

void Machine::feed(const Batch& batch, std::uint32_t order) {
  if (!threshold_.stops(batch.times[0])) start(batch.times[0]);
  if (batch.input == kClockOnly) return push({batch.times[batch.size - 1], kClockOnly, nullptr});
  if (!singly_ && !threshold_.stops(batch.times[batch.size - 1])) {
    arrivals_[batch.input] += batch.size;
    latest_ = batch.times[batch.size - 1];
    Arena memory;
    for (Batch rest = batch; rest.size > 0 && !has_failed();)
      after_call(feeder_->take_call(rest, memory).make(*descriptor_, fragment()));
    return;
  }
  event_ = layouts_[batch.input].blank();
  for (std::uint32_t row = 0; row < batch.size; ++row) {
    if (row > 0) order = script::next_order(order, batch.times[row - 1], batch.times[row]);
    layouts_[batch.input].copy_row(batch, row, event_.data());
    push({batch.times[row], batch.input, event_.data()}, order);
  }
}

void Machine::push(const Event& event, std::uint32_t order) {
  if (has_failed()) return;
  if (threshold_.stops(event.time)) return threshold_.defer(event, order, inputs_);
  start(event.time);
  if (event.input != kClockOnly) ++arrivals_[event.input];
  latest_ = event.time;
  if (links_.set_order != nullptr) links_.set_order(fragment(), order);
  after_call(push_event(*descriptor_, fragment(), {event.time, event.input, with_device_key(event)}));
}

/// The event, or a copy of it that says which device this is.
const void* Machine::with_device_key(const Event& event) {
  if (options_.device.empty() || links_.device_keys == nullptr || event.input == kClockOnly) return event.fields;
  const core::InputInfo& input = inputs_[event.input];
  const std::int32_t key = links_.device_keys[event.input];
  if (key < 0 || !load<bool>(event.fields, input.fields[key].null_offset)) return event.fields;
  keyed_event_.resize((input.event_size + 7) / 8);
  std::memcpy(keyed_event_.data(), event.fields, input.event_size);
  store_key(input.fields[key], options_.device, keyed_event_.data());
  return keyed_event_.data();
}

void Machine::finish(bool drain) {
  if (threshold_.cut().holds_own_input()) return threshold_.defer_end(drain);
  start(0);
  after_call(descriptor_->finish(fragment(), drain));
  finished_ = true;
}

void Machine::flush() {
  if (!instance_ || frozen_ || uplinks_.empty()) return;
  links_.flush(fragment());
  after_call(EPLC_OK);
  called_ = false;
}

void Machine::stop_links() {
  const Cut& cut = threshold_.cut();
  if (instance_ && links_.seams != nullptr && links_.seams->stop_at != nullptr)
    links_.seams->stop_at(fragment(), cut.time, !cut.is_at_time());
}

void Machine::move_threshold(const Cut& cut) {
  const Bytes deferred = threshold_.move(cut);
  stop_links();
  ScriptPlayer(*this).play(bytes_of(deferred));
  if (instance_ && links_.seams != nullptr && cut.time == core::kNever) {
    links_.seams->run_to_stop(fragment());
    after_call(EPLC_OK);
  }
}

bool Machine::run_to_threshold() {
  const core::Time time = threshold_.cut().time;
  if (descriptor_->input_count > 0 && !finished_) {
    if (!threshold_.is_reached()) return false;
    after_call(descriptor_->advance(fragment(), time));
  }
  const bool is_there = links_.seams->run_to_stop(fragment());
  after_call(EPLC_OK);
  return is_there;
}

/// The first frame on a new link says how far its sender has come, which a merge waits for.
void Machine::replace(const core::Descriptor& descriptor, const eplc_services* services,
                      const std::optional<Estate>& estate, const std::function<void()>& refit) {
  const Inputs former = inputs_;
  instance_.reset();
  descriptor_ = &descriptor;
  services_ = services;
  frozen_ = false;
  fit();
  refit();
  const Bytes deferred = script::renumber(bytes_of(threshold_.move({})), former, inputs_);
  if (estate) {
    start(start_);
    estate->bequeath(descriptor, fragment());
    if (finished_) after_call(descriptor.finish(fragment(), false));
    flush();
  }
  for (const auto& refit_part : refits_) refit_part();
  ScriptPlayer(*this).play(bytes_of(deferred));
}

eplc_status Machine::after_call(eplc_status status) {
  called_ = true;
  if (status == EPLC_RUNAWAY && fault_.empty()) fault_ = kRunawayMessage;
  if (std::any_of(uplinks_.begin(), uplinks_.end(), [](const Uplink* uplink) { return uplink->needs_restart_point(); }))
    links_.restart(fragment());
  return status;
}

void Machine::apply(Decoder& step) {
  switch (step.number<MachineStep>()) {
    case MachineStep::start:
      return start(step.number<core::Time>());
    case MachineStep::flush:
      return flush();
    case MachineStep::advice:
      const auto uplink = step.number<std::uint32_t>();
      return take_advice(uplink, Decoder(step.bytes()));
  }
}

/// It comes from another machine, so it may make no sense.
void Machine::take_advice(std::uint32_t uplink, Decoder advice) try {
  const auto kind = advice.number<Advice>();
  if (const auto advisee = advisees_.find(kind); advisee != advisees_.end()) return advisee->second(uplink, advice);
  if (!instance_ || frozen_) return;
  if (kind == Advice::restart_point) links_.restart(fragment());
  if (kind == Advice::codec && links_.advise != nullptr) {
    const ByteView bytes = advice.bytes();
    links_.advise(fragment(), uplink, bytes.data, bytes.size);
  }
  for (std::uint32_t n = 0; kind == Advice::anchors && n < links_.anchor_count; ++n) {
    if (const auto time = advice.number<core::Time>(); time != core::kNever) links_.set_anchor(fragment(), n, time);
  }
} catch (const Error&) {
  return;
}

/// Event time stands still while input is quiet, so the steady clock has to end the batch.
core::Time Machine::work(core::Time now) {
  core::Time batch_ms = core::kNever;
  for (std::uint32_t i = 0; i < links_.uplink_count; ++i) {
    if (links_.uplinks[i].batch_ms > 0) batch_ms = core::earliest(batch_ms, links_.uplinks[i].batch_ms);
  }
  if (std::exchange(called_, false) && batch_ms != core::kNever)
    flush_at_ = now + std::clamp<core::Time>(batch_ms, options_.live ? 1 : 1000, 86'400'000);
  if (now < flush_at_) return flush_at_;
  if (!station_.is_open()) return core::kNever;
  station_.ledger.step(*this, MachineStep::flush);
  return flush_at_ = core::kNever;
}

void Machine::wind_down() {
  if (instance_ && !uplinks_.empty()) station_.ledger.step(*this, MachineStep::flush);
}

void Machine::save(Encoder& state) {
  const bool is_changing = frozen_ || threshold_.cut().kind != Cut::Kind::none;
  if (instance_ || is_changing) state(start_, finished_, instance_ ? instance_->save() : Bytes());
  if (!is_changing) return;
  state(frozen_);
  threshold_.save(state);
}

void Machine::restore(Decoder& state) {
  if (state.at_end()) return;
  const auto started = state.number<core::Time>();
  state(finished_);
  const ByteView bytes = state.bytes();
  if (!state.at_end()) {
    state(frozen_);
    threshold_.restore(state);
  }
  if (bytes.size == 0) return;
  start(started);
  const eplc_status status = descriptor_->restore(fragment(), bytes.data, bytes.size);
  if (status == EPLC_STATE_RESET)
    return say("note", "the queries have changed: changed statements start afresh, and the others keep their state");
  if (status != EPLC_OK)
    throw Error(status == EPLC_NO_ROOM ? "the saved state does not fit in memory" : "the saved state is damaged");
}

void Machine::measure(Metrics& metrics) const {
  const eplc_stats stats = instance_ ? *descriptor_->stats(instance_->fragment()) : eplc_stats{};
  metrics.add("rows_in_total", {}, stats.events);
  metrics.add("rows_out_total", {}, stats.results);
  for (int loss = 0; loss < EPLC_LOSS_KINDS; ++loss)
    metrics.add("rows_lost_total", {{"why", describe(static_cast<eplc_loss>(loss)).name}}, stats.lost[loss]);
  if (!instance_ || links_.coverage == nullptr) return;
  const eplc_coverage& coverage = *links_.coverage(instance_->fragment());
  metrics.add("devices", {}, coverage.devices);
  metrics.add("devices_silent", {}, coverage.silent);
  metrics.add("rows_lost_total", {{"why", "device_clock_ahead"}}, coverage.ahead);
  metrics.add("rows_lost_total", {{"why", "forged_key"}}, coverage.forged);
}

}  // namespace eplc::host
