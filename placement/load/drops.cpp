#include "placement/load/drops.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ir/analysis.h"
#include "ir/hash.h"
#include "ir/partitioning.h"
#include "placement/fleet/splicer.h"
#include "placement/load/curves.h"
#include "placement/load/valued_columns.h"

namespace eplc::placement {
namespace {

using ir::NodeId;
using Qualities = std::map<NodeId, ir::Quality>;

/// Who depends on the rows that a node takes.
struct Dependants {
  std::set<NodeId> outputs;
  /// One of them has no curve, or the rows change what other statements read.
  bool need_all = false;

  bool operator==(const Dependants&) const = default;
  void add(const Dependants& more) {
    outputs.insert(more.outputs.begin(), more.outputs.end());
    need_all |= more.need_all;
  }
};

bool acts_beyond_its_readers(const ir::Op& op) {
  const auto* pace = std::get_if<ir::Pace>(&op);
  return ir::is_one_of<ir::Modify, ir::SetVariables, ir::Open, ir::Close>(op) ||
         (pace != nullptr && pace->when && !pace->when->then.empty());
}

/// Gives each node the dependants of all that it leads to.
void pass_back(const ir::Graph& graph, ir::Table<NodeId, Dependants>& all) {
  for (std::vector<NodeId> pending = graph.nodes.ids(); !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    for (const NodeId input : graph[id].inputs) {
      const Dependants before = all[input];
      all[input].add(all[id]);
      if (all[input] != before) pending.push_back(input);
    }
  }
}

/// Host functions that are not pure may share state, so if one of their callers needs all its rows, all do.
ir::Table<NodeId, Dependants> dependants_of(const ir::Graph& graph, const Qualities& qualities) {
  ir::Table<NodeId, Dependants> all(graph.nodes.size());
  std::vector<NodeId> impure;
  for (const NodeId id : graph.nodes.ids()) {
    const ir::Effects effects = ir::effects_of(graph, graph[id].op);
    for (const NodeId read : effects.nodes) all[read].need_all = true;
    if (effects.impure && !std::holds_alternative<ir::Source>(graph[id].op)) impure.push_back(id);
    all[id].need_all |= acts_beyond_its_readers(graph[id].op);
    if (std::holds_alternative<ir::Sink>(graph[id].op)) all[id].add({{id}, !qualities.contains(id)});
  }
  pass_back(graph, all);
  if (std::ranges::any_of(impure, [&](NodeId id) { return all[id].need_all || all[id].outputs.empty(); })) {
    for (const NodeId id : impure) all[id].need_all = true;
    pass_back(graph, all);
  }
  return all;
}

class DropInserter {
 public:
  DropInserter(const ir::Graph& graph, Qualities qualities, ir::Diagnostics& diagnostics)
      : graph_(graph),
        qualities_(std::move(qualities)),
        consumers_(ir::consumers_of(graph)),
        shapes_(ir::shapes_of(graph)),
        timed_(ir::driven_by_timers(graph)),
        dependants_(dependants_of(graph, qualities_)),
        covers_(graph.nodes.size()),
        splicer_(graph) {
    for (const auto& [sink, quality] : qualities_) {
      if (!quality.field.empty()) valued_[sink] = valued_columns(graph, sink, quality, diagnostics);
    }
  }

  /// Each node after all its inputs. So cycles, and what follows them, get no drop of their own.
  ir::Graph run() {
    std::vector<NodeId> ready = graph_.nodes.ids();
    std::erase_if(ready, [&](NodeId id) { return !graph_[id].inputs.empty(); });
    for (std::size_t next = 0; next < ready.size(); ++next) {
      const NodeId id = ready[next];
      cover_readers(id);
      for (const NodeId reader : consumers_[id]) {
        const std::vector<NodeId>& inputs = graph_[reader].inputs;
        if (covers_[reader].size() == std::set(inputs.begin(), inputs.end()).size()) ready.push_back(reader);
      }
    }
    return splicer_.finish();
  }

 private:
  /// The drop that rows have last passed.
  struct Cover {
    std::optional<NodeId> drop;
    /// Those that it sheds for.
    std::set<NodeId> outputs;
    /// The rows have come by ways with different drops, so no further drop could tell what they cost.
    bool mixed = false;

    bool operator==(const Cover&) const = default;
  };

  /// Readers that run one after another, for the same outputs.
  struct Branch {
    std::vector<NodeId> readers;
    Dependants dependants;
  };

  Cover cover_of(NodeId id) const {
    const std::vector<Cover>& inputs = covers_[id];
    if (inputs.empty()) return {};
    const bool is_one = std::ranges::count(inputs, inputs.front()) == std::ssize(inputs);
    return is_one && !(inputs.front().drop && timed_[id]) ? inputs.front() : Cover{.mixed = true};
  }

  std::vector<Branch> branches_of(NodeId producer) const {
    std::vector<Branch> branches;
    for (const NodeId reader : consumers_[producer]) {
      if (branches.empty() || branches.back().dependants != dependants_[reader])
        branches.push_back({{}, dependants_[reader]});
      branches.back().readers.push_back(reader);
    }
    return branches;
  }

  void cover_readers(NodeId producer) {
    Branch all{consumers_[producer]};
    for (const NodeId reader : all.readers) all.dependants.add(dependants_[reader]);
    const Cover before = cover_of(producer);
    const Cover common = shed(producer, producer, all, before);
    for (const Branch& branch : branches_of(producer)) {
      const Cover cover = shed(producer, common == before ? producer : common.drop.value(), branch, common);
      for (const NodeId reader : branch.readers) covers_[reader].push_back(cover);
    }
  }

