#pragma once

#include <chrono>
#include <optional>

#include "runtime/host/change/courier.h"
#include "runtime/host/change/editions.h"
#include "runtime/host/change/fitness.h"

namespace eplc::host {

/// A node's sources and sinks, which have to suit its fragment.
class Outfit {
 public:
  virtual const NodeOptions& options() const = 0;
  /// Throws `Error` or `UsageError` if they cannot be made to.
  virtual void check(const core::Descriptor& next, const NodeOptions& options) = 0;
  virtual void refit(const core::Descriptor& next, NodeOptions options) = 0;
  /// The times of the first and the last live row that has been read and has not run; `kNever` and `INT64_MIN` for
  /// none.
  virtual std::pair<core::Time, core::Time> waiting_rows() const = 0;

 protected:
  ~Outfit() = default;
};

/// Puts another fragment in the place of the running one, as one node's part in a change.
///
/// Up to the cut, all is done in steps. The swap itself is followed by a checkpoint, before which nothing of it
/// leaves, so a journal is always of one fragment.
class Changes final : public Duty {
 public:
  Changes(Station& station, Machine& machine, Senders& senders, Editions& editions, Outfit& outfit);

  // What an operator asks. They take steps, and throw `Error` if the node refuses.

  Standing standing() const;
  /// For long enough to build and prepare a change, which is planned from there.
  void stay_home() { home_until_ = steady_now() + 300'000; }
  void prepare(const Change& change, ByteView shared_object);
  core::Time promise(std::uint64_t id);
  void commit(std::uint64_t id, core::Time time);
  void abort(std::uint64_t id);

  // The placements that were compiled into the program. 0 is the plan's own.

  /// Nothing once an operator has changed the queries.
  std::optional<std::uint32_t> alternative() const;
  /// Whether this is the node that starts a switch; the others follow its barrier.
  bool leads() const;
  bool is_busy() const { return change_.has_value(); }
  /// Takes a step. False if it cannot begin now.
  bool switch_to(std::uint32_t alternative);

  void begin() override;
  core::Time work(core::Time now) override;
  bool is_done() const override { return !is_committed_; }
  void measure(Metrics& metrics) const override;

 private:
  using Clock = std::chrono::steady_clock;

  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;
  void committed() override;

  const Change* built_in_change(std::uint64_t id) const;
  bool expects_link(std::uint32_t id) const;
  void require_prepared(std::uint64_t id) const;
  void check(const Change& change, const Edition& next);
  void adopt(Change change, core::Time last_narrow_row);
  void forget();

  core::Time mind_promise(core::Time now);
  void follow_barriers();
  bool may_be_at_cut();
  bool run_to_cut();
  void cut();
  core::Time fetch(std::uint32_t uplink, core::Time now);
  void swap();

  Station& station_;
  Machine& machine_;
  Senders& senders_;
  Editions& editions_;
  Outfit& outfit_;
  Courier courier_{machine_, senders_};
  InputTables tables_;

  std::optional<Change> change_;
  Edition next_;
  bool is_committed_ = false;
  /// The last live row that was read without the fields that only the next fragment uses. It has to run first.
  core::Time last_narrow_row_ = INT64_MIN;
  std::uint64_t completed_ = 0;
  std::uint64_t count_ = 0;

  // The rest is not saved.
  core::Time home_until_ = 0;
  core::Time complain_at_ = core::kNever;
  core::Time ask_at_ = 0;
  core::Time ask_every_ = 1;
  Clock::time_point cut_at_ = Clock::now();
  bool has_swapped_ = false;
  std::uint64_t pause_us_ = 0;
  Complaint complaint_;
};

}  // namespace eplc::host
