#include <fmt/format.h>

#include <algorithm>

#include "driver/change/editing.h"
#include "driver/change/live_system.h"
#include "driver/cli/commands.h"
#include "driver/cli/shared_options.h"
#include "driver/exit.h"
#include "placement/model/requirements.h"
#include "runtime/host/live/attachment.h"

namespace eplc::driver {
namespace {

struct AddOptions {
  ChangeOptions change;
  QueryOptions query;
  std::string system;
  Rewiring rewiring;
};

struct RemoveOptions {
  ChangeOptions change;
  std::string name;
};

struct MoveOptions {
  ChangeOptions change;
  placement::Move move;
};

void require_new(const std::map<std::string, std::string>& given, const std::set<std::string>& before,
                 const std::set<std::string>& after, const char* option, const char* what) {
  for (const auto& [name, endpoint] : given) {
    if (!after.contains(name) || before.contains(name))
      throw Failure(Exit::usage, fmt::format("{}: the queries that are added have no new {} '{}'", option, what, name));
  }
}

void add(const AddOptions& options) {
  LiveSystem system(options.change, fmt::format("add {}", fmt::join(options.query.files, " ")));
  if (system.is_done()) return;
  Record next = system.record();
  if (!add_queries(next, system.program(), options.query))
    throw Failure(Exit::fault, "all of these statements run already");
  if (!options.system.empty()) next.system = options.system;
  for (const auto& [stream, endpoint] : options.rewiring.reads) next.rewiring.reads[stream] = endpoint;
  for (const auto& [output, endpoint] : options.rewiring.writes) next.rewiring.writes[output] = endpoint;
  const Proposal proposal = system.propose(std::move(next));
  const Layout& before = system.record().layout;
  const Layout& after = proposal.record.layout;
  std::set<std::string> written = before.all(&Layout::Node::outputs);
  for (const std::string& output : system.record().rewiring.muted) written.erase(output);
  require_new(options.rewiring.reads, before.all(&Layout::Node::inputs), after.all(&Layout::Node::inputs), "--read",
              "stream");
  require_new(options.rewiring.writes, written, after.all(&Layout::Node::outputs), "--write", "output");
  system.carry_out(proposal);
}

Proposal propose_without(const LiveSystem& system, const std::vector<Removal>& removals) {
  Record next = system.record();
  std::set<std::string> outputs = next.layout.all(&Layout::Node::outputs);
  for (const Removal& removal : removals) {
    remove_statements(next, system.program(), removal);
    for (const std::string& output : removal.outputs) outputs.erase(output);
  }
  Proposal proposal = system.propose(std::move(next));
  const Layout& after = proposal.record.layout;
  if (after.all(&Layout::Node::inputs) != system.record().layout.all(&Layout::Node::inputs))
    proposal.recipe.obstacle = "other statements read the stream that it feeds";
  if (after.all(&Layout::Node::outputs) != outputs)
    proposal.recipe.obstacle = "outputs without an @name would get other names";
  return proposal;
}

/// A statement that cannot go without harm to others is still computed, until another removal can take it along.
void remove(const RemoveOptions& options) {
  LiveSystem system(options.change, "remove " + options.name);
  if (system.is_done()) return;
  const std::set<std::string>& muted = system.record().rewiring.muted;
  const Removal removal = find_removal(system.program(), options.name, options.change.force);
  if (!removal.outputs.empty() && std::ranges::includes(muted, removal.outputs))
    throw Failure(Exit::fault, fmt::format("'{}' has been removed already", options.name));
  std::vector<Removal> removals{removal};
  for (const std::string& output : muted) removals.push_back(find_removal(system.program(), output, false));
  Proposal proposal = propose_without(system, removals);
  if (proposal.objection(options.change.may_reset) && !muted.empty()) proposal = propose_without(system, {removal});
  if (const auto objection = proposal.objection(options.change.may_reset); objection && !removal.outputs.empty()) {
    fmt::print(stderr, "eplc: note: {} gives no more results, but is still computed, since otherwise {}\n",
               options.name, *objection);
    Record next = system.record();
    next.rewiring.muted.insert(removal.outputs.begin(), removal.outputs.end());
    proposal = system.propose(std::move(next));
  }
  system.carry_out(proposal);
}

void check_move(const placement::Move& move, const LiveSystem& system) {
  const auto refuse = [](const char* what, const std::string& name, const std::vector<std::string>& known) {
    const std::string hint = ir::did_you_mean(name, known);
    throw Failure(Exit::fault, fmt::format("no {} '{}' runs{}{}", what, name, hint.empty() ? "" : "; ", hint));
  };
  const Program& program = system.program();
  std::vector<std::string> nodes;
  for (const auto& [name, node] : system.record().layout.nodes) nodes.push_back(name);
  if (std::ranges::count(nodes, move.node) == 0) refuse("node", move.node, nodes);
  if (placement::find_operators(program.graph, program.sources, move.operators).empty())
    refuse("operator", move.operators, placement::operator_names(program.graph, program.sources));
}

void move(const MoveOptions& options) {
  LiveSystem system(options.change, fmt::format("move {} {}", options.move.operators, options.move.node));
  if (system.is_done()) return;
  check_move(options.move, system);
  const Proposal proposal = system.propose(system.record(), options.move);
  if (proposal.recipe.parts.empty() && !proposal.recipe.obstacle)
    return fmt::print("{} is on {} already\n", options.move.operators, options.move.node);
  system.carry_out(proposal);
}

void add_change_options(Command& command, ChangeOptions& options) {
  command.text("--running", "DIR", "The folder that the nodes were compiled into; it is updated", options.folder)
      .required();
  command.texts("--at", "PLACE", "A node's state folder or HOST:PORT, if the system file does not say",
                options.reach.places);
  command.text("--keys", "FOLDER", "The operator's certificate, for nodes on other machines", options.reach.keys);
  command.text("--as", "NAME", "Which operator; by default admin", options.reach.operator_name);
  command.text("--catalogue", "FILE", "Who owns which stream; by default the one that the folder was compiled with",
               options.catalogue);
  command.parsed("--wait", "DURATION", "How long to wait for the nodes to come to the cut; by default 1 min",
                 options.patience_ms, host::parse_duration);
  command.flag("--reset", "Let statements start afresh whose state cannot be kept", options.may_reset);
  command.flag("--dry-run", "Say what would change, and reach no node", options.dry_run);
}

void add_endpoints(Command& command, const char* option, const std::string& value, const char* help, host::Role role,
                   std::map<std::string, std::string>& to) {
  const auto take = [&to, role, value](const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) throw host::UsageError("it takes " + value);
    to[text.substr(0, equals)] = host::make_attachment(role, "", text.substr(equals + 1)).endpoint.text;
  };
  command.value(option, value, help, take).repeated();
}

}  // namespace

