#include "driver/change/alternatives.h"

#include <fmt/format.h>

#include <deque>

#include "codegen/device.h"
#include "codegen/text.h"
#include "driver/change/recipe.h"
#include "driver/placed/projects.h"
#include "ir/hash.h"

namespace eplc::driver {
namespace {

std::optional<std::string> obstacle_in(const Recipe& recipe) {
  if (recipe.obstacle) return recipe.obstacle;
  if (!recipe.resets.empty()) return fmt::format("{} would lose its state", recipe.resets.front());
  if (recipe.needs_agreement || recipe.heads.size() > 1) return "several nodes would have to agree on a cut";
  return std::nullopt;
}

/// The nodes whose operators or links differ, whatever their code is called.
std::set<std::string> differing_nodes(const Layout& one, const Layout& other) {
  std::set<std::string> nodes;
  for (const auto& [name, node] : one.nodes) {
    if (!other.nodes.contains(name) || other.nodes.at(name).work != node.work) nodes.insert(name);
  }
  for (std::size_t i = 0; i < one.links.size() && i < other.links.size(); ++i) {
    if (one.links[i].id != other.links[i].id) nodes.insert({one.links[i].from, one.links[i].to});
  }
  return nodes;
}

/// The others go on as they are.
Layout changing_only(const std::set<std::string>& nodes, Layout layout, const Layout& base) {
  for (auto& [name, node] : layout.nodes) {
    if (!nodes.contains(name) && base.nodes.contains(name)) node = base.nodes.at(name);
  }
  return layout;
}

std::string listed(const std::vector<std::string>& words) {
  std::vector<std::string> literals;
  for (const std::string& word : words) literals.push_back(codegen::quoted(word));
  return fmt::format("{{{}}}", fmt::join(literals, ", "));
}

std::string initialiser_of(const host::Change& change, std::uint64_t id) {
  std::vector<std::string> relocations;
  for (const auto& [fingerprint, from, to] : change.relocations)
    relocations.push_back(fmt::format("{{{:#x}U, {}, {}}}", fingerprint, codegen::quoted(from), codegen::quoted(to)));
  return fmt::format("{{{:#x}U, {}, {}, {}, {}, {{{}}}}}", id, codegen::quoted(change.from), codegen::quoted(change.to),
                     listed(change.senders), listed(change.receivers), fmt::join(relocations, ", "));
}

class AlternativePrinter {
 public:
  AlternativePrinter(const Program& program, const placement::Plan& plan)
      : program_(program), plan_(plan), printed_(plan.devices.size()), layouts_{layout_of(program, plan)} {
    for (placement::Plan other : plan.alternatives) {
      for (placement::Device& device : other.devices) device.symbol += fmt::format("_cut{}", layouts_.size());
      nodes_.merge(differing_nodes(layouts_.front(), layouts_.emplace_back(layout_of(program, other))));
      others_.push_back(std::move(other));
    }
    for (Layout& layout : layouts_) layout = changing_only(nodes_, layout, layouts_.front());
  }

  std::vector<codegen::Alternatives> print() {
    for (std::size_t from = 0; from < layouts_.size(); ++from) {
      for (std::size_t to = 0; to < layouts_.size(); ++to) {
        const auto obstacle = from != to ? add_switch(from, to) : std::nullopt;
        if (!obstacle) continue;
        fmt::print(stderr, "eplc: warning: operators will not move by themselves: {}\n", *obstacle);
        return std::vector<codegen::Alternatives>(plan_.devices.size());
      }
    }
    for (const placement::Plan& other : others_) add_fragments(other);
    return std::move(printed_);
  }

 private:
  /// All nodes take part in every switch, so that each always knows which placement runs.
  std::optional<std::string> add_switch(std::size_t from, std::size_t to) {
    const Recipe recipe = recipe_for(layouts_[from], layouts_[to], nodes_);
    const std::uint64_t id = ir::stable_hash(fmt::format("{:x} {} {}", plan_.id, from, to));
    for (std::size_t device = 0; device < plan_.devices.size(); ++device) {
      if (const auto part = recipe.parts.find(plan_.devices[device].name); part != recipe.parts.end())
        printed_[device].changes.push_back(initialiser_of(part->second, id));
    }
    return obstacle_in(recipe);
  }

  void add_fragments(const placement::Plan& other) {
    for (std::size_t device = 0; device < other.devices.size(); ++device) {
      if (nodes_.contains(other.devices[device].name))
        printed_[device].fragments.push_back(
            printed_for(program_, other, device, codegen::print_device(other, device, program_.sources)));
    }
  }

  const Program& program_;
  const placement::Plan& plan_;
  std::vector<codegen::Alternatives> printed_;
  std::deque<Layout> layouts_;
  std::vector<placement::Plan> others_;
  std::set<std::string> nodes_;
};

}  // namespace

std::optional<std::string> obstacle_to_switching(const Program& program, const placement::Plan& one,
                                                 const placement::Plan& other) {
  const Layout before = layout_of(program, one);
  const Layout after = layout_of(program, other);
  const std::set<std::string> nodes = differing_nodes(before, after);
  return obstacle_in(recipe_for(before, changing_only(nodes, after, before), nodes));
}

std::vector<codegen::Alternatives> print_alternatives(const Program& program, const placement::Plan& plan) {
  if (plan.alternatives.empty()) return std::vector<codegen::Alternatives>(plan.devices.size());
  return AlternativePrinter(program, plan).print();
}

}  // namespace eplc::driver
