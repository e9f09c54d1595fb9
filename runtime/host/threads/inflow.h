#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "runtime/host/intake.h"
#include "runtime/host/threads/monitor.h"

namespace eplc::host {

/// Reads, parses and admits chunks on any threads, a few ahead of the queries. Every call is made under the monitor's
/// lock.
class Inflow {
 public:
  /// One chunk, and then the events that it let through.
  struct Step {
    /// The thread in whose cache it is.
    std::size_t worker;
    std::shared_ptr<Chunk> chunk = {};
    bool is_parsed = false;
    Shipment shipment = {};
    /// How many events come before its own, and before the next step's.
    std::uint64_t position = 0;
    std::uint64_t end_position = 0;
    /// How much of the input it and those before it are, if that is known.
    std::optional<double> part_read = {};
  };

  Inflow(Monitor& monitor, Intake& intake, std::size_t most_steps)
      : monitor_(monitor), intake_(intake), most_steps_(most_steps) {}

  /// Reads and parses a chunk. It waits for input only if `all_is_written` and no step is under way, so no thread is
  /// stuck in a read while a result or an error is due. False if it cannot now.
  bool read(Monitor::Lock& lock, std::size_t worker, bool all_is_written);
  /// Admits the next chunk if it is of `worker`, or of anyone.
  bool admit(Monitor::Lock& lock, std::optional<std::size_t> worker);

  /// Steps are numbered from 0. Null if that one is not admitted yet.
  const Step* admitted(std::uint64_t number) const { return number < admitted_ ? &steps_[number - first_] : nullptr; }
  void release_before(std::uint64_t number);
  std::uint64_t chunks() const { return first_ + steps_.size(); }

  double seconds = 0;

 private:
  Monitor& monitor_;
  Intake& intake_;
  std::size_t most_steps_;
  std::deque<Step> steps_;
  std::uint64_t first_ = 0;
  std::uint64_t admitted_ = 0;
  std::uint64_t position_ = 0;
  bool is_reading_ = false;
  bool is_admitting_ = false;
  /// The last try found no line, and nothing has happened since.
  bool is_quiet_ = false;
  bool has_ended_ = false;
};

}  // namespace eplc::host
