#include "driver/placed/wiring.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/control/replica_wiring.h"
#include "driver/deploy/agent_address.h"
#include "ir/analysis.h"
#include "runtime/host/live/attachment.h"

namespace eplc::driver {
namespace {

using host::Role;
using placement::Json;
using placement::Wiring;
using Arguments = std::vector<std::string>;

/// The value, or its elements or members.
std::vector<const Json*> each_of(const Json* json) {
  if (json == nullptr) return {};
  if (json->kind != Json::Kind::array && json->kind != Json::Kind::object) return {json};
  std::vector<const Json*> items;
  for (const Json& item : json->items) items.push_back(&item);
  return items;
}

/// Calls `set(key, value)` as `--with` spells them.
template <class Set>
void each_setting(const Wiring& wiring, Set set) {
  static constexpr std::array kNoSettings{"address", "listen", "read",    "write",   "metrics",
                                          "state",   "keys",   "late",    "files",   "save_files",
                                          "urgent",  "agent",  "control", "replica", "history"};
  for (const Json& json : wiring) {
    if (std::ranges::count(kNoSettings, json.key) > 0) continue;
    for (const Json* item : each_of(&json))
      set(json.key == "map" ? "map." + item->key : json.key == "tags" ? "tag" : json.key, *item);
  }
}

void check(host::Role role, const Wiring& wiring, std::initializer_list<const char*> endpoints,
           ir::Diagnostics& diagnostics) {
  const auto attempt = [&](const Json& json, const auto& use) {
    try {
      if (json.kind == Json::Kind::array || json.kind == Json::Kind::object || json.kind == Json::Kind::null)
        throw host::UsageError("this must be a string");
      use();
    } catch (const host::UsageError& error) {
      diagnostics.error(json.where, error.what());
    }
  };
  for (const char* key : endpoints) {
    const Json* json = member_of(wiring, key);
    const Role its_role = key == std::string_view("late") ? Role::sink : role;
    for (const Json* one : its_role == Role::sink || json == nullptr ? each_of(json) : std::vector{json})
      attempt(*one, [&] { host::make_attachment(its_role, "", one->text); });
  }
  host::Attachment attachment{role};
  each_setting(wiring, [&](const std::string& key, const Json& value) {
    attempt(value, [&] { attachment.set(key, value.text); });
  });
  const Json* urgent = member_of(wiring, "urgent");
  if (urgent != nullptr && urgent->kind != Json::Kind::boolean)
    diagnostics.error(urgent->where, "'urgent' is true or false");
}

/// A named entry's keys, and those of `*` that it leaves out.
template <class Entry>
Entry entry_for(const std::vector<placement::Named<Entry>>& entries, const std::string& name) {
  Entry merged;
  for (const std::string& wanted : {name, std::string("*")}) {
    const auto entry = std::ranges::find(entries, wanted, &placement::Named<Entry>::name);
    if (entry == entries.end()) continue;
    for (const Json& json : entry->value.wiring) {
      if (member_of(merged.wiring, json.key) == nullptr) merged.wiring.push_back(json);
    }
    if constexpr (std::is_same_v<Entry, placement::SourceEntry>) {
      if (!merged.device_key) merged.device_key = entry->value.device_key;
    }
  }
  return merged;
}

class Wirer {
 public:
  Wirer(const placement::Plan& plan, const placement::System& system, std::uint32_t device)
      : plan_(plan), system_(system), device_(device) {}

  Arguments arguments() {
    const placement::Device& device = plan_.devices[device_];
    const Wiring& wiring = system_[device_].wiring;
    add("--node", device.name);
    if (!is_repeatable(device)) add("--checkpoint", "0");
    for (const char* key : {"state", "keys", "control", "files"}) {
      if (const Json* given = member_of(wiring, key)) add(fmt::format("--{}", key), given->text);
    }
    if (const Json* folder = member_of(wiring, "save_files")) add("--save-files", folder->text);
    if (const Json* metrics = member_of(wiring, "metrics")) attach("--metrics", metrics->text, wiring);
    for (std::size_t link = 0; link < plan_.links.size(); ++link) add_link(link);
    for (const ir::Node& node : device.graph.nodes) {
      if (const auto* source = std::get_if<ir::Source>(&node.op))
        source->loading ? add_table(source->name, *source->loading) : add_source(source->name);
      if (const auto* sink = std::get_if<ir::Sink>(&node.op))
        sink->keeping ? add_kept(sink->name, *sink->keeping) : add_output(sink->name);
    }
    add_late_output();
    add_predictions();
    return std::move(arguments_);
  }

