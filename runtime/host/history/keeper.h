#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/host/batch.h"
#include "runtime/host/history/writer.h"
#include "runtime/host/printer.h"

// What a replay needs to write a history. A node has `sink.h` in its place.
namespace eplc::host::history {

/// The clock of a replay, whose events may be read on another thread than its results are taken on.
struct ReplayClock {
  std::atomic<core::Time> start{core::kNever};
  std::atomic<core::Time> now{kAlways};
};

/// Passes events on, after a reading of the clock at `start`, and notes how far they have come.
std::unique_ptr<BatchSource> clocked(Inputs inputs, std::unique_ptr<BatchSource> events,
                                     std::optional<core::Time> start, std::shared_ptr<ReplayClock> clock);

struct KeeperOptions {
  /// Empty to drop the rows that are to be kept.
  std::string file;
  /// By output; nothing for one that is for the user.
  std::vector<std::optional<Heading>> headings;
  /// Rows are committed whenever the input may keep us waiting. Otherwise the run keeps all of them or none.
  bool commits_often = false;
};

/// Takes the results that are to be kept, and passes the others on.
class Keeper final : public ResultSink {
 public:
  Keeper(Outputs outputs, KeeperOptions options, std::shared_ptr<const ReplayClock> clock, ResultSink& others);

  /// Earlier results are dropped.
  void begin_at(core::Time from) { from_ = from; }
  /// Once the input has ended in good order.
  void finish();

  void take(const eplc_result* first, std::size_t count) override;
  void flush() override;
  void cover(const eplc_coverage* coverage) override { others_.cover(coverage); }
  std::vector<std::string> warnings() const override;

 private:
  struct Kept {
    StreamWriter* stream = nullptr;
    bool has_begun = false;
  };

  void keep(const eplc_result* result);
  void commit(core::Time reached, Writer::Commit how);

  const Outputs outputs_;
  const KeeperOptions options_;
  const std::shared_ptr<const ReplayClock> clock_;
  ResultSink& others_;
  core::Time from_ = kAlways;
  std::optional<Writer> writer_;
  std::vector<Kept> kept_;
  bool is_writing_ = false;
  core::Time latest_ = kAlways;
  std::exception_ptr failure_;
};

}  // namespace eplc::host::history
