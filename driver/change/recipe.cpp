#include "driver/change/recipe.h"

#include <fmt/core.h>

#include <algorithm>

namespace eplc::driver {
namespace {

using Path = std::vector<std::string>;

/// What the plan predicts follows any change, and is not worth one.
std::vector<std::string> settings_of(const Layout::Node& node) {
  std::vector<std::string> settings = node.arguments;
  std::erase_if(settings, [](const std::string& argument) { return argument.starts_with("--predicted="); });
  return settings;
}

class RecipeWriter {
 public:
  RecipeWriter(const Layout& before, const Layout& after) : before_(before), after_(after) {}

  Recipe write(const std::set<std::string>& also) {
    compare_topology();
    if (recipe_.obstacle) return std::move(recipe_);
    for (const auto& [name, node] : after_.nodes) compare_node(name, also.contains(name));
    for (std::size_t i = 0; i < after_.links.size(); ++i) {
      const Layout::Link& link = after_.links[i];
      if (link.id != before_.links[i].id || (also.contains(link.from) && also.contains(link.to))) add_barrier(link);
    }
    for (const auto& [name, node] : after_.nodes) {
      for (const auto& [fingerprint, statement] : node.states) find_state(name, fingerprint, statement);
    }
    for (const auto& [name, part] : recipe_.parts) count_inputs(name, part);
    return std::move(recipe_);
  }

 private:
  void object(std::string reason) { recipe_.obstacle = recipe_.obstacle.value_or(std::move(reason)); }

  void compare_topology() {
    for (const auto& [one, other, verb] : {std::tuple(&before_, &after_, "stop"), {&after_, &before_, "begin"}}) {
      for (const Layout::Link& link : one->links) {
        const auto is_same = [&](const Layout::Link& it) { return it.from == link.from && it.to == link.to; };
        if (std::ranges::none_of(other->links, is_same))
          object(fmt::format("{} would {} to send to {}", link.from, verb, link.to));
      }
      for (const auto& [name, node] : one->nodes) {
        if (!other->nodes.contains(name)) object(fmt::format("{} would {} to run", name, verb));
      }
    }
    const auto ends = [](const Layout::Link& link) { return std::tie(link.from, link.to); };
    if (!std::ranges::equal(before_.links, after_.links, {}, ends, ends)) object("the links would be in another order");
  }

  void compare_node(const std::string& name, bool is_wanted) {
    const Layout::Node& old = before_.nodes.at(name);
    const Layout::Node& next = after_.nodes.at(name);
    if (old.count != next.count) object(fmt::format("{} would have another number of devices", name));
    const bool differs = next.fixed.empty() ? old.program != next.program || settings_of(old) != settings_of(next)
                                            : old.work != next.work;
    if (differs || is_wanted) part_of(name);
  }

  host::Change& part_of(const std::string& name) {
    const Layout::Node& next = after_.nodes.at(name);
    if (!next.fixed.empty()) object(fmt::format("{} {}", name, next.fixed));
    return recipe_.parts.try_emplace(name, host::Change{0, before_.nodes.at(name).program, next.program}).first->second;
  }

  void add_barrier(const Layout::Link& link) {
    std::vector<std::string>& receivers = part_of(link.from).receivers;
    if (std::ranges::count(receivers, link.to) > 0) object(fmt::format("{} has two links to {}", link.from, link.to));
    receivers.push_back(link.to);
    part_of(link.to).senders.push_back(link.from);
  }

  void find_state(const std::string& node, std::uint64_t fingerprint, const std::string& statement) {
    if (before_.nodes.at(node).states.contains(fingerprint)) return;
    bool had_state = false;
    for (const auto& [name, old] : before_.nodes) {
      if (old.states.contains(fingerprint) && !after_.nodes.at(name).states.contains(fingerprint))
        return move_state(fingerprint, statement, name, node);
      had_state |= std::ranges::any_of(old.states, [&](const auto& state) { return state.second == statement; });
    }
    // One that had none of its own may have shared that of a statement that has gone.
    const bool has_lost_a_twin = before_.statements.contains(statement) && !is_superset();
    if (had_state || has_lost_a_twin) recipe_.resets.push_back(statement);
  }

  bool is_superset() const {
    return std::ranges::all_of(before_.statements,
                               [&](const auto& one) { return after_.statements.contains(one.first); });
  }

  /// By links that get a barrier; empty if there is no way.
  Path path_down(const std::string& from, const std::string& to) {
    if (from == to) return {to};
    for (const std::string& next : recipe_.parts.contains(from) ? recipe_.parts.at(from).receivers : Path()) {
      Path path = path_down(next, to);
      if (!path.empty()) return path.insert(path.begin(), from), path;
    }
    return {};
  }

  void move_state(std::uint64_t fingerprint, const std::string& statement, const std::string& from,
                  const std::string& to) {
    Path path = path_down(from, to);
    if (path.empty()) std::ranges::reverse(path = path_down(to, from));
    // The state of a class is a piece on each device, and nothing joins or splits those.
    const auto is_alike = [&](const std::string& node) {
      return after_.nodes.at(node).count == after_.nodes.at(to).count;
    };
    if (path.empty() || !std::ranges::all_of(path, is_alike)) return recipe_.resets.push_back(statement);
    for (std::size_t i = 0; i < path.size(); ++i)
      part_of(path[i]).relocations.push_back(
          {fingerprint, i > 0 ? path[i - 1] : "", i + 1 < path.size() ? path[i + 1] : ""});
    recipe_.moves.push_back(fmt::format("the state of {} moves from {} to {}", statement, from, to));
  }

  void count_inputs(const std::string& name, const host::Change& part) {
    const Layout::Node& node = before_.nodes.at(name);
    std::uint32_t inputs = node.inputs.empty() ? 0 : 1;
    if (inputs > 0 || part.senders.empty()) recipe_.heads.insert(name);
    for (const std::string& sender : part.senders)
      inputs += (before_.nodes.at(sender).count + node.count - 1) / node.count;
    recipe_.needs_agreement |= inputs > 1;
  }

  const Layout& before_;
  const Layout& after_;
  Recipe recipe_;
};

}  // namespace

Recipe recipe_for(const Layout& before, const Layout& after, const std::set<std::string>& also) {
  return RecipeWriter(before, after).write(also);
}

}  // namespace eplc::driver
