#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "runtime/host/live/feeds.h"
#include "runtime/host/live/results.h"
#include "runtime/host/live/watermarks.h"
#include "runtime/host/node/script_player.h"

namespace eplc::host {

/// Why a live row did not go into the queries.
enum class Refusal : std::uint8_t { late, ahead, malformed, repeated };

/// Who sent a live row.
struct Origin {
  std::uint64_t device = 0;
  /// Its number among the rows of that device and stream, plus 1; 0 if it has none.
  std::uint64_t sequence = 0;
  /// Its time less its lateness; unknown if the time is of its arrival.
  core::Time mark = Watermarks::kUnknown;
};

/// What live input must not lose in a crash: the rows that wait for their turn, and what has been seen and refused.
class WaitingRoom final : public Duty, public Redeliveries {
 public:
  WaitingRoom(Station& station, Machine& machine, Results& results);

  /// The fragment's clock: an earlier row is late.
  core::Time released() const { return released_; }
  /// The time of the first row that waits.
  core::Time first() const { return rows_.empty() ? core::kNever : rows_.begin()->first; }
  /// The time of the last.
  core::Time last() const { return rows_.empty() ? Watermarks::kUnknown : rows_.rbegin()->first; }
  bool is_stamping() const { return stamping_; }
  std::size_t bytes() const { return bytes_; }

  /// Calls `use(device, mark)` for the devices whose rows have not all had their turn.
  template <class Use>
  void each_device_ahead(Use&& use) const {
    for (const auto& [device, mark] : marks_) use(device, mark);
  }

  /// A number that does not rise is a repeat, unless the time does: then the device has started again.
  bool is_repeat(const Event& event, const Origin& origin) const;

  // These take steps.
  void hold(const Event& event, const Origin& origin);
  void refuse(Refusal why, const Event& event = {}, const Origin& origin = {}, std::string_view record = "");
  /// Runs the rows up to `time`, and moves the clock there.
  void release_up_to(core::Time time);
  void finish(bool drain);

  bool is_new(std::uint64_t fingerprint) override;
  void forget() override;

  void measure(Metrics& metrics) const override;

 private:
  struct Numbering {
    std::uint64_t sequence = 0;
    core::Time time = 0;
  };

  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;

  void refit();
  void number(Decoder& step, core::Time time);
  void keep(core::Time time, ByteView script);
  void run_up_to(core::Time time);
  void set_aside(Decoder& step);
  void remember(std::uint64_t fingerprint);

  Station& station_;
  Machine& machine_;
  Results& results_;
  script::Writer writer_;
  ScriptPlayer player_;
  /// Those that the rows are numbered by.
  Inputs inputs_;

  /// The calls that push them, in order of arrival.
  std::map<core::Time, Bytes> rows_;
  std::size_t bytes_ = 0;
  core::Time released_ = Watermarks::kUnknown;
  /// Some rows take the time of their arrival.
  bool stamping_ = false;
  std::unordered_map<std::uint64_t, core::Time> marks_;
  std::unordered_map<std::uint64_t, Numbering> numberings_;
  std::deque<std::uint64_t> latest_messages_;
  std::unordered_set<std::uint64_t> known_messages_;
  std::uint64_t refused_[4] = {};
  std::uint64_t missing_ = 0;
};

}  // namespace eplc::host
