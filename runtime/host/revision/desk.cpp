#include "runtime/host/revision/desk.h"

#include <algorithm>

namespace eplc::host::revision {
namespace {

enum class DeskStep : std::uint8_t { line, end };

/// What the bytes of a saved row depend on.
std::string fields_text(Inputs inputs) {
  std::string text;
  for (const core::InputInfo& input : inputs) {
    for (const core::FieldInfo& field : fields_of(input))
      text.append(field.name).append(1, static_cast<char>(field.type)).append(field.used ? "+" : "-");
    text += ';';
  }
  return text;
}

}  // namespace

Desk::Desk(Station& station, Inputs inputs, std::optional<core::Time> start)
    : station_(station), inputs_(inputs), declared_(declared_inputs(inputs)), start_(start), register_(inputs, start) {}

core::Time Desk::earliest(core::Time now) const {
  return std::max(start_.value_or(INT64_MIN), before(now, history_of(inputs_)));
}

const std::vector<Event>& Desk::take(const RecordReader& reader, const Event& event, core::Time now) try {
  Line line = line_of(reader.row());
  line.event = event;
  if (const std::optional<Objection> objection = register_.check(line))
    throw objection->in(reader.row(), reader.text().begin());
  writer_.clear();
  if (line.edit != Edit::erase && event.input != kClockOnly)
    script::transfer_fields(writer_, fields_of(declared_[event.input]), const_cast<void*>(event.fields));
  station_.ledger.step(*this, DeskStep::line, now, event.time, event.input, line.edit, line.id.has_value(),
                       line.id.value_or(""), writer_.written());
  return given_;
} catch (const TextFault& fault) {
  throw reader.text().diagnose(fault);
}

const std::vector<Event>& Desk::end(core::Time now) {
  station_.ledger.step(*this, DeskStep::end, now);
  return given_;
}

void Desk::apply(Decoder& step) {
  given_.clear();
  memory_.reset();
  const Register::Give give = [this](Event event) {
    event.fields = memory_.copy_event(inputs_[event.input], event.fields);
    given_.push_back(event);
  };
  const auto kind = step.number<DeskStep>();
  const auto now = step.number<core::Time>();
  if (kind == DeskStep::end) {
    // What idle time has closed stays closed.
    if (now > latest_) register_.take({{now, kClockOnly, nullptr}}, give);
    return register_.end(give);
  }
  Line line;
  step(line.event.time, line.event.input, line.edit);
  const auto has_id = step.number<bool>();
  if (const ByteView id = step.bytes(); has_id) line.id = text_in(id);
  reader_.begin(step.bytes());
  if (line.edit != Edit::erase && line.event.input != kClockOnly)
    line.event.fields = reader_.take_event(declared_[line.event.input]);
  register_.take(line, give);
  register_.pass(now);
  latest_ = std::max(latest_, line.event.time);
}

void Desk::save(Encoder& state) {
  state(fields_text(declared()), latest_);
  register_.save(state);
}

/// The rows of other fields are forgotten, as the fragment forgets them.
void Desk::restore(Decoder& state) {
  if (state.text() != fields_text(declared())) return;
  state(latest_);
  register_.restore(state);
}

}  // namespace eplc::host::revision
