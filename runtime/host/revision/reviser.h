#pragma once

#include <map>
#include <vector>

#include "runtime/host/revision/envelope.h"
#include "runtime/host/revision/history.h"
#include "runtime/host/revision/reception.h"
#include "runtime/host/revision/roll.h"

namespace eplc::host::revision {

/// A fragment that takes revisions. It merges its own events and its senders' steps into the order of one machine.
/// What comes in time runs; what does not, be it a revision or the backlog of a silent sender, goes into the past.
///
/// Its functions are those of a `Descriptor` and its `LinkInfo`. A call ends with `leave`.
class Reviser {
 public:
  /// `inputs` have envelopes.
  Reviser(const core::Descriptor& inner, const Terms& terms, Inputs inputs, const eplc_config& config);

  void push(std::uint32_t input, core::Time time, const void* event);
  void advance(core::Time now);
  void finish(bool drain);
  void receive(std::uint32_t sender, ByteView frame);
  void set_wall_clock(core::Time now);
  eplc_status leave();

  void flush();
  void expect(std::uint32_t link, std::uint32_t senders);
  bool identify(std::uint32_t sender, std::string_view key);

  core::Time next_deadline() const;
  bool awaits(std::uint32_t sender) const;
  bool has_ended() const { return ending_.has_value(); }
  const char* open_window(std::size_t n) const { return history_.open_window(n); }
  const eplc_stats& stats();
  std::uint64_t reruns() const { return engine_.reruns; }
  const eplc_coverage& coverage() { return herald_.coverage(); }

  Bytes save() const;
  /// Into one that has just been made. Throws `Error` if the state is damaged.
  eplc_status restore(ByteView state);

 private:
  struct Waiting {
    std::uint32_t port;
    Bytes bytes;
  };

  void push_row(std::uint32_t input, const Envelope& envelope, const void* event);
  void take_span(const Span& span);
  void amend(const Amendment& amendment, std::uint32_t port);
  void proceed();
  void run_up_to(const Place& limit);
  void conclude();
  void set_aside_absurd();
  Report report() const;
  Bytes save_links() const;
  void restore_links(Decoder in, bool has_same_code);

  Inputs inputs_;
  Engine engine_;
  Herald herald_;
  History history_;
  Reception reception_;
  Roll roll_;
  /// What its own events have said, if it has any.
  std::optional<Report> own_;
  /// What waits for a slower sender.
  std::multimap<Place, Waiting> waiting_;
  /// A sender that was past its deadline and is bringing its backlog. The results are corrected once for all of it.
  std::optional<std::uint32_t> returning_;
  /// Once all input has ended and run.
  std::optional<Report> ending_;
  /// The time of the call under way, by which messages fall due.
  core::Time clock_;
  std::uint64_t events_ = 0;
  std::uint32_t late_ = 0;
  eplc_status status_ = EPLC_OK;
  eplc_stats stats_{};
};

}  // namespace eplc::host::revision