Command add_command() {
  Command command{"add",
                  "Add queries to running nodes",
                  {"eplc add b.epl --running out", "eplc add b.epl --running out --write b=sqlite:b.db --keys keys"}};
  auto& options = command.runs<AddOptions>(add);
  add_queries(command, options.query).required();
  for (Option& option : command.options)
    option.is_hidden |= option.name == "--no-optimize" || option.name == "--threads";
  command.text("--system", "FILE", "A system file that also has the new streams and outputs", options.system);
  add_endpoints(command, "--read", "STREAM=ENDPOINT", "Where a new stream comes from", host::Role::source,
                options.rewiring.reads);
  add_endpoints(command, "--write", "OUTPUT=ENDPOINT", "Where a new output goes", host::Role::sink,
                options.rewiring.writes);
  add_change_options(command, options.change);
  return command;
}

Command remove_command() {
  Command command{"remove", "Remove a query from running nodes", {"eplc remove b --running out"}};
  auto& options = command.runs<RemoveOptions>(remove);
  command.text("name", "NAME", "An output, a statement's name, FILE:LINE, or a query file", options.name).required();
  command.flag("--force", "Also remove the statements that derive from it", options.change.force);
  add_change_options(command, options.change);
  return command;
}

Command move_command() {
  Command command{"move",
                  "Move operators, with their state, to another running node",
                  {"eplc move steps gateway --running out", "eplc move steps:aggregate cloud --running out"}};
  auto& options = command.runs<MoveOptions>(move);
  command.text("operator", "OPERATOR", "A statement, FILE:LINE, a kind, or STATEMENT:KIND", options.move.operators)
      .required();
  command.text("node", "NODE", "Where it is to run", options.move.node).required();
  add_change_options(command, options.change);
  return command;
}

}  // namespace eplc::driver
