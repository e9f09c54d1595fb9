#include <algorithm>
#include <numeric>
#include <utility>

#include "ir/walk.h"
#include "placement/fleet/partials.h"
#include "placement/fleet/rewrites.h"

namespace eplc::placement {
namespace {

using ir::ExprId;
using ir::NodeId;

/// One way by which rows get to a window.
struct Feed {
  NodeId from{};
  /// What the rows pass between a stream that unites several ways and the window; each way gets a copy.
  std::vector<NodeId> path;
  std::set<NodeId> sources;
  /// Each event causes one row at most.
  bool one_by_one = true;
  /// The classes that all its rows may pass, and the devices that they come from.
  std::vector<DeviceId> classes;
  std::uint32_t devices = 0;
};

/// The spans of time within which a window does not care when a row came.
struct Panes {
  /// The window of a batch, or the `Pace` of a slide.
  NodeId clock{};
  std::int64_t period_ms = 0;
  std::optional<std::int64_t> reference;
  /// How long a row stays in a window that slides.
  std::optional<std::int64_t> stay_ms;
};

/// The columns that depend on what a `.op` operator has pushed, and so can differ among the rows of one event.
ir::ColumnSet pushed_columns(const ir::Graph& graph) {
  ir::ColumnSet pushed;
  const auto is_pushed = [&](ExprId value) {
    return std::ranges::any_of(ir::columns_read(graph, value),
                               [&](ir::ColumnId read) { return pushed.contains(read); });
  };
  for (std::size_t known = 1; std::exchange(known, pushed.size()) != pushed.size();) {
    for (const ir::Node& node : graph.nodes) {
      if (const auto* project = std::get_if<ir::Project>(&node.op)) {
        for (const auto& [column, value] : project->columns) {
          if (is_pushed(value)) pushed.insert(column);
        }
      } else if (ir::is_one_of<ir::Apply>(node.op) ||
                 (!pushed.empty() && std::ranges::any_of(ir::exprs_of(node.op), is_pushed))) {
        for (const ir::ColumnId column : ir::columns_defined(graph, node.op)) pushed.insert(column);
      }
    }
  }
  return pushed;
}

class Splitter {
 public:
  Splitter(ir::Graph graph, const System& system, const Fleet& fleet, const SplitTerms& terms)
      : s_(std::move(graph)),
        graph_(s_.graph),
        system_(system),
        fleet_(fleet),
        shapes_(ir::shapes_of(graph_)),
        timed_(ir::driven_by_timers(graph_)),
        pushed_(pushed_columns(graph_)),
        whole_(terms.whole),
        anchors_(terms.first_anchor) {}

  /// What it has split feeds nothing that it could split, since its rows come from timers.
  ir::Graph run() {
    for (const NodeId id : graph_.nodes.ids()) {
      const auto* window = std::get_if<ir::Window>(&graph_[id].op);
      if (window == nullptr || graph_[id].context || ir::is_table(graph_[id]) || timed_[graph_[id].inputs.front()])
        continue;
      const std::optional<Panes> panes = window->pass_through ? batches_of(id) : slides_of(id);
      if (!panes || whole_.contains(id) || panes->period_ms <= system_.size()) continue;
      const std::vector<Feed> feeds = feeds_of(id);
      const std::vector<NodeId> chain = s_.chain_after(panes->clock);
      if (can_split(*panes, chain, feeds)) split(id, *panes, chain, feeds);
    }
    return s_.finish();
  }

 private:
  std::optional<Panes> batches_of(NodeId window) const {
    const auto& keep = std::get<ir::KeepBatch>(std::get<ir::Window>(graph_[window].op).retention.front());
    const bool anchored = keep.reference ? s_.constant(keep.reference).has_value() : !keep.start_eager;
    if (!anchored || keep.size || keep.timestamp) return std::nullopt;
    return Panes{window, s_.constant(keep.period).value_or(0), s_.constant(keep.reference)};
  }

