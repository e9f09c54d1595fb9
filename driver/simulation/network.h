#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <queue>
#include <tuple>
#include <vector>

#include "placement/plan.h"
#include "runtime/core/descriptor.h"
#include "runtime/core/value.h"

// Every device of a plan as a fragment in this process, joined by the frames that they would send.
namespace eplc::driver::simulation {

using Frame = core::View<std::uint8_t>;

struct Device;
class Network;

/// One device's end of a link, and where its frames arrive.
struct Route {
  Network* network = nullptr;
  /// A position in `Plan::links`.
  std::uint32_t link = 0;
  Device* from = nullptr;
  Device* to = nullptr;
  std::uint32_t sender = 0;
};

struct Device {
  Network* network = nullptr;
  /// A position in `Plan::devices`, and its number among the devices of that node.
  std::uint32_t node = 0;
  std::uint32_t number = 0;
  const core::Descriptor* code = nullptr;
  std::vector<std::uint64_t> memory;
  std::vector<Route> routes;
  /// For each incoming link, the senders that report to it.
  std::vector<std::uint32_t> senders;
  /// When its clock is next to be moved.
  core::Time wake = core::kNever;

  void* fragment() { return memory.data(); }
  const core::LinkInfo& links() const;
};

/// What lies between two fragments.
class Medium {
 public:
  virtual ~Medium() = default;
  /// Calls `Network::arrive` with each frame of the route, once and in order, now or later.
  virtual void carry(Network& network, const Route& route, Frame frame) = 0;
  /// The clock has moved, or with `kNever` the input has ended.
  virtual void pass_time(Network& /*network*/, core::Time /*now*/) {}
  /// Whether frames may come later than they were sent, so that receivers need their deadlines.
  virtual bool delays() const { return false; }
};

struct Traffic {
  std::uint64_t frames = 0;
  std::uint64_t bytes = 0;
};

class Network {
 public:
  using OnResult = std::function<void(Device&, const eplc_result&)>;
  /// Which device of a later node a new device reports to.
  using ChooseParent = std::function<std::uint32_t(std::uint32_t node)>;

  /// `code` has an entry for each node, null if it has no work. Nodes that are one device start at once.
  Network(const placement::Plan& plan, std::vector<const core::Descriptor*> code, core::Time start, Medium& medium,
          OnResult on_result);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  /// Starts it if it is new, and with it the devices that it reports to. Those are spread evenly unless `choose` says.
  Device& device(std::uint32_t node, std::uint32_t number, const ChooseParent& choose = {});
  /// Those that have started.
  const std::vector<Device*>& devices_of(std::uint32_t node) const { return nodes_[node].started; }
  const Traffic& traffic(std::uint32_t link) const { return traffic_[link]; }
  core::Time now() const { return now_; }
  /// Every device has done what was due by then.
  core::Time settled() const { return settled_; }
  /// From now on, idle devices are woken no more often than events pay for. Their progress then comes in fewer
  /// frames than it would, which changes no result.
  void skip_idle_time() { skips_ = true; }

  void pass_time(core::Time now);
  /// An event at the present time. The events of a millisecond are numbered as they come.
  void push(Device& device, std::uint32_t input, const void* event);
  /// The same for the last input of every device with a clock of its own.
  void push_to_all(const void* event);
  void finish(bool drain);
  /// Gives the receiver a frame. In return, as with an acknowledgement, the sender hears of the fleet's anchors.
  void arrive(const Route& route, Frame frame);
  /// Saves the device's state, and goes on with a new fragment that has restored it.
  void reboot(Device& device);
  /// Lets `act` call the device's fragment, at the present time.
  void change(Device& device, const std::function<void(Device&)>& act);

 private:
  struct Node {
    const core::Descriptor* code = nullptr;
    /// Positions in `Plan::links`, in the order of its descriptor.
    std::vector<std::uint32_t> in;
    std::vector<std::uint32_t> out;
    bool has_clock = false;
    bool needs_wall_clock = false;
    std::vector<std::unique_ptr<Device>> devices;
    std::vector<Device*> started;
  };
  struct Sent {
    const Route* route;
    std::vector<std::uint8_t> bytes;
  };
  using Alarm = std::tuple<core::Time, std::uint32_t, std::uint32_t>;

  static void on_frame(void* route, const std::uint8_t* frame, std::size_t size);
  static void on_results(void* device, const eplc_result* first, std::size_t count);

  Route connect(Device& from, std::uint32_t link, const ChooseParent& choose);
  void init(Device& device);
  /// After each call on a fragment.
  void settle(Device& device, eplc_status status);
  void carry_frames();
  void wake_due();
  void tell_wall_clock();

  const placement::Plan& plan_;
  Medium& medium_;
  OnResult on_result_;
  core::Time start_;
  core::Time now_;
  core::Time wall_;
  core::Time settled_;
  bool skips_ = false;
  /// How many more devices may be woken before time is skipped.
  std::int64_t credit_ = 100'000;
  std::uint32_t order_ = 0;
  std::vector<Node> nodes_;
  std::vector<Traffic> traffic_;
  std::deque<Sent> sent_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
};

}  // namespace eplc::driver::simulation
