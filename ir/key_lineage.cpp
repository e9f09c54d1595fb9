#include "ir/key_lineage.h"

#include <algorithm>
#include <utility>

namespace eplc::ir {
namespace {

ColumnSet set_of(const Schema& columns) { return {columns.begin(), columns.end()}; }

ColumnSet united(ColumnSet some, const ColumnSet& more) {
  some.insert(more.begin(), more.end());
  return some;
}

ColumnSet common(ColumnSet some, const ColumnSet& others) {
  std::erase_if(some, [&](ColumnId column) { return !others.contains(column); });
  return some;
}

/// Without the columns that are given a value which is not among `still`.
ColumnSet overwritten(ColumnSet keys, const std::vector<Assignment>& assignments, const ColumnSet& still) {
  for (const Assignment& assignment : assignments) {
    if (!still.contains(assignment.column)) keys.erase(assignment.column);
  }
  return keys;
}

}  // namespace

/// `every a=A -> B(id = a.id)` starts a match for each event, and all that follows is tied to that event's key.
class KeyLineage::Terms {
 public:
  Terms(const KeyLineage& lineage, NodeId id)
      : lineage_(lineage), node_(lineage.graph_[id]), terms_(std::get<Pattern>(node_.op).terms) {}

  std::optional<ColumnSet> starts(const Term& term) const {
    if (const auto* every = std::get_if<term::Every>(&term.kind)) return starts_each(*every, child(term, 0));
    if (const auto* sequence = std::get_if<term::FollowedBy>(&term.kind); sequence != nullptr && !sequence->limit) {
      const std::optional<ColumnSet> keys = starts(child(term, 0));
      return keys && is_tied(child(term, 1), *keys) ? keys : std::nullopt;
    }
    const auto starts_alone = [&](std::uint32_t position) { return starts(terms_[position]).has_value(); };
    if (std::holds_alternative<term::Or>(term.kind) && std::ranges::all_of(term.children, starts_alone))
      return ColumnSet();
    return std::nullopt;
  }

 private:
  const Term& child(const Term& term, std::size_t n) const { return terms_[term.children.at(n)]; }
  const ColumnSet& keys_of(const term::Event& event) const { return lineage_.outputs_[node_.inputs[event.input]]; }

  std::optional<ColumnSet> starts_each(const term::Every& every, const Term& repeated) const {
    const auto* event = std::get_if<term::Event>(&repeated.kind);
    if (event == nullptr) return std::nullopt;
    const ColumnSet keys = lineage_.assigned_keys(event->captures, keys_of(*event));
    return every.distinct.empty() || lineage_.any_is_key(every.distinct, keys) ? std::optional(keys) : std::nullopt;
  }

  bool is_tied(const Term& term, ColumnSet keys) const {
    if (const auto* event = std::get_if<term::Event>(&term.kind))
      return lineage_.equates(event->condition, keys_of(*event), keys);
    for (const std::uint32_t position : term.children) {
      if (!is_tied(terms_[position], keys)) return false;
      const auto* taken = std::get_if<term::Event>(&terms_[position].kind);
      if (taken != nullptr && std::holds_alternative<term::FollowedBy>(term.kind))
        keys = united(keys, lineage_.assigned_keys(taken->captures, keys_of(*taken)));
    }
    return true;
  }

  const KeyLineage& lineage_;
  const Node& node_;
  const std::vector<Term>& terms_;
};

/// The columns that hold the key after an operator, whether or not it passes them on.
struct KeyLineage::Outputs {
  const KeyLineage& lineage;
  NodeId id;
  const Node& node;
  ColumnSet scope;

  ColumnSet operator()(const Sink&) const { return {}; }
  ColumnSet operator()(const Open&) const { return {}; }
  ColumnSet operator()(const Close&) const { return {}; }
  ColumnSet operator()(const Receive&) const { return {}; }
  ColumnSet operator()(const Start&) const { return scope; }
  ColumnSet operator()(const Filter&) const { return scope; }
  ColumnSet operator()(const Pick&) const { return scope; }
  ColumnSet operator()(const Apply&) const { return scope; }
  ColumnSet operator()(const Prior&) const { return scope; }
  ColumnSet operator()(const Pace&) const { return scope; }
  ColumnSet operator()(const Throttle&) const { return scope; }
  ColumnSet operator()(const WarmUp&) const { return scope; }
  ColumnSet operator()(const Snapshot&) const { return scope; }
  ColumnSet operator()(const Arrange&) const { return scope; }
  ColumnSet operator()(const SetVariables&) const { return scope; }
  ColumnSet operator()(const Modify&) const { return scope; }
  ColumnSet operator()(const Enter&) const { return scope; }
  ColumnSet operator()(const Rank&) const { return scope; }
  ColumnSet operator()(const Shed&) const { return scope; }
  ColumnSet operator()(const Send&) const { return scope; }
  ColumnSet operator()(const Hold& hold) const { return overwritten(scope, hold.refresh, {}); }
  ColumnSet operator()(const Window&) const { return lineage.stored_[id]; }
  ColumnSet operator()(const Pattern&) const { return lineage.pattern_keys(id).value_or(ColumnSet()); }

