#pragma once

#include <cstdint>

#include "runtime/host/link/script_io.h"
#include "runtime/host/store/coding.h"

namespace eplc::host {

/// Where a running fragment stops, for another to go on.
struct Cut {
  enum class Kind : std::uint8_t {
    none,
    /// Before the events of `time`, which may yet be put off or given up.
    promised,
    /// The same, on all nodes.
    agreed,
    /// Its own input stops where it is.
    here,
    /// A sender has stopped where it was, among the events of `time`.
    at_barrier,
  };

  Kind kind = Kind::none;
  core::Time time = core::kNever;

  bool is_at_time() const { return kind == Kind::promised || kind == Kind::agreed; }
  bool holds_own_input() const { return is_at_time() || kind == Kind::here; }
};

/// Keeps back those of a node's own events that lie beyond a cut.
class Threshold {
 public:
  const Cut& cut() const { return cut_; }
  bool stops(core::Time time) const { return time >= first_stopped_; }
  /// No more of the node's own input may run.
  bool is_reached() const { return first_stopped_ == INT64_MIN; }
  /// An agreed cut is a timer: the clock has to get there, even if no event comes.
  core::Time deadline() const { return cut_.kind == Cut::Kind::agreed ? cut_.time : core::kNever; }

  void defer(const Event& event, std::uint32_t order, Inputs inputs);
  void defer_end(bool drain);
  /// Gives the script of what was kept back.
  Bytes move(const Cut& cut);

  void save(Encoder& state) const { state(cut_.kind, cut_.time, first_stopped_, deferred_.written()); }
  void restore(Decoder& state);

 private:
  Cut cut_;
  core::Time first_stopped_ = core::kNever;
  script::Writer deferred_;
};

}  // namespace eplc::host
