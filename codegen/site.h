#pragma once

#include <string>
#include <string_view>

#include "codegen/expr.h"
#include "codegen/program.h"

namespace eplc::codegen {

inline constexpr std::string_view kInsert = "Change::insert";
inline constexpr std::string_view kRemove = "Change::remove";
inline constexpr std::string_view kDelivery = "End::delivery";

/// One operator, as its printer sees it. Each input becomes `on_NAME([change,] row)` and, unless its deliveries are
/// single rows, `end_NAME(end)`; the operator delivers by calling those of its consumers.
class Site {
 public:
  Site(Program& owner, ir::NodeId which) : program(owner), graph(owner.graph), id(which), node(owner.graph[which]) {}

  Program& program;
  const ir::Graph& graph;
  const ir::NodeId id;
  const ir::Node& node;

  const std::string& name() const { return program.names[id]; }
  /// `StepsWindowKey` for "Key".
  std::string type_name(std::string_view suffix) const { return pascal_case(name()) + std::string(suffix); }
  Hooks& hooks() const { return program.hooks[id]; }

  const ir::Shape& in(std::size_t port = 0) const { return program.shapes[node.inputs.at(port)]; }
  const ir::Shape& out() const { return program.shapes[id]; }
  const RowType& in_row(std::size_t port = 0) const { return program.row_of(node.inputs.at(port)); }

  /// With no row in scope, and with the input's as `row`.
  Exprs exprs() const { return {program, node.context, node.capacity}; }
  Exprs input(std::size_t port = 0) const { return exprs().with(in_row(port), "row"); }

  /// What the handlers of an input call its change and its end: parameters, or constants.
  std::string_view change(std::size_t port = 0) const { return in(port).removes ? "change" : kInsert; }
  std::string_view end(std::size_t port = 0) const { return in(port).single ? kDelivery : "end"; }
  /// A condition that the end is a tick, or is none; empty where that is always so.
  std::string unless_tick() const { return in().ticks ? "end != End::tick" : ""; }
  /// A statement that leaves the row handler on a removed row.
  std::string skip_removed(std::size_t port = 0) const;

  /// Declares a member, `NAME_suffix` or plain `NAME`, and tells how to reach it.
  std::string declare(const std::string& type, std::string_view suffix = {}) const;
  std::string declare_transient(const std::string& type, std::string_view suffix) const;

  /// Defines `verb_NAME`, and calls it.
  void define(std::string_view result, std::string_view verb, const Lines& parameters, const std::string& body) const;
  std::string call(std::string_view verb, const Lines& arguments = {}) const;

  /// Defines the handlers of an input. For single rows they are one function, and leaving `on_row` skips `on_end`.
  void handle(const std::string& on_row, const std::string& on_end, std::size_t port = 0) const;

  /// Gives the operator a timer: `body` runs when that of `timed` is due.
  void on_timer(const std::string& timed, const std::string& body) const;

  /// Delivers the output columns in `exprs`; a removed row only if anything needs it.
  std::string emit(std::string_view change, const Exprs& exprs) const;
  std::string emit_end(std::string_view end) const;
  /// `emit` as a lambda of a change and a row `held` of `type`.
  std::string emitter(const RowType& type, const Exprs& exprs) const;
  /// A whole delivery to each consumer in turn: `loop` visits its rows as `change` and `row`.
  std::string replay(const std::string& loop, const std::string& prologue, std::string_view end) const;

 private:
  template <class CallOf>
  std::string fan_out(bool ends_delivery, CallOf call_of) const;
  std::string row_call(ir::NodeId consumer, std::size_t port, std::string_view change, const std::string& row) const;
  std::string end_call(ir::NodeId consumer, std::size_t port, std::string_view end) const;
};

/// The nodes that a delivery of `from` reaches before it has to wait in a stream, with `from` itself.
std::set<ir::NodeId> reached_at_once(const Program& program, ir::NodeId from);

/// A join takes everything that one event or timer does to its sides as one change. These go around the calls.
std::string hold_join(const Program& program, ir::NodeId join);
std::string release_join(const Program& program, ir::NodeId join);

}  // namespace eplc::codegen
