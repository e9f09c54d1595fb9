#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "driver/cli/commands.h"
#include "driver/control/replica_wiring.h"
#include "driver/exit.h"
#include "driver/program.h"
#include "placement/system/system_file.h"
#include "runtime/host/net/http.h"
#include "runtime/host/net/tls.h"
#include "runtime/host/node/monitor.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

struct StatusOptions {
  /// State folders, or `HOST:PORT` of `--metrics`.
  std::vector<std::string> nodes;
  /// Its nodes' `metrics` and `state` name more.
  std::string system;
  host::Keys keys;
  bool unencrypted = false;
};

constexpr std::size_t kSendersShown = 5;

/// A page of `/metrics`.
class Figures {
 public:
  explicit Figures(std::string_view page) {
    for (std::size_t end = 0; !page.empty(); page.remove_prefix(std::min(end + 1, page.size()))) {
      end = std::min(page.find('\n'), page.size());
      const std::string line(page.substr(0, end));
      if (line.starts_with("eplc_"))
        values_[line.substr(5, line.rfind(' ') - 5)] = std::strtod(&line[line.rfind(' ') + 1], nullptr);
    }
  }

  double operator[](const std::string& sample) const { return values_.contains(sample) ? values_.at(sample) : 0; }

  /// The samples of a name, by the value of their first label.
  std::vector<std::pair<std::string, double>> all(const std::string& name) const {
    std::vector<std::pair<std::string, double>> samples;
    for (auto at = values_.lower_bound(name + "{"); at != values_.end() && at->first.starts_with(name + "{"); ++at) {
      const std::size_t label = at->first.find('"') + 1;
      samples.emplace_back(
          at->first.substr(label, std::min(at->first.find("\",", label), at->first.rfind('"')) - label), at->second);
    }
    return samples;
  }

  double sum(const std::string& name) const {
    double total = 0;
    for (const auto& [label, value] : all(name)) total += value;
    return total;
  }

 private:
  std::map<std::string, double> values_;
};

void print_line(std::string_view topic, const std::string& text) {
  fmt::print("  {:<10} {}\n", topic, host::printable(text));
}

void print_rows(const Figures& figures) {
  const auto refused = [&](const char* why) { return figures[fmt::format("input_refused_total{{why=\"{}\"}}", why)]; };
  const double late = figures["rows_lost_total{why=\"late\"}"];
  print_line(
      "rows",
      fmt::format("{:.0f} in, {:.0f} out, {:.0f} late, {:.0f} ahead, {:.0f} dropped, {:.0f} malformed, {:.0f} repeated",
                  figures["rows_in_total"], figures["rows_out_total"], late + refused("late"), refused("ahead"),
                  figures.sum("rows_lost_total") - late + figures["input_missing_total"], refused("malformed"),
                  refused("repeated")));
  if (figures["devices"] > 0)
    print_line("devices", fmt::format("{:.0f}, of which {:.0f} silent", figures["devices"], figures["devices_silent"]));
}

/// Of a fleet, those that have been silent longest.
void print_senders(const Figures& figures) {
  auto seen = figures.all("last_seen_seconds");
  std::ranges::stable_sort(seen, std::greater(), [](const auto& sample) { return sample.second; });
  for (std::size_t i = 0; i < std::min(seen.size(), kSendersShown); ++i)
    print_line("from", fmt::format("{}: last seen {:.1f} s ago", seen[i].first, seen[i].second));
  if (seen.size() > kSendersShown) print_line("from", fmt::format("{} more, seen since", seen.size() - kSendersShown));
}

void print_outlets(const Figures& figures) {
  for (const auto& [to, depth] : figures.all("spool_bytes")) {
    const auto of = [&](const char* name, const char* more = "") {
      return figures[fmt::format("{}{{to=\"{}\"{}}}", name, to, more)];
    };
    std::string text = fmt::format("{}: {:.0f} B in the spool, {:.0f} dropped", to, depth, of("spool_dropped_total"));
    if (std::ranges::count(figures.all("connected"), to, [](const auto& sample) { return sample.first; }) > 0) {
      text += fmt::format(", {}; {:.2f} B/s, predicted {:.2f}", of("connected") > 0 ? "connected" : "NOT CONNECTED",
                          of("link_bytes_per_second", ",by=\"count\""), of("link_bytes_per_second", ",by=\"plan\""));
    }
    print_line("to", text);
  }
}

