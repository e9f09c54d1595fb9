#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/link/script_io.h"
#include "runtime/host/revision/envelope.h"
#include "runtime/host/store/coding.h"
#include "runtime/host/text/row_parser.h"

namespace eplc::host::revision {

enum class Edit : std::uint8_t { insert, replace, erase };

/// A line of input.
struct Line {
  /// With the time that the line gives. An `erase` needs no fields, and may name no stream.
  Event event{};
  Edit edit = Edit::insert;
  std::optional<std::string_view> id;
  /// Rows of one millisecond keep the order of their files.
  std::uint32_t file = 0;
};

/// Throws `TextFault` if its kind is none of input.
Line line_of(const RowParser::Row& row);

/// Why a line cannot be taken, and which part of it is at fault.
struct Objection {
  enum class Part : std::uint8_t { time, id };
  Part part;
  std::string message;
  std::string hint;

  /// `line` is where the row's text begins.
  TextFault in(const RowParser::Row& row, const char* line) const;
};

/// The rows that can still be revised, by their ids. It turns lines into the events that a `Reviser` takes.
class Register {
 public:
  /// Gets each event, with its envelope. Its `time` is for the caller to set.
  using Give = std::function<void(Event)>;

  /// `inputs` have envelopes. With a `start`, the clock begins there whatever the rows are.
  Register(Inputs inputs, std::optional<core::Time> start);
  Register(const Register&) = delete;
  Register& operator=(const Register&) = delete;

  /// The clock has come to `now`, so rows that are older than the history are forgotten.
  void pass(core::Time now);
  /// Nothing earlier can be revised or inserted.
  core::Time horizon() const { return horizon_; }

  std::optional<Objection> check(const Line& line) const;
  /// Takes a line to which there is no objection.
  void take(const Line& line, const Give& give);
  /// Gives the last event.
  void end(const Give& give);

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  /// A time and a rank.
  using Key = std::pair<core::Time, std::uint64_t>;
  struct Row {
    Key key;
    std::uint32_t input;
    std::string id;
    /// As in a script.
    std::string fields;
    /// Of its id; and the next row of its bucket.
    std::size_t hash = 0;
    Row* next = nullptr;
  };
  using Rows = std::map<Key, Row>;

  /// The rows with the line's id that are of its stream, if it names one; one of them, and how many.
  std::pair<const Row*, std::size_t> find(const Line& line) const;
  std::optional<Objection> check_revision(const Line& line) const;
  std::uint64_t next_rank(const Line& line);
  void remember(Row row);
  void link(Row& row);
  void forget(Rows::iterator row);
  void fix(core::Time time);
  std::string_view encode(const Event& event);
  void give_row(const Event& event, const Envelope& envelope, const Give& give);
  void give_span(Span span, const Give& give) const;
  /// The earliest time that stands.
  std::optional<core::Time> first() const;

  Inputs inputs_;
  const core::Time history_;
  const std::optional<core::Time> fixed_start_;
  core::Time horizon_ = INT64_MIN;
  Rows rows_;
  /// Buckets by id, a power of two of them. Chained through the rows, they cost a row no second allocation.
  std::vector<Row*> by_id_ = std::vector<Row*>(16);
  /// The first and last times of the lines that can no longer be taken back.
  core::Time first_fixed_ = core::kNever;
  core::Time last_fixed_ = INT64_MIN;
  /// The start that the fragment has.
  std::optional<core::Time> start_;
  /// The latest time of a row, how many rows have had it, and the most that any millisecond has had.
  core::Time latest_ = INT64_MIN;
  std::uint32_t count_ = 0;
  std::uint32_t most_ = 0;

  script::Writer writer_;
  script::Reader reader_;
  std::vector<std::uint64_t> event_;
};

}  // namespace eplc::host::revision
