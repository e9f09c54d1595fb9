#pragma once

#include <optional>
#include <set>
#include <string>

#include "codegen/expr.h"

// Many comparisons of one value with constants become one search.
namespace eplc::codegen {

/// `subject = constant`, of whole numbers or strings.
struct ConstantTest {
  ir::ExprId subject;
  ir::Value constant;
};

/// If `condition` is such a comparison by `function`, and its subject is the same however often it is evaluated.
std::optional<ConstantTest> constant_test(const ir::Graph& graph, ir::ExprId condition, ir::Function function);

/// Declares them as a sorted array, and gives its name.
std::string declare_constants(Program& program, const std::set<ir::Value>& constants, ir::Type type);

/// `is_among(...)` for a long `in` or `not in` list.
std::optional<std::string> print_among(const Exprs& exprs, const ir::Call& call);

/// The value of a long literal.
std::optional<std::int64_t> constant_of(const ir::Graph& graph, ir::ExprId id);

}  // namespace eplc::codegen
