#pragma once

#include <memory>
#include <set>
#include <string>

#include "runtime/host/node/senders.h"
#include "runtime/host/store/signs.h"

// An upgrade that changes a link. The old program retires: it keeps its state folder and serves the senders of its
// plan, which the new program passes on to it. docs/operations.md tells the whole course.
namespace eplc::host {

/// The parts whose state a successor takes over.
inline constexpr const char* kMachinePart = "fragment";
inline constexpr const char* kFilesPart = "files";
inline constexpr const char* kLiveInputPart = "live input";

/// Where a retired program listens.
Endpoint relay_endpoint(const std::string& folder, Endpoint::Kind kind);

/// Stops a retired program once its senders have left and its spools are empty.
class Retirement final : public Duty {
 public:
  /// `downlinks` is null if it has no senders.
  Retirement(Station& station, Machine& machine, const Downlinks* downlinks)
      : station_(station), machine_(machine), downlinks_(downlinks) {}

  core::Time work(core::Time now) override;
  void take_leave() override;

 private:
  Station& station_;
  Machine& machine_;
  const Downlinks* downlinks_;
};

/// The new program's part. With one sender at most, it takes over the old one's state when that has had all its input.
/// A fleet changes over for days, so there the two run side by side, and the new one starts afresh.
class Successor final : public Duty, public FrameTaker {
 public:
  Successor(Station& station, Machine& machine, Senders& senders, std::string folder);

  core::Time work(core::Time now) override;
  bool has_room() const override { return !waits_; }

  void meet(std::uint32_t sender, const std::string& name) override { senders_.meet(sender, name); }
  void take(std::uint32_t sender, ByteView frame) override { senders_.take(sender, frame); }
  bool awaits(std::uint32_t sender) override { return senders_.awaits(sender); }
  bool is_ready_for(std::uint32_t sender, ByteView next) override { return senders_.is_ready_for(sender, next); }
  bool ended() const override { return senders_.ended(); }
  void advise(std::uint32_t sender, Peer& peer, bool greeted) override { senders_.advise(sender, peer, greeted); }
  bool welcomes(std::uint32_t sender, const std::string& name, Peer& peer, const Packet& hello) override;

 private:
  class Relay;

  void apply(Decoder& step) override;
  void save(Encoder& state) override { state(waits_); }
  void restore(Decoder& state) override { state(waits_); }

  void adopt();

  Station& station_;
  Machine& machine_;
  Senders& senders_;
  const std::string folder_;
  /// For the old program's state.
  bool waits_;
  bool is_alone_ = false;
  core::Time look_at_ = 0;
  std::set<Relay*> relays_;
  /// Each says `bye` to the old program for a sender that has changed over.
  std::map<std::string, std::shared_ptr<Relay>> farewells_;
};

}  // namespace eplc::host
