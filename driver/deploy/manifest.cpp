#include "driver/deploy/manifest.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "codegen/device.h"
#include "codegen/project/files.h"
#include "driver/exit.h"
#include "runtime/host/live/attachment.h"

namespace eplc::driver {

NLOHMANN_JSON_SERIALIZE_ENUM(DeployedNode::Kind, {{DeployedNode::Kind::linux_program, "program"},
                                                  {DeployedNode::Kind::app, "app"},
                                                  {DeployedNode::Kind::firmware, "firmware"}})

namespace {

using Manifest = nlohmann::ordered_json;

constexpr int kManifestFormat = 1;

DeployedNode::Kind kind_of(const placement::Device& device) {
  using Kind = DeployedNode::Kind;
  if (is_microcontroller(device.profile)) return Kind::firmware;
  return device.profile.target == placement::Target::phone && device.agents.empty() ? Kind::app : Kind::linux_program;
}

/// What its own program would be told of that link: the endpoint, and the settings that follow it.
void add_wiring(Manifest& link, const placement::Device& device, const std::string& peer) {
  bool is_of_link = false;
  const std::string endpoint = "--to=" + peer + "=";
  constexpr std::string_view kSetting = "--with=";
  for (const std::string& argument : device.arguments) {
    if (!argument.starts_with(kSetting)) {
      is_of_link = argument.starts_with(endpoint);
      if (is_of_link && argument != endpoint + host::kNowhere) link["address"] = argument.substr(endpoint.size());
    } else if (const std::size_t equals = argument.find('=', kSetting.size()); is_of_link) {
      link[argument.substr(kSetting.size(), equals - kSetting.size())] = argument.substr(equals + 1);
    }
  }
}

/// Its own, and then its replica's.
std::vector<std::string> values_of(const placement::Device& device, const std::string& option) {
  std::vector<std::string> values;
  for (const std::string& argument : device.arguments) {
    for (const std::string& start : {option + "=", "--second=" + option + "="}) {
      if (argument.starts_with(start)) values.push_back(argument.substr(start.size()));
    }
  }
  return values;
}

Manifest describe_link(const placement::Plan& plan, const codegen::LinkEnd& end) {
  return {{"node", end.peer},
          {"id", fmt::format("{:016x}", end.id)},
          {"type", to_string(plan.links[end.number].type)},
          {"frame_bytes", end.frame_bytes},
          {"batch_ms", end.batch_ms}};
}

Manifest configuration_of(const placement::Plan& plan, const placement::Device& device, const codegen::Links& links) {
  Manifest configuration{{"format", kManifestFormat},
                         {"plan", fmt::format("{:016x}", plan.id)},
                         {"node", device.name},
                         {"senders", Manifest::array()},
                         {"uplinks", Manifest::array()}};
  for (const codegen::LinkEnd& end : links.in) {
    Manifest& link = configuration["senders"].emplace_back(describe_link(plan, end));
    link.update({{"first", end.first_sender}, {"count", end.senders}});
  }
  for (const codegen::LinkEnd& end : links.out)
    add_wiring(configuration["uplinks"].emplace_back(describe_link(plan, end)), device, end.peer);
  return configuration;
}

DeployedNode read_node(const Manifest& node) {
  return {node.at("name"),
          node.at("kind"),
          node.at("count"),
          node.at("agents").get<std::map<std::string, std::string>>(),
          node.at("receivers").get<std::vector<std::string>>(),
          node.contains("configuration") ? node["configuration"].dump(2) + "\n" : "",
          node.value("states", std::vector<std::string>()),
          node.value("controls", std::vector<std::string>())};
}

}  // namespace

std::string print_manifest(const placement::Plan& plan) {
  Manifest nodes = Manifest::array();
  for (std::size_t n = plan.devices.size(); n-- > 0;) {
    const placement::Device& device = plan.devices[n];
    if (device.graph.nodes.size() == 0) continue;
    const codegen::Links links = codegen::links_of(plan, n);
    Manifest node{{"name", device.name},
                  {"kind", kind_of(device)},
                  {"count", device.count},
                  {"agents", device.agents},
                  {"receivers", Manifest::array()}};
    for (const codegen::LinkEnd& end : links.out) node["receivers"].push_back(end.peer);
    node.update({{"states", values_of(device, "--state")}, {"controls", values_of(device, "--control")}});
    if (kind_of(device) == DeployedNode::Kind::app) node["configuration"] = configuration_of(plan, device, links);
    nodes.push_back(std::move(node));
  }
  const Manifest manifest{{"format", kManifestFormat}, {"nodes", nodes}};
  return manifest.dump(2, ' ', false, Manifest::error_handler_t::replace) + "\n";
}

std::vector<DeployedNode> read_manifest(const std::string& folder) {
  const std::string path = folder + "/" + kManifestFile;
  try {
    const Manifest manifest = Manifest::parse(codegen::read_file(path));
    if (manifest.at("format") != kManifestFormat)
      throw Failure(Exit::fault, fmt::format("'{}' is of another eplc", path));
    std::vector<DeployedNode> nodes;
    for (const Manifest& node : manifest.at("nodes")) nodes.push_back(read_node(node));
    return nodes;
  } catch (const codegen::ProjectError& error) {
    throw Failure(Exit::fault, fmt::format("{}; give a folder that `eplc compile` wrote", error.what()));
  } catch (const Manifest::exception&) {
    throw Failure(Exit::fault, fmt::format("'{}' is damaged; compile again", path));
  }
}

}  // namespace eplc::driver
