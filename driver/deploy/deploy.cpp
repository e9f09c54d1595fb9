#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <ranges>

#include "codegen/project/files.h"
#include "driver/cli/commands.h"
#include "driver/control/replica_wiring.h"
#include "driver/deploy/agent_address.h"
#include "driver/deploy/manifest.h"
#include "driver/exit.h"
#include "runtime/host/agent/options.h"
#include "runtime/host/net/http.h"
#include "runtime/host/net/socket.h"

namespace eplc::driver {
namespace {

struct DeployOptions {
  /// What `eplc compile` wrote.
  std::string folder;
  std::string keys;
  std::string operator_name = kDefaultOperator;
  /// `NODE[/DEVICE]=HOST[:PORT]`
  std::vector<std::string> agents;
  std::vector<std::string> only;
  bool abandon = false;
  bool stop = false;
  bool dry_run = false;
};

using NodeKind = DeployedNode::Kind;

std::string node_of(const std::string& identity) {
  return without_replica_suffix(identity).substr(0, identity.find('/'));
}

class Deployment {
 public:
  explicit Deployment(const DeployOptions& options)
      : options_(options),
        keys_{options.keys, host::operator_identity(options.operator_name)},
        nodes_(read_manifest(options.folder)) {
    for (const std::string& agent : options.agents) add_agent(agent);
    for (const std::string& identity : options.only) check_known(identity);
  }

  /// Nothing is changed until every agent has been reached.
  void install() {
    for (const DeployedNode& node : nodes_) check_ready(node);
    for (const DeployedNode& node : nodes_) {
      if (node.kind == NodeKind::linux_program) install_program(node);
      if (node.kind == NodeKind::app && is_chosen(node.name)) configure(node);
      if (node.kind == NodeKind::firmware && is_chosen(node.name)) list_firmware(node);
    }
  }

  /// Senders first, so that their last frames are taken.
  void stop() const {
    for (const DeployedNode& node : nodes_ | std::views::reverse) {
      for (const auto& [identity, address] : node.agents) {
        if (is_chosen(identity)) tell(identity, address, "DELETE /program", "");
      }
    }
  }

 private:
  DeployedNode& node_named(const std::string& name) {
    const auto node = std::ranges::find(nodes_, name, &DeployedNode::name);
    if (node == nodes_.end()) throw Failure(Exit::usage, fmt::format("no node '{}' runs anything in this plan", name));
    return *node;
  }

  void add_agent(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw Failure(Exit::usage, fmt::format("--agent: '{}' is not NODE=HOST[:PORT]", text));
    const std::string identity = text.substr(0, equals);
    DeployedNode& node = node_named(node_of(identity));
    if (node.kind == NodeKind::firmware)
      throw Failure(Exit::usage, fmt::format("--agent: {} is a microcontroller", node.name));
    parse_agent_address(text.substr(equals + 1));
    node.kind = NodeKind::linux_program;
    node.agents[identity] = text.substr(equals + 1);
  }

  void check_known(const std::string& identity) {
    const DeployedNode& node = node_named(node_of(identity));
    if (identity != node.name && !node.agents.contains(identity))
      throw Failure(Exit::usage, fmt::format("--only: '{}' has no agent", identity));
  }

  bool is_chosen(const std::string& identity) const {
    const auto chooses = [&](const std::string& only) {
      return only == identity || only == without_replica_suffix(identity) || only == node_of(identity);
    };
    return options_.only.empty() || std::ranges::any_of(options_.only, chooses);
  }

  std::string path_in(const DeployedNode& node, const std::string& file) const {
    return std::filesystem::path(options_.folder) / node.name / file;
  }
  std::string program_of(const DeployedNode& node) const { return path_in(node, "bin/" + node.name); }

  void check_ready(const DeployedNode& node) const {
    if (node.kind != NodeKind::linux_program) return;
    if (node.agents.empty() && is_chosen(node.name)) {
      throw Failure(Exit::fault, fmt::format("node {0} has no agent: give it one in the system file, or with --agent "
                                             "{0}{1}=HOST[:PORT], or choose other nodes with --only",
                                             node.name, node.count > 1 ? "/DEVICE" : ""));
    }
    for (const auto& [identity, address] : node.agents) {
      if (!is_chosen(identity)) continue;
      if (!std::filesystem::exists(program_of(node)))
        throw Failure(Exit::fault, fmt::format("there is no '{}'; build that node first", program_of(node)));
      if ((ask(identity, address, "GET /", "") == host::kReplicaIsReady) != identity.ends_with(kReplicaSuffix))
        throw Failure(Exit::fault,
                      fmt::format("{} at {}: the replica's agent, and no other, needs --replica", identity, address));
    }
  }

