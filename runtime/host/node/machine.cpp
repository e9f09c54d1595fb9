#include "runtime/host/node/machine.h"

#include <algorithm>

#include "runtime/core/link/frame.h"
#include "runtime/host/link/script_io.h"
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
    : station_(station),
      descriptor_(descriptor),
      links_(descriptor.links != nullptr ? *descriptor.links : core::LinkInfo{}),
      services_(services),
      options_(std::move(options)),
      feeder_(descriptor, ReplayOptions().batch_size),
      layouts_(inputs_of(descriptor).begin(), inputs_of(descriptor).end()) {
  for (std::uint32_t input = 0; input < descriptor.input_count; ++input)
    with_device_key({0, input, layouts_[input].blank().data()});
}

void Machine::connect(ResultSink& results, std::vector<Uplink*> uplinks) {
  results_ = &results;
  uplinks_ = std::move(uplinks);
  singly_ = links_.set_order != nullptr || links_.device_keys != nullptr;
  for (std::uint32_t i = 0; i < uplinks_.size(); ++i) {
    singly_ |= uplinks_[i]->drops();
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
  instance_.emplace(descriptor_, time, *results_, services_, std::move(callbacks));
  if (links_.coverage != nullptr) results_->cover(links_.coverage(fragment()));
}

bool Machine::ended() const {
  return links_.downlink_count == 0 ? finished_ : instance_ && links_.ended(instance_->fragment());
}

std::vector<std::string> Machine::open_windows() {
  return instance_ ? instance_->open_places() : std::vector<std::string>();
}

void Machine::feed(const Batch& batch, std::uint32_t order) {
  start(batch.times[0]);
  if (batch.input == kClockOnly) return push({batch.times[batch.size - 1], kClockOnly, nullptr});
  if (!singly_) {
    Arena memory;
    for (Batch rest = batch; rest.size > 0 && !has_failed();)
      after_call(feeder_.take_call(rest, memory).make(descriptor_, fragment()));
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
  start(event.time);
  if (links_.set_order != nullptr) links_.set_order(fragment(), order);
  after_call(push_event(descriptor_, fragment(), {event.time, event.input, with_device_key(event)}));
}

/// The event, or a copy of it that says which device this is.
const void* Machine::with_device_key(const Event& event) {
  if (options_.device.empty() || links_.device_keys == nullptr || event.input == kClockOnly) return event.fields;
  const core::InputInfo& input = descriptor_.inputs[event.input];
  const std::int32_t key = links_.device_keys[event.input];
  if (key < 0 || !load<bool>(event.fields, input.fields[key].null_offset)) return event.fields;
  keyed_event_.resize((input.event_size + 7) / 8);
  std::memcpy(keyed_event_.data(), event.fields, input.event_size);
  store_key(input.fields[key], options_.device, keyed_event_.data());
  return keyed_event_.data();
}

void Machine::finish(bool drain) {
  start(0);
  after_call(descriptor_.finish(fragment(), drain));
  finished_ = true;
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
      links_.flush(fragment());
      after_call(EPLC_OK);
      called_ = false;
      return;
    case MachineStep::advice:
      const auto uplink = step.number<std::uint32_t>();
      return take_advice(uplink, Decoder(step.bytes()));
  }
}

/// It comes from another machine, so it may make no sense.
void Machine::take_advice(std::uint32_t uplink, Decoder advice) try {
  const auto kind = advice.number<Advice>();
  if (!instance_) return;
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
  if (instance_) state(start_, finished_, instance_->save());
}

void Machine::restore(Decoder& state) {
  if (state.at_end()) return;
  start(state.number<core::Time>());
  state(finished_);
  const ByteView bytes = state.bytes();
  const eplc_status status = descriptor_.restore(fragment(), bytes.data, bytes.size);
  if (status == EPLC_STATE_RESET)
    return say("note", "the queries have changed: changed statements start afresh, and the others keep their state");
  if (status != EPLC_OK)
    throw Error(status == EPLC_NO_ROOM ? "the saved state does not fit in memory" : "the saved state is damaged");
}

void Machine::measure(Metrics& metrics) const {
  const eplc_stats stats = instance_ ? *descriptor_.stats(instance_->fragment()) : eplc_stats{};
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
