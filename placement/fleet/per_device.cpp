#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "placement/fleet/rewrites.h"
#include "placement/fleet/splicer.h"
#include "placement/system/setting.h"

namespace eplc::placement {
namespace {

using ir::ColumnId;
using ir::ContextId;
using ir::NodeId;

bool waits_for_event(const ir::Pattern& pattern, const ir::Term& term) {
  if (std::holds_alternative<ir::term::Event>(term.kind)) return true;
  const bool begins_with_first =
      std::holds_alternative<ir::term::Every>(term.kind) || std::holds_alternative<ir::term::FollowedBy>(term.kind);
  return begins_with_first && waits_for_event(pattern, pattern.terms[term.children.front()]);
}

/// Whether it matters how long before its first row it began.
bool counts_from_start(const ir::Op& op) {
  const auto is_timed_from_start = [](const ir::Retention& keep) {
    const auto* first = std::get_if<ir::KeepFirst>(&keep);
    const auto* batch = std::get_if<ir::KeepBatch>(&keep);
    return (first != nullptr && first->period) || (batch != nullptr && batch->start_eager);
  };
  if (const auto* window = std::get_if<ir::Window>(&op))
    return std::ranges::any_of(window->retention, is_timed_from_start);
  if (const auto* pattern = std::get_if<ir::Pattern>(&op)) return !waits_for_event(*pattern, pattern->terms.back());
  if (const auto* pace = std::get_if<ir::Pace>(&op)) return pace->at || pace->when || pace->after;
  return ir::is_one_of<ir::Start, ir::WarmUp>(op);
}

/// The operators that keep state or come after one that does, in sets that share nothing but streams.
class Regions {
 public:
  explicit Regions(const ir::Graph& graph) : graph_(graph), inside_(graph.nodes.size()), leaders_(graph.nodes.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (const ir::Node& node : graph.nodes) {
      if (ir::is_one_of<ir::SetVariables, ir::Pace>(node.op)) changing_.merge(ir::effects_of(graph, node.op).variables);
      if (node.inputs.size() > 1 && !std::holds_alternative<ir::Stream>(node.op)) whole_.insert(node.statement);
    }
    for (const NodeId id : graph.nodes.ids()) inside_[id] = keeps_state(id);
    for (const NodeId id : graph.nodes.ids()) {
      if (inside_[id]) join_neighbours(id);
    }
  }

  bool is_inside(NodeId id) const { return ir::index(id) < inside_.size() && inside_[id]; }
  /// A variable that nothing sets stays one for all devices.
  bool changes(ir::VariableId variable) const { return changing_.contains(variable); }

  /// The first node of its region.
  NodeId leader(NodeId id) const {
    std::size_t at = ir::index(id);
    while (leaders_[at] != at) at = leaders_[at];
    return static_cast<NodeId>(at);
  }

 private:
  /// The ways to a join or a pattern enter together, so that one event is still one change.
  bool keeps_state(NodeId id) const {
    const ir::Node& node = graph_[id];
    if (ir::is_one_of<ir::Source, ir::Stream>(node.op)) return false;
    const ir::Effects effects = ir::effects_of(graph_, node.op);
    return !(ir::is_rowwise(node.op) || ir::is_one_of<ir::Sink>(node.op)) || node.context || !effects.nodes.empty() ||
           whole_.contains(node.statement) ||
           std::ranges::any_of(node.inputs, [&](NodeId in) { return is_inside(in); }) ||
           std::ranges::any_of(effects.variables, [&](ir::VariableId variable) { return changes(variable); });
  }

  void join(NodeId a, NodeId b) {
    const auto [first, second] = std::minmax({ir::index(leader(a)), ir::index(leader(b))});
    leaders_[second] = leaders_[ir::index(a)] = leaders_[ir::index(b)] = first;
  }

  void join_neighbours(NodeId id) {
    const ir::Node& node = graph_[id];
    const ir::Effects effects = ir::effects_of(graph_, node.op);
    for (const NodeId input : node.inputs) {
      if (is_inside(input)) join(id, input);
    }
    for (const NodeId other : effects.nodes) join(id, other);
    for (const ir::VariableId variable : effects.variables) {
      if (changes(variable)) join(id, variable_users_.try_emplace(variable, id).first->second);
    }
    const auto* open = std::get_if<ir::Open>(&node.op);
    for (auto level = open != nullptr ? open->context : node.context; level; level = graph_.contexts[*level].parent)
      join(id, context_users_.try_emplace(*level, id).first->second);
  }

