#pragma once

#include <cstdint>
#include <vector>

#include "runtime/host/revision/engine.h"
#include "runtime/host/revision/message.h"

namespace eplc::host::revision {

/// Tells the outside what the fragment has given, and what of that is no longer true: results go to the caller, and
/// steps to the next nodes.
class Herald {
 public:
  Herald(Engine& engine, const eplc_config& config);

  /// Results from this place on are tentative, with that many devices silent.
  void doubt(const Place& firm, std::uint32_t silent);
  const Place& firm() const { return firm_; }
  std::uint32_t silent() const { return silent_; }
  /// In `on_results`, it tells of those results; at other times, of the present.
  eplc_coverage& coverage() { return coverage_; }
  std::uint64_t results() const { return results_; }

  /// Tells of the entries from `first` on, and notes in them how.
  void announce(Log& log, std::size_t first);
  /// Retracts what only `before` has, and announces what only `now` has.
  void correct(const Log& before, Log& now);
  /// Replaces each tentative result that is now firm by a firm one.
  void confirm(Log& log);

  /// Results that are announced from now on wait for `hand_over`, which puts them in the order of their times.
  void sort_results() { sorted_from_ = waiting_.entries.size(); }

  // The end of a call.
  void hand_over();
  void send_due(const Report& report, core::Time now);

  void flush(const Report& report, core::Time now);
  /// When the next message is due.
  core::Time deadline() const;

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  struct Outbox {
    MessageWriter message;
    core::Time period;
    bool progress;
    core::Time due;
    /// The last report that it has sent.
    Bytes told;
    bool told_doubt = false;
  };

  void announce(const Log& log, Entry& entry);
  void retract(const Log& log, const Entry& entry);
  void queue_result(ByteView result, const Entry& entry, std::uint8_t marks);
  void send(std::size_t uplink, const Report& report, core::Time now);

  Engine& engine_;
  const eplc_config config_;
  std::vector<Outbox> outboxes_;
  Place firm_ = kEnd;
  std::uint32_t silent_ = 0;
  eplc_coverage coverage_{};
  std::uint64_t results_ = 0;

  /// Results that have not been handed over. The `port` of each is its marks.
  Log waiting_;
  std::optional<std::size_t> sorted_from_;
  script::Reader reader_;
  std::string encoded_;
  std::vector<std::uint64_t> decoded_;
};

}  // namespace eplc::host::revision