  /// A row of `[range R slide S]` stays for R and a millisecond, so that each slide sees whole panes.
  std::optional<Panes> slides_of(NodeId id) const {
    const auto& window = std::get<ir::Window>(graph_[id].op);
    const std::optional<NodeId> pace = ir::slide_of(graph_, id);
    if (!pace || !ir::fits_ring(graph_[id]) || window.serial) return std::nullopt;
    const auto stay = s_.constant(std::get<ir::KeepRecent>(window.retention.front()).period);
    const auto slide = s_.constant(std::get<ir::Pace>(graph_[*pace].op).period);
    if (!stay || !slide || *stay < 2) return std::nullopt;
    return Panes{*pace, std::gcd(*stay - 1, *slide), std::nullopt, stay};
  }

  bool is_movable(NodeId id) const {
    const ir::Effects effects = ir::effects_of(graph_, graph_[id].op);
    return effects.deterministic() && !effects.can_fail;
  }

  /// Then one event may begin several groups, whose order no time stamp tells.
  bool has_pushed_keys(const ir::Aggregate& aggregate) const {
    return std::ranges::any_of(aggregate.keys, [&](const ir::Assignment& key) {
      return std::ranges::any_of(ir::columns_read(graph_, key.value),
                                 [&](ir::ColumnId id) { return pushed_.contains(id); });
    });
  }

  bool can_split(const Panes& panes, const std::vector<NodeId>& chain, const std::vector<Feed>& feeds) const {
    const auto* aggregate = chain.empty() ? nullptr : std::get_if<ir::Aggregate>(&graph_[chain.back()].op);
    const bool one_by_one = std::ranges::all_of(feeds, &Feed::one_by_one);
    if (aggregate == nullptr || (has_pushed_keys(*aggregate) && !is_sorted_by_keys(chain.back()))) return false;
    const auto outlives_rows = [](const ir::Aggregate::Result& result) { return result.call.ever; };
    const bool slides_plainly = aggregate->on_tick == ir::Aggregate::OnTick::fed_groups && aggregate->sets.empty() &&
                                std::ranges::none_of(aggregate->results, outlives_rows) &&
                                (one_by_one || aggregate->keys.empty());
    return (!panes.stay_ms || slides_plainly) &&
           std::ranges::all_of(chain, [&](NodeId id) { return is_movable(id); }) &&
           std::ranges::any_of(feeds, [](const Feed& feed) { return !feed.classes.empty(); }) &&
           std::ranges::all_of(aggregate->results,
                               [&](auto& result) { return can_merge(result.call, one_by_one && !panes.stay_ms); });
  }

  Feed trace(NodeId from) const {
    Feed feed{from};
    std::set<NodeId> seen;
    for (std::vector<NodeId> pending{from}; !pending.empty();) {
      const NodeId id = pending.back();
      pending.pop_back();
      feed.one_by_one &=
          !seen.contains(id) && ir::is_one_of<ir::Source, ir::Stream, ir::Filter, ir::Project>(graph_[id].op);
      if (!seen.insert(id).second) continue;
      if (std::holds_alternative<ir::Source>(graph_[id].op)) feed.sources.insert(id);
      pending.insert(pending.end(), graph_[id].inputs.begin(), graph_[id].inputs.end());
    }
    std::set<DeviceId> homes;
    for (const NodeId source : feed.sources) {
      const auto home = fleet_.homes.find(std::get<ir::Source>(graph_[source].op).name);
      if (home != fleet_.homes.end()) homes.insert(home->second);
    }
    for (const DeviceId home : homes) feed.devices += system_[home].count;
    for (DeviceId node = 0; node < system_.size() && !homes.empty(); ++node) {
      const auto leads_there = [&](DeviceId home) { return ways_between(system_, home, node) > 0; };
      if (system_[node].count > 1 && !system_[node].forward_only && std::ranges::all_of(homes, leads_there))
        feed.classes.push_back(node);
    }
    return feed;
  }

