#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "frontend/binder/binder.h"

// The binding of statements, a file for each. Every function refuses the statement at an error.
namespace eplc::frontend {

// streams.cpp
/// A declared stream, named window or table. A host struct becomes a stream when it is first named.
StreamInfo* find_stream(Binder& b, const ast::Name& name);
StreamInfo& require_stream(Binder& b, const ast::Name& name);
/// The same for a named window or a table.
StreamInfo* find_stored(Binder& b, const ast::Name& name);
StreamInfo& require_stored(Binder& b, const ast::Name& name);
/// The shape of a schema or host struct. It declares nothing.
std::optional<Value> find_event_type(Binder& b, const ast::Name& name);
Value shape_of(Binder& b, const HostStruct& type);
Value shape_of(Binder& b, const HostField& field);
/// Refuses what was declared in a context that the statement is not in.
void check_visible(const Binder& b, std::optional<ir::ContextId> context, const ast::Name& name);
StreamInfo& declare_stream(Binder& b, const ast::Name& name, StreamInfo info);
/// A stream of events from outside, with fields of that shape.
StreamInfo& declare_source(Binder& b, const ast::Name& name, const Value& shape);
/// A `Stream` node, which is outside every context, for rows in these columns.
NodeId add_stream(Binder& b, ir::Stream stream, ir::Schema columns, std::vector<NodeId> inputs);

// virtual_streams.cpp
/// `@virtual insert into Name select ...`.
void declare_virtual_stream(Binder& b, const ast::Statement& statement);
/// If the name is that of a virtual stream: a copy of it, which the statement at hand makes for itself.
StreamInfo* copy_virtual_stream(Binder& b, const ast::Name& name);
void check_not_virtual(const Binder& b, const ast::Name& name);

// schema.cpp
void bind_statement(Binder& b, const ast::CreateSchema& schema);
std::vector<Member> bind_fields(Binder& b, const std::vector<ast::Field>& fields);

// insert.cpp
/// The row with the names of an insert's column list, if it has one.
Value named_for(const ast::InsertInto& insert, Value row);
/// What each column of `target` takes of `row`.
Assignments fit_row(Binder& b, const Value& row, const StreamInfo& target, ir::Span where);
/// Sends the inserted rows of `from` to the target, which this declares if it is new.
void insert_into(Binder& b, NodeId from, const Value& row, const ast::InsertInto& insert);
void add_sink(Binder& b, NodeId from, const Value& row);
/// `insert into X select source(...)`. Returns false if the select is not of that form.
bool bind_host_source(Binder& b, const ast::Select& select);

// update_stream.cpp
void bind_statement(Binder& b, const ast::UpdateStream& update);

// select.cpp
void bind_statement(Binder& b, const ast::Select& select);

// variables.cpp
using VariableAssignments = std::vector<std::pair<ir::VariableId, ExprId>>;
void bind_statement(Binder& b, const ast::CreateVariable& variable);
void bind_statement(Binder& b, const ast::OnSet& statement);
VariableAssignments bind_variable_assignments(Binder& b, const Scope& scope,
                                              const std::vector<ast::Assignment>& assignments);

// named_window.cpp
void bind_statement(Binder& b, const ast::CreateWindow& window);
void bind_statement(Binder& b, const ast::CreateIndex& index);

// table.cpp
void bind_statement(Binder& b, const ast::CreateTable& table);
/// The test that `row`, a row of the table, has these keys.
std::optional<ExprId> has_keys(Binder& b, const StreamInfo& table, const Value& row, const std::vector<Value>& keys);

// into_table.cpp
/// Stores the aggregates in `row` under the group's `keys`.
void aggregate_into_table(Binder& b, NodeId from, const ast::Select& select, const Value& row,
                          const std::vector<ExprId>& keys);
/// Notes that a statement starts an aggregate column afresh, by a delete or a reset, and returns the values for that.
Assignments restart_aggregate(Binder& b, StreamInfo& table, const std::string& name);
void restart_aggregates(Binder& b, StreamInfo& table);

// on_select.cpp and merge.cpp
void bind_statement(Binder& b, const ast::OnSelect& statement);
void bind_statement(Binder& b, const ast::OnSplit& statement);
void bind_statement(Binder& b, const ast::OnMerge& statement);

// context.cpp
void bind_statement(Binder& b, const ast::CreateContext& context);

// partitions.cpp
/// Hands the rows of a stream, which `from` delivers outside every context, to the statement's partitions.
NodeId enter_context(Binder& b, NodeId from, const StreamInfo& stream);
bool is_context_property(const Binder& b, ColumnId column);
/// The item of a keyed context that lists the stream, or a type that it derives from.
const ast::context::Keyed::Item* keyed_item_for(Binder& b, const ast::context::Keyed& keyed, const StreamInfo& stream);
/// The keys of a row of the item's stream, in the types of the level's.
std::vector<ExprId> partition_keys(Binder& b, const Level& level, const ast::context::Keyed::Item& item,
                                   const Row& row);
/// The row, with the context's properties in place of the fields that are its keys.
Value with_partition_keys(Binder& b, const StreamInfo& stream, Value row);

}  // namespace eplc::frontend
