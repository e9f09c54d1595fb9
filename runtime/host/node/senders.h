#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/host/change/barriers.h"
#include "runtime/host/link/downlinks.h"
#include "runtime/host/node/machine.h"

namespace eplc::host {

std::vector<SenderClass> sender_classes(const core::Descriptor& fragment);

/// Gives incoming frames to the fragment, and passes back what their senders should know.
class Senders final : public Duty, public FrameTaker {
 public:
  /// A `live` node starts its clock by its senders', and stops waiting for silent ones by the wall clock. Any other is
  /// told when its run starts.
  Senders(Station& station, Machine& machine, bool live);

  /// Whether a `hello`, or a `relayed` frame, is of this plan's link; nothing if it does not say.
  std::optional<bool> is_ours(std::uint32_t sender, const Packet& packet) const;
  std::uint64_t refused() const { return refused_; }
  /// Of all that have connected, by number.
  std::map<std::uint32_t, std::string> names() const;
  /// `advise(sender, peer, greeted)` may `send_advice` with each reply, after the commit.
  void add_adviser(std::function<void(std::uint32_t, Peer&, bool)> advise) { advisers_.push_back(std::move(advise)); }
  /// `take(rest)` gets the frames that begin with that byte, from within a step. If it throws `Error`, one is refused.
  void on_note(std::uint8_t first, std::function<void(Decoder)> take) { note_takers_[first] = std::move(take); }

  Barriers barriers;
  /// Whether a fragment that is ready to take over has a link of that id.
  std::function<bool(std::uint32_t)> expects_link = [](std::uint32_t /*id*/) { return false; };

  void meet(std::uint32_t sender, const std::string& name) override;
  void take(std::uint32_t sender, ByteView frame) override;
  bool awaits(std::uint32_t sender) override;
  bool is_ready_for(std::uint32_t sender, ByteView next) override;
  bool welcomes(std::uint32_t sender, const std::string& name, Peer& peer, const Packet& hello) override;
  bool ended() const override { return machine_.is_done(); }
  void advise(std::uint32_t sender, Peer& peer, bool greeted) override;

  core::Time work(core::Time now) override;
  void measure(Metrics& metrics) const override { metrics.add("frames_refused_total", {}, refused_); }

 private:
  struct Known {
    std::string name;
    bool identified = false;
    bool needs_restart_point = false;
    /// How many anchors it has been told.
    std::uint32_t anchors = 0;
  };

  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;

  const core::DownlinkInfo& link_of(std::uint32_t sender) const;
  void run(std::uint32_t sender, ByteView frame);
  bool may_start_with(std::uint32_t sender, ByteView next);
  bool resume_lanes();
  void refuse(std::uint32_t sender, eplc_status status, ByteView frame);
  core::Time start_clock(core::Time now);
  void tell_anchors(Known& known, Peer& peer);

  Station& station_;
  Machine& machine_;
  const core::LinkInfo& links_;
  const bool live_;
  std::map<std::uint32_t, Known> known_;
  std::vector<std::function<void(std::uint32_t, Peer&, bool)>> advisers_;
  std::map<std::uint8_t, std::function<void(Decoder)>> note_takers_;
  std::uint64_t refused_ = 0;
  /// Until the clock has started: who has begun to send, when the first did, and the earliest of their starts.
  std::set<std::uint32_t> early_;
  core::Time first_heard_at_ = core::kNever;
  core::Time earliest_start_ = core::kNever;
  core::Time open_since_ = steady_now();
  core::Time tick_at_ = 0;
  Complaint complaint_;
};

}  // namespace eplc::host