 private:
  void add(const std::string& option, const std::string& value) { arguments_.push_back(option + "=" + value); }

  void attach(const char* option, const std::string& value, const Wiring& wiring) {
    add(option, value);
    each_setting(wiring, [&](const std::string& key, const Json& setting) { add("--with", key + "=" + setting.text); });
  }

  /// Of the links that frames take through forward-only nodes, the last says where they arrive.
  const placement::SystemLink& last_hop(std::size_t index) const {
    const placement::Link& link = plan_.links[index];
    if (link.via.empty()) return system_.links[index];
    return *std::ranges::find_if(system_.links,
                                 [&](const auto& hop) { return hop.from == link.via.back() && hop.to == link.to; });
  }

  void add_link(std::size_t index) {
    const placement::Link& link = plan_.links[index];
    if (link.channels.empty() || (link.from != device_ && link.to != device_)) return;
    const bool sends = link.from == device_;
    const Wiring& wiring = (sends ? system_.links[index] : last_hop(index)).wiring;
    const Json* address = member_of(wiring, "address");
    std::string endpoint = address != nullptr ? address->text : host::kNowhere;
    if (!sends && endpoint.starts_with("tcp:"))
      endpoint = "listen:" + endpoint.substr(endpoint.starts_with("tcp://") ? 6 : 4);
    if (const Json* listen = member_of(wiring, "listen"); listen != nullptr && !sends) endpoint = listen->text;
    attach(sends ? "--to" : "--from", plan_.devices[sends ? link.to : link.from].name + "=" + endpoint, wiring);
    if (!system_.links[index].transport.acknowledged) add("--with", "acknowledged=false");
    const Json* replica = member_of(wiring, "replica");
    if (replica != nullptr && sends) add("--with", "replica=" + replica->text);
    if (replica != nullptr && !sends) listen_as_replica(plan_.devices[link.from].name, *replica, wiring);
  }

  /// It has its own port, also where `listen` gives the address of both.
  void listen_as_replica(const std::string& sender, const Json& address, const Wiring& wiring) {
    const std::string own = "listen:" + address.text.substr(address.text.starts_with("tcp://") ? 6 : 4);
    const Json* listen = member_of(wiring, "listen");
    const std::string& shared = listen != nullptr ? listen->text : own;
    add("--second", "--from=" + sender + "=" + shared.substr(0, shared.rfind(':')) + own.substr(own.rfind(':')));
    if (const Json* security = member_of(wiring, "security")) add("--second", "--with=security=" + security->text);
  }

  /// A file is replayed, and anything else is live.
  void add_source(const std::string& name) {
    const placement::SourceEntry entry = entry_for(system_.sources, name);
    const Json* read = member_of(entry.wiring, "read");
    if (read != nullptr && read->text.starts_with("file:")) {
      add("--input", name + "=" + read->text.substr(5));
      for (const char* key : {"time", "lateness"}) {
        if (const Json* setting = member_of(entry.wiring, key)) add(fmt::format("--{}", key), setting->text);
      }
      return;
    }
    attach("--read", name + "=" + (read != nullptr ? read->text : host::kNowhere), entry.wiring);
    if (entry.device_key) add("--with", "device_key=" + *entry.device_key);
  }

  void add_output(const std::string& name) {
    const Wiring wiring = entry_for(system_.outputs, name).wiring;
    for (const Json* write : each_of(member_of(wiring, "write"))) attach("--write", name + "=" + write->text, wiring);
    if (const Json* urgent = member_of(wiring, "urgent"); urgent != nullptr && urgent->text == "true")
      add("--urgent", name);
  }

  std::string own_history() const {
    const Json* file = member_of(system_[device_].wiring, "history");
    return "history:" + (file != nullptr ? file->text : "history.db");
  }

