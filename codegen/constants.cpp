#include "codegen/constants.h"

namespace eplc::codegen {

std::optional<ConstantTest> constant_test(const ir::Graph& graph, ir::ExprId condition, ir::Function function) {
  const auto* call = std::get_if<ir::Call>(&graph[condition].kind);
  if (call == nullptr || call->function != function) return std::nullopt;
  for (std::size_t side = 0; side < 2; ++side) {
    const ir::ExprId subject = call->arguments[side];
    const auto* other = std::get_if<ir::Literal>(&graph[call->arguments[1 - side]].kind);
    if (other == nullptr || std::holds_alternative<std::monostate>(other->value)) continue;
    const ir::Effects effects = ir::effects_of(graph, {subject});
    const bool sorts = ir::is_integer(graph[subject].type) || graph[subject].type == ir::kString;
    if (sorts && effects.deterministic() && !effects.can_fail) return ConstantTest{subject, other->value};
  }
  return std::nullopt;
}

std::string declare_constants(Program& program, const std::set<ir::Value>& constants, ir::Type type) {
  program.include("scalar/among");
  Lines values;
  for (const ir::Value& constant : constants) values.push_back(literal(constant, type) + ".value");
  std::string name = program.rows.claim("kConstants");
  program.types.push_back(
      fmt::format("constexpr decltype({}::value) {}[] = {{{}}};", value_type(type), name, join(values)));
  return name;
}

std::optional<std::string> print_among(const Exprs& exprs, const ir::Call& call) {
  constexpr std::size_t kFewest = 16;
  const ir::Graph& graph = exprs.program().graph;
  const bool any = call.function == ir::Function::logical_or;
  if ((!any && call.function != ir::Function::logical_and) || call.arguments.size() < kFewest) return std::nullopt;
  std::vector<ConstantTest> tests;
  for (const ir::ExprId argument : call.arguments) {
    const auto test = constant_test(graph, argument, any ? ir::Function::equal : ir::Function::not_equal);
    if (!test) return std::nullopt;
    tests.push_back(*test);
  }
  const std::string subject = exprs(tests.front().subject);
  std::set<ir::Value> constants;
  for (const ConstantTest& test : tests) {
    if (test.subject != tests.front().subject && exprs(test.subject) != subject) return std::nullopt;
    constants.insert(test.constant);
  }
  return fmt::format("({}is_among({}, {}))", any ? "" : "!", subject,
                     declare_constants(exprs.program(), constants, graph[tests.front().subject].type));
}

std::optional<std::int64_t> constant_of(const ir::Graph& graph, ir::ExprId id) {
  const auto* literal = std::get_if<ir::Literal>(&graph[id].kind);
  const auto* value = literal != nullptr ? std::get_if<std::int64_t>(&literal->value) : nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

}  // namespace eplc::codegen
