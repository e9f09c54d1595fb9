#include "runtime/host/revision/reader.h"

#include <algorithm>

#include "runtime/host/text/text_format.h"
#include "runtime/host/text/words.h"

namespace eplc::host::revision {
namespace {

constexpr std::size_t kEventsAtOnce = 4096;

/// Where a parser puts the cells `id` and `kind` of CSV: after the event.
struct RevisionCells {
  eplc_text id;
  eplc_text kind;
  bool lacks_id;
  bool lacks_kind;
};

bool has_cell(std::string_view line, std::string_view name) {
  for (std::size_t at = 0, end = 0; at < line.size(); at = end + 1) {
    end = std::min(line.find_first_of(",;\t|\"", at), line.size());
    if (same_name(trim(line.substr(at, end - at)), name)) return true;
  }
  return false;
}

/// Whether the text is CSV with the columns `id` and `kind`, neither of which is a field of its stream.
bool has_revision_columns(TextFile& text, Fields fields) {
  const auto is_ours = [](const core::FieldInfo& field) {
    return field.parent < 0 && (same_name(field.name, "id") || same_name(field.name, "kind"));
  };
  if (std::any_of(fields.begin(), fields.end(), is_ours) || (text.empty() && !text.extend())) return false;
  constexpr int kMostTitles = 20;
  const char* at = text.begin();
  for (int n = 0; n < kMostTitles && at != text.end() && *at != '{'; ++n, at = skip_line_break(end_of_line(at))) {
    const std::string_view line = between(at, end_of_line(at));
    if (has_cell(line, "id") && has_cell(line, "kind")) return true;
  }
  return false;
}

void add_revision_columns(core::InputInfo& input, std::vector<core::FieldInfo>& fields) {
  fields.assign(input.fields, input.fields + input.field_count);
  const auto add = [&](const char* name, std::uint32_t offset, std::uint32_t null_offset) {
    fields.push_back({name, core::FieldType::string, false, false, true, -1, input.event_size + offset,
                      input.event_size + null_offset});
  };
  add("id", offsetof(RevisionCells, id), offsetof(RevisionCells, lacks_id));
  add("kind", offsetof(RevisionCells, kind), offsetof(RevisionCells, lacks_kind));
  input.fields = fields.data();
  input.field_count = static_cast<std::uint32_t>(fields.size());
  input.event_size += sizeof(RevisionCells);
}

void take_revision_columns(RowParser::Row& row, const core::InputInfo& input, const char* line) {
  const auto cells = load<RevisionCells>(row.event->fields, input.event_size - sizeof(RevisionCells));
  if (!cells.lacks_id) row.id = Token{trim({cells.id.data, cells.id.size}), line};
  if (!cells.lacks_kind) row.kind = Token{trim({cells.kind.data, cells.kind.size}), line};
}

}  // namespace

Reader::Reader(Inputs inputs, InputOptions options)
    : inputs_(inputs),
      options_(std::move(options)),
      register_(inputs, options_.start),
      give_([this](Event event) { give(event); }),
      block_(inputs) {
  if (options_.lateness > 0) sorter_.emplace(inputs, options_.lateness);
}

void Reader::add(const std::string& stream, TextFile opened) {
  Text& text = texts_.emplace_back(std::move(opened));
  text.number = static_cast<std::uint32_t>(texts_.size() - 1);
  text.inputs = declared_inputs(inputs_);
  const std::optional<std::uint32_t> input =
      stream.empty() && text.inputs.size() == 1 ? 0 : find_input(view_of(text.inputs), stream);
  if (input && has_revision_columns(text.file, fields_of(text.inputs[*input])))
    add_revision_columns(text.inputs[*input], text.fields);
  text.parser = choose_format(view_of(text.inputs), stream, text.file, options_)();
  text.parser->takes_revisions = true;
}

Batches Reader::read() {
  for (;;) {
    if (failure_) std::rethrow_exception(failure_);
    if (has_ended_) return {};
    block_.clear();
    try {
      fill();
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    // The fragment corrects its results when its clock next moves, and more input may be long in coming.
    if (std::exchange(has_revised_, false)) block_.add({clock_, kClockOnly, nullptr});
    sorted_ = sorter_ ? sorter_->sort(block_.batches(), has_ended_) : Parcel{block_.batches(), nullptr};
    if (sorted_.batches.size > 0) return sorted_.batches;
  }
}

/// It waits for a text only while it has nothing to give.
void Reader::fill() {
  while (block_.size() < kEventsAtOnce) {
    Text* next = nullptr;
    for (Text& text : texts_) {
      if (!text.row && !text.has_ended && !fetch(text, block_.size() == 0)) return;
      if (text.row && (next == nullptr || text.latest < next->latest)) next = &text;
    }
    if (next == nullptr) {
      has_ended_ = true;
      turn_ = clock_;
      if (lines_ > 0) register_.end(give_);
      return;
    }
    take(*next);
  }
}

/// False if it would have to wait.
bool Reader::fetch(Text& text, bool may_wait) try {
  TextFile& file = text.file;
  for (text.parser->block.memory.reset();;) {
    RowParser::Row row = file.empty() ? RowParser::Row{} : text.parser->read_whole_row(file.begin(), file.end());
    if (row.event) {
      if (!text.fields.empty()) take_revision_columns(row, text.inputs[row.event->input], file.begin());
      text.parser->habits.has_rows = true;
      text.latest = std::max(text.latest, row.event->time);
      text.row = row;
      return true;
    }
    if (row.end != nullptr) {
      file.consume(skip_line_break(row.end));
      continue;
    }
    file.refuse_long_row();
    if (file.extend(may_wait)) continue;
    if (!may_wait) return false;
    if (!file.empty()) throw TextFault{file.begin(), "a quote in this row is never closed"};
    return text.has_ended = true;
  }
} catch (const TextFault& fault) {
  throw text.file.diagnose(fault);
}

void Reader::take(Text& text) try {
  Line line = line_of(*text.row);
  line.file = text.number;
  clock_ = std::max(clock_, line.event.time);
  register_.pass(clock_);
  const bool is_timely = line.edit == Edit::insert && clock_ - line.event.time <= options_.lateness;
  admit(text, line, is_timely);
  turn_ = is_timely ? line.event.time : clock_;
  has_revised_ |= !is_timely;
  register_.take(line, give_);
  if (is_timely && line.event.input == kClockOnly) give(line.event);
  const char* next = skip_line_break(std::exchange(text.row, std::nullopt)->end);
  ++lines_;
  bytes_ += next - text.file.begin();
  text.file.consume(next);
} catch (const TextFault& fault) {
  throw text.file.diagnose(fault);
}

/// A row within the lateness is sorted into place, so it needs no history.
void Reader::admit(const Text& text, const Line& line, bool is_timely) const {
  if (options_.start && line.event.time < *options_.start)
    text.parser->refuse_early(line.event.time, text.row->time_text);
  if (is_timely && line.event.time < register_.horizon()) return;
  if (const std::optional<Objection> objection = register_.check(line))
    throw objection->in(*text.row, text.file.begin());
}

void Reader::give(Event event) {
  event.time = turn_;
  if (event.input != kClockOnly && block_.table(event.input).layout().has_views()) {
    char* fields = block_.memory.copy(event.fields, inputs_[event.input].event_size);
    block_.memory.own_views(fields_of(inputs_[event.input]), fields);
    event.fields = fields;
  }
  block_.add(event);
}

std::vector<std::string> Reader::warnings() const {
  std::vector<std::string> all;
  for (const Text& text : texts_) {
    if (!text.parser->habits.has_rows) continue;
    for (const std::string& key : text.parser->missing_keys())
      all.push_back(describe_missing_key(text.file.name(), key));
  }
  return all;
}

}  // namespace eplc::host::revision
