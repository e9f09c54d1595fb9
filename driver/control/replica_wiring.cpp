#include "driver/control/replica_wiring.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/host/live/attachment.h"
#include "runtime/host/replica/options.h"

namespace eplc::driver {
namespace {

using placement::DeviceId;
using placement::Json;
using placement::SystemNode;
using placement::Wiring;

std::string text_of(const Wiring& wiring, std::string_view key) {
  const Json* json = member_of(wiring, key);
  return json != nullptr ? json->text : "";
}

bool runs_under_linux(const SystemNode& node) { return !is_microcontroller(node.profile) && !node.forward_only; }

/// A phone's code is usually part of an app, which is no witness.
bool is_likely_witness(const SystemNode& node) {
  return runs_under_linux(node) && node.profile.target != placement::Target::phone;
}

/// As `--pair` takes them. Two state folders without addresses are on one machine.
std::string meeting_places(const SystemNode& node, const Wiring& replica) {
  if (const Json* pair = member_of(replica, "pair"))
    return pair->items.size() == 2 ? pair->items[0].text + "," + pair->items[1].text : "";
  const std::string first = text_of(node.wiring, "state");
  const std::string second = text_of(replica, "state");
  return first.empty() || second.empty() ? "" : first + "/," + second + "/";
}

class ReplicaChecker {
 public:
  ReplicaChecker(const placement::System& system, ir::Diagnostics& diagnostics)
      : system_(system), diagnostics_(diagnostics) {}

  void check(const SystemNode& node, const Json& given) {
    if (given.kind == Json::Kind::boolean && given.text != "true") return;
    if (!runs_under_linux(node))
      return diagnostics_.error(given.key_where, "only a node that runs a Linux program can have a replica");
    if (given.kind == Json::Kind::boolean) return;
    const placement::Record record(
        given, "a replica", {},
        {"pair", "witness", "patience", "security", "state", "keys", "metrics", "control", "agent"}, diagnostics_);
    for (const char* key : {"state", "keys"}) record.text(key);
    for (const char* key : {"metrics", "control"})
      attempt(record, key, [](const std::string& text) { host::make_attachment(host::Role::metrics, "", text); });
    attempt(record, "patience", [](const std::string& text) { host::ReplicaOptions().set("--patience", text); });
    attempt(record, "security", host::parse_security);
    check_places(node, given, record);
    check_witness(node, given, record);
  }

  void check(const placement::SystemLink& link, const Json& given) {
    const SystemNode& receiver = system_[link.to];
    if (!receiver.forward_only && !replica_of(receiver))
      return diagnostics_.error(given.key_where, fmt::format("node '{}' has no replica", receiver.name));
    if (!text_of(link.wiring, "address").starts_with("tcp:"))
      return diagnostics_.error(given.key_where, "only a link whose 'address' is tcp:HOST:PORT has a second one");
    try {
      host::Attachment().set("replica", given.text);
    } catch (const host::UsageError& error) {
      diagnostics_.error(given.where, error.what());
    }
  }

 private:
  template <class Use>
  void attempt(const placement::Record& record, const char* key, Use use) try {
    if (const std::optional<std::string> text = record.text(key)) use(*text);
  } catch (const host::UsageError& error) {
    diagnostics_.error(record.where(key), error.what());
  }

  void check_places(const SystemNode& node, const Json& given, const placement::Record& record) try {
    const char* example = R"(for example "pair": ["10.0.0.5:7300", "10.0.0.6:7300"])";
    const std::string places = meeting_places(node, given.items);
    const bool is_deployed = record.find("agent") != nullptr && record.find("pair") == nullptr && node.count == 1;
    if (is_deployed || (record.find("pair") != nullptr && places.empty()))
      return diagnostics_.error(record.where("pair"), "'pair' gives the two places where the node and its replica meet",
                                example);
    if (!places.empty()) host::ReplicaOptions().set("--pair", places);
  } catch (const host::UsageError& error) {
    diagnostics_.error(record.where("pair"), error.what());
  }

  void check_witness(const SystemNode& node, const Json& given, const placement::Record& record) {
    const std::optional<std::string> named = record.text("witness");
    std::vector<std::string> others;
    for (const SystemNode& other : system_.nodes) {
      if (&other != &node && (named ? runs_under_linux(other) : is_likely_witness(other))) others.push_back(other.name);
    }
    if (named && std::ranges::count(others, *named) == 0) {
      diagnostics_.error(record.where("witness"), "the witness is another node that runs a Linux program",
                         others.empty() ? "" : placement::suggest(*named, others));
    } else if (others.empty() && !meeting_places(node, given.items).empty()) {
      diagnostics_.error(given.key_where, "a node with a replica needs another Linux node, as its witness",
                         "two cannot tell each other's death from a broken line");
    }
  }