  ColumnSet operator()(const Source&) const {
    const auto key = lineage.sources_.find(id);
    return key == lineage.sources_.end() ? ColumnSet() : ColumnSet{key->second};
  }

  ColumnSet operator()(const Stream&) const { return in_all_inputs(set_of(node.output)); }
  ColumnSet operator()(const Combine& combine) const {
    ColumnSet grouped;
    for (const ExprId key : combine.keys) grouped = united(grouped, columns_read(lineage.graph_, key));
    return in_all_inputs(grouped);
  }

  ColumnSet in_all_inputs(ColumnSet keys) const {
    for (const NodeId input : node.inputs) keys = common(keys, lineage.outputs_[input]);
    return keys;
  }

  ColumnSet operator()(const Project& project) const {
    return united(overwritten(scope, project.columns, {}), lineage.assigned_keys(project.columns, scope));
  }

  ColumnSet operator()(const Aggregate& aggregate) const {
    ColumnSet keys = scope;
    for (const std::size_t position : lineage.key_positions(id)) keys.insert(aggregate.keys[position].column);
    return keys;
  }

  /// A side that an outer join may find no row of is null.
  ColumnSet operator()(const Join& join) const {
    const auto all_are = [&](auto... kinds) {
      return std::ranges::all_of(join.sides, [&](const Join::Side& side) { return ((side.kind == kinds) || ...); });
    };
    if (all_are(Join::Kind::inner)) return scope;
    if (!all_are(Join::Kind::inner, Join::Kind::left) || join.sides.front().table) return {};
    return lineage.outputs_[node.inputs.front()];
  }

  /// What the variable that every match begins with captures.
  ColumnSet operator()(const Match& match) const {
    const std::uint32_t first = match.states[match.starts.front()].variable;
    const auto is_first = [&](std::uint32_t state) { return match.states[state].variable == first; };
    if (!std::ranges::all_of(match.starts, is_first)) return {};
    ColumnSet keys = lineage.assigned_keys(match.variables[first].captures, scope);
    for (const MatchVariable& variable : match.variables)
      keys = overwritten(keys, variable.captures, lineage.assigned_keys(variable.captures, scope));
    return keys;
  }
};

KeyLineage::KeyLineage(const Graph& graph, const SourceKeys& sources)
    : graph_(graph),
      sources_(sources),
      consumers_(consumers_of(graph)),
      shapes_(shapes_of(graph)),
      modifiers_(graph.nodes.size()) {
  for (const NodeId id : graph.nodes.ids()) {
    outputs_.add(set_of(graph[id].output));
    stored_.add(std::holds_alternative<Window>(graph[id].op) ? set_of(stored_columns(graph, id)) : ColumnSet());
    if (const auto* modify = std::get_if<Modify>(&graph[id].op)) modifiers_[modify->window].push_back(id);
  }
  for (const Context& context : graph.contexts) properties_.add(set_of(context.properties));
  while (narrow()) {
  }
}

bool KeyLineage::narrow() {
  bool changed = false;
  const auto keep_only = [&](ColumnSet& assumed, const ColumnSet& found) {
    changed |= std::erase_if(assumed, [&](ColumnId column) { return !found.contains(column); }) > 0;
  };
  for (const NodeId id : graph_.nodes.ids()) {
    if (!stored_[id].empty()) keep_only(stored_[id], stored_keys(id));
    keep_only(outputs_[id], std::visit(Outputs{*this, id, graph_[id], in_scope(id)}, graph_[id].op));
  }
  for (const ContextId id : graph_.contexts.ids()) keep_only(properties_[id], property_keys(id));
  return changed;
}

ColumnSet KeyLineage::in_scope(NodeId id) const {
  ColumnSet keys;
  for (const NodeId input : graph_[id].inputs) keys = united(keys, outputs_[input]);
  for (auto level = graph_[id].context; level; level = graph_.contexts[*level].parent)
    keys = united(keys, properties_[*level]);
  return keys;
}

bool KeyLineage::separates_keys(std::optional<ContextId> context) const {
  return context && (!properties_[*context].empty() || separates_keys(graph_.contexts[*context].parent));
}

bool KeyLineage::is_key(ExprId expr, const ColumnSet& keys) const {
  if (const auto* read = std::get_if<ColumnRef>(&graph_[expr].kind)) return keys.contains(read->column);
  const auto* call = std::get_if<Call>(&graph_[expr].kind);
  if (call == nullptr || call->function != Function::cast) return false;
  const Type from = graph_[call->arguments.front()].type;
  const Type to = graph_[expr].type;
  return is_integer(from) && is_integer(to) && from.scalar <= to.scalar && is_key(call->arguments.front(), keys);
}

bool KeyLineage::any_is_key(const std::vector<ExprId>& exprs, const ColumnSet& keys) const {
  return std::ranges::any_of(exprs, [&](ExprId expr) { return is_key(expr, keys); });
}

bool KeyLineage::equates(std::optional<ExprId> condition, const ColumnSet& these, const ColumnSet& those) const {
  return condition && std::ranges::any_of(conjuncts(graph_, *condition), [&](ExprId part) {
           const auto* call = std::get_if<Call>(&graph_[part].kind);
           if (call == nullptr || (call->function != Function::equal && call->function != Function::same)) return false;
           const ExprId left = call->arguments.at(0);
           const ExprId right = call->arguments.at(1);
           return (is_key(left, these) && is_key(right, those)) || (is_key(left, those) && is_key(right, these));
         });
}

std::vector<std::size_t> KeyLineage::key_positions(NodeId aggregate) const {
  const auto& op = std::get<Aggregate>(graph_[aggregate].op);
  const ColumnSet scope = in_scope(aggregate);
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < op.keys.size(); ++i) {
    const auto has_it = [&](const std::vector<std::uint32_t>& set) { return std::ranges::count(set, i) > 0; };
    if (is_key(op.keys[i].value, scope) && std::ranges::all_of(op.sets, has_it)) positions.push_back(i);
  }
  return positions;
}

