#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "runtime/core/archive.h"
#include "runtime/host/adaptive/cost_model.h"

namespace eplc::host::adaptive {

/// The size of values that a codec does not take.
inline constexpr double kUnsuited = 1e12;

/// Keeps the cheapest codec for each column. It tries the codecs again when a column's size shifts, when the bandwidth
/// does, and otherwise as often as `Conditions::trial_share` pays for. It reads no clock, so a replay chooses alike.
class Selector {
 public:
  /// The bytes for each row that a codec makes of a sample.
  using Trial = std::function<double(const bulk::Codec&)>;

  Selector(const std::vector<core::FieldType>& types, bulk::Codecs codecs, const bulk::Codec* fixed);

  /// Null returns to choosing.
  void fix(const bulk::Codec* codec);

  /// Before a batch of `rows`.
  void choose(std::size_t index, const Conditions& conditions, std::size_t rows, const Trial& trial);
  const bulk::Codec& codec(std::size_t column) const { return *columns_[column].codec; }

  /// After it.
  void record(std::size_t index, double bytes_per_row);
  void record_copy(std::size_t column) { columns_[column].is_copy = true; }

  /// Of a row like those of the last batch.
  Cost cost(const Conditions& conditions) const;

  void archive(core::Archive& archive);

 private:
  struct Column {
    core::FieldType type;
    const bulk::Codec* codec;
    bool is_copy = false;
    /// In the last batch, and in the first after the last trial; negative before that.
    double bytes = 0;
    double usual_bytes = -1;
    /// The conditions of the last trial, and the nanoseconds that it has yet to be paid off with.
    double bytes_per_s = 0;
    bool eager = false;
    double debt = 0;
  };

  void hold_trial(Column& column, const Conditions& conditions, std::size_t rows, const Trial& trial) const;
  void archive_codec(core::Archive& archive, const bulk::Codec*& codec) const;

  bulk::Codecs codecs_;
  const bulk::Codec* fixed_;
  std::vector<Column> columns_;
};

}  // namespace eplc::host::adaptive
