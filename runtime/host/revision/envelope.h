#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/event.h"

// A revision travels as an event of the present that speaks of the past. So sorters, scripts, journals and simulated
// networks carry it like any other, in fields that the queries do not declare.
namespace eplc::host::revision {

/// What follows the declared fields of an event. Without it, the event is an ordinary one.
struct Envelope {
  /// When the row happened.
  core::Time time = 0;
  /// Its number among those of its millisecond; with the time, what tells it from all others.
  std::uint64_t rank = 0;
  /// The row is taken back. The declared fields are those that it had.
  bool erases = false;
  bool is_absent = false;
};

/// The event of one more input, for every node with a clock of its own: where the rows that stand begin and end.
struct Span {
  core::Time start = 0;
  /// Only the last one has it.
  core::Time end = 0;
  bool lacks_start = true;
  bool lacks_end = true;
};

/// Its name is this and the milliseconds of the history, so whoever has the inputs can read revisions for them.
inline constexpr std::string_view kSpanInput = "$history ";

inline bool is_span(const core::InputInfo& input) {
  return std::string_view(input.name).substr(0, kSpanInput.size()) == kSpanInput;
}

/// That long before `time`, or the beginning of time.
inline core::Time before(core::Time time, core::Time span) { return core::latest(time, INT64_MIN + span) - span; }

/// 0 unless these are the inputs of a fragment with history.
core::Time history_of(Inputs inputs);

inline Envelope envelope_of(const core::InputInfo& input, const void* event) {
  return load<Envelope>(event, input.event_size - sizeof(Envelope));
}
inline void seal(const core::InputInfo& input, void* event, const Envelope& envelope) {
  store(event, input.event_size - sizeof(Envelope), envelope);
}

/// Declared inputs, each with an envelope, and then the input of spans.
class EnvelopedInputs {
 public:
  EnvelopedInputs(Inputs declared, core::Time history);
  EnvelopedInputs(const EnvelopedInputs&) = delete;
  EnvelopedInputs& operator=(const EnvelopedInputs&) = delete;

  std::vector<core::InputInfo> inputs;

 private:
  std::string span_name_;
  std::deque<std::vector<core::FieldInfo>> fields_;
};

/// The other way: the same structs, with only the fields and inputs that the queries declare.
std::vector<core::InputInfo> declared_inputs(Inputs inputs);

}  // namespace eplc::host::revision
