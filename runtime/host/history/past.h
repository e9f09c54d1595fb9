#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "runtime/host/history/cursor.h"

namespace eplc::host::history {

/// Times from `from` up to, and without, `until`.
struct Range {
  core::Time from = kAlways;
  core::Time until = core::kNever;
};

/// A source whose first events have been looked at.
struct BegunInput {
  std::unique_ptr<BatchSource> source;
  Batches first;
};

struct PastOptions {
  /// The inputs that take the kept stream of their name, and which of its rows.
  std::vector<std::pair<std::uint32_t, Range>> streams;
  /// For all events, and for the clock.
  Range range;
  /// At the end of the file, waits for more.
  bool follows = false;
};

/// The rows of kept streams, in the order in which they were written; and those of other input, each after the kept
/// ones of its time. Without such input, the clock then goes on as far as that of the history has.
class Past final : public BatchSource {
 public:
  Past(Inputs inputs, Database file, PastOptions options, BegunInput other = {});

  Batches read_batches() override;
  std::vector<std::string> warnings() const override;

 private:
  struct Lane {
    /// Absent for the other input.
    std::optional<Cursor> cursor;
    std::string stream;
    core::Time until = core::kNever;
    std::int64_t end_row = 0;
    Batch rest{};
    bool is_past_its_end = false;

    /// Where a row stands among all.
    std::pair<core::Time, std::int32_t> place(std::uint32_t row) const {
      return {rest.times[row], cursor ? cursor->turns()[rest.first + row] : INT32_MAX};
    }
  };

  bool look_at_file();
  void refill(Lane& lane);
  void merge();
  bool move_clock();

  const Inputs inputs_;
  const Database file_;
  PastOptions options_;
  BegunInput other_;
  std::deque<Lane> lanes_;
  core::Time reached_ = kAlways;
  /// The time of the last event that was given.
  core::Time clock_ = kAlways;
  std::vector<Batch> batches_;
};

}  // namespace eplc::host::history
