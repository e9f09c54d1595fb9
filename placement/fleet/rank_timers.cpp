#include <algorithm>

#include "placement/fleet/rewrites.h"
#include "placement/fleet/splicer.h"

namespace eplc::placement {
namespace {

using ir::ColumnId;
using ir::NodeId;

/// The event term whose match starts a pattern's only `timer:interval`.
class TimerCause {
 public:
  explicit TimerCause(const ir::Pattern& pattern) : terms_(pattern.terms), parents_(terms_.size()) {
    for (std::uint32_t term = 0; term < terms_.size(); ++term) {
      for (const std::uint32_t child : terms_[term].children) parents_[child] = term;
    }
  }

  std::optional<std::uint32_t> of(std::uint32_t term) const {
    if (!parents_[term]) return std::nullopt;
    const ir::Term& parent = terms_[*parents_[term]];
    if (is<ir::term::Every>(parent) || is<ir::term::Until>(parent)) return std::nullopt;
    const bool follows = is<ir::term::FollowedBy>(parent) && parent.children.back() == term;
    return follows ? last_event(parent.children.front()) : of(*parents_[term]);
  }

 private:
  template <class Kind>
  static bool is(const ir::Term& term) {
    return std::holds_alternative<Kind>(term.kind);
  }

  std::optional<std::uint32_t> last_event(std::uint32_t position) const {
    const ir::Term& term = terms_[position];
    if (is<ir::term::Event>(term)) return position;
    std::vector<std::uint32_t> children = term.children;
    std::erase_if(children, [&](std::uint32_t child) { return is<ir::term::Not>(terms_[child]); });
    const bool ends_with_one = is<ir::term::FollowedBy>(term) || (children.size() == 1 && !is<ir::term::Until>(term));
    return ends_with_one && !children.empty() ? last_event(children.back()) : std::nullopt;
  }

  const std::vector<ir::Term>& terms_;
  std::vector<std::optional<std::uint32_t>> parents_;
};

class Ranker {
 public:
  Ranker(ir::Graph graph, const Fleet& fleet)
      : s_(std::move(graph)), graph_(s_.graph), timed_(ir::driven_by_timers(graph_)), apart_(graph_.nodes.size()) {
    for (const Keying& keying : fleet.keyings) {
      const ir::Partitioning partitioning = ir::partition_by(graph_, keying.in(graph_));
      for (const NodeId id : graph_.nodes.ids()) apart_[id] = apart_[id] || partitioning.obstacles[id].empty();
    }
  }

  ir::Graph run() {
    for (const NodeId id : graph_.nodes.ids()) {
      if (!apart_[id] || !timed_[id] || is_ranked(id)) continue;
      if (graph_[id].context) {
        rank_partitions(id);
      } else if (std::ranges::none_of(graph_[id].inputs, [&](NodeId input) { return is_timed(input); })) {
        if (std::holds_alternative<ir::Pattern>(graph_[id].op)) rank_pattern(id);
        if (std::holds_alternative<ir::Window>(graph_[id].op) && !ir::is_table(graph_[id])) rank_window(id);
      }
    }
    return s_.finish();
  }

 private:
  /// The nodes that it has added come after such a node.
  bool is_timed(NodeId id) const { return ir::index(id) >= timed_.size() || timed_[id]; }

  /// The graph may have been ranked before, for other devices.
  bool is_ranked(NodeId id) const {
    const auto is_rank = [&](NodeId node) { return std::holds_alternative<ir::Rank>(graph_[node].op); };
    return is_rank(id) || std::ranges::any_of(s_.readers(id), is_rank);
  }

  void add_rank(NodeId id, ColumnId by, bool together) {
    ir::Schema output = graph_[id].output;
    graph_.nodes[id].output.push_back(by);
    s_.follow(id, ir::Rank{s_.as(ir::kLong, s_.read(by)), together}, std::move(output));
  }

  /// Rows that leave together came in the same millisecond, so their order in it is enough.
  ColumnId store_turn(NodeId window) {
    const ColumnId turn = s_.column("turn", ir::kInt);
    s_.feed(window, ir::Project{{{turn, s_.expr(ir::Turn{}, ir::kInt)}}}, {turn});
    return turn;
  }

  void rank_window(NodeId id) {
    const ir::Window window = std::get<ir::Window>(graph_[id].op);
    const std::vector<NodeId> chain = s_.chain_after(id);
    if (chain.empty() || !apart_[chain.back()]) return;
    const ir::Op& reader = graph_[chain.back()].op;
    const bool shows_rows = std::holds_alternative<ir::Sink>(reader) ||
                            (ir::is_one_of<ir::Pick, ir::Aggregate, ir::Stream>(reader) && timed_[chain.back()]);
    const auto leaves_in_turn = [&](const ir::Retention& keep) {
      const auto* recent = std::get_if<ir::KeepRecent>(&keep);
      return recent != nullptr ? s_.constant(recent->period).has_value() : std::holds_alternative<ir::KeepUnique>(keep);
    };
    if (!shows_rows || ir::modified_windows(graph_)[id]) return;
    if (window.group_by.empty()) {
      if (std::ranges::all_of(window.retention, leaves_in_turn)) rank_expiry(id, chain);
    } else if (window.retention.size() == 1 && leaves_in_turn(window.retention.front())) {
      add_rank(id, store_turn(id), false);
    } else if (window.retention.size() == 1 && std::holds_alternative<ir::KeepBatch>(window.retention.front())) {
      add_rank(id, store_beginning(id, window.group_by), false);
    }
  }