  /// Where a stream unites sources, which may be of several classes, each is folded before it would get there.
  std::vector<Feed> feeds_of(NodeId window) const {
    std::vector<NodeId> path;
    NodeId at = graph_[window].inputs.front();
    const Feed whole = trace(at);
    for (; ir::is_one_of<ir::Filter, ir::Project>(graph_[at].op) && is_movable(at); at = graph_[at].inputs.front())
      path.insert(path.begin(), at);
    if (!std::holds_alternative<ir::Stream>(graph_[at].op) || graph_[at].inputs.size() < 2) return {whole};
    std::vector<Feed> feeds;
    std::size_t sources = 0;
    for (const NodeId input : graph_[at].inputs) {
      if (input > window || graph_[input].context || !shapes_[input].single) return {whole};
      feeds.push_back(trace(input));
      feeds.back().path = path;
      sources += feeds.back().sources.size();
    }
    return sources == whole.sources.size() ? feeds : std::vector{whole};
  }

  /// Whether an `order by` after it leaves nothing to the order in which it reports its groups.
  bool is_sorted_by_keys(NodeId id) const {
    const auto& aggregate = std::get<ir::Aggregate>(graph_[id].op);
    const std::vector<NodeId> chain = s_.chain_after(id);
    const auto* arrange = chain.empty() ? nullptr : std::get_if<ir::Arrange>(&graph_[chain.back()].op);
    if (arrange == nullptr || arrange->distinct || !aggregate.sets.empty()) return false;
    return std::ranges::all_of(aggregate.keys, [&](const ir::Assignment& key) {
      return std::ranges::any_of(arrange->order, [&](const ir::SortKey& by) {
        const auto* read = std::get_if<ir::ColumnRef>(&graph_[by.value].kind);
        return read != nullptr && read->column == key.column;
      });
    });
  }

  /// The value as one of the window's input, given what the projections after the window compute.
  ExprId before_window(ExprId value, const std::map<ir::ColumnId, ExprId>& computed) {
    return ir::rewrite(graph_, value, [&](ExprId id) {
      const auto* read = std::get_if<ir::ColumnRef>(&graph_[id].kind);
      return read != nullptr && computed.contains(read->column) ? computed.at(read->column) : id;
    });
  }

  /// A row that a filter after the window rejects still starts a batch, so the verdict becomes a key.
  std::vector<ExprId> lift(const std::vector<NodeId>& chain, Partials& partials) {
    std::map<ir::ColumnId, ExprId> computed;
    std::vector<ExprId> verdicts;
    for (const NodeId id : chain) {
      ir::Op op = graph_[id].op;
      ir::for_each_expr(op, [&](ExprId& value) { value = before_window(value, computed); });
      if (const auto* filter = std::get_if<ir::Filter>(&op)) {
        verdicts.push_back(partials.add_key("passes", s_.call(ir::Function::is_true, {filter->keep}, ir::kBoolean)));
      } else if (const auto* project = std::get_if<ir::Project>(&op)) {
        for (const auto& [column, value] : project->columns) computed[column] = value;
      } else {
        auto& aggregate = std::get<ir::Aggregate>(op);
        for (auto& [column, value] : aggregate.keys) value = partials.add_key(std::string(graph_[column].name), value);
        for (auto& [column, call] : aggregate.results) call = partials.add_call(call);
        graph_.nodes[id].op = std::move(op);
      }
    }
    return verdicts;
  }

  /// A batch reports groups as they first came. A slide reports them as they last began: a group that was empty for a
  /// moment goes to the end, which whole panes do not show, so its groups are sorted.
  void keep_group_order(NodeId id, const Panes& panes, Partials& partials) {
    if (std::get<ir::Aggregate>(graph_[id].op).keys.empty() || is_sorted_by_keys(id)) return;
    partials.keep_order();
    if (!panes.stay_ms) return;
    const ir::ColumnId began = s_.column("began", ir::kLong);
    std::get<ir::Aggregate>(graph_.nodes[id].op).results.push_back({began, partials.add_beginning(*panes.stay_ms)});
    ir::Schema output = graph_[id].output;
    graph_.nodes[id].output.push_back(began);
    s_.follow(id, ir::Arrange{.order = {{s_.read(began)}}}, std::move(output));
  }

