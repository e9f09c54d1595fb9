#include "runtime/host/node/scripted.h"

#include <unistd.h>

#include "runtime/host/node/assembly.h"
#include "runtime/host/node/script_player.h"
#include "runtime/host/replica/replica.h"

namespace eplc::host {
namespace {

using script::Report;

/// The sender of a node's script, and the receiver of its reports.
constexpr const char* kDriverName = "eplc";

class Script final : public Duty, public FrameTaker, public ResultSink {
 public:
  Script(Station& station, Machine& machine, Uplink& reports)
      : station_(station), machine_(machine), player_(machine), reports_(reports) {}

  void take(std::uint32_t /*sender*/, ByteView frame) override { player_.play(frame); }
  bool ended() const override { return false; }
  void lose(std::uint32_t /*sender*/, const std::string& /*name*/) override { end_process(1); }

  void take(const eplc_result* first, std::size_t count) override {
    script::report_results(out_, outputs_of(machine_.descriptor()), first, count);
  }

  core::Time work(core::Time /*now*/) override {
    if (!concluded_ && (machine_.ended() || !machine_.fault().empty())) station_.ledger.step(*this);
    return core::kNever;
  }
  bool is_done() const override { return false; }

 private:
  struct Out : script::Writer {
    explicit Out(Uplink& link) : reports(link) {}
    void end_frame() {
      reports.put(written());
      clear();
    }
    Uplink& reports;
  };

  void apply(Decoder& /*step*/) override {
    concluded_ = true;
    const std::string& fault = machine_.fault();
    if (!fault.empty()) return script::report(out_, Report::error, fault.data(), fault.size());
    for (const std::string& window : machine_.open_windows())
      script::report(out_, Report::open_window, window.data(), window.size());
    script::Totals totals{*machine_.descriptor().stats(machine_.fragment())};
    for (const Uplink* uplink : machine_.uplinks()) {
      totals.frames += uplink->frames();
      totals.bytes += uplink->bytes();
    }
    script::report(out_, Report::totals, &totals, sizeof totals);
  }
  void save(Encoder& state) override { state(concluded_); }
  void restore(Decoder& state) override { state(concluded_); }

  Station& station_;
  Machine& machine_;
  ScriptPlayer player_;
  Uplink& reports_;
  Out out_{reports_};
  bool concluded_ = false;
};

}  // namespace

CarrierOptions script_carrier(const Endpoint& endpoint, const std::string& peer, Direction direction,
                              const Faults& faults) {
  return {endpoint, {}, peer, direction, true, {0, 0, 0, faults.kills}};
}

void run_scripted_node(const core::Descriptor& descriptor, const eplc_services* services, NodeOptions options) {
  set_log_name("eplc: node " + options.keys.name);
  stand_by(descriptor, options, nullptr);
  Assembly node(descriptor, services, options);
  Station& station = node.station;
  auto& reports = station.add<Uplink>(
      "reports", UplinkOptions{script_carrier(*options.report, kDriverName, Direction::out, options.faults)});
  auto& script = station.add<Script>("conclusion", node.machine, reports);
  station.add<Downlinks>(
      "script", std::vector<SenderClass>{{kDriverName}},
      std::vector<Gangway>{
          {script_carrier(*options.script, kDriverName, Direction::in, options.faults), {kDriverName}}},
      script);
  node.connect(script);
  try {
    station.run();
  } catch (const Disconnected&) {
    // A neighbour has died. It is the one that the driver should name, and this one is then killed.
    for (;;) pause();
  } catch (const Error& error) {
    say("error", error.what());
  }
  end_process(1);
}

}  // namespace eplc::host