  const ir::Graph& graph_;
  ir::Table<NodeId, bool> inside_;
  std::vector<std::size_t> leaders_;
  std::set<ir::VariableId> changing_;
  std::set<ir::StatementId> whole_;
  std::map<ir::VariableId, NodeId> variable_users_;
  std::map<ContextId, NodeId> context_users_;
};

/// Puts each region in a context that is partitioned by device, and the key on each row that is outside one.
class Replicator {
 public:
  Replicator(const ir::Graph& graph, ir::SourceKeys keys)
      : written_(graph),
        regions_(graph),
        s_(graph),
        graph_(s_.graph),
        ids_(graph.nodes.ids()),
        keys_(std::move(keys)),
        shown_(ir::partition_by(graph, keys_).key_columns),
        name_(graph[keys_.begin()->second].name),
        device_(s_.column(name_, graph[keys_.begin()->second].type)) {}

  ir::Graph run() {
    add_contexts();
    for (const auto& [source, key] : keys_) stamps_.push_back(stamp_events(source, key));
    for (const NodeId id : ids_) {
      if (std::holds_alternative<ir::Source>(graph_[id].op)) continue;
      for (std::size_t port = 0; port < graph_[id].inputs.size(); ++port) reconnect(id, port);
      if (auto* sink = std::get_if<ir::Sink>(&graph_.nodes[id].op)) {
        show_device(id, *sink);
      } else if (!regions_.is_inside(id)) {
        graph_.nodes[id].output.push_back(device_);
      }
    }
    for (const auto& [leader, region] : by_leader_) open(region);
    return s_.finish();
  }

 private:
  struct Region {
    ContextId context{};
    ColumnId key{};
    bool counts_from_start = false;
    std::set<NodeId> entries;
    /// The first of its nodes, with those that are added.
    NodeId first{};
  };

  Region& region_of(NodeId id) { return by_leader_.at(regions_.leader(id)); }

  /// A context comes after the one around it, so the program's own are renumbered.
  void add_contexts() {
    const auto own = std::exchange(graph_.contexts, {});
    for (const NodeId id : ids_) {
      if (!regions_.is_inside(id) || regions_.leader(id) != id) continue;
      const ColumnId key = s_.column(name_, graph_[device_].type);
      const ContextId context = graph_.contexts.add(
          {.name = "device", .properties = {key}, .keys = {key}, .statement = graph_[id].statement});
      by_leader_[id] = {.context = context, .key = key, .first = id};
    }
    const auto moved = [added = graph_.contexts.size()](ContextId id) {
      return static_cast<ContextId>(ir::index(id) + added);
    };
    for (ir::Context context : own) {
      if (context.parent) context.parent = moved(*context.parent);
      graph_.contexts.add(std::move(context));
    }
    for (ir::Variable& variable : graph_.variables) {
      if (variable.context) variable.context = moved(*variable.context);
    }
    for (const NodeId id : ids_) {
      if (!regions_.is_inside(id)) continue;
      ir::Node& node = graph_.nodes[id];
      if (auto* opens = std::get_if<ir::Open>(&node.op)) adopt(opens->context = moved(opens->context), region_of(id));
      if (node.context) adopt(*(node.context = moved(*node.context)), region_of(id));
      move_inside(node, region_of(id));
    }
  }

  void adopt(ContextId context, const Region& region) {
    while (const auto parent = graph_.contexts[context].parent) context = *parent;
    if (context != region.context) graph_.contexts[context].parent = region.context;
  }

  void move_inside(ir::Node& node, Region& region) {
    node.context = node.context.value_or(region.context);
    region.counts_from_start |= counts_from_start(node.op) || (ir::is_table(node) && ir::has_timers(node.op));
    for (const ir::VariableId id : ir::effects_of(graph_, node.op).variables) {
      ir::Variable& variable = graph_.variables[id];
      if (regions_.changes(id)) variable.context = variable.context.value_or(region.context);
    }
  }

  NodeId stamp_events(NodeId source, ColumnId key) {
    ir::Schema output = graph_[source].output;
    if (std::ranges::count(output, key) == 0) graph_.nodes[source].output.push_back(key);
    output.push_back(device_);
    return s_.follow(source, ir::Project{{{device_, s_.read(key)}}}, std::move(output));
  }