  /// An aggregate reports when all rows have left, and its groups in the order of the first to leave each.
  void rank_expiry(NodeId window, const std::vector<NodeId>& chain) {
    if (std::holds_alternative<ir::Stream>(graph_[chain.back()].op)) return;
    const auto* reader = std::get_if<ir::Aggregate>(&graph_[chain.back()].op);
    if (reader == nullptr) return add_rank(window, store_turn(window), true);
    if (!reader->sets.empty() || is_ranked(chain.back())) return;
    ColumnId turn = store_turn(window);
    graph_.nodes[window].output.push_back(turn);
    std::for_each(chain.begin(), chain.end() - 1, [&](NodeId id) { graph_.nodes[id].output.push_back(turn); });
    auto& aggregate = std::get<ir::Aggregate>(graph_.nodes[chain.back()].op);
    if (aggregate.report == ir::Aggregate::Report::changed_groups) {
      const ir::AggregateCall call{ir::AggregateFunction::first_to_leave, {s_.read(turn)}};
      aggregate.results.push_back({turn = s_.column("turn", ir::kInt), call});
    }
    add_rank(chain.back(), turn, true);
  }

  /// Adds to each row when its group began.
  ColumnId store_beginning(NodeId window, const std::vector<ir::ExprId>& group_by) {
    const ColumnId began = s_.column("began", ir::kLong);
    ir::Aggregate first{.results = {{began, {ir::AggregateFunction::min, {s_.stamp()}}}},
                        .report = ir::Aggregate::Report::each_row};
    for (const ir::ExprId key : group_by) first.keys.push_back({s_.column("group", graph_[key].type), key});
    s_.feed(window, std::move(first), {began});
    return began;
  }

  void rank_pattern(NodeId id) {
    auto& pattern = std::get<ir::Pattern>(graph_.nodes[id].op);
    std::vector<std::uint32_t> timers;
    for (std::uint32_t term = 0; term < pattern.terms.size(); ++term) {
      const auto& kind = pattern.terms[term].kind;
      if (std::holds_alternative<ir::term::At>(kind) || std::holds_alternative<ir::term::Interval>(kind))
        timers.push_back(term);
    }
    const auto* interval =
        timers.size() == 1 ? std::get_if<ir::term::Interval>(&pattern.terms[timers[0]].kind) : nullptr;
    const auto cause = interval != nullptr ? TimerCause(pattern).of(timers[0]) : std::nullopt;
    if (!cause) return;
    const bool same_delay = s_.constant(interval->period).has_value();
    const ir::ExprId when = same_delay ? s_.expr(ir::Turn{}, ir::kInt) : s_.stamp();
    const ColumnId turn = s_.column("turn", graph_[when].type);
    std::get<ir::term::Event>(pattern.terms[*cause].kind).captures.push_back({turn, when});
    pattern.registers.push_back(turn);
    add_rank(id, turn, false);
  }

  /// Partitions that are due together go in the order in which they opened.
  void rank_partitions(NodeId id) {
    const auto is_exit = [&](NodeId reader) { return ir::is_one_of<ir::Sink, ir::Stream>(graph_[reader].op); };
    if (std::holds_alternative<ir::Close>(graph_[id].op) || std::ranges::none_of(s_.readers(id), is_exit)) return;
    ir::ContextId context = graph_[id].context.value();
    while (const auto parent = graph_.contexts[context].parent) context = *parent;
    s_.follow(id, ir::Rank{s_.read(opening_of(context))}, graph_[id].output);
  }

  ColumnId opening_of(ir::ContextId context) {
    const auto [entry, is_new] = openings_.try_emplace(context);
    if (!is_new) return entry->second;
    entry->second = s_.column("opened", ir::kLong);
    graph_.contexts[context].properties.push_back(entry->second);
    for (ir::Node& node : graph_.nodes) {
      auto* open = std::get_if<ir::Open>(&node.op);
      if (open != nullptr && open->context == context) open->values.push_back({entry->second, s_.stamp()});
    }
    return entry->second;
  }

  Splicer s_;
  ir::Graph& graph_;
  const ir::Table<NodeId, bool> timed_;
  /// Some class could run it for its own keys.
  ir::Table<NodeId, bool> apart_;
  std::map<ir::ContextId, ColumnId> openings_;
};

}  // namespace

ir::Graph rank_timers(ir::Graph graph, const Fleet& fleet) { return Ranker(std::move(graph), fleet).run(); }

}  // namespace eplc::placement
