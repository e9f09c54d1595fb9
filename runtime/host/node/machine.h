#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/change/hand_over.h"
#include "runtime/host/change/threshold.h"
#include "runtime/host/feeder.h"
#include "runtime/host/instance.h"
#include "runtime/host/link/uplink.h"

namespace eplc::host {

/// Whether a fragment takes events or clock readings from its own machine.
bool has_local_input(const core::Descriptor& fragment);

/// What an `advice` packet holds after this byte.
enum class Advice : std::uint8_t { codec, anchors, restart_point, set, load, change = 6, revise };

template <class... Fields>
void send_advice(Peer& peer, Advice kind, const Fields&... fields) {
  Bytes advice;
  Encoder{advice}(kind, fields...);
  Packet packet{core::delivery::Kind::advice};
  packet.payload = bytes_of(advice);
  peer.send(packet);
}

struct MachineOptions {
  /// By default the first event or frame says.
  std::optional<core::Time> start;
  /// Its key, if the node is a class of devices.
  std::string device;
  /// Its own input is live, and not a replay.
  bool live = false;
  /// Its successor has taken over its sources.
  bool retired = false;
};

/// A node's fragment. Whoever feeds it does so from within a step, so that a replay makes the same frames and results.
class Machine final : public Duty {
 public:
  Machine(Station& station, const core::Descriptor& descriptor, const eplc_services* services, MachineOptions options);

  /// Before the station runs. There is an uplink for each of the fragment's.
  void connect(ResultSink& results, std::vector<Uplink*> uplinks);

  /// `take(uplink, rest)` gets advice of that kind, from within a step. An `Error` that it throws is ignored.
  void on_advice(Advice kind, std::function<void(std::uint32_t, Decoder)> take) { advisees_[kind] = std::move(take); }
  /// Called right after a fragment has been initialised: at the start, before a restore, and for each that takes over.
  void on_start(std::function<void()> set_up) { set_ups_.push_back(std::move(set_up)); }
  /// Called outside steps, when another fragment has taken the place of the running one; a checkpoint follows. Senders
  /// and uplinks keep their numbers, but inputs and outputs may not.
  void on_change(std::function<void()> refit) { refits_.push_back(std::move(refit)); }

  const core::Descriptor& descriptor() const { return *descriptor_; }
  /// Those of the fragment. Before a change they also count as used the fields that the next one reads.
  Inputs inputs() const { return inputs_; }
  const core::LinkInfo& links() const { return links_; }
  const std::vector<Uplink*>& uplinks() const { return uplinks_; }
  /// Null until it has started.
  void* fragment() { return instance_ ? instance_->fragment() : nullptr; }
  core::Time start_time() const { return start_; }
  /// The event time that the fragment has reached, once it has started.
  core::Time now() { return links_.seams != nullptr ? links_.seams->clock(fragment()) : std::max(start_, latest_); }
  /// The events of an input that this process has given to the fragment.
  std::uint64_t arrivals(std::uint32_t input) const { return arrivals_[input]; }
  /// When its clock has to move, although no event comes.
  core::Time next_deadline();
  /// All its input has come, and has run.
  bool ended() const;
  /// Its load is watched, so live rows that have piled up run a few at a time, and the watch gets its turns.
  bool takes_short_turns = false;
  /// Why a replay cannot go on; a live node does, and counts the loss.
  const std::string& fault() const { return fault_; }
  std::vector<std::string> open_windows();

  // From within steps.

  /// Only the first call counts.
  void start(core::Time time);
  void feed(const Batch& batch, std::uint32_t order = 0);
  void push(const Event& event, std::uint32_t order = 0);
  void finish(bool drain);
  /// `use(fragment)` gives an `eplc_status`.
  template <class Use>
  eplc_status call(Use&& use) {
    return frozen_ ? EPLC_OK : after_call(use(fragment()));
  }
  void flush();

  // For a change: from within steps, or before a checkpoint.

  const Threshold& threshold() const { return threshold_; }
  /// Runs what has waited and may now run.
  void move_threshold(const Cut& cut);
  /// Whether all before the threshold has run, and nothing else can come. The clock is then there.
  bool run_to_threshold();
  void use_inputs(Inputs inputs) { inputs_ = inputs; }
  /// A frozen fragment is not called: it has been cut, and waits for `replace`.
  void freeze(bool frozen) { frozen_ = frozen; }
  bool is_frozen() const { return frozen_; }
  bool has_finished() const { return finished_; }
  /// `estate` is missing if the fragment has not started. `refit` makes the result sink ready for the new one.
  void replace(const core::Descriptor& descriptor, const eplc_services* services, const std::optional<Estate>& estate,
               const std::function<void()>& refit);

  void begin() override;
  core::Time work(core::Time now) override;
  bool is_done() const override { return ended() || has_retired_; }
  void wind_down() override;
  /// No more input will come, though it has not ended.
  void retire() {
    wind_down();
    has_retired_ = true;
  }
  bool takes_local_input() const {
    return !options_.retired && !finished_ && !threshold_.is_reached() && station_.is_open();
  }
  void measure(Metrics& metrics) const override;

  /// Lets the fragment give back what it holds of the machine, such as a cap on the processor's frequency.
  void destroy() { instance_.reset(); }

 private:
  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;

  bool has_failed() const { return !options_.live && !fault_.empty(); }
  void fit();
  void stop_links();
  eplc_status after_call(eplc_status status);
  void take_advice(std::uint32_t uplink, Decoder advice);
  const void* with_device_key(const Event& event);

  Station& station_;
  const core::Descriptor* descriptor_;
  core::LinkInfo links_{};
  Inputs inputs_;
  const eplc_services* services_;
  const MachineOptions options_;
  ResultSink* results_ = nullptr;
  std::vector<Uplink*> uplinks_;
  std::map<Advice, std::function<void(std::uint32_t, Decoder)>> advisees_;
  std::vector<std::function<void()>> set_ups_;
  std::vector<std::function<void()>> refits_;
  std::optional<Feeder> feeder_;
  std::vector<EventLayout> layouts_;
  /// Events go in one at a time, since something has to happen between them.
  bool singly_ = false;
  std::vector<std::uint64_t> event_;
  std::vector<std::uint64_t> keyed_event_;

  mutable std::optional<Instance> instance_;
  core::Time start_ = 0;
  core::Time latest_ = INT64_MIN;
  std::vector<std::uint64_t> arrivals_;
  bool finished_ = false;
  Threshold threshold_;
  bool frozen_ = false;
  bool has_retired_ = false;
  std::string fault_;
  /// It has been called since the last turn; and when to flush if it is called no more.
  bool called_ = false;
  core::Time flush_at_ = core::kNever;
};

}  // namespace eplc::host
