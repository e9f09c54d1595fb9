#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "ir/walk.h"
#include "placement/stages/engine_keys.h"
#include "placement/system/profile_file.h"
#include "placement/system/reader.h"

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

void check_name(Reader& reader, const Json& node) {
  if (!is_node_name(node.key)) {
    reader.diagnostics.error(
        node.key_where, fmt::format("'{}' cannot name a node", node.key),
        fmt::format("use up to {} letters, digits, '_' and '-', and start with a letter", kLongestName));
  } else if (folded(node.key) == "eplc") {
    reader.diagnostics.error(node.key_where, fmt::format("'{}' is the prefix of the runtime's own C names", node.key),
                             "rename the node");
  }
  for (const SystemNode& other : reader.system.nodes) {
    if (folded(other.name) != folded(node.key)) continue;
    reader.diagnostics.error(
        node.key_where, fmt::format("'{}' and '{}' would give their programs the same name", other.name, node.key));
  }
}

std::optional<double> energy_of(Reader& reader, const Json& battery, const Profile& profile) {
  const auto amount = read_quantity(battery, {Dimension::charge, Dimension::energy}, reader.diagnostics);
  if (!amount) return std::nullopt;
  if (amount->value == 0) reader.diagnostics.error(battery.where, "'battery' must be more than zero");
  return amount->dimension == Dimension::charge ? amount->value * profile.volts.value.mean : amount->value;
}

template <std::size_t... kIndexes>
std::vector<std::string> kind_names(std::index_sequence<kIndexes...> /*all*/) {
  return {std::string(ir::kind_name(ir::Op(std::in_place_index<kIndexes>)))...};
}

std::vector<Word> operator_kinds(Reader& reader, const Record& node) {
  const std::vector<std::string> known = kind_names(std::make_index_sequence<std::variant_size_v<ir::Op>>());
  std::vector<Word> kinds = reader.words(node, "operators");
  for (const Word& kind : kinds) {
    if (std::ranges::count(known, kind.name) > 0) continue;
    reader.diagnostics.error(kind.where, fmt::format("there is no kind of operator '{}'", kind.name),
                             suggest(kind.name, known));
  }
  // An empty list allows nothing, unlike none.
  if (node.find("operators") != nullptr) kinds.push_back({"source"});
  return kinds;
}

SystemNode read_node(Reader& reader, const Json& json) {
  check_name(reader, json);
  const Record record(json, "a node", {"profile"},
                      with_wiring({"ram", "flash", "cpu", "battery", "min_life", "count", "deadline", "forward_only",
                                   "operators", "engine", "shards"},
                                  kNodeWiring),
                      reader.diagnostics);
  SystemNode node{.name = json.key, .where = json.key_where};
  if (const auto name = record.text("profile")) {
    node.profile = load_profile(*name, record.where("profile"), reader.sources, reader.diagnostics).value_or(Profile{});
  }
  node.wiring = read_wiring(record, kNodeWiring);
  node.count = record.count("count").value_or(1);
  node.forward_only = record.flag("forward_only").value_or(false);
  node.deadline_s = record.positive("deadline", Dimension::duration);
  node.operators = operator_kinds(reader, record);
  read_engine(record, node, reader.diagnostics);
  const double ram = record.positive("ram", Dimension::size).value_or(node.profile.ram_bytes.value.mean);
  node.ram_bytes = static_cast<std::uint64_t>(ram);
  const double flash = record.positive("flash", Dimension::size).value_or(node.profile.flash_bytes.value.mean);
  node.flash_bytes = static_cast<std::uint64_t>(flash);
  node.cpu = read_cpu(reader, record);
  node.min_life_s = record.positive("min_life", Dimension::duration);
  if (const Json* battery = record.find("battery")) {
    node.battery_mj = energy_of(reader, *battery, node.profile);
  } else if (node.min_life_s) {
    reader.diagnostics.error(record.where("min_life"), "'min_life' needs a 'battery'", "add \"battery\": \"130 mAh\"");
  }
  return node;
}

}  // namespace

bool read_nodes(Reader& reader, const Record& file) {
  const auto nodes = file.items("nodes", Json::Kind::object);
  if (nodes.size() > kMostNodes) {
    reader.diagnostics.error(nodes[kMostNodes].key_where, fmt::format("a system may have {} nodes at most", kMostNodes),
                             "give devices of one kind one node, with a 'count'");
    return false;
  }
  for (const Json& node : nodes) reader.system.nodes.push_back(read_node(reader, node));
  return true;
}

}  // namespace eplc::placement