  void split(NodeId window, const Panes& panes, const std::vector<NodeId>& chain, const std::vector<Feed>& feeds) {
    Partials partials(s_);
    const std::vector<ExprId> verdicts = lift(chain, partials);
    keep_group_order(chain.back(), panes, partials);
    ir::Combine& merge = partials.combine;
    merge.period_ms = panes.period_ms;
    merge.reference = panes.reference;
    merge.anchor = merge.reference ? 0 : anchors_++;
    std::vector<NodeId> inputs;
    merge.devices = 0;
    for (const Feed& feed : feeds) {
      inputs.push_back(add_partial_steps(window, feed, partials));
      merge.devices += feed.devices;
    }
    const NodeId bypassed = graph_[window].inputs.front();
    const NodeId merged = s_.add_before(window, merge, inputs, partials.columns);
    std::get<ir::Window>(graph_.nodes[window].op).serial.reset();
    graph_.nodes[window].inputs = {merged};
    graph_.nodes[window].output = graph_.nodes[panes.clock].output = partials.columns;
    NodeId last = panes.clock;
    for (const ExprId verdict : verdicts)
      last = s_.add_before(chain.back(), ir::Filter{verdict}, {last}, partials.columns);
    graph_.nodes[chain.back()].inputs = {last};
    std::for_each(chain.begin(), chain.end() - 1, [&](NodeId id) { s_.remove(id); });
    remove_if_unread(bypassed);
  }

  bool is_keying(ExprId value) const {
    const auto* read = std::get_if<ir::ColumnRef>(&graph_[value].kind);
    return read != nullptr && std::ranges::any_of(fleet_.keyings, [&](const Keying& keying) {
             return std::ranges::any_of(keying.fields, [&](const auto& field) { return field.second == read->column; });
           });
  }

  NodeId add_partial_steps(NodeId window, const Feed& feed, const Partials& partials) {
    NodeId last = feed.from;
    for (const NodeId id : feed.path) last = s_.add_before(window, graph_[id].op, {last}, graph_[id].output);
    last = s_.add_before(window, partials.lift, {last}, partials.columns);
    ir::Combine step = partials.combine;
    step.order.reset();
    const auto is_one_for_device = [&](ExprId value) { return is_keying(value); };
    step.devices = std::ranges::all_of(partials.counted, is_one_for_device) ? feed.devices : UINT32_MAX;
    step.steps_after = static_cast<std::uint32_t>(feed.classes.size());
    for (const DeviceId node : feed.classes) {
      step.copies = system_[node].count;
      last = s_.add_before(window, step, {last}, partials.columns);
      --step.steps_after;
    }
    return last;
  }

  void remove_if_unread(NodeId id) {
    if (!ir::is_one_of<ir::Filter, ir::Project, ir::Stream>(graph_[id].op) || !s_.readers(id).empty()) return;
    s_.remove(id);
    for (const NodeId input : graph_[id].inputs) remove_if_unread(input);
  }

  Splicer s_;
  ir::Graph& graph_;
  const System& system_;
  const Fleet& fleet_;
  const ir::Table<NodeId, ir::Shape> shapes_;
  const ir::Table<NodeId, bool> timed_;
  const ir::ColumnSet pushed_;
  const std::set<NodeId>& whole_;
  std::uint32_t anchors_;
};

}  // namespace

ir::Graph split_aggregates(ir::Graph graph, const System& system, const Fleet& fleet, const SplitTerms& terms) {
  return Splitter(std::move(graph), system, fleet, terms).run();
}

}  // namespace eplc::placement
