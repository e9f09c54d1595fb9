#include "placement/system/system_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "placement/system/profile_file.h"
#include "placement/system/record.h"
#include "placement/system/spellings.h"

namespace eplc::placement {
namespace {

constexpr std::size_t kMostNodes = 64;
constexpr std::size_t kLongestName = 48;

bool is_node_name(const std::string& name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return name.size() <= kLongestName && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, allowed);
}

/// Names become folders and C symbols, where `Edge-1` and `edge_1` can collide.
std::string folded(const std::string& name) {
  std::string symbol = symbol_of(name);
  for (char& c : symbol) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return symbol;
}

class SystemReader {
 public:
  SystemReader(ir::Sources& sources, ir::Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

  System read(const Json& json) {
    const Record file(json, "a system file", {"nodes", "sources", "outputs"}, {"links", "capacities", "format"},
                      diagnostics_);
    file.check_format();
    const auto nodes = file.items("nodes", Json::Kind::object);
    if (nodes.size() > kMostNodes) {
      diagnostics_.error(nodes[kMostNodes].key_where, fmt::format("a system may have {} nodes at most", kMostNodes));
      return {};
    }
    for (const Json& node : nodes) add_node(node);
    for (const Json& link : file.items("links", Json::Kind::array)) add_link(link);
    put_senders_first();
    system_.sources = named(file, "sources", &SystemReader::source);
    system_.outputs = named(file, "outputs", &SystemReader::output);
    system_.capacities = named(file, "capacities", &SystemReader::capacity);
    system_.sources_where = file.where("sources");
    system_.outputs_where = file.where("outputs");
    return std::move(system_);
  }

 private:
  template <class T>
  std::vector<Named<T>> named(const Record& owner, std::string_view key, T (SystemReader::*read_one)(const Json&)) {
    std::vector<Named<T>> all;
    for (const Json& json : owner.items(key, Json::Kind::object)) {
      all.push_back({json.key, json.key_where, (this->*read_one)(json)});
    }
    return all;
  }

  void check_name(const Json& node) {
    if (!is_node_name(node.key)) {
      diagnostics_.error(
          node.key_where, fmt::format("'{}' cannot name a node", node.key),
          fmt::format("use up to {} letters, digits, '_' and '-', and start with a letter", kLongestName));
    } else if (folded(node.key) == "eplc") {
      diagnostics_.error(node.key_where, fmt::format("'{}' is the prefix of the runtime's own C names", node.key),
                         "rename the node");
    }
    for (const SystemNode& other : system_.nodes) {
      if (folded(other.name) != folded(node.key)) continue;
      diagnostics_.error(node.key_where,
                         fmt::format("'{}' and '{}' would give their programs the same name", other.name, node.key));
    }
  }

  void add_node(const Json& json) {
    check_name(json);
    const Record record(json, "a node", {"profile"}, {"ram", "battery", "min_life", "count"}, diagnostics_);
    SystemNode node{.name = json.key, .where = json.key_where};
    if (const auto name = record.text("profile")) {
      node.profile = load_profile(*name, record.where("profile"), sources_, diagnostics_).value_or(Profile{});
    }
    const double ram = record.positive("ram", Dimension::size).value_or(node.profile.ram_bytes.value.mean);
    node.ram_bytes = static_cast<std::uint64_t>(ram);
    node.min_life_s = record.positive("min_life", Dimension::duration);
    if (const Json* battery = record.find("battery")) {
      node.battery_mj = energy_of(*battery, node.profile);
    } else if (node.min_life_s) {
      diagnostics_.error(record.where("min_life"), "'min_life' needs a 'battery'", "add \"battery\": \"130 mAh\"");
    }
    if (record.count("count").value_or(1) > 1) {
      diagnostics_.error(record.where("count"), "a 'count' above 1 is not supported: eplc cannot plan fleets yet",
                         "plan for one device, and leave 'count' out");
    }
    system_.nodes.push_back(std::move(node));
  }

  std::optional<double> energy_of(const Json& battery, const Profile& profile) {
    const auto amount = read_quantity(battery, {Dimension::charge, Dimension::energy}, diagnostics_);
    if (!amount) return std::nullopt;
    if (amount->value == 0) diagnostics_.error(battery.where, "'battery' must be more than zero");
    return amount->dimension == Dimension::charge ? amount->value * profile.volts.value.mean : amount->value;
  }

  std::optional<DeviceId> node_named(const Record& record, std::string_view key) {
    const auto name = record.text(key);
    if (!name) return std::nullopt;
    std::vector<std::string> names;
    for (DeviceId id = 0; id < system_.size(); ++id) {
      if (system_[id].name == *name) return id;
      names.push_back(system_[id].name);
    }
    diagnostics_.error(record.where(key), fmt::format("there is no node '{}'", *name), suggest(*name, names));
    return std::nullopt;
  }

  DeviceId last_reached(DeviceId id) const {
    while (system_[id].uplink) id = system_.next(id);
    return id;
  }

  void add_link(const Json& json) {
    const Record record(json, "a link", {"from", "to", "type"}, {"payload", "delay", "bandwidth"}, diagnostics_);
    const auto from = node_named(record, "from");
    const auto to = node_named(record, "to");
    const auto type = record.choice<LinkType>("type", kLinkTypes);
    if (!from || !to || !type) return;
    SystemNode& sender = system_.nodes[*from];
    if (sender.uplink) {
      diagnostics_.error(record.where("from"),
                         fmt::format("'{}' already sends to '{}', and a second link from one node is not supported",
                                     sender.name, system_[sender.uplink->to].name));
    } else if (last_reached(*to) == *from) {
      diagnostics_.error(record.where("to"), "this link closes a loop", "links lead from sources towards outputs");
    } else {
      check_radio(sender, *type, record.where("type"));
      check_radio(system_[*to], *type, record.where("type"));
      sender.uplink = {*to, *type, read_transport(record, *type, sources_, diagnostics_)};
    }
  }

  void check_radio(const SystemNode& node, LinkType type, ir::Span where) {
    if (node.profile.name.empty() || node.profile.radios.contains(type)) return;
    diagnostics_.error(
        where,
        fmt::format("the profile '{}' of '{}' has no figures for {}", node.profile.name, node.name, to_string(type)),
        "copy the profile to a file, and add them to its 'radios'");
  }

  /// Otherwise nodes keep the order of the file.
  void put_senders_first() {
    std::vector<SystemNode> sorted;
    std::vector<DeviceId> position(system_.size());
    const auto add = [&](const auto& self, DeviceId id) -> void {
      for (DeviceId sender = 0; sender < system_.size(); ++sender) {
        if (system_[sender].uplink && system_.next(sender) == id) self(self, sender);
      }
      position[id] = static_cast<DeviceId>(sorted.size());
      sorted.push_back(system_[id]);
    };
    for (DeviceId id = 0; id < system_.size(); ++id) {
      if (!system_[id].uplink) add(add, id);
    }
    for (SystemNode& node : sorted) {
      if (node.uplink) node.uplink->to = position[node.uplink->to];
    }
    system_.nodes = std::move(sorted);
  }

  SourceEntry source(const Json& json) {
    const Record record(json, "a source", {}, {"at", "rate", "max_rate", "burst", "fields", "device_key"},
                        diagnostics_);
    SourceEntry entry{.at = node_named(record, "at"),
                      .rate_hz = record.positive("rate", Dimension::rate),
                      .max_rate_hz = record.positive("max_rate", Dimension::rate),
                      .burst = record.count("burst"),
                      .fields = named(record, "fields", &SystemReader::field)};
    if (entry.rate_hz && entry.max_rate_hz && entry.rate_hz > entry.max_rate_hz) {
      diagnostics_.error(record.where("max_rate"), "'max_rate' is below 'rate'");
    }
    // With one device there is nothing to tell apart, so the key only has to be a field.
    if (const auto key = record.text("device_key")) entry.fields.push_back({*key, record.where("device_key"), {}});
    return entry;
  }

  ir::FieldLimits field(const Json& json) {
    const Record record(json, "a field", {}, {"keys", "length", "items", "range"}, diagnostics_);
    const Json* range = record.find("range");
    return {record.count("keys"), length(record), record.count("items"),
            range != nullptr ? value_range(*range) : std::nullopt};
  }

  /// A plain number is bytes too.
  static std::optional<std::uint32_t> length(const Record& record) {
    const Json* json = record.find("length");
    if (json == nullptr || json->kind == Json::Kind::number) return record.count("length");
    const auto bytes = record.positive("length", Dimension::size);
    return bytes ? std::optional(static_cast<std::uint32_t>(std::min<double>(*bytes, UINT32_MAX))) : std::nullopt;
  }

  std::optional<ir::DeclaredRange> value_range(const Json& json) {
    const auto is_number = [](const Json& item) { return item.kind == Json::Kind::number; };
    if (json.kind == Json::Kind::array && json.items.size() == 2 && std::ranges::all_of(json.items, is_number) &&
        json.items[0].number <= json.items[1].number) {
      return ir::DeclaredRange{json.items[0].number, json.items[1].number};
    }
    diagnostics_.error(json.where, "'range' must be the lowest and the highest value", "such as [0, 255]");
    return std::nullopt;
  }

  OutputEntry output(const Json& json) {
    const Record record(json, "an output", {}, {"to", "max_latency"}, diagnostics_);
    return {node_named(record, "to"), record.quantity("max_latency", Dimension::duration)};
  }

  ir::StatementLimits capacity(const Json& json) {
    const Record record(json, "a capacity", {}, {"rows", "keys", "length"}, diagnostics_);
    return {record.count("rows"), record.count("keys"), length(record)};
  }

  ir::Sources& sources_;
  ir::Diagnostics& diagnostics_;
  System system_;
};

}  // namespace

std::optional<System> read_system(ir::FileId file, ir::Sources& sources, ir::Diagnostics& diagnostics) {
  const auto json = parse_json(sources, file, diagnostics);
  if (!json) return std::nullopt;
  System system = SystemReader(sources, diagnostics).read(*json);
  return diagnostics.has_errors() ? std::nullopt : std::optional(std::move(system));
}

}  // namespace eplc::placement
