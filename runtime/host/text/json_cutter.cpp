#include "runtime/host/text/json_cutter.h"

#include <algorithm>

#include "runtime/host/text/json_scanner.h"

namespace eplc::host {
namespace {

/// The columns of a log's envelope.
enum EnvelopeColumn : std::uint8_t { kStreamColumn = 1, kTimeColumn, kEventColumn };

constexpr int kDeepestOrdinary = 32;

const std::vector<FieldTree>& no_fields() {
  static const std::vector<FieldTree> none;
  return none;
}

constexpr bool opens_compound(char mark) { return (mark | 0x20) == '{'; }
constexpr bool closes_compound(char mark) { return (mark | 0x20) == '}'; }

}  // namespace

JsonCutter::JsonCutter(Inputs inputs, const Schema& schema)
    : inputs_(inputs), envelope_(no_fields()), top_(&envelope_), time_column_(kTimeColumn) {
  for (const std::vector<FieldTree>& fields : schema) sheets_.emplace_back(fields);
  const auto add = [&](const char* name, JsonKey::Role role) {
    envelope_.keys().add(name, {envelope_.add_column({}), role}, JsonScope::Near::other_key);
  };
  add("stream", JsonKey::Role::value);
  add("time", JsonKey::Role::value);
  add("event", JsonKey::Role::event);
  add("kind", JsonKey::Role::unusual);
}

JsonCutter::JsonCutter(Inputs inputs, const Schema& schema, std::uint32_t input, const std::string& time_key)
    : JsonCutter(inputs, schema) {
  input_ = input;
  top_ = &sheets_[input];
  time_column_ = time_key.empty() ? 0 : top_->keys().claim(time_key, top_->add_column({}));
}

EPLC_INLINE bool JsonCutter::is_blank_after(Mark mark) const {
  const char* at = text_ + mark[0] + 1;
  while (*at == ' ') ++at;
  return at == text_ + mark[1];
}

/// Returns the mark after the value.
EPLC_INLINE JsonCutter::Mark JsonCutter::cut_value(Mark before, JsonKey key, std::int32_t* row) {
  const std::int32_t to = before[1];
  if (EPLC_UNLIKELY(key.role != JsonKey::Role::value || opens_compound(text_[to])))
    return cut_compound(before, key, row);
  const std::int32_t from = *before + static_cast<int>(text_[*before + 1] == ' ');
  // A value that is not read goes to column 0, since a branch would be as hard to predict as the order of keys.
  std::int32_t* cell = row + (2 * key.column);
  if (EPLC_UNLIKELY(std::min(static_cast<std::uint32_t>(cell[1]), key.column) != 0)) return nullptr;
  cell[0] = from;
  cell[1] = to;
  return before + 1;
}

bool JsonCutter::cut(const char* text, const Marks& marks) {
  text_ = text;
  lines_.clear();
  envelope_.clear();
  for (JsonSheet& sheet : sheets_) sheet.clear();

  // No walk passes a line break, so none needs another bound.
  Mark last_break = marks.end() - 1;
  while (last_break >= marks.begin() && !is_line_break(text[*last_break])) --last_break;
  Mark before = marks.begin() - 1;
  while (before < last_break && is_blank_after(before)) {
    const Mark after = is_line_break(text[before[1]]) ? before + 1 : cut_line(before + 1, last_break);
    if (after == nullptr) break;
    before = after;
  }
  lines_.push_back({*before + 1, kClockOnly});
  return before < last_break || marks.found.stopped;
}

/// Returns the line's break, as do the two below.
EPLC_INLINE JsonCutter::Mark JsonCutter::cut_line(Mark opening, Mark last_break) {
  top_row_ = top_->next_row();
  const LineShape* shape = shapes_.find(text_, opening, last_break);
  const Mark end = shape != nullptr ? cut_as(*shape, opening) : walk_line(opening);
  if (end == nullptr) return nullptr;
  top_->add_row();
  if (has_event_row()) sheets_[input_].add_row();
  lines_.push_back({opening[-1] + 1, input_});
  return end;
}

EPLC_INLINE JsonCutter::Mark JsonCutter::cut_as(const LineShape& shape, Mark opening) {
  input_ = shape.input;
  shape.top_cells.copy(opening, top_row_);
  if (has_event_row()) shape.event_cells.copy(opening, sheets_[input_].next_row());
  return opening + shape.break_mark;
}

JsonCutter::Mark JsonCutter::walk_line(Mark opening) {
  depth_ = 0;
  postponed_ = nullptr;
  decisive_.clear();
  Mark closing = text_[*opening] == '{' ? cut_object(opening, top_->keys(), top_row_) : nullptr;
  if (closing != nullptr && top_ == &envelope_) closing = finish_log_line(opening, closing);
  if (closing == nullptr || !is_blank_after(closing) || !is_line_break(text_[closing[1]])) return nullptr;
  if (shapes_.wants_more()) remember_shape(opening, closing + 1);
  return closing + 1;
}

void JsonCutter::remember_shape(Mark opening, Mark line_break) {
  if (has_event_row()) decisive_.push_back(std::upper_bound(opening, line_break, top_row_[2 * kStreamColumn]) - 1);
  LineShape shape(text_, opening, line_break, decisive_);
  shape.input = input_;
  for (std::size_t column = 1; column < top_->columns().size(); ++column) {
    if (top_ != &envelope_ || column == kTimeColumn) shape.top_cells.add(opening, line_break, top_row_, column);
  }
  for (std::size_t column = 1; has_event_row() && column < sheets_[input_].columns().size(); ++column) {
    shape.event_cells.add(opening, line_break, sheets_[input_].next_row(), column);
  }
  shapes_.add(std::move(shape));
}

EPLC_INLINE JsonCutter::Mark JsonCutter::finish_log_line(Mark opening, Mark closing) {
  const auto has = [&](EnvelopeColumn column) { return top_row_[(2 * column) + 1] != 0; };
  if (!has(kEventColumn)) {
    input_ = kClockOnly;
    return has(kTimeColumn) && closing == opening + 2 ? closing : nullptr;
  }
  return has(kStreamColumn) && (postponed_ == nullptr || cut_event(postponed_) != nullptr) ? closing : nullptr;
}

/// Returns the closing mark, as do the three below.
JsonCutter::Mark JsonCutter::cut_object(Mark opening, JsonScope& keys, std::int32_t* row) {
  if (text_[opening[1]] == '}') return is_blank_after(opening) ? opening + 1 : nullptr;
  for (Mark mark = opening;;) {
    const JsonKey key = keys.find(text_ + mark[0] + 1, static_cast<std::size_t>(mark[1] - mark[0]));
    if (EPLC_UNLIKELY(key.role == JsonKey::Role::unusual)) return nullptr;
    mark = cut_value(mark + 1, key, row);
    if (EPLC_UNLIKELY(mark == nullptr)) return nullptr;
    if (text_[*mark] != ',') return text_[*mark] == '}' ? mark : nullptr;
  }
}

JsonCutter::Mark JsonCutter::cut_array(Mark opening, std::int32_t* row) {
  if (text_[opening[1]] == ']' && is_blank_after(opening)) return opening + 1;
  Mark mark = opening;
  do {
    mark = cut_value(mark, {}, row);
  } while (mark != nullptr && text_[*mark] == ',');
  return mark != nullptr && text_[*mark] == ']' ? mark : nullptr;
}

JsonCutter::Mark JsonCutter::cut_event(Mark opening) {
  if (top_row_[(2 * kStreamColumn) + 1] == 0) return skip_compound(postponed_ = opening);
  input_ = named_input();
  if (input_ == kClockOnly) return nullptr;
  JsonSheet& sheet = sheets_[input_];
  return cut_object(opening, sheet.keys(), sheet.next_row());
}

JsonCutter::Mark JsonCutter::skip_compound(Mark opening) const {
  int depth = 0;
  for (Mark mark = opening; !is_line_break(text_[*mark]); ++mark) {
    depth += static_cast<int>(opens_compound(text_[*mark])) - static_cast<int>(closes_compound(text_[*mark]));
    if (depth == 0) return mark;
  }
  return nullptr;
}

JsonCutter::Mark JsonCutter::cut_compound(Mark before, JsonKey key, std::int32_t* row) {
  const Mark opening = before + 1;
  const char bracket = text_[*opening];
  if (!opens_compound(bracket)) {
    const std::string_view value = between(text_ + *before + 1, text_ + *opening);
    decisive_.push_back(before);
    return key.role == JsonKey::Role::object && (value == "null" || value == " null") ? opening : nullptr;
  }
  if (!is_blank_after(before) || (bracket == '[' && key.role != JsonKey::Role::value)) return nullptr;
  if (++depth_ > kDeepestOrdinary) return nullptr;
  const Mark closing = bracket == '[' ? cut_array(opening, row)
                       : key.role == JsonKey::Role::event
                           ? cut_event(opening)
                           : cut_object(opening, key.members != nullptr ? *key.members : unread_keys_, row);
  --depth_;
  std::int32_t* cell = row + (2 * key.column);
  if (closing == nullptr || !is_blank_after(closing) || (key.column != 0 && cell[1] != 0)) return nullptr;
  cell[0] = *opening - 1;
  cell[1] = *closing + 1;
  return closing + 1;
}

/// `kClockOnly` if there is no such input.
EPLC_INLINE std::uint32_t JsonCutter::named_input() {
  const char* at = text_ + top_row_[2 * kStreamColumn] + 1;
  const std::string_view text = between(at, text_ + top_row_[(2 * kStreamColumn) + 1]);
  if (const std::uint32_t* known = stream_names_.find(at, text.size())) return *known;
  Arena memory;
  try {
    JsonScanner json(at, memory);
    const auto input = json.peek() == '"' ? find_input(inputs_, json.scalar().text) : std::nullopt;
    if (input) stream_names_.add(at, text.size(), *input);
    return input.value_or(kClockOnly);
  } catch (const TextFault&) {
    return kClockOnly;
  }
}

}  // namespace eplc::host
