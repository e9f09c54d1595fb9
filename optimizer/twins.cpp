#include "optimizer/twins.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "ir/printer.h"
#include "ir/walk.h"
#include "optimizer/graph_edit.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// The printer escapes it in a string, so in the text of an operator it can only begin a column.
constexpr std::string_view kColumnMark = "\x01#";

/// An operator's text, with the columns of its inputs as their first twins name them, and its own numbered.
struct Signature {
  std::string text;
  std::vector<ColumnId> own;
};

class TwinFinder {
 public:
  explicit TwinFinder(const Graph& graph) : graph_(graph), shared_(shared_state(graph)), twins_(graph.nodes.size()) {
    for (Column& column : graph_.columns) column.name = kColumnMark.substr(0, 1);
  }

  Table<NodeId, std::optional<Twin>> run() {
    std::map<std::string, std::pair<NodeId, std::vector<ColumnId>>> firsts;
    for (const NodeId id : graph_.nodes.ids()) {
      if (!is_plain(id)) continue;
      Twin twin = inherited(id);
      const Signature signature = signature_of(id, twin);
      const auto [first, is_new] = firsts.try_emplace(signature.text, id, signature.own);
      if (is_new) continue;
      twin.node = first->second.first;
      for (std::size_t i = 0; i < signature.own.size(); ++i) twin.columns[signature.own[i]] = first->second.second[i];
      twins_[id] = std::move(twin);
    }
    return std::move(twins_);
  }

 private:
  bool is_plain(NodeId id) const {
    const Node& node = graph_[id];
    if (node.inputs.empty() || node.context || shared_.contains(id) || is_one_of<Sink, Stream, Open>(node.op))
      return false;
    const Effects effects = effects_of(graph_, node.op);
    // An operator is too dear to call twice, even if that would count a failure twice.
    return effects.deterministic() && (!effects.can_fail || is_one_of<Apply>(node.op));
  }

  /// The names that the twins of its inputs have for their columns.
  Twin inherited(NodeId id) const {
    Twin twin;
    for (const NodeId input : graph_[id].inputs) {
      if (twins_[input]) twin.columns.insert(twins_[input]->columns.begin(), twins_[input]->columns.end());
    }
    return twin;
  }

  Signature signature_of(NodeId id, const Twin& names) const {
    const Node& node = graph_[id];
    Signature signature{std::string(kind_name(node.op))};
    for (const NodeId input : node.inputs)
      signature.text += fmt::format(" n{}", index(twins_[input] ? twins_[input]->node : input));
    const std::string text = print(graph_, node.op);
    const char* rest = text.data();
    for (std::size_t at = 0; (at = text.find(kColumnMark, rest - text.data())) != std::string::npos;) {
      signature.text.append(rest, text.data() + at);
      std::uint32_t number = 0;
      rest = std::from_chars(text.data() + at + kColumnMark.size(), text.data() + text.size(), number).ptr;
      signature.text += spell(node, static_cast<ColumnId>(number), names, signature.own);
    }
    signature.text.append(rest, text.data() + text.size());
    return signature;
  }

  std::string spell(const Node& node, ColumnId column, const Twin& names, std::vector<ColumnId>& own) const {
    if (std::ranges::any_of(node.inputs, [&](NodeId input) { return has(graph_[input].output, column); })) {
      return fmt::format("{}{}", kColumnMark, index(names.name_for(column)));
    }
    if (!has(own, column)) own.push_back(column);
    return fmt::format("{}own {} {}", kColumnMark, std::ranges::find(own, column) - own.begin(),
                       to_string(graph_[column].type));
  }

  Graph graph_;
  std::set<NodeId> shared_;
  Table<NodeId, std::optional<Twin>> twins_;
};

}  // namespace

Table<NodeId, std::optional<Twin>> find_twins(const Graph& graph) { return TwinFinder(graph).run(); }

}  // namespace eplc::optimizer