  /// Puts a drop between `from`, which has the rows of `producer`, and the branch, if one is allowed and of use there.
  Cover shed(NodeId producer, NodeId from, const Branch& branch, const Cover& cover) {
    const auto& [outputs, need_all] = branch.dependants;
    const bool is_wanted = !need_all && !outputs.empty() && !cover.mixed && cover.outputs != outputs;
    if (!is_wanted || !shapes_[producer].single || ir::output_context(graph_, producer)) return cover;
    const std::optional<ir::Shed> op = drop_for(producer, outputs);
    if (!op) return cover;
    const NodeId first = branch.readers.front();
    const bool is_early = branch.readers == consumers_[producer] || first < producer;
    const ir::Schema& columns = graph_[producer].output;
    const NodeId drop =
        is_early ? splicer_.add_after(from, *op, {from}, columns) : splicer_.add_before(first, *op, {from}, columns);
    splicer_.graph.nodes[drop].context.reset();
    for (const NodeId reader : branch.readers) std::ranges::replace(splicer_.graph.nodes[reader].inputs, from, drop);
    ++count_;
    return {drop, outputs};
  }

  /// Nothing unless all the outputs would have the same rows go first, and the producer has what tells which.
  std::optional<ir::Shed> drop_for(NodeId producer, const std::set<NodeId>& outputs) {
    const ir::Quality& first = qualities_.at(*outputs.begin());
    const std::optional<ir::ColumnId> column = valued_column(producer, *outputs.begin());
    std::string seed = std::to_string(count_);
    for (const NodeId output : outputs) {
      const ir::Quality& quality = qualities_.at(output);
      if (quality.value.points != first.value.points || valued_column(producer, output) != column) return std::nullopt;
      seed += fmt::format(" {}", quality.seed);
    }
    if (!column && !first.field.empty()) return std::nullopt;
    return ir::Shed{.number = count_,
                    .seed = ir::stable_hash(seed),
                    .value = column ? std::optional(splicer_.as(ir::kDouble, splicer_.read(*column))) : std::nullopt,
                    .worth = first.value.points};
  }

  std::optional<ir::ColumnId> valued_column(NodeId producer, NodeId output) const {
    const auto valued = valued_.find(output);
    if (valued == valued_.end()) return std::nullopt;
    const ir::Schema& columns = graph_[producer].output;
    const auto found = std::ranges::find_first_of(columns, valued->second);
    return found != columns.end() ? std::optional(*found) : std::nullopt;
  }

  const ir::Graph& graph_;
  const Qualities qualities_;
  const ir::Consumers consumers_;
  const ir::Table<NodeId, ir::Shape> shapes_;
  const ir::Table<NodeId, bool> timed_;
  const ir::Table<NodeId, Dependants> dependants_;
  std::map<NodeId, ir::ColumnSet> valued_;
  /// For each node, one for each of its inputs that has been visited.
  ir::Table<NodeId, std::vector<Cover>> covers_;
  Splicer splicer_;
  std::uint32_t count_ = 0;
};

}  // namespace

ir::Graph with_drops(ir::Graph graph, const System& system, ir::Diagnostics& diagnostics) {
  Qualities qualities;
  for (const NodeId id : graph.nodes.ids()) {
    if (!std::holds_alternative<ir::Sink>(graph[id].op)) continue;
    if (auto quality = quality_of(graph, system, id)) qualities[id] = std::move(*quality);
  }
  if (qualities.empty()) return graph;
  for (const auto& [sink, quality] : qualities) keep_valued_field(graph, sink, quality);
  return DropInserter(graph, std::move(qualities), diagnostics).run();
}

Drops::Drops(const ir::Graph& graph) : nearest(graph.nodes.size()) {
  std::vector<NodeId> pending;
  for (const NodeId id : graph.nodes.ids()) {
    const auto* shed = std::get_if<ir::Shed>(&graph[id].op);
    if (shed == nullptr) continue;
    all.resize(std::max<std::size_t>(all.size(), shed->number + 1));
    all[shed->number].node = pending.emplace_back(id);
    nearest[id] = {shed->number};
  }
  const ir::Consumers consumers = pending.empty() ? ir::Consumers() : ir::consumers_of(graph);
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    for (const NodeId reader : consumers[id]) {
      if (const auto* shed = std::get_if<ir::Shed>(&graph[reader].op)) {
        all[shed->number].parent = *nearest[id].begin();
      } else if (!std::ranges::includes(nearest[reader], nearest[id])) {
        nearest[pending.emplace_back(reader)].insert(nearest[id].begin(), nearest[id].end());
      }
    }
  }
  for (const NodeId id : graph.nodes.ids()) {
    if (!std::holds_alternative<ir::Sink>(graph[id].op)) continue;
    for (const std::uint32_t last : nearest[id]) {
      for (std::optional drop = last; drop; drop = all[*drop].parent) {
        if (std::ranges::count(all[*drop].outputs, id) == 0) all[*drop].outputs.push_back(id);
      }
    }
  }
}

bool is_gate(const ir::Graph& graph, NodeId id) {
  if (!std::holds_alternative<ir::Shed>(graph[id].op)) return false;
  const NodeId input = graph[id].inputs.front();
  const auto reads_it = [&](const ir::Node& node) { return std::ranges::count(node.inputs, input) > 0; };
  return ir::is_one_of<ir::Source, ir::Stream>(graph[input].op) && std::ranges::count_if(graph.nodes, reads_it) == 1;
}

}  // namespace eplc::placement
