#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/host.h"
#include "ir/ids.h"
#include "ir/operators.h"
#include "ir/source.h"

namespace eplc::ir {

/// A column keeps its id through every operator that passes it on, so moving an operator renumbers nothing.
/// Where two rows of one stream meet (a join, a subquery), a `Project` gives one of them ids of its own.
struct Column {
  /// For people: names need not be unique.
  std::string name;
  Type type;
};

using Schema = std::vector<ColumnId>;

/// The fixed room of an operator on a microcontroller. 0 means that it grows.
struct Capacity {
  /// Rows held: a window's, a queue's, a side's of a join; the values in one group of an aggregate or a `Fold`;
  /// the partial matches of one partition; the running terms of a pattern.
  std::uint32_t rows = 0;
  /// Groups, partitions and distinct keys.
  std::uint32_t keys = 0;
  /// Rows of one input delivery, where the operator waits for all of them.
  std::uint32_t delivery = 0;
};

struct Node {
  Op op;
  /// Only `Stream`, `Join`, `Pattern`, `Open` and `Combine` may have several.
  std::vector<NodeId> inputs;
  /// Any of the columns that the operator receives or computes.
  Schema output;
  Span where;
  StatementId statement{};
  /// Its state exists once for each partition of this context.
  std::optional<ContextId> context;
  Capacity capacity;
};

struct Statement {
  /// Its `@name`, or the stream that it feeds; it may be empty.
  std::string name;
  Span where;
  /// A hash of its tokens and of what they depend on. Saved state is restored only under the same one.
  std::uint64_t fingerprint = 0;
  /// Its `@quality`.
  std::optional<Quality> quality;
};

struct Variable {
  std::string name;
  Type type;
  ExprId initial;
  std::optional<ContextId> context;
  StatementId statement{};

  /// An operator's change that a replay repeats. The value is as saved state has it.
  struct Change {
    std::int64_t time = 0;
    std::string value;
  };
  /// In order of time.
  std::vector<Change> changes{};
};

/// One level of a context: a set of partitions that `Open` adds to and `Close` takes from.
struct Context {
  std::string name;
  std::optional<ContextId> parent;
  /// Visible to every expression inside it.
  Schema properties;
  /// The properties that tell partitions apart. With none, one is open at a time, unless they are `overlapping`.
  Schema keys;
  bool overlapping = false;
  /// `context.id`: an int property that numbers partitions as they open.
  std::optional<ColumnId> number;
  StatementId statement{};
  /// Partitions open at once on a microcontroller; 0 means that it grows.
  std::uint32_t capacity = 0;
};

/// The fixed room for strings and lists on a microcontroller.
struct TextCapacity {
  /// How many state can hold, and the bytes of the longest.
  std::uint32_t count = 0;
  std::uint32_t bytes = 0;
  /// Bytes computed while one event or timer is handled.
  std::uint32_t scratch = 0;
};

/// A program. The order of nodes is the order of execution: when an edge has several consumers, or timers fall due
/// together, earlier nodes go first. A node comes after its inputs, and the nodes of a statement stand together.
struct Graph {
  Table<NodeId, Node> nodes;
  Table<ExprId, Expr> exprs;
  Table<ColumnId, Column> columns;
  Table<StatementId, Statement> statements;
  Table<VariableId, Variable> variables;
  Table<ContextId, Context> contexts;
  Table<HostFunctionId, HostFunction> host_functions;
  /// The `--host` headers.
  std::vector<FileId> host_headers;
  /// Present when all capacities are fixed, and the program takes no allocator.
  std::optional<TextCapacity> fixed;

  const Node& operator[](NodeId id) const { return nodes[id]; }
  const Expr& operator[](ExprId id) const { return exprs[id]; }
  const Column& operator[](ColumnId id) const { return columns[id]; }
};

}  // namespace eplc::ir
