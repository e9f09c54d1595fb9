#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codegen/c_names.h"
#include "codegen/fragment.h"
#include "codegen/rows.h"
#include "codegen/text.h"
#include "ir/analysis.h"
#include "ir/graph.h"

namespace eplc::codegen {

/// Where state lives: in the fragment itself, or in each partition of a context.
using Scope = std::optional<ir::ContextId>;

/// A data member of the fragment or of a partition.
struct Member {
  std::string type;
  std::string name;
  Scope scope;
  ir::StatementId statement{};
  /// If not, it is empty between calls.
  bool saved = true;
};

/// An index that some reader needs on the rows of a window, of a join's side or of a context's partitions.
struct IndexRequest {
  std::string name;
  std::vector<ir::ExprId> keys;
  /// The keys as text, to tell equal requests.
  std::string text;
};

/// What an operator adds to the functions that run the whole of its scope. Each is C++, and may be empty.
struct Hooks {
  /// When the scope begins; `begin` runs after every `start`, and may deliver rows.
  std::string start;
  std::string begin;
  /// When its timer is due, and a call that fires it if it is.
  std::string deadline;
  std::string fire;
  /// Whether it holds rows back, and a call that releases those that no timer would.
  std::string waiting;
  std::string drain;
  /// When its partition closes.
  std::string close;
};

/// A data member for links. Those with one `id` are saved together, under it.
struct LinkMember {
  std::string type;
  std::string name;
  /// What it is saved under.
  std::uint64_t id = 0;
  /// Of a member of the merging inbox: the position among the incoming links of the one that it serves alone.
  std::optional<std::size_t> port;
};

/// What links add to the fragment. Each is C++; the defaults are those of a fragment without links.
struct LinkCode {
  std::vector<LinkMember> members;
  Lines init;
  std::string destroy;
  /// When a round of timers begins, when an event does, once draining has, after the last row, and after each call.
  std::string begin_timers;
  std::string begin_event;
  std::string begin_draining;
  std::string finish;
  std::string leave;
  /// What the C functions do, where the clock follows incoming links. `pushes` is by `Source`.
  std::map<ir::NodeId, std::string> pushes;
  std::string advance = "self.advance(now);";
  std::string next_deadline = "self.deadline()";
  std::string end_input = "self.finish(drain);";
};

/// What codegen/columns adds to the fragment. Each is C++, and may be empty.
struct ColumnCode {
  /// What an operator's handlers do first and last.
  struct Detour {
    std::string before_row;
    std::string before_end;
    std::string after_end;
  };
  /// A source that has `take_NAME(chunk, event)`.
  struct Source {
    /// That does all that the events do, unless it declines.
    bool whole = false;
    /// Whether results may be null although no field is.
    std::string has_nulls;
    std::string end_chunk;
  };
  std::map<ir::NodeId, Detour> detours;
  std::map<ir::NodeId, Source> sources;
  /// Puts all state where `statements` finds it.
  Lines hand_back;
  /// Takes up again what cannot wait for the next batch.
  Lines take_over;
  /// When the input ends.
  Lines finish;
};

/// The fragment as it is being printed: what the printers of its parts share.
struct Program {
  Program(const ir::Graph& whole, const ir::Sources& files, const FragmentOptions& chosen);

  const ir::Graph& graph;
  const ir::Sources& sources;
  const FragmentOptions& options;
  const ir::Consumers consumers;
  const ir::Table<ir::NodeId, ir::Shape> shapes;
  const ir::Table<ir::NodeId, bool> queued;
  const CNames c;
  /// Of all its operators and variables.
  ir::Effects effects;
  /// The contexts that it uses, outer ones first.
  std::set<ir::ContextId> contexts;

  /// `steps_window`: the stem of an operator's members and functions.
  ir::Table<ir::NodeId, std::string> names;
  ir::Table<ir::ContextId, std::string> context_names;
  ir::Table<ir::VariableId, std::string> variable_names;

  std::set<std::string> includes;
  Rows rows;
  /// Types other than rows, in order.
  Lines types;
  std::vector<Member> members;
  ir::Table<ir::NodeId, Lines> functions;
  ir::Table<ir::NodeId, Hooks> hooks;
  LinkCode link;
  ColumnCode columns;
  /// By the name of what they index.
  std::map<std::string, std::vector<IndexRequest>> indexes;
  /// The key and accumulators of each aggregate, once it is printed.
  struct Groups {
    RowType key;
    std::string state;
    std::map<ir::ColumnId, std::string> accumulators;
    std::map<ir::ColumnId, RowType> identities;
  };
  std::map<ir::NodeId, Groups> groups;

  /// A header of `runtime/core`, without `.h`.
  void include(std::string_view header) { includes.insert(fmt::format("runtime/core/{}.h", header)); }

  const RowType& row_of(ir::NodeId id);
  const RowType& stored_row_of(ir::NodeId window);
  const RowType& properties_of(ir::ContextId context);

  /// A capacity as a template argument, with `spare` more than was planned.
  std::string room(std::uint32_t planned, std::uint32_t spare = 0) const;

  /// A function in a context takes the partition of each level, outermost first.
  std::vector<ir::ContextId> levels(Scope scope) const;
  std::string partition_type(ir::ContextId context) const;
  std::string partition(ir::ContextId context) const { return "in_" + context_names[context]; }
  /// A member of `scope`, as code inside that scope reaches it.
  std::string reach(Scope scope, std::string_view member) const;
  std::string state(ir::NodeId id) const { return reach(graph[id].context, names[id]); }
  std::string partitions(ir::ContextId context) const;
  std::string variable(ir::VariableId id) const { return reach(graph.variables[id].context, variable_names[id]); }

  /// `name(partitions..., arguments...)`, with parameter types or without.
  std::string signature(std::string_view name, Scope scope, const Lines& parameters = {}) const;
  std::string call(std::string_view name, Scope scope, const Lines& arguments = {}) const;
};

}  // namespace eplc::codegen