  void reconnect(NodeId id, std::size_t port) {
    const NodeId input = graph_[id].inputs[port];
    NodeId way = input;
    if (!regions_.is_inside(input)) {
      if (regions_.is_inside(id)) way = enter(id, input);
    } else if (ir::is_one_of<ir::Sink, ir::Stream>(graph_[id].op)) {
      way = leave(input);
    }
    graph_.nodes[id].inputs[port] = way;
  }

  NodeId enter(NodeId reader, NodeId input) {
    Region& region = region_of(reader);
    const auto [entry, is_new] = enters_.try_emplace({graph_[reader].statement, region.context, input});
    if (!is_new) return entry->second;
    ir::Schema columns = graph_[input].output;
    std::erase(columns, device_);
    entry->second = s_.add_before(reader, ir::Enter{std::vector{s_.read(device_)}}, {input}, std::move(columns));
    graph_.nodes[entry->second].context = region.context;
    if (region.first == reader) region.first = entry->second;
    region.entries.insert(input);
    return entry->second;
  }

  NodeId leave(NodeId producer) {
    ir::Schema columns = graph_[producer].output;
    columns.push_back(device_);
    const ir::Project name_device{{{device_, s_.read(region_of(producer).key)}}};
    const NodeId id = s_.add_after(producer, name_device, {producer}, std::move(columns));
    graph_.nodes[id].context = ir::output_context(graph_, producer);
    return id;
  }

  /// A device's program begins with its first event, on whichever stream.
  void open(const Region& region) {
    std::vector<NodeId> inputs(region.entries.begin(), region.entries.end());
    if (region.counts_from_start || inputs.empty()) inputs = stamps_;
    const ir::Open op{region.context, {{region.key, s_.read(device_)}}};
    graph_.nodes[s_.add_before(region.first, op, std::move(inputs), {})].context.reset();
  }

  void show_device(NodeId id, ir::Sink& sink) {
    const auto named = [&](const std::string& name) { return std::ranges::find(sink.fields, name, &ir::Field::name); };
    const auto same = named(name_);
    if (same != sink.fields.end() && shown_[written_[id].inputs.front()].contains(same->column)) return;
    std::string name = name_;
    while (named(name) != sink.fields.end()) name += "_key";
    sink.fields.push_back({name, device_});
  }

  const ir::Graph& written_;
  const Regions regions_;
  Splicer s_;
  ir::Graph& graph_;
  const std::vector<NodeId> ids_;
  const ir::SourceKeys keys_;
  /// The columns that hold the key in the program as it was written.
  const ir::Table<NodeId, ir::ColumnSet> shown_;
  const std::string name_;
  const ColumnId device_;
  std::vector<NodeId> stamps_;
  std::map<NodeId, Region> by_leader_;
  std::map<std::tuple<ir::StatementId, ContextId, NodeId>, NodeId> enters_;
};

/// A program for one device need not declare the key. It then takes whatever the input has under that name.
ColumnId key_field(ir::Graph& graph, ir::Source& source, const std::string& name, ir::Type type) {
  if (const ir::Field* field = field_at(source, name)) return field->column;
  return source.fields.emplace_back(ir::Field{name, graph.columns.add({name, type})}).column;
}

}  // namespace

ir::Graph run_per_device(ir::Graph graph, const System& system, ir::Diagnostics& diagnostics) {
  std::map<NodeId, std::string> names;
  ir::Type type = ir::kDynamic;
  for (const NodeId id : graph.nodes.ids()) {
    const auto* source = std::get_if<ir::Source>(&graph[id].op);
    if (source == nullptr) continue;
    names[id] = setting(system.sources, source->name, &SourceEntry::device_key).value_or("");
    if (const ir::Field* field = field_at(*source, names[id])) type = graph[field->column].type;
  }
  ir::SourceKeys keys;
  for (const auto& [id, name] : names) {
    auto& source = std::get<ir::Source>(graph.nodes[id].op);
    keys[id] = key_field(graph, source, name, type);
    if (!name.empty() && graph[keys[id]].type == type && !type.list) continue;
    diagnostics.error(system.sources_where,
                      name.empty() ? fmt::format("'per_device' needs a 'device_key' for '{}'", source.name)
                                   : fmt::format("'per_device' needs keys of one type, and '{}.{}' is no {}",
                                                 source.name, name, ir::to_string(ir::element_of(type))),
                      R"(add "device_key": FIELD under "*"; the queries need not declare that field)");
    return graph;
  }
  return keys.empty() ? graph : Replicator(graph, std::move(keys)).run();
}

}  // namespace eplc::placement