  /// What `*` says of addresses is meant for other streams.
  template <class Entry>
  static Wiring own_wiring(const std::vector<placement::Named<Entry>>& entries, const std::string& name) {
    const auto entry = std::ranges::find(entries, name, &placement::Named<Entry>::name);
    return entry != entries.end() ? entry->value.wiring : Wiring();
  }

  void add_table(const std::string& name, const ir::Loading& loading) {
    const bool is_past = loading.store == ir::Loading::Store::history;
    const Wiring wiring = own_wiring(system_.sources, name);
    const Json* read = member_of(wiring, "read");
    add("--load", name + "=" + (read != nullptr ? read->text : is_past ? own_history() : "sqlite:" + loading.place));
    add("--with", is_past ? "stream=" + loading.place : "query=" + loading.query);
    add("--with", fmt::format("key_fields={}", loading.keys));
    if (loading.last) add("--with", fmt::format("last={}", *loading.last));
    if (loading.refresh) add("--with", fmt::format("refresh={}", *loading.refresh));
  }

  void add_kept(const std::string& name, const ir::Keeping& keeping) {
    const Wiring wiring = own_wiring(system_.outputs, name);
    std::vector<std::string> places;
    for (const Json* write : each_of(member_of(wiring, "write"))) places.push_back(write->text);
    for (const std::string& place : places.empty() ? std::vector{own_history()} : places) {
      attach("--write", fmt::format("{}={}", name, place), wiring);
      if (member_of(wiring, "keep") == nullptr) add("--with", fmt::format("keep={}", keeping.span));
      if (member_of(wiring, "goal") == nullptr && keeping.is_dense) add("--with", "goal=size");
    }
  }

  void add_late_output() {
    for (const Json* write : each_of(member_of(system_[device_].wiring, "late")))
      add("--write", std::string(host::kLateOutput) + "=" + write->text);
  }

  void predict(const std::string& figure, double value) { add("--predicted", fmt::format("{}={:.6g}", figure, value)); }

  void add_predictions() {
    const placement::Device& device = plan_.devices[device_];
    const placement::Profile& profile = device.profile;
    predict("power_mw", device.power_mw);
    predict("idle_mw", profile.idle_mw.value.mean);
    predict("busy_mw", profile.instruction_mj.value.mean * profile.instructions_per_s.value.mean);
    for (const placement::Link& link : plan_.links) {
      if (link.from != device_ || link.channels.empty()) continue;
      const std::string to = ":" + plan_.devices[link.to].name;
      const placement::Radio& radio = profile.radios.at(link.type);
      predict("bytes_per_s" + to, link.bytes_per_s);
      predict("frame_mj" + to, radio.frame_mj.value.mean);
      predict("byte_mj" + to, radio.byte_mj.value.mean);
      predict("tail_mw" + to, radio.tail_mw.value.mean);
      predict("tail_s" + to, radio.tail_s.value.mean);
    }
  }

  const placement::Plan& plan_;
  const placement::System& system_;
  const std::uint32_t device_;
  Arguments arguments_;
};

}  // namespace

void check_wiring(const placement::System& system, ir::Diagnostics& diagnostics) {
  for (const placement::SystemNode& node : system.nodes) {
    check(Role::metrics, node.wiring, {"metrics", "control", "late"}, diagnostics);
    read_agents(node, diagnostics);
  }
  for (const placement::SystemLink& link : system.links)
    check(Role::link, link.wiring, {"address", "listen"}, diagnostics);
  for (const auto& source : system.sources) check(Role::source, source.value.wiring, {"read"}, diagnostics);
  for (const auto& output : system.outputs) check(Role::sink, output.value.wiring, {"write"}, diagnostics);
  check_replicas(system, diagnostics);
}

void wire(placement::Plan& plan, const placement::System& system) {
  for (std::uint32_t device = 0; device < plan.devices.size(); ++device) {
    plan.devices[device].arguments = Wirer(plan, system, device).arguments();
    ir::Diagnostics checked_before;
    plan.devices[device].agents = read_agents(system[device], checked_before);
  }
  wire_replicas(plan, system);
}

bool is_repeatable(const placement::Device& device) {
  return std::ranges::none_of(device.graph.nodes,
                              [&](const ir::Node& node) { return ir::effects_of(device.graph, node.op).impure; });
}

}  // namespace eplc::driver
