#include <fmt/core.h>

#include <algorithm>

#include "placement/system/reader.h"
#include "placement/system/spellings.h"
#include "placement/system/transport_file.h"

namespace eplc::placement {
namespace {

void check_radio(Reader& reader, const SystemNode& node, LinkType type, ir::Span where) {
  if (node.profile.name.empty() || node.profile.radios.contains(type)) return;
  reader.diagnostics.error(
      where,
      fmt::format("the profile '{}' of '{}' has no figures for {}", node.profile.name, node.name, to_string(type)),
      "copy the profile to a file, and add them to its 'radios'");
}

/// A wide-area radio, or the way into a data centre.
bool is_usually_intermittent(const System& system, const SystemLink& link) {
  const auto in_cloud = [&](DeviceId id) { return system[id].profile.target == Target::cloud; };
  return link.type == LinkType::lte || link.type == LinkType::lorawan || (in_cloud(link.to) && !in_cloud(link.from));
}

bool read_balance(Reader& reader, const Record& record, const SystemLink& link) {
  if (!record.flag("balance").value_or(false)) return false;
  for (const DeviceId end : {link.from, link.to}) {
    const SystemNode& node = reader.system[end];
    if (!is_microcontroller(node.profile) && !node.forward_only && node.count == 1) continue;
    reader.diagnostics.error(record.where("balance"), fmt::format("'{}' cannot take over running operators", node.name),
                             "'balance' needs a single Linux node at each end");
  }
  return true;
}

void add_link(Reader& reader, const Json& json) {
  const Record record(json, "a link", {"from", "to", "type"},
                      with_wiring(with_transport_keys({"intermittent", "balance"}), kLinkWiring), reader.diagnostics);
  const auto from = reader.node(record, "from");
  const auto to = reader.node(record, "to");
  const auto type = record.choice<LinkType>("type", kLinkTypes);
  if (!from || !to || !type) return;
  if (reader.system.leads(*to, *from)) {
    reader.diagnostics.error(record.where("to"), "this link closes a loop", "links lead from sources towards outputs");
    return;
  }
  for (const DeviceId end : {*from, *to}) check_radio(reader, reader.system[end], *type, record.where("type"));
  SystemLink link{.from = *from, .to = *to, .where = json.where, .type = *type};
  link.transport = read_transport(record, *type, reader.sources, reader.diagnostics);
  link.intermittent = record.flag("intermittent").value_or(is_usually_intermittent(reader.system, link));
  link.balance = read_balance(reader, record, link);
  link.wiring = read_wiring(record, kLinkWiring);
  reader.system.links.push_back(link);
}

/// Otherwise nodes and links keep the order of the file.
void put_senders_first(System& system) {
  std::vector<SystemNode> sorted;
  std::vector<std::optional<DeviceId>> position(system.size());
  std::ranges::stable_sort(system.links, {}, &SystemLink::from);
  const auto add = [&](const auto& self, DeviceId id) -> void {
    if (position[id]) return;
    for (const SystemLink& link : system.links) {
      if (link.to == id) self(self, link.from);
    }
    position[id] = static_cast<DeviceId>(sorted.size());
    sorted.push_back(system[id]);
  };
  for (DeviceId id = 0; id < system.size(); ++id) {
    if (std::ranges::find(system.links, id, &SystemLink::from) == system.links.end()) add(add, id);
  }
  system.nodes = std::move(sorted);
  for (SystemLink& link : system.links) {
    link.from = position[link.from].value();
    link.to = position[link.to].value();
  }
  std::ranges::stable_sort(system.links, {}, &SystemLink::from);
}

}  // namespace

void read_links(Reader& reader, const Record& file) {
  const auto links = file.items("links", Json::Kind::array);
  if (links.size() > kMostLinks) {
    reader.diagnostics.error(links[kMostLinks].where, fmt::format("a system may have {} links at most", kMostLinks));
    return;
  }
  for (const Json& link : links) add_link(reader, link);
  put_senders_first(reader.system);
}

}  // namespace eplc::placement
