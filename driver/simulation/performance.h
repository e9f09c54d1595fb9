#pragma once

#include <optional>

#include "driver/load/virtual_load.h"
#include "driver/placed/boundary.h"
#include "driver/simulation/collator.h"
#include "driver/simulation/lossy.h"
#include "driver/simulation/outages.h"
#include "driver/simulation/stage.h"
#include "runtime/host/replay.h"

namespace eplc::driver::simulation {

/// The run of one stage: its devices, and the printing of their results.
class Performance {
 public:
  /// Without `print`, its results are not wanted.
  Performance(const Stage& stage, const RunOptions& options, const std::optional<host::PrintOptions>& print);

  /// The program's, with the layouts of the fragments that take them in.
  host::Inputs inputs() const { return directory_.inputs(); }
  bool takes_in(std::uint32_t input) const { return directory_.is_taken_in(input); }

  /// Null if its results are not wanted.
  Collator* results() { return results_ ? &*results_ : nullptr; }

  void begin(core::Time start);
  /// Ends `earlier` at that time, and goes on with its devices and their state.
  void succeed(Performance& earlier, core::Time time);

  /// `event.input` is a position in `inputs()`.
  void take(const host::Event& event);
  /// Prints what is settled.
  void catch_up();
  void end(bool drain);

  core::Time now() const { return network_.value().now(); }
  /// Losses are counted on from stage to stage, so only the last tells of them, and of open windows.
  host::ReplayReport report(bool is_last);
  void print_stats() const;

 private:
  void pass_orders();

  const Stage& stage_;
  const RunOptions& options_;
  Boundary boundary_;
  Directory directory_;
  std::optional<Collator> results_;
  Lossy links_;
  Outages medium_;
  std::optional<Network> network_;
  /// Null unless the plan has a load model.
  std::unique_ptr<VirtualLoad> load_;
  /// Its fragments are starting, and will then be given the state of others.
  bool is_muted_ = false;
};

}  // namespace eplc::driver::simulation