  const placement::System& system_;
  ir::Diagnostics& diagnostics_;
};

class ReplicaWirer {
 public:
  ReplicaWirer(placement::Plan& plan, const placement::System& system, DeviceId device, Wiring replica)
      : plan_(plan), system_(system), device_(device), replica_(std::move(replica)) {}

  void wire() {
    plan_.devices[device_].has_replica = true;
    const std::string places = meeting_places(system_[device_], replica_);
    add(device_, "--pair", places);
    add(device_, "--patience", text_of(replica_, "patience"));
    add(device_, "--pair-security", text_of(replica_, "security"));
    for (const char* key : {"state", "keys", "control", "metrics"}) {
      if (!text_of(replica_, key).empty())
        add(device_, "--second", fmt::format("--{}={}", key, text_of(replica_, key)));
    }
    if (const std::string security = text_of(system_[device_].wiring, "security");
        !security.empty() && !text_of(replica_, "metrics").empty())
      add(device_, "--second", "--with=security=" + security);
    if (const std::optional<DeviceId> witness = choose_witness()) wire_witness(*witness, places);
  }

 private:
  void add(DeviceId device, const std::string& option, const std::string& value) {
    if (!value.empty()) plan_.devices[device].arguments.push_back(option + "=" + value);
  }

  /// The link in use from one to the other, if there is one.
  const placement::SystemLink* link(DeviceId from, DeviceId to) const {
    for (std::size_t n = 0; n < plan_.links.size(); ++n) {
      if (plan_.links[n].from == from && plan_.links[n].to == to && !plan_.links[n].channels.empty())
        return &system_.links[n];
    }
    return nullptr;
  }

  /// Best is a receiver, since it can be reached already, and then a sender.
  std::optional<DeviceId> choose_witness() const {
    const auto merit = [&](DeviceId other) {
      const SystemNode& node = system_[other];
      if (node.name == text_of(replica_, "witness")) return 4;
      if (other == device_ || !is_likely_witness(node) || plan_.devices[other].graph.nodes.empty()) return 0;
      return link(device_, other) != nullptr ? 3 : node.count > 1 ? 0 : link(other, device_) != nullptr ? 2 : 1;
    };
    DeviceId best = 0;
    for (DeviceId other = 0; other < plan_.devices.size(); ++other) best = merit(other) > merit(best) ? other : best;
    return merit(best) > 0 ? std::optional(best) : std::nullopt;
  }

  void wire_witness(DeviceId witness, const std::string& places) {
    const placement::SystemLink* way = link(device_, witness);
    const std::string address = way != nullptr ? text_of(way->wiring, "address") : "";
    const bool is_called = way != nullptr && (address.empty() || address.starts_with("tcp:"));
    add(device_, "--witness", system_[witness].name);
    add(witness, "--witness-of", system_[device_].name + (is_called || places.empty() ? "" : "=" + places));
    if (!is_called) add(witness, "--pair-security", text_of(replica_, "security"));
  }

  placement::Plan& plan_;
  const placement::System& system_;
  const DeviceId device_;
  const Wiring replica_;
};

}  // namespace

std::optional<Wiring> replica_of(const SystemNode& node) {
  const Json* given = member_of(node.wiring, "replica");
  if (given == nullptr || (given->kind != Json::Kind::object && given->text != "true")) return std::nullopt;
  return given->items;
}

void check_replicas(const placement::System& system, ir::Diagnostics& diagnostics) {
  ReplicaChecker checker(system, diagnostics);
  for (const SystemNode& node : system.nodes) {
    if (const Json* given = member_of(node.wiring, "replica")) checker.check(node, *given);
  }
  for (const placement::SystemLink& link : system.links) {
    if (const Json* given = member_of(link.wiring, "replica")) checker.check(link, *given);
  }
}

void wire_replicas(placement::Plan& plan, const placement::System& system) {
  for (DeviceId device = 0; device < plan.devices.size(); ++device) {
    if (std::optional<Wiring> replica = replica_of(system[device]))
      ReplicaWirer(plan, system, device, std::move(*replica)).wire();
  }
}

}  // namespace eplc::driver
