#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "ir/graph.h"

// What is known of a program's input, and what follows from it for each operator. The system file declares, the
// optimizer infers, and placement decides.
namespace eplc::ir {

struct DeclaredRange {
  double low = 0;
  double high = 0;
};

/// Promises about one field of a source.
struct FieldLimits {
  /// Distinct values, of which null is one.
  std::optional<std::uint32_t> keys;
  /// Bytes of a string, and elements of a list.
  std::optional<std::uint32_t> length;
  std::optional<std::uint32_t> items;
  std::optional<DeclaredRange> range;
  /// Its values are multiples of this.
  std::optional<double> scale;
  /// Not a promise but a permission: a link may move a value by this much, or by this share of itself.
  std::optional<double> max_error;
  std::optional<double> max_share;
  /// It tells this many devices apart, each of which sees only its own `keys`.
  std::optional<std::uint32_t> devices;
};

struct SourceLimits {
  /// An estimate for costs, never a limit.
  double rate_hz = 1;
  /// No t seconds hold more than `burst + max_rate_hz * t` events.
  std::optional<double> max_rate_hz;
  std::uint32_t burst = 1;
};

/// The room that an operator of a statement gets on a microcontroller where no bound can be inferred.
struct StatementLimits {
  std::optional<std::uint32_t> rows;
  std::optional<std::uint32_t> keys;
  /// Bytes of a string or list.
  std::optional<std::uint32_t> length;
  /// The share of rows that its filters pass: an estimate for costs, never a limit.
  std::optional<double> passes;
};

struct Declarations {
  /// For every `Source`.
  std::map<NodeId, SourceLimits> sources;
  std::map<ColumnId, FieldLimits> fields;
  std::map<StatementId, StatementLimits> statements;
};

/// Which end of each assumption's range a figure is computed from.
enum class Outlook : std::uint8_t { mean, low, high };

/// How often each operation runs, by its name in `targets/instructions.json`: `filter`, `multiply.double`.
struct Work {
  std::map<std::string, double> counts;

  Work() = default;
  explicit Work(std::string operation, double times = 1) : counts{{std::move(operation), times}} {}

  Work& operator+=(const Work& more) {
    for (const auto& [operation, times] : more.counts) counts[operation] += times;
    return *this;
  }
  friend Work operator+(Work a, const Work& b) { return a += b; }
  friend Work operator*(Work work, double factor) {
    for (auto& [operation, times] : work.counts) times *= factor;
    return work;
  }
};

/// One row with its time, under each of the link codecs: plain, light and strong.
using RowBytes = std::array<double, 3>;

/// What an operator delivered each second while a sample ran through it.
struct Measured {
  double inserts = 0;
  double removes = 0;
  double deliveries = 0;
  /// What one row more would have added to each.
  double resolution = 0;
  /// Nothing if there was no row.
  std::optional<RowBytes> row_bytes;
};

/// For the operators that only sampled sources feed. Indexed by `Outlook`.
using Measurements = std::map<NodeId, std::array<Measured, 3>>;

/// The expected load of one operator.
struct Estimate {
  /// What it delivers each second. Deliveries include ticks.
  double inserts = 0;
  double removes = 0;
  double deliveries = 0;
  /// They come at even intervals.
  bool regular = false;
  /// Of its output.
  double row_values = 0;
  RowBytes row_bytes{};
  /// Each second: the events that a source takes, and what the operator does.
  double events = 0;
  Work work;
  /// The seconds of a processor that the user has stated, in place of `work`.
  double busy = 0;
  /// Its state where memory grows on demand.
  double state_bytes = 0;
  /// Its rates rest on an assumed selectivity, size or number of keys, here or upstream.
  bool assumed = false;
  /// Its rates and `row_bytes` come from a sample.
  bool measured = false;
};

/// Indexed by `Outlook`.
using Estimates = std::array<Table<NodeId, Estimate>, 3>;

struct Step {
  std::uint32_t rows = 0;
  /// Of all their strings and lists.
  std::uint32_t text_bytes = 0;
};

/// The worst case of one operator, as a microcontroller must provide for it.
struct Room {
  /// If not empty, there is no bound: this says why, and what to declare.
  std::string unbounded;
  Capacity capacity;
  /// Without strings and lists, which all operators of a device keep in one pool.
  std::uint64_t ram_bytes = 0;
  TextCapacity text;
  /// What one event or timer makes it deliver, which a receiver holds whole; nothing if that has no bound.
  std::optional<Step> step;
};

struct Bounds {
  Table<NodeId, Room> rooms;
  /// Partitions open at once. Without a bound it is 0, and the operators of the context are unbounded too.
  Table<ContextId, std::uint32_t> partitions;
};

}  // namespace eplc::ir
