#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/binder/expressions.h"

// The aggregates that keep a summary of bounded size. A query gives an error, and gets the sketch that holds to it.
namespace eplc::frontend {

// sketches.cpp
/// Fills in the arguments, the sizes and the type of `reduction`, whose function is one of the approximate ones.
Reduction bind_sketch(const Invocation& call, Reduction reduction);
/// A constant above 0 and below 1, and not below `least`.
double bind_fraction(Binder& b, const ast::Expr& e, double least, std::string_view role);
/// Too high by at most `error` of all rows, with that confidence.
ir::Sketch frequency_sketch(double error, double confidence, ir::Span where);
/// A value to count or to ask for. Numbers become long or double, so that `5` finds a short.
ExprId as_counted(Binder& b, const Value& value, ir::Span where);
/// The same for a value to ask for, in the type of those that were counted.
ExprId as_probe(Binder& b, const Value& value, ir::Type counted, ir::Span where);

// count_min.cpp: a table's `countMinSketch` column. The table stores how many values it has, and each statement that
// adds to it has a sketch of its own beside the table.
Value declare_count_min(Binder& b, const ast::Expr& call, const std::string& table,
                        StreamInfo::AggregateColumn& column);
/// Counts the argument of `counted` in the rows of `from`, under the table's `keys`.
void add_to_count_min(Binder& b, NodeId from, const StreamInfo& table, StreamInfo::AggregateColumn& column,
                      const std::vector<ExprId>& keys, ir::AggregateCall counted);
/// `countMinSketchFrequency` and `countMinSketchTopk`; nothing for any other method.
std::optional<Value> bind_count_min_method(const Invocation& call, const ast::Expr& receiver);

}  // namespace eplc::frontend
