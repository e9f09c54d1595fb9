#include "runtime/host/live/waiting_room.h"

namespace eplc::host {
namespace {

enum class RoomStep : std::uint8_t { hold, refuse, release, finish, message, forget };

constexpr const char* kRefusalNames[] = {"late", "ahead", "malformed", "repeated"};
/// More than a broker leaves unacknowledged, and far fewer than its numbers.
constexpr std::size_t kRememberedMessages = 4096;

std::uint64_t numbering_key(const Event& event, const Origin& origin) { return origin.device + event.input; }

/// What a waiting row's bytes depend on.
std::string layout_of(const core::Descriptor& fragment) {
  std::string layout;
  for (const core::InputInfo& input : inputs_of(fragment)) {
    layout.append(input.name).append(":");
    for (const core::FieldInfo& field : fields_of(input))
      layout.append(field.name).append(1, static_cast<char>(field.type)).append(field.is_list ? "[]" : ",");
  }
  return layout;
}

}  // namespace

WaitingRoom::WaitingRoom(Station& station, Machine& machine, Results& results)
    : station_(station), machine_(machine), results_(results), player_(machine), inputs_(machine.inputs()) {
  machine.on_change([this] { refit(); });
}

/// A new stream may come before the others. Devices' numberings go by stream, and then begin again.
void WaitingRoom::refit() {
  const Inputs former = std::exchange(inputs_, machine_.inputs());
  const auto same = [](const auto& one, const auto& other) { return std::string_view(one.name) == other.name; };
  if (std::equal(former.begin(), former.end(), inputs_.begin(), same)) return;
  for (auto& [time, script] : rows_) {
    bytes_ -= script.size();
    script = script::renumber(bytes_of(script), former, inputs_);
    bytes_ += script.size();
  }
  numberings_.clear();
}

bool WaitingRoom::is_repeat(const Event& event, const Origin& origin) const {
  const auto last = origin.sequence == 0 ? numberings_.end() : numberings_.find(numbering_key(event, origin));
  if (last == numberings_.end() || origin.sequence > last->second.sequence) return false;
  return origin.mark == Watermarks::kUnknown ? origin.sequence == last->second.sequence
                                             : event.time <= last->second.time;
}

void WaitingRoom::hold(const Event& event, const Origin& origin) {
  writer_.clear();
  writer_.put_event(event, 0, machine_.inputs());
  station_.ledger.step(*this, RoomStep::hold, event.time, numbering_key(event, origin), origin.sequence, origin.device,
                       origin.mark, writer_.written());
}

void WaitingRoom::refuse(Refusal why, const Event& event, const Origin& origin, std::string_view record) {
  const bool is_shown = (why == Refusal::late || why == Refusal::ahead) && event.input != kClockOnly;
  const std::string_view stream = is_shown ? machine_.descriptor().inputs[event.input].name : "";
  const std::uint64_t sequence = why == Refusal::late ? origin.sequence : 0;
  station_.ledger.step(*this, RoomStep::refuse, event.time, numbering_key(event, origin), sequence, why, stream,
                       record);
}

void WaitingRoom::release_up_to(core::Time time) { station_.ledger.step(*this, RoomStep::release, time); }

void WaitingRoom::finish(bool drain) { station_.ledger.step(*this, RoomStep::finish, drain); }

bool WaitingRoom::is_new(std::uint64_t fingerprint) {
  const bool is_known = known_messages_.count(fingerprint) > 0;
  is_known ? refuse(Refusal::repeated) : station_.ledger.step(*this, RoomStep::message, fingerprint);
  return !is_known;
}

void WaitingRoom::forget() { station_.ledger.step(*this, RoomStep::forget); }

void WaitingRoom::apply(Decoder& step) {
  switch (step.number<RoomStep>()) {
    case RoomStep::hold: {
      const auto time = step.number<core::Time>();
      number(step, time);
      const std::uint64_t device = step.number();
      const auto mark = step.number<core::Time>();
      stamping_ |= mark == Watermarks::kUnknown;
      if (mark != Watermarks::kUnknown) marks_[device] = std::max(marks_.try_emplace(device, mark).first->second, mark);
      return keep(time, step.bytes());
    }
    case RoomStep::refuse:
      return set_aside(step);
    case RoomStep::release:
      return run_up_to(step.number<core::Time>());
    case RoomStep::finish:
      if (!rows_.empty()) run_up_to(rows_.rbegin()->first);
      return machine_.finish(step.number<bool>());
    case RoomStep::message:
      return remember(step.number());
    case RoomStep::forget:
      latest_messages_.clear();
      return known_messages_.clear();
  }
}

void WaitingRoom::number(Decoder& step, core::Time time) {
  const std::uint64_t key = step.number();
  const std::uint64_t sequence = step.number();
  if (sequence == 0) return;
  Numbering& last = numberings_.try_emplace(key, Numbering{sequence, time}).first->second;
  if (sequence > last.sequence) missing_ += sequence - last.sequence - 1;
  last = {sequence, std::max(last.time, time)};
}

void WaitingRoom::keep(core::Time time, ByteView script) {
  append(rows_[time], script);
  bytes_ += script.size;
}

void WaitingRoom::run_up_to(core::Time time) {
  for (; !rows_.empty() && rows_.begin()->first <= time; rows_.erase(rows_.begin())) {
    player_.play(bytes_of(rows_.begin()->second));
    bytes_ -= rows_.begin()->second.size();
  }
  machine_.push({time, kClockOnly, nullptr});
  released_ = time;
}

void WaitingRoom::set_aside(Decoder& step) {
  const auto time = step.number<core::Time>();
  number(step, time);
  const auto why = step.number<std::size_t>();
  ++refused_[why];
  const std::string_view stream = text_in(step.bytes());
  if (!stream.empty())
    results_.take_late(std::max<core::Time>(released_, 0), {stream, time, kRefusalNames[why], text_in(step.bytes())});
}

void WaitingRoom::remember(std::uint64_t fingerprint) {
  known_messages_.insert(latest_messages_.emplace_back(fingerprint));
  if (latest_messages_.size() <= kRememberedMessages) return;
  known_messages_.erase(latest_messages_.front());
  latest_messages_.pop_front();
}

void WaitingRoom::save(Encoder& state) {
  for (auto at = marks_.begin(); at != marks_.end();) at = at->second < released_ ? marks_.erase(at) : std::next(at);
  state(released_, stamping_, missing_);
  for (const std::uint64_t count : refused_) state(count);
  state(marks_.size(), numberings_.size(), latest_messages_.size(), layout_of(machine_.descriptor()));
  for (const auto& [device, mark] : marks_) state(device, mark);
  for (const auto& [key, last] : numberings_) state(key, last.sequence, last.time);
  for (const std::uint64_t fingerprint : latest_messages_) state(fingerprint);
  for (const auto& [time, script] : rows_) state(time, script);
}

void WaitingRoom::restore(Decoder& state) {
  state(released_, stamping_, missing_);
  for (std::uint64_t& count : refused_) state(count);
  std::size_t marks = 0;
  std::size_t numberings = 0;
  std::size_t messages = 0;
  state(marks, numberings, messages);
  const bool has_same_streams = state.text() == layout_of(machine_.descriptor());
  for (; marks > 0; --marks) state(marks_[state.number()]);
  for (; numberings > 0; --numberings) {
    Numbering& last = numberings_[state.number()];
    state(last.sequence, last.time);
  }
  for (; messages > 0; --messages) remember(state.number());
  if (!state.at_end() && !has_same_streams)
    throw Error(
        "rows wait in the saved state for streams whose fields have changed; run the earlier program until its input "
        "has been idle");
  while (!state.at_end()) {
    const auto time = state.number<core::Time>();
    keep(time, state.bytes());
  }
}

void WaitingRoom::measure(Metrics& metrics) const {
  for (std::size_t why = 0; why < std::size(refused_); ++why)
    metrics.add("input_refused_total", {{"why", kRefusalNames[why]}}, refused_[why]);
  metrics.add("input_missing_total", {}, missing_);
  metrics.add("input_waiting_bytes", {}, bytes_);
  if (released_ != Watermarks::kUnknown) metrics.add("event_time_seconds", {}, static_cast<double>(released_) / 1000);
}

}  // namespace eplc::host
