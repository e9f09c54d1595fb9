#include "runtime/host/adaptive/controller.h"

#include <algorithm>

#include "runtime/host/adaptive/admission.h"

namespace eplc::host::adaptive {
namespace {

/// The system calls and the wake-up that a frame takes, and putting a row into its columns.
constexpr double kFrameNs = 20000;
constexpr double kGatherNs = 3;
/// Rows stop waiting for each other while that keeps every stage less busy than this.
constexpr double kEagerLoad = 0.05;
constexpr std::size_t kFewestBatchRows = 256;

}  // namespace

void Controller::sent(std::size_t rows, std::size_t calls, const Cost& row, double raw_bytes) {
  row_ = row;
  rows_ = rows;
  // Eager rows have no wait, which outweighs all else wherever the link and both ends have the time to spare.
  Cost hurried = expected();
  hurried.transmit = raw_bytes * 1e9 / conditions().bytes_per_s;
  const double load = profile_.rows_per_s * (hurried.busiest() + (kFrameNs * calls / rows)) / 1e9;
  eager_ = promises_.may_hurry && profile_.rows_per_s > 0 && load < (eager_ ? 2 : 1) * kEagerLoad;
}

Conditions Controller::conditions() const {
  Conditions conditions;
  // A link that seems faster than it is said to be has let a burst through.
  conditions.bytes_per_s =
      profile_.bytes_per_s > 0 ? std::min<double>(profile_.bytes_per_s, promises_.bytes_per_s) : promises_.bytes_per_s;
  conditions.receiver_pace = profile_.receiver_pace > 0 ? profile_.receiver_pace : 1;
  conditions.sender_pace = conditions.receiver_pace * promises_.sender_slowness;
  conditions.eager = eager_;
  return conditions;
}

std::size_t Controller::batch_rows() const {
  if (promises_.latency_s == 0) return bulk::kMostPieceRows;
  const double seconds_per_row = (row_.total() + profile_.query_ns) / 1e9;
  return std::max(rows_within(promises_.latency_s, profile_.rows_per_s, seconds_per_row, bulk::kMostPieceRows),
                  kFewestBatchRows);
}

Cost Controller::expected() const {
  Cost cost = row_;
  cost.wait =
      eager_ || profile_.rows_per_s == 0 ? 0 : std::min(1.0 / profile_.rows_per_s, promises_.latency_s / rows_) * 1e9;
  cost.compress += kGatherNs * conditions().sender_pace;
  cost.transmit += kFrameNs / rows_;
  cost.query = profile_.query_ns;
  return cost;
}

void Controller::archive(core::Archive& archive) {
  archive(profile_.bytes_per_s, profile_.receiver_pace, profile_.query_ns, profile_.rows_per_s, row_.compress,
          row_.transmit, row_.decompress, rows_, eager_);
}

}  // namespace eplc::host::adaptive