  void install_program(const DeployedNode& node) const {
    for (const auto& [identity, address] : node.agents) {
      if (is_chosen(identity))
        tell(identity, address, options_.abandon ? "PUT /program?abandon" : "PUT /program",
             codegen::read_file(program_of(node)));
    }
  }

  /// The first nodes on its way that have agents.
  void add_servers(const DeployedNode& node, std::map<std::string, std::string>& servers) {
    for (const std::string& name : node.receivers) {
      const DeployedNode& receiver = node_named(name);
      servers.insert(receiver.agents.begin(), receiver.agents.end());
      if (receiver.agents.empty()) add_servers(receiver, servers);
    }
  }

  void configure(const DeployedNode& node) {
    std::map<std::string, std::string> servers;
    add_servers(node, servers);
    fmt::print("{}: build {} into the app\n", node.name, path_in(node, ""));
    for (const auto& [identity, address] : servers) {
      if (!options_.dry_run) ask(identity, address, "PUT /configuration/" + node.name, node.configuration);
      const host::Endpoint endpoint = parse_agent_address(address);
      fmt::print("{}: its configuration {} at https://{}/configuration\n", node.name,
                 options_.dry_run ? "would be" : "is", endpoint.text.substr(endpoint.text.find(':') + 1));
    }
  }

  void list_firmware(const DeployedNode& node) const {
    const std::string library = path_in(node, "lib/lib" + node.name + ".a");
    fmt::print("{}: flash {} with firmware that links {}", node.name,
               node.count > 1 ? fmt::format("{} devices", node.count) : "it",
               std::filesystem::exists(library) ? library : "the sources in " + path_in(node, ""));
    if (std::filesystem::exists(program_of(node))) fmt::print("; the image for an MPS2 board is {}", program_of(node));
    fmt::print("\n");
  }

  void tell(const std::string& identity, const std::string& address, const std::string& request,
            const std::string& body) const {
    const std::string outcome = options_.dry_run
                                    ? std::string(options_.stop ? "would stop" : "would install") + " at " + address
                                    : ask(identity, address, request, body);
    fmt::print("{}: {}\n", identity, outcome);
    std::fflush(stdout);
  }

  std::string ask(const std::string& identity, const std::string& address, const std::string& request,
                  const std::string& body) const try {
    host::Stream agent = host::dial(parse_agent_address(address), keys_, node_of(identity));
    if (agent.peer() != without_replica_suffix(identity))
      throw host::Error(fmt::format("it is the agent of '{}'", agent.peer()));
    // It answers after the trial, and perhaps a rollback.
    host::limit_waiting(agent.file(), 300);
    const host::HttpResponse response = host::exchange(agent, request, "", body);
    if (response.status != 200) throw host::Error(response.body);
    return response.body;
  } catch (const host::Error& error) {
    throw Failure(Exit::fault, fmt::format("{} at {}: {}", identity, address, error.what()));
  }

  const DeployOptions& options_;
  const host::Keys keys_;
  std::vector<DeployedNode> nodes_;
};

void deploy(const DeployOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  Deployment deployment(options);
  options.stop ? deployment.stop() : deployment.install();
}

}  // namespace

Command deploy_command() {
  Command command{"deploy",
                  "Install compiled programs on their machines, receivers first",
                  {"eplc deploy out --keys keys", "eplc deploy out --keys keys --only cloud --dry-run"}};
  auto& options = command.runs<DeployOptions>(deploy);
  command.text("folder", "FOLDER", "What eplc compile wrote", options.folder).required();
  command.text("--keys", "FOLDER", "The authority and your certificate", options.keys).required();
  command.text("--as", "NAME", "Which operator you are; by default admin", options.operator_name);
  command.texts("--agent", "NODE[/DEVICE]=HOST[:PORT]", "Where a node's agent is", options.agents);
  command.texts("--only", "NODE[/DEVICE]", "Leave the others as they are", options.only);
  command.flag("--dry-run", "Only check that the agents would obey", options.dry_run);
  command.flag("--stop", "Stop the programs, and keep their state", options.stop);
  command.flag("--abandon", "Give up on senders that are two plans behind", options.abandon);
  return command;
}

}  // namespace eplc::driver
