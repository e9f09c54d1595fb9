#include "runtime/host/node/assembly.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runtime/host/checksum.h"
#include "runtime/host/control/setter.h"
#include "runtime/host/node/succession.h"
#include "runtime/host/replica/replica.h"
#include "runtime/host/replica/witness.h"

namespace eplc::host {

Assembly::Assembly(const core::Descriptor& descriptor, const eplc_services* services, const NodeOptions& options)
    : station(options.ledger),
      machine(station.add<Machine>(
          kMachinePart, descriptor, services,
          MachineOptions{options.input.start, options.device, !options.sources.empty(), options.retired})),
      senders(station.add<Senders>("senders", machine, !options.script && !options.input.start)),
      control(station.add<ControlPort>(
          "control",
          ControlOptions{options.ledger.folder, options.retired ? std::nullopt : options.control, options.keys})),
      options_(options) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void Assembly::connect(ResultSink& results) {
  std::vector<Uplink*> uplinks;
  for (const Attachment& link : options_.to) {
    const auto id = static_cast<std::uint32_t>(machine.links().uplinks[uplinks.size()].id);
    uplinks.push_back(
        &station.add<Uplink>("link to " + link.name,
                             UplinkOptions{carrier_of(link, Direction::out), link.spool, link.pace, id, link.replica}));
  }
  machine.connect(results, std::move(uplinks));
  FrameTaker* taker = &senders;
  if (!options_.previous.empty()) taker = &station.add<Successor>("succession", machine, senders, options_.previous);
  if (machine.links().downlink_count > 0)
    downlinks = &station.add<Downlinks>("links", sender_classes(machine.descriptor()), gangways(), *taker);
  if (options_.retired) station.add<Retirement>("retirement", machine, downlinks);
  serve_set_requests(control, station.add<ControlLines>("control lines", machine, downlinks), options_.keys.name);
  if (options_.pair != nullptr) station.add<Leadership>("leadership", *options_.pair, machine);
  if (!options_.replica.wards.empty() && !options_.retired) bear_witness();
}

void Assembly::bear_witness() {
  auto& witness = station.add<Witness>("witness", options_.replica.wards, options_.replica.security, options_.keys);
  if (downlinks != nullptr)
    downlinks->on_stranger = [&witness](Peer& peer, const Packet& packet) { witness.on_packet(peer, packet); };
}

/// Links with one endpoint share it.
std::vector<Gangway> Assembly::gangways() const {
  std::vector<Gangway> ways;
  if (options_.retired) {
    ways.push_back({{relay_endpoint(options_.ledger.folder, Endpoint::Kind::local_listen)}});
    for (const SenderClass& kind : sender_classes(machine.descriptor())) ways.back().senders.push_back(kind.node);
    return ways;
  }
  for (const Attachment& link : options_.from) {
    const auto same = std::find_if(ways.begin(), ways.end(),
                                   [&](const Gangway& way) { return way.carrier.endpoint.text == link.endpoint.text; });
    if (same != ways.end()) same->senders.push_back(link.name);
    if (same == ways.end()) ways.push_back({carrier_of(link, Direction::in), {link.name}});
  }
  return ways;
}

/// Each end of each link has faults of its own.
CarrierOptions Assembly::carrier_of(const Attachment& link, Direction direction) const {
  const Keys& keys = options_.keys;
  const std::string ends = keys.name + ">" + link.name;
  Faults faults = link.acknowledged ? options_.faults : Faults{};
  faults.seed = (faults.seed * 0x9E3779B97F4A7C15) + crc32c(0, bytes_of(ends).data, ends.size());
  return {link.endpoint,
          keys,
          link.name.substr(0, link.name.find('/')),
          direction,
          options_.script && link.acknowledged,
          faults,
          link.acknowledged};
}

void end_process(int status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace eplc::host
