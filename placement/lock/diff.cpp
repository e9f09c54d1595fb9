#include "placement/lock/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "placement/report/terminal.h"

namespace eplc::placement {
namespace {

using Action = Difference::Node::Action;

const char* spelling(Action action) { return std::array{"keep", "flash", "add", "remove"}.at(ir::index(action)); }

Difference::Node compare(const std::string& name, Action action, const Lock::Node& before, const Lock::Node& after) {
  Difference::Node node{name, action};
  for (const auto& [fingerprint, statement] : after.states) {
    (before.states.contains(fingerprint) ? node.keeps : node.resets).push_back(statement);
  }
  for (const auto& [fingerprint, statement] : before.states) {
    if (!after.states.contains(fingerprint) && std::ranges::count(node.resets, statement) == 0)
      node.drops.push_back(statement);
  }
  for (auto* names : {&node.resets, &node.keeps, &node.drops}) std::ranges::sort(*names);
  return node;
}

void add_moves(const Lock::Statement& before, const Lock::Statement& after, std::vector<std::string>& moves) {
  std::vector<Lock::Operator> earlier = before.operators;
  for (const auto& [kind, node] : after.operators) {
    const auto same = std::ranges::find(earlier, kind, &Lock::Operator::kind);
    if (same == earlier.end()) continue;
    if (same->node != node) moves.push_back(fmt::format("{}: {} from {} to {}", after.name, kind, same->node, node));
    earlier.erase(same);
  }
}

std::string listed(const std::vector<std::string>& names) { return fmt::format("{}", fmt::join(names, ", ")); }

Section sentences(std::string title, const std::vector<std::string>& lines) {
  Section section{std::move(title)};
  for (const std::string& line : lines) section.rows.push_back({line});
  return section;
}

}  // namespace

Difference difference_of(const Lock& before, const Lock& after) {
  Difference difference;
  for (const auto& [name, node] : after.nodes) {
    const auto earlier = before.nodes.find(name);
    if (earlier == before.nodes.end()) {
      difference.nodes.push_back(compare(name, Action::add, {}, node));
    } else {
      difference.nodes.push_back(
          compare(name, earlier->second.program == node.program ? Action::keep : Action::flash, earlier->second, node));
    }
  }
  for (const auto& [name, node] : before.nodes) {
    if (!after.nodes.contains(name)) difference.nodes.push_back(compare(name, Action::remove, node, {}));
  }
  for (const auto& [name, link] : after.links) {
    const auto earlier = before.links.find(name);
    if (earlier == before.links.end() || earlier->second.id != link.id) difference.links.push_back(name);
  }
  for (const Lock::Statement& statement : after.statements) {
    const auto earlier = std::ranges::find(before.statements, statement.name, &Lock::Statement::name);
    if (earlier != before.statements.end()) add_moves(*earlier, statement, difference.moves);
  }
  return difference;
}

std::string to_summary(const Difference& difference) {
  std::vector<std::string> changed;
  Section nodes{"Nodes", {"node", "program", "state that resets", "state that is kept", "state that goes"}};
  for (const Difference::Node& node : difference.nodes) {
    if (node.action == Action::flash || node.action == Action::add) changed.push_back(node.name);
    nodes.rows.push_back(
        {node.name, spelling(node.action), listed(node.resets), listed(node.keeps), listed(node.drops)});
  }
  return terminal_line(changed.empty() ? "No node needs flashing." : fmt::format("Flash {}.", listed(changed))) +
         terminal_text(nodes) +
         terminal_text(sentences("Links whose two ends must change together", difference.links)) +
         terminal_text(sentences("Operators that move", difference.moves));
}

std::string to_json(const Difference& difference) {
  using Object = nlohmann::ordered_json;
  Object json{{"format", 1}, {"nodes", Object::object()}, {"links", difference.links}, {"moves", difference.moves}};
  for (const Difference::Node& node : difference.nodes) {
    json["nodes"][node.name] = {
        {"program", spelling(node.action)}, {"resets", node.resets}, {"keeps", node.keeps}, {"drops", node.drops}};
  }
  return json.dump(2, ' ', false, Object::error_handler_t::replace) + "\n";
}

}  // namespace eplc::placement