std::optional<ColumnSet> KeyLineage::pattern_keys(NodeId pattern) const {
  return Terms(*this, pattern).starts(std::get<Pattern>(graph_[pattern].op).terms.back());
}

ColumnSet KeyLineage::assigned_keys(const std::vector<Assignment>& assignments, const ColumnSet& keys) const {
  ColumnSet assigned;
  for (const auto& [column, value] : assignments) {
    if (is_key(value, keys)) assigned.insert(column);
  }
  return assigned;
}

ColumnSet KeyLineage::stored_keys(NodeId window) const {
  ColumnSet keys = is_table(graph_[window]) ? stored_[window] : outputs_[graph_[window].inputs.front()];
  for (const NodeId modifier : modifiers_[window]) {
    for (const Modify::Clause& clause : std::get<Modify>(graph_[modifier].op).clauses) {
      for (const Modify::Action& action : clause.actions) {
        const ColumnSet assigned = assigned_keys(action.values, in_scope(modifier));
        if (action.kind == Modify::Action::Kind::insert) keys = common(keys, assigned);
        if (action.kind == Modify::Action::Kind::update) keys = overwritten(keys, action.values, assigned);
      }
    }
  }
  return keys;
}

/// Nothing unless each key's events open partitions of their own, and enter no others.
ColumnSet KeyLineage::property_keys(ContextId context) const {
  ColumnSet keys = properties_[context];
  for (const NodeId id : graph_.nodes.ids()) {
    const Node& node = graph_[id];
    const auto* open = std::get_if<Open>(&node.op);
    const auto* close = std::get_if<Close>(&node.op);
    for (std::size_t i = 0; open != nullptr && open->context == context && i < node.inputs.size(); ++i)
      keys = common(keys, assigned_keys(open->values, outputs_[node.inputs[i]]));
    if (node.context != context) continue;
    if (close != nullptr) keys = overwritten(keys, close->values, {});
    if (std::holds_alternative<Enter>(node.op) && !enters_by_key(id, properties_[context])) return {};
  }
  const Context& level = graph_.contexts[context];
  const bool apart = level.keys.empty() ? level.overlapping : !common(set_of(level.keys), keys).empty();
  return apart && !level.number ? keys : ColumnSet();
}

/// A row that enters every partition must be turned away at once by those of other keys.
bool KeyLineage::enters_by_key(NodeId enter, const ColumnSet& properties) const {
  const Node& node = graph_[enter];
  const ColumnSet& row = outputs_[node.inputs.front()];
  if (const auto& keys = std::get<Enter>(node.op).keys) {
    const Schema& columns = graph_.contexts[node.context.value()].keys;
    for (std::size_t i = 0; i < keys->size(); ++i) {
      if (properties.contains(columns[i]) && is_key((*keys)[i], row)) return true;
    }
    return false;
  }
  const auto checks_key = [&](NodeId reader) {
    if (const auto* filter = std::get_if<Filter>(&graph_[reader].op)) return equates(filter->keep, row, properties);
    const auto* pattern = std::get_if<Pattern>(&graph_[reader].op);
    return pattern != nullptr && std::ranges::all_of(pattern->terms, [&](const Term& term) {
             const auto* event = std::get_if<term::Event>(&term.kind);
             return event == nullptr || graph_[reader].inputs[event->input] != enter ||
                    equates(event->condition, row, properties);
           });
  };
  return shapes_[enter].single && std::ranges::all_of(consumers_[enter], checks_key);
}

}  // namespace eplc::ir
