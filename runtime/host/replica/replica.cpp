#include "runtime/host/replica/replica.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "runtime/host/net/http_server.h"
#include "runtime/host/node/assembly.h"
#include "runtime/host/store/signs.h"

namespace eplc::host {
namespace {

std::string link_ids_of(const core::Descriptor& descriptor) {
  const core::LinkInfo links = descriptor.links != nullptr ? *descriptor.links : core::LinkInfo{};
  std::string ids = "links ";
  for (std::uint32_t i = 0; i < links.downlink_count; ++i) ids += std::to_string(links.downlinks[i].id) + "<";
  for (std::uint32_t i = 0; i < links.uplink_count; ++i) ids += std::to_string(links.uplinks[i].id) + ">";
  return ids;
}

/// A witness that the node sends to is asked at its link's addresses.
std::vector<CarrierOptions> routes_to_witness(const NodeOptions& options) {
  const std::string& witness = options.replica.witness;
  if (witness.empty()) throw UsageError("a node with a replica needs --witness NODE");
  const auto link =
      std::find_if(options.to.begin(), options.to.end(), [&](const Attachment& to) { return to.name == witness; });
  if (link == options.to.end() || link->endpoint.kind != Endpoint::Kind::tcp) return {};
  std::vector<CarrierOptions> routes{meeting_carrier(link->endpoint, link->endpoint.security, options.keys, witness)};
  if (link->replica) routes.push_back(meeting_carrier(*link->replica, link->endpoint.security, options.keys, witness));
  return routes;
}

bool has_retired(const std::string& folder) { return access((folder + "/" + kRetiredFile).c_str(), F_OK) == 0; }

/// Whether that folder's program was the last of the two to run, or had no replica.
bool has_last_word(const std::string& folder) {
  const std::optional<Mandate> mandate = load_mandate(folder);
  return !mandate || mandate->right == Mandate::Right::sole;
}

std::function<void()> restarter(char** argv) {
  return [argv] {
    if (argv == nullptr) end_process(kDeposedStatus);
    say("warning", "the node's other program has taken over; starting again, to stand by");
    execv("/proc/self/exe", argv);
    end_process(kDeposedStatus);
  };
}

/// The figures of a program that does not lead.
std::list<Port> serve_figures(Pair& pair, const NodeOptions& options) {
  const auto page = [&pair, &options, began = steady_now()] {
    Metrics metrics;
    metrics.add("node_info", {{"node", options.keys.name}, {"program", options.ledger.program}}, 1);
    metrics.add("uptime_seconds", {}, static_cast<double>(steady_now() - began) / 1000);
    pair.measure(metrics);
    return metrics.text();
  };
  std::vector<Endpoint> endpoints{status_endpoint(options.ledger.folder, Endpoint::Kind::local_listen)};
  if (options.metrics) endpoints.push_back(options.metrics->endpoint);
  std::list<Port> ports;
  for (const Endpoint& endpoint : endpoints) {
    ports.emplace_back(pair.loop, endpoint, options.keys, "", Direction::in,
                       [page](Connection& connection) { return serve_page(connection, "/metrics", page); });
  }
  return ports;
}

/// A standby has nothing in memory that is not on its disk or with the leader, so a signal may end it at once.
void await_lead(Pair& pair, const NodeOptions& options, std::string superseded) {
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int /*signal*/) { _exit(0); });
  std::list<Port> ports = serve_figures(pair, options);
  while (!pair.leads()) {
    core::Time deadline = core::kNever;
    for (Port& port : ports) deadline = core::earliest(deadline, port.tend(steady_now()));
    pair.turn(deadline);
    if (pair.is_done()) end_process(0);
    if (pair.is_in_step() && !superseded.empty()) StateFolder(std::exchange(superseded, "")).store(kRetiredFile, {});
  }
}

/// Its own thread shows that it lives while the station replays or saves.
void keep_leading(Pair& pair) {
  std::thread([&pair] {
    try {
      for (;;) pair.turn();
    } catch (const Error& error) {
      say("error", error.what());
      end_process(1);
    }
  }).detach();
}

}  // namespace

/// In an upgrade that changes a link, the one of the old two that ran last retires, and its successor leads the new
/// two.
void stand_by(const core::Descriptor& descriptor, NodeOptions& options, char** argv) {
  if (options.replica.places.empty()) {
    if (options.replica.is_second) throw UsageError("--replica needs --pair");
    return;
  }
  if (options.ledger.folder.empty()) throw UsageError("a node with a replica needs --state");
  if (options.retired) {
    if (has_last_word(options.ledger.folder)) return;
    say("note", "the node's other program has gone on with this state, and retires in place of this one");
    end_process(0);
  }
  std::signal(SIGPIPE, SIG_IGN);
  const bool succeeds = !options.previous.empty() && has_last_word(options.previous);
  const std::string superseded = succeeds ? "" : std::exchange(options.previous, "");
  options.replica.is_forced |= succeeds && !load_mandate(options.ledger.folder);
  auto* pair = new Pair({options.replica, options.ledger.folder, options.keys, link_ids_of(descriptor),
                         routes_to_witness(options),
                         [previous = options.previous] { return previous.empty() || has_retired(previous); },
                         restarter(argv), options.script.has_value()});
  await_lead(*pair, options, superseded);
  options.ledger.mirror = &pair->shipping;
  options.pair = pair;
  keep_leading(*pair);
}

Leadership::Leadership(Station& station, Pair& pair, Machine& machine) : pair_(pair) {
  pair.shipping.wake_with(station.loop.bell());
  const auto tell_links = [&pair, &machine] { pair.accept_links(link_ids_of(machine.descriptor())); };
  tell_links();
  machine.on_change(tell_links);
}

}  // namespace eplc::host
