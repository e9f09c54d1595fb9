#pragma once

#include <string>

#include "codegen/columns/lanes.h"
#include "codegen/site.h"

namespace eplc::codegen {

/// Prints one lane: its state, what its operators do differently while it works for them, and its part of the
/// function that takes a chunk. That function has `chunk`, and `event(i)` for the source's rows.
class LanePrinter {
 public:
  LanePrinter(Program& program, const Lane& lane);

  /// Declares its members, and adds to its operators' handlers. With `writes`, its results go straight to an output.
  void print(bool writes) const;

  std::string state() const { return site_.name() + "_columns"; }
  /// The locals that `pick` declares: the rows that reach the lane, and a function from an event's position to its row.
  std::string picked() const { return site_.name() + "_picked"; }
  std::string row() const { return site_.name() + "_row"; }

  /// Names the partition that it is in, or declines the chunk.
  std::string find_partition() const;
  /// When a timer will look at the aggregate; empty if none ever does.
  std::string deadline() const;
  /// Picks its rows, and ends the chunk with the first that may do more than be counted.
  std::string pick() const;
  /// Forgets the rows beyond the end of the chunk.
  std::string unpick() const { return picked() + ".end_at(chunk.count);"; }
  /// A condition: it has taken them.
  std::string take() const;
  /// Tells the operator that counts rows towards the end of a batch or a slide.
  std::string count_rows(const std::string& rows) const;

  /// Has it take them, and keep their results until the events are pushed.
  std::string take_ahead() const;
  /// Adds the rows that it has taken. `report` sees the aggregate's output row `reading`, which may be absent, and the
  /// position `arrival` among the picked rows of the one that caused it.
  std::string add_chunk(std::string_view nulls, const std::string& report) const;
  bool reads_twice() const { return lane_.kind == Lane::Kind::changes; }

 private:
  std::string groups() const { return site_.program.state(lane_.aggregate); }
  std::string window() const {
    return site_.program.state(lane_.window.value()) + (own_time_of(site_.graph, lane_) ? "_light" : "");
  }
  /// The `BatchClock` or `Pace`.
  ir::NodeId counter() const { return lane_.pace ? *lane_.pace : lane_.window.value(); }
  std::string readings() const { return site_.name() + "_readings"; }
  std::string limits() const;
  void print_pane() const;
  void print_sliding() const;
  void print_ticks() const;
  void print_readings() const;

  const Site site_;
  const Lane& lane_;
  const std::string plan_;
};

}  // namespace eplc::codegen
