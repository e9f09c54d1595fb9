#pragma once

#include "runtime/host/link/block_reader.h"
#include "runtime/host/node/script_player.h"

namespace eplc::host {

/// Replays `--input` into a node's fragment. Of regular files only the position is journaled, and a restart reads them
/// again up to there. Rows from a pipe are journaled themselves, and a restart takes what the new pipe brings.
class FileFeed final : public Duty {
 public:
  FileFeed(Station& station, Machine& machine, const InputOptions& options, bool drain);

  core::Time work(core::Time now) override;

  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void apply(Decoder& step) override;
  void save(Encoder& state) override { state(events_); }
  void restore(Decoder& state) override { state(events_); }

  bool take_block();
  void catch_up();
  void feed_block(std::uint64_t events);

  Station& station_;
  Machine& machine_;
  const bool repeatable_;
  const bool drain_;
  BlockReader reader_;
  script::Writer writer_;
  ScriptPlayer player_;
  /// Events that the fragment has had, and events that this process has read.
  std::uint64_t events_ = 0;
  std::uint64_t read_ = 0;
  /// Read, and not yet fed.
  std::optional<Batches> block_;
  std::vector<std::string> warnings_;
};

}  // namespace eplc::host
