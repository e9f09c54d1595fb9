#include "runtime/host/revision/register.h"

#include <algorithm>

#include "runtime/host/text/words.h"

namespace eplc::host::revision {
namespace {

/// Ids mostly count up, so each hundred gets buckets side by side, which saves most misses of the cache.
std::size_t hash_of_id(std::string_view id) {
  const std::size_t stem = id.size() - std::min<std::size_t>(id.size(), 2);
  std::size_t ending = 0;
  for (const unsigned char letter : id.substr(stem)) ending = (10 * ending) + letter;
  return std::hash<std::string_view>()(id.substr(0, stem)) + ending;
}

}  // namespace

Line line_of(const RowParser::Row& row) {
  Line line{row.event.value(), Edit::insert, row.id ? std::optional(row.id->text) : std::nullopt};
  if (!row.kind || is_one_of(row.kind->text, {"insert", ""})) return line;
  line.edit = is_one_of(row.kind->text, {"replace"}) ? Edit::replace : Edit::erase;
  if (is_one_of(row.kind->text, {"replace", "delete"})) return line;
  throw TextFault{row.kind->where, "a line of kind " + quote(row.kind->text) + " cannot be input",
                  "the kinds are insert, replace and delete"};
}

TextFault Objection::in(const RowParser::Row& row, const char* line) const {
  const char* where = part == Part::time ? row.time_text : row.id ? row.id->where : nullptr;
  return {where != nullptr ? where : line, message, hint};
}

Register::Register(Inputs inputs, std::optional<core::Time> start)
    : inputs_(inputs), history_(history_of(inputs)), fixed_start_(start), start_(start) {}

void Register::pass(core::Time now) {
  horizon_ = std::max(horizon_, before(now, history_));
  while (!rows_.empty() && rows_.begin()->first.first < horizon_) {
    fix(rows_.begin()->first.first);
    forget(rows_.begin());
  }
}

std::pair<const Register::Row*, std::size_t> Register::find(const Line& line) const {
  const std::size_t hash = hash_of_id(line.id.value());
  std::pair<const Row*, std::size_t> found{nullptr, 0};
  for (const Row* row = by_id_[hash & (by_id_.size() - 1)]; row != nullptr; row = row->next) {
    if (row->hash == hash && row->id == line.id && (line.event.input == kClockOnly || line.event.input == row->input))
      found = {row, found.second + 1};
  }
  return found;
}

std::optional<Objection> Register::check(const Line& line) const {
  if (line.event.time < horizon_) {
    const std::string age = std::to_string(horizon_ + history_ - line.event.time);
    return Objection{Objection::Part::time,
                     "time " + std::to_string(line.event.time) + " is " + age + " ms back, older than the history of " +
                         std::to_string(history_) + " ms",
                     "admit the line with --history " + age};
  }
  if (line.edit != Edit::insert) return check_revision(line);
  if (!line.id || line.event.input == kClockOnly) return std::nullopt;
  const auto [row, count] = find(line);
  if (count == 0) return std::nullopt;
  return Objection{Objection::Part::id,
                   "id " + quote(*line.id) + " is taken by the row at time " + std::to_string(row->key.first),
                   R"(give each row of a stream its own id, or revise that one with "kind":"replace")"};
}

std::optional<Objection> Register::check_revision(const Line& line) const {
  if (!line.id)
    return Objection{Objection::Part::id, R"(a revision needs the "id" of the row that it revises)",
                     "a stream with a field of that name needs a log, whose lines have it beside the event"};
  const auto [row, count] = find(line);
  const std::string id = "id " + quote(*line.id);
  if (count == 0) {
    const std::string of = line.event.input == kClockOnly ? "" : std::string(" of ") + inputs_[line.event.input].name;
    return Objection{Objection::Part::id, "no row" + of + " has the " + id,
                     "it has not come, was deleted, or is older than the history"};
  }
  if (count > 1) return Objection{Objection::Part::id, "several streams have the " + id, R"(name the "stream")"};
  if (row->key.first == line.event.time) return std::nullopt;
  return Objection{Objection::Part::time,
                   "the row with " + id + " has the time " + std::to_string(row->key.first) + ", not " +
                       std::to_string(line.event.time),
                   "a revision repeats the original time; to move a row, delete it and insert it again"};
}

void Register::take(const Line& line, const Give& give) {
  Key key{line.event.time, 0};
  if (line.edit != Edit::insert) {
    key = find(line).first->key;
    const auto row = rows_.find(key);
    reader_.begin(bytes_of(row->second.fields));
    const std::uint32_t input = row->second.input;
    give_row({key.first, input, reader_.take_event(inputs_[input])}, {key.first, key.second, true}, give);
    forget(row);
  }
  const bool adds = line.edit != Edit::erase && line.event.input != kClockOnly;
  if (line.edit == Edit::insert && adds) key.second = next_rank(line);
  if (adds && line.id) remember({key, line.event.input, std::string(*line.id), std::string(encode(line.event))});
  if (line.edit == Edit::insert && !(adds && line.id)) fix(key.first);
  if (!start_) start_ = first();
  if (!fixed_start_ && first() && first() != start_) give_span({*(start_ = first()), 0, false, true}, give);
  if (adds) give_row(line.event, {key.first, key.second}, give);
}

/// Without any row, the clock ends where it began.
void Register::end(const Give& give) {
  const core::Time start = fixed_start_.value_or(first().value_or(0));
  const core::Time last = std::max(last_fixed_, rows_.empty() ? INT64_MIN : rows_.rbegin()->first.first);
  give_span({start, std::max(start, last), start == start_.value_or(start), false}, give);
}

/// A row of an earlier millisecond comes after all that its file has had there.
std::uint64_t Register::next_rank(const Line& line) {
  if (line.event.time > latest_) count_ = 0;
  latest_ = std::max(latest_, line.event.time);
  const std::uint32_t order = line.event.time == latest_ ? count_++ : most_;
  most_ = std::max(most_, order + 1);
  return std::uint64_t{line.file} << 32 | order;
}

void Register::remember(Row row) {
  row.hash = hash_of_id(row.id);
  const Key key = row.key;
  link(rows_.emplace_hint(rows_.end(), key, std::move(row))->second);
  if (2 * rows_.size() <= by_id_.size()) return;
  by_id_.assign(2 * by_id_.size(), nullptr);
  for (auto& each : rows_) link(each.second);
}

void Register::link(Row& row) { row.next = std::exchange(by_id_[row.hash & (by_id_.size() - 1)], &row); }

void Register::forget(Rows::iterator row) {
  Row** entry = &by_id_[row->second.hash & (by_id_.size() - 1)];
  while (*entry != &row->second) entry = &(*entry)->next;
  *entry = row->second.next;
  rows_.erase(row);
}

void Register::fix(core::Time time) {
  first_fixed_ = std::min(first_fixed_, time);
  last_fixed_ = std::max(last_fixed_, time);
}

std::optional<core::Time> Register::first() const {
  const core::Time time = std::min(first_fixed_, rows_.empty() ? core::kNever : rows_.begin()->first.first);
  return time != core::kNever ? std::optional(time) : std::nullopt;
}

std::string_view Register::encode(const Event& event) {
  const core::InputInfo& input = inputs_[event.input];
  event_.resize(input.event_size / sizeof(std::uint64_t));
  std::memcpy(event_.data(), event.fields, input.event_size);
  seal(input, event_.data(), {0, 0, false, true});
  writer_.clear();
  script::transfer_fields(writer_, fields_of(input), event_.data());
  return text_in(writer_.written());
}

void Register::give_row(const Event& event, const Envelope& envelope, const Give& give) {
  const core::InputInfo& input = inputs_[event.input];
  event_.resize(input.event_size / sizeof(std::uint64_t));
  std::memcpy(event_.data(), event.fields, input.event_size);
  seal(input, event_.data(), envelope);
  give({event.time, event.input, event_.data()});
}

void Register::give_span(Span span, const Give& give) const { give({span.start, inputs_.size - 1, &span}); }

void Register::save(Encoder& out) const {
  out(horizon_, first_fixed_, last_fixed_, start_.value_or(core::kNever), latest_, count_, most_, rows_.size());
  for (const auto& [key, row] : rows_) out(key.first, key.second, row.input, row.id, row.fields);
}

void Register::restore(Decoder& in) {
  core::Time start = 0;
  in(horizon_, first_fixed_, last_fixed_, start, latest_, count_, most_);
  if (start != core::kNever) start_ = start;
  for (std::uint64_t left = in.number(); left > 0; --left) {
    Key key;
    in(key.first, key.second);
    remember(Row{key, in.number<std::uint32_t>(), in.text(), in.text()});
  }
}

}  // namespace eplc::host::revision
