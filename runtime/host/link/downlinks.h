#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "runtime/host/link/carrier.h"
#include "runtime/host/link/inlet.h"
#include "runtime/host/link/station.h"

namespace eplc::host {

/// Where incoming frames go.
class FrameTaker {
 public:
  virtual ~FrameTaker() = default;

  // These two are called from within steps.
  virtual void meet(std::uint32_t /*sender*/, const std::string& /*name*/) {}
  virtual void take(std::uint32_t sender, ByteView frame) = 0;

  /// Whether the sender's next frame is needed, rather than only stored.
  virtual bool awaits(std::uint32_t /*sender*/) { return true; }
  /// Whether the sender's frames may be handed over yet, of which `next` is the first.
  virtual bool is_ready_for(std::uint32_t /*sender*/, ByteView /*next*/) { return true; }
  /// Whether to go on with a peer that has said `hello`, or sent a bare frame that says as much. It may give it a
  /// detour.
  virtual bool welcomes(std::uint32_t /*sender*/, const std::string& /*name*/, Peer& /*peer*/,
                        const Packet& /*hello*/) {
    return true;
  }
  virtual bool ended() const = 0;
  /// Sends `advice` packets with a reply. A peer that has just `greeted` may have missed earlier ones.
  virtual void advise(std::uint32_t /*sender*/, Peer& /*peer*/, bool /*greeted*/) {}
  /// No more will come from the sender's carrier. May throw.
  virtual void lose(std::uint32_t sender, const std::string& name);
};

/// A node that sends to this one. Its devices get the numbers from `first` on, in order of first contact.
struct SenderClass {
  std::string node;
  std::uint32_t first = 0;
  std::uint32_t count = 1;
};

/// An endpoint on which frames come in, and who may send there: `NODE`, or `NODE/DEVICE`.
struct Gangway {
  CarrierOptions carrier;
  std::vector<std::string> senders;
};

/// Takes frames from all senders, each once and in order, and acknowledges them when they are safe.
class Downlinks final : public Duty {
 public:
  Downlinks(Station& station, std::vector<SenderClass> classes, std::vector<Gangway> gangways, FrameTaker& taker);

  /// Every sender that it knows has said `bye`, and all their frames have been handed over.
  bool is_deserted() const;

  /// A sender's advice whose first byte is `kind` goes to `hear`, whole and outside any step.
  void listen(std::uint8_t kind, std::function<void(std::uint32_t sender, ByteView)> hear) {
    listeners_[kind] = std::move(hear);
  }
  /// Sends advice to a sender now. It is lost if nobody is there to read it.
  void tell(std::uint32_t sender, ByteView advice);
  /// From now on a turn hands over frames one by one and only for so long, so that a node which has fallen behind still
  /// lets its results and figures out as it goes.
  void limit_turns(core::Time ms) { longest_turn_ms_ = ms; }
  bool is_connected(std::uint32_t sender) const {
    return senders_.count(sender) > 0 && senders_.at(sender).peer != nullptr;
  }

  /// Called outside steps when a sender says hello. Its name stays in place.
  std::function<void(std::uint32_t sender, const std::string& name)> on_hello;
  /// Gets the advice that comes on a connection which has not said whose it is.
  std::function<void(Peer&, const Packet&)> on_stranger;

  void begin() override;
  core::Time work(core::Time now) override;
  core::Time release(core::Time now, bool durable) override;
  bool is_done() const override;
  void measure(Metrics& metrics) const override;

 private:
  struct Sender {
    std::string name;
    Inlet inlet;
    std::uint64_t bytes = 0;
    bool has_left = false;
    // The rest is not saved.
    Peer* peer = nullptr;
    /// Its last question, until that is answered.
    Packet hello;
    /// Bytes that were handed over since its frames were last needed.
    std::size_t unneeded = 0;
    core::Time heard_at = 0;
  };

  class Door;

  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;

  const SenderClass* class_of(const std::string& name) const;
  std::optional<std::uint32_t> number_for(const std::string& name) const;
  Sender& enrol(std::uint32_t number, const std::string& name);
  bool identify(const Gangway& gangway, Peer& peer, std::string_view claim);

  void hear(std::uint32_t number, const Packet& packet);
  void hear_bare(std::uint32_t number, ByteView frame);
  bool may_take(std::uint32_t number);
  bool hand_over(std::uint32_t number);
  void reply(std::uint32_t number);
  void check_exhausted(const Door& door);

  Station& station_;
  const std::vector<SenderClass> classes_;
  FrameTaker& taker_;
  std::map<std::uint32_t, Sender> senders_;
  std::map<std::string, std::uint32_t> numbers_;
  /// Senders whose frames wait, or whose connection is paused; and senders that are owed a reply.
  std::set<std::uint32_t> waiting_;
  std::set<std::uint32_t> owed_;
  /// What all inlets hold.
  std::size_t held_ = 0;
  core::Time heard_at_ = 0;
  /// 0 for no limit; and when this turn reaches it, once it has handed over a frame.
  core::Time longest_turn_ms_ = 0;
  core::Time turn_ends_at_ = core::kNever;
  std::vector<std::shared_ptr<Door>> doors_;
  std::map<std::uint8_t, std::function<void(std::uint32_t, ByteView)>> listeners_;
};

}  // namespace eplc::host
