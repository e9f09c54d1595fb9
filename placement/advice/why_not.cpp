#include "placement/advice/why_not.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "placement/advice/remedy.h"
#include "placement/system/quantity.h"
#include "placement/system/record.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

std::string with_hint(const std::string& message, const std::string& hint) {
  return hint.empty() ? message : message + "; " + hint;
}

DeviceId node_named(const System& system, const std::string& name) {
  std::vector<std::string> names;
  for (DeviceId id = 0; id < system.size(); ++id) {
    if (system[id].name == name) return id;
    names.push_back(system[id].name);
  }
  throw BadQuestion(with_hint(fmt::format("there is no node '{}'", name), suggest(name, names)));
}

std::vector<NodeId> operators_named(const Problem& problem, const std::string& name) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (error == std::errc{} && end == name.data() + name.size()) {
    if (number >= 1 && number <= problem.graph.nodes.size()) return {static_cast<NodeId>(number - 1)};
    throw BadQuestion(fmt::format("the plan's operators are numbered from 1 to {}", problem.graph.nodes.size()));
  }
  std::vector<NodeId> found = find_operators(problem.graph, problem.sources, name);
  if (!found.empty()) return found;
  const std::string hint = suggest(name, operator_names(problem.graph, problem.sources));
  throw BadQuestion(
      with_hint(fmt::format("the plan has no operator '{}'", name),
                hint.empty() ? "give its id, its statement, its kind, FILE:LINE, or STATEMENT:KIND" : hint));
}

/// Why no route takes an operator to a device.
std::optional<std::string> out_of_reach(const Catalog& catalog, const Problem& problem, NodeId id, DeviceId device) {
  const auto passes = [&](const Space& space) {
    return &space.problem == &problem && std::ranges::binary_search(space.devices_of(problem.unit_of[id]), device);
  };
  if (std::ranges::any_of(catalog.spaces, passes)) return std::nullopt;
  const SystemNode& node = problem.system[device];
  if (node.forward_only) return fmt::format("{} only forwards frames.", node.name);
  if (const auto home = problem.deployment.homes.find(id); home != problem.deployment.homes.end()) {
    return fmt::format("The system file puts {} on {}.", problem.describe(id), problem.system[home->second].name);
  }
  return fmt::format("{} is not on the way from all the sources of {} to all that use its results.", node.name,
                     problem.describe(id));
}

std::vector<std::string> compare(const PricedPlan& other, const PricedPlan& chosen, Objective objective) {
  const System& system = chosen.problem().system;
  const auto worse = how_much_worse(other.totals, chosen.totals, objective);
  std::vector<std::string> sentences{fmt::format("It fits, but the best such plan {}: {}.",
                                                 worse.value_or("is no better by what was asked for"),
                                                 describe_layout(other.candidate))};
  for (DeviceId id = 0; id < system.size(); ++id) {
    if (!other.nodes[id].battery_s) continue;
    const std::string then = show(other.nodes[id].battery_s->mean, Dimension::duration);
    const std::string now = show(chosen.nodes[id].battery_s->mean, Dimension::duration);
    if (then != now)
      sentences.push_back(fmt::format("The battery of {} would last {} instead of {}.", system[id].name, then, now));
  }
  return sentences;
}

std::vector<std::string> explain(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostReasons = 4;
  std::vector<std::string> sentences;
  for (const Objection& objection : diagnosis.objections) {
    if (sentences.size() < kMostReasons) sentences.push_back(fmt::format("It does not fit. {}.", objection.reason));
  }
  if (sentences.empty())
    sentences.emplace_back(
        "No plan was found with it there in which every operator sees its rows in order and in time.");
  if (!diagnosis.remedies.empty())
    sentences.push_back(fmt::format("It would fit if you {}.", describe(diagnosis.remedies.front())));
  return sentences;
}

}  // namespace

Answer why_not(Study& study, const PricedPlan& chosen, Objective objective, const std::string& question) {
  const std::size_t at = question.rfind('@');
  if (at == std::string::npos) throw BadQuestion(fmt::format("'{}' is not OPERATOR@NODE", question));
  const Problem& problem = chosen.problem();
  const std::vector<NodeId> operators = operators_named(problem, question.substr(0, at));
  const DeviceId device = node_named(study.system, question.substr(at + 1));
  if (std::ranges::all_of(operators, [&](NodeId id) { return chosen.device_of(id) == device; })) {
    return {question, {fmt::format("It is on {} already.", study.system[device].name)}};
  }
  std::set<UnitId> units;
  for (const NodeId id : operators) {
    if (auto reason = out_of_reach(study.catalog, problem, id, device)) return {question, {std::move(*reason)}};
    units.insert(problem.unit_of[id]);
  }
  const Rewriting& rewriting = study.variant_of(*chosen.candidate.scheme).rewriting;
  const Restriction put_there = [&](const Study& in, Aim& aim) {
    aim.admits_scheme = [&](const Scheme& scheme) { return &in.variant_of(scheme).rewriting == &rewriting; };
    aim.admits_stop = [&](const Stop& stop) { return stop.device == device || !units.contains(stop.unit); };
  };
  Aim aim = Aim::least(study.catalog.measures, ir::index(objective));
  put_there(study, aim);
  const SearchResult found = search_and_break_ties(study.catalog, aim, study.catalog.budget);
  if (!found.found()) return {question, explain(diagnose(study, put_there))};
  return {question, compare(price_plan(found.best, study.catalog.measures, objective), chosen, objective)};
}

}  // namespace eplc::placement