/// False for a standby, which has no other figures.
bool print_replica(const Figures& figures) {
  const auto which = figures.all("replica_info");
  if (which.empty()) return true;
  const bool leads = figures["replica_leads"] > 0;
  const char* other = figures["replica_in_step"] > 0 ? "in step" : leads ? "WITHOUT A STANDBY" : "NOT IN STEP";
  print_line("replica", fmt::format("the {} of two; {}, {}{}", which.front().first, leads ? "leads" : "stands by",
                                    other, figures["replica_witness_connected"] > 0 ? "" : "; NO WITNESS"));
  return leads;
}

void print_node(const Figures& figures) {
  const auto names = figures.all("node_info");
  if (names.empty()) throw host::Error("it is no node of eplc");
  const char* trouble = figures["disk_refuses"] > 0   ? "; ITS DISK REFUSES"
                        : figures["pushing_back"] > 0 ? "; PUSHING BACK"
                                                      : "";
  fmt::print("{}: up {:.0f} s{}\n", host::printable(names.front().first), figures["uptime_seconds"], trouble);
  if (!print_replica(figures)) return;
  print_rows(figures);
  print_senders(figures);
  print_outlets(figures);
  print_line("power", fmt::format("{:.1f} mW by the model from what was counted, predicted {:.1f}",
                                  figures["power_milliwatts{by=\"count\"}"], figures["power_milliwatts{by=\"plan\"}"]));
}

struct Target {
  host::Endpoint endpoint;
  /// The node that must answer; empty for any.
  std::string node;
};

Target target_of(const std::string& text, bool unencrypted) {
  if (text.find('/') != std::string::npos || text.find(':') == std::string::npos)
    return {host::status_endpoint(text, host::Endpoint::Kind::local)};
  host::Endpoint endpoint =
      host::parse_endpoint(text.starts_with("tcp:") || text.starts_with("listen:") ? text : "tcp:" + text);
  endpoint.kind = host::Endpoint::Kind::tcp;
  if (unencrypted) endpoint.security = host::Endpoint::Security::unencrypted;
  return {endpoint};
}

void add_target(const placement::SystemNode& node, const placement::Wiring& wiring, std::vector<Target>& targets) {
  const placement::Json* metrics = placement::member_of(wiring, "metrics");
  const placement::Json* state = placement::member_of(wiring, "state");
  const placement::Json* security = placement::member_of(node.wiring, "security");
  if (metrics == nullptr && state == nullptr) return;
  const bool unencrypted = security != nullptr && security->text == "unencrypted";
  targets.push_back(
      {target_of(metrics != nullptr ? metrics->text : state->text + "/", unencrypted).endpoint, node.name});
}

void add_targets_of_system(const std::string& path, std::vector<Target>& targets) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const auto system = placement::read_system(read_source(path, sources), sources, diagnostics);
  report(diagnostics, sources);
  for (const placement::SystemNode& node : system.value().nodes) {
    add_target(node, node.wiring, targets);
    if (const std::optional<placement::Wiring> replica = replica_of(node)) add_target(node, *replica, targets);
  }
}

/// Fails, after the others, if a node does not answer.
void status(const StatusOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  std::vector<Target> targets;
  for (const std::string& node : options.nodes) targets.push_back(target_of(node, options.unencrypted));
  if (!options.system.empty()) add_targets_of_system(options.system, targets);
  if (targets.empty())
    throw Failure(Exit::usage,
                  "name a state folder, HOST:PORT, or a system file whose nodes have \"metrics\" or \"state\"");
  bool all_answer = true;
  for (const Target& target : targets) {
    try {
      host::Stream node = host::dial(target.endpoint, options.keys, target.node.empty() ? host::kAnyNode : target.node);
      print_node(Figures(host::exchange(node, "GET /metrics", "", "").body));
    } catch (const host::Error& error) {
      fmt::print("{}: NO ANSWER: {}\n", target.node.empty() ? target.endpoint.text : target.node, error.what());
      all_answer = false;
    }
  }
  if (!all_answer) throw Failure(Exit::fault);
}

}  // namespace

Command status_command() {
  Command command{
      "status",
      "Show what running nodes have done",
      {"eplc status gateway.state cloud.state", "eplc status --system plant.json --keys keys --as operator:admin"}};
  auto& options = command.runs<StatusOptions>(status);
  command.texts("nodes", "NODE", "State folders, or HOST:PORT of their metrics", options.nodes);
  command.text("--system", "FILE", "Ask each node that has metrics or a state folder there", options.system);
  command.text("--keys", "FOLDER", "The authority and your certificate, for TLS", options.keys.folder).needs("--as");
  command.text("--as", "NAME", "Whose certificate in that folder to show", options.keys.name);
  command.flag("--unencrypted", "Use no TLS, also off loopback", options.unencrypted);
  return command;
}

}  // namespace eplc::driver
