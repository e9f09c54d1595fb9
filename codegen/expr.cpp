#include "codegen/expr.h"

#include <algorithm>
#include <cmath>

#include "codegen/accumulator.h"
#include "codegen/constants.h"
#include "codegen/lookup.h"
#include "ir/analysis.h"
#include "ir/diagnostics.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

constexpr int kChoice = 0;
constexpr int kPrefix = 8;
constexpr int kPrimary = 9;

/// Whether it is a filtered floating sum or average of a list, whose term is cheap and harmless to compute in vain.
bool sums_without_branch(const ir::Graph& graph, const ir::Fold& fold, ir::Type type) {
  constexpr std::size_t kLargestTerm = 8;
  const ir::AggregateCall& call = fold.call;
  const bool floating = call.function == ir::AggregateFunction::avg ||
                        (call.function == ir::AggregateFunction::sum && !ir::is_integer(type));
  if (!floating || !call.filter || call.distinct || graph.fixed || !std::holds_alternative<ir::Range>(fold.over))
    return false;
  const ir::Effects effects = ir::effects_of(graph, call.arguments);
  const std::vector<ir::ExprId> term = ir::subexpressions(graph, call.arguments);
  const auto is_costly = [&](ir::ExprId id) {
    return std::holds_alternative<ir::Fold>(graph[id].kind) || std::holds_alternative<ir::HostCall>(graph[id].kind);
  };
  return effects.deterministic() && !effects.can_fail && !effects.uses_scratch && !effects.transcendental &&
         term.size() <= kLargestTerm && std::ranges::none_of(term, is_costly);
}

/// Operators that C++ ranks in a way that people misread share a level, and so get parentheses.
int precedence_of(std::string_view infix) {
  if (infix == "&&" || infix == "||") return 1;
  if (infix == "+" || infix == "-") return 3;
  return infix == "*" || infix == "/" || infix == "%" ? 4 : 2;
}

template <class Floating>
std::string floating_literal(Floating value, std::string_view suffix) {
  if (std::isnan(value)) return fmt::format("__builtin_nan{}(\"\")", suffix);
  if (std::isinf(value)) return fmt::format("{}__builtin_inf{}()", value < 0 ? "-" : "", suffix);
  const std::string digits = fmt::format("{}", value);
  return fmt::format("{}{}{}", digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

/// Thousands of operands in a row would exhaust the C++ compiler's stack, and as one function take it very long, so
/// a long `and` or `or` is made of runs.
std::string chain(Lines operands, const std::string& infix) {
  constexpr std::size_t kLongestRun = 32;
  while (operands.size() > kLongestRun) {
    Lines runs;
    for (std::size_t at = 0; at < operands.size(); at += kLongestRun) {
      const auto end = operands.begin() + std::min(at + kLongestRun, operands.size());
      runs.push_back(
          fmt::format("[&]() EPLC_APART {{ return {}; }}()", join(Lines(operands.begin() + at, end), infix)));
    }
    operands = std::move(runs);
  }
  return join(operands, infix);
}

/// `name(first, [&] { return second; }, ...)`. A long one is made of functions of a size that compiles quickly.
std::string lazy_chain(std::string_view name, const Lines& operands) {
  constexpr std::size_t kLongestRun = 16;
  const std::size_t run = (operands.size() + kLongestRun - 1) / kLongestRun;
  Lines arguments;
  for (std::size_t at = 0; at < operands.size(); at += run) {
    const Lines some(operands.begin() + at, operands.begin() + std::min(at + run, operands.size()));
    const std::string value = some.size() == 1 ? some.front() : lazy_chain(name, some);
    arguments.push_back(
        at == 0 ? value : fmt::format("[&]{} {{ return {}; }}", run >= kLongestRun / 2 ? "() EPLC_APART" : "", value));
  }
  return fmt::format("{}({})", name, join(arguments));
}

/// Whether evaluating the operands after the first, needed or not, could be seen or would be slow.
bool must_be_lazy(const ir::Graph& graph, const ir::Call& call) {
  const ir::Effects effects = ir::effects_of(graph, {call.arguments.begin() + 1, call.arguments.end()});
  return effects.can_fail || effects.impure || effects.transcendental || effects.needs.regexp || !effects.nodes.empty();
}

}  // namespace

std::string literal(const ir::Value& value, ir::Type type) {
  const auto typed = [&](const std::string& text) { return fmt::format("{}({})", value_type(type), text); };
  return std::visit(
      ir::Overloaded{
          [&](std::monostate) { return typed(""); }, [&](bool truth) { return typed(truth ? "true" : "false"); },
          [&](std::int64_t number) { return typed(number == INT64_MIN ? "INT64_MIN" : std::to_string(number)); },
          [&](double number) {
            return typed(type == ir::kFloat ? floating_literal(static_cast<float>(number), "f")
                                            : floating_literal(number, ""));
          },
          [](const std::string& text) { return fmt::format("text({})", quoted(text)); }},
      value);
}

Exprs::Exprs(Program& program, Scope scope, ir::Capacity capacity) : program_(&program), capacity_(capacity) {
  for (const ir::ContextId level : program.levels(scope)) {
    *this = with(program.properties_of(level), program.reach(level, "properties"));
  }
}

Exprs Exprs::with(const RowType& row, std::string_view object) const {
  Exprs more = *this;
  for (std::size_t i = 0; i < row.columns.size(); ++i)
    more.bind(row.columns[i], fmt::format("{}.{}", object, row.fields[i]));
  more.rows_[row.name] = object;
  return more;
}

Exprs Exprs::with(ir::ColumnId column, std::string text) const {
  Exprs more = *this;
  more.bind(column, std::move(text));
  return more;
}

void Exprs::bind(ir::ColumnId column, std::string text) { columns_[column] = std::move(text); }

Lines Exprs::operator()(const std::vector<ir::ExprId>& ids) const {
  Lines texts;
  for (const ir::ExprId id : ids) texts.push_back((*this)(id));
  return texts;
}

const std::string& Exprs::column(ir::ColumnId id) const {
  const auto found = columns_.find(id);
  if (found == columns_.end()) throw ir::Bug(fmt::format("column '{}' is not in scope", program_->graph[id].name));
  return found->second;
}

std::string Exprs::all_hold(const std::vector<ir::ExprId>& conditions) const {
  Lines tests;
  for (const ir::ExprId condition : conditions) {
    const bool can_fail = ir::effects_of(program_->graph, {condition}).can_fail;
    tests.push_back(fmt::format("{}({})", can_fail ? "env.passes" : "holds", (*this)(condition)));
  }
  return join(tests, " && ");
}

std::string Exprs::holds(std::optional<ir::ExprId> condition) const { return condition ? all_hold({*condition}) : ""; }

std::string Exprs::make(const RowType& row) const {
  const auto object = rows_.find(row.name);
  bool whole = object != rows_.end();
  Lines values;
  for (std::size_t i = 0; i < row.columns.size(); ++i) {
    values.push_back(column(row.columns[i]));
    whole = whole && values.back() == fmt::format("{}.{}", object->second, row.fields[i]);
  }
  return whole ? object->second : row.make(values);
}

std::string Exprs::parameter(std::optional<ir::ExprId> id) const {
  const bool can_fail = id && ir::effects_of(program_->graph, {*id}).can_fail;
  return can_fail ? fmt::format("env.null_if_failed({})", (*this)(*id)) : or_null(id);
}

std::string Exprs::unless_failed(const std::vector<ir::ExprId>& ids, std::string_view leave) const {
  return ir::effects_of(program_->graph, ids).can_fail ? only_if("env.take_failure()", leave) : "";
}

Exprs::Printed Exprs::print(ir::ExprId id) const {
  const ir::Expr& expr = program_->graph[id];
  const auto primary = [](std::string text) { return Printed{std::move(text), kPrimary}; };
  return std::visit(
      ir::Overloaded{[&](const ir::Literal& x) { return primary(literal(x.value, expr.type)); },
                     [&](const ir::ColumnRef& x) { return primary(column(x.column)); },
                     [&](const ir::VariableRef& x) { return primary(program_->variable(x.variable)); },
                     [&](const ir::Turn&) { return primary("Int(static_cast<std::int32_t>(turn.order))"); },
                     [&](const ir::Now&) { return primary("Long(env.now)"); },
                     [&](const ir::Call& x) { return print(x, expr.type); },
                     [&](const ir::HostCall& x) { return primary(print(x, expr.type)); },
                     [&](const ir::Let& x) { return primary(print(x)); },
                     [&](const ir::Fold& x) { return primary(print(x, expr.type)); },
                     [&](const ir::GroupValue& x) { return primary(print(x)); }},
      expr.kind);
}

std::string Exprs::operand(ir::ExprId id, int least_precedence) const {
  Printed printed = print(id);
  return printed.precedence >= least_precedence ? std::move(printed.text) : '(' + printed.text + ')';
}

Exprs::Printed Exprs::print(const ir::Call& call, ir::Type type) const {
  if (call.function == ir::Function::choose) return print_choice(call);
  if (auto search = print_among(*this, call)) {
    program_->include("scalar/logic");
    return {std::move(*search), kPrimary};
  }
  std::vector<ir::Type> types;
  for (const ir::ExprId argument : call.arguments) types.push_back(program_->graph[argument].type);
  const ir::FunctionInfo function = ir::info(call.function, types, type);
  program_->includes.emplace(function.header);
  const bool logical = call.function == ir::Function::logical_and || call.function == ir::Function::logical_or;
  if (call.function == ir::Function::coalesce || (logical && must_be_lazy(program_->graph, call))) {
    return {print_lazy(call), kPrimary};
  }
  if (!function.infix.empty()) return print_operator(call, function.infix);
  return {fmt::format("{}{}({})", function.name, function.typed ? '<' + value_type(type) + '>' : "",
                      join({function.takes_env ? "env" : "", join((*this)(call.arguments))})),
          kPrimary};
}

Exprs::Printed Exprs::print_operator(const ir::Call& call, std::string_view infix) const {
  if (call.arguments.size() == 1) return {std::string(infix) + operand(call.arguments[0], kPrimary), kPrefix};
  const int precedence = precedence_of(infix);
  const bool chains = precedence > 2;
  Lines operands;
  for (const ir::ExprId argument : call.arguments) {
    const bool bitwise = infix == "&" || infix == "|" || infix == "^";
    operands.push_back(operand(argument, bitwise ? kPrefix : precedence + (chains && operands.empty() ? 0 : 1)));
  }
  return {chain(std::move(operands), fmt::format(" {} ", infix)), precedence};
}

Exprs::Printed Exprs::print_choice(const ir::Call& call) const {
  std::string text;
  for (std::size_t i = 0; i + 1 < call.arguments.size(); i += 2) {
    text += fmt::format("holds({}) ? {} : ", (*this)(call.arguments[i]), operand(call.arguments[i + 1], kChoice + 1));
  }
  return {text + (*this)(call.arguments.back()), kChoice};
}

std::string Exprs::print_lazy(const ir::Call& call) const {
  program_->include("lazy");
  const char* name = call.function == ir::Function::coalesce      ? "unless_null"
                     : call.function == ir::Function::logical_and ? "and_then"
                                                                  : "or_else";
  return lazy_chain(name, (*this)(call.arguments));
}

std::string Exprs::print(const ir::HostCall& call, ir::Type type) const {
  program_->include("host_call");
  const ir::HostFunction& function = program_->graph.host_functions[call.function];
  Lines parameters;
  Lines names;
  for (const ir::HostValue& parameter : function.parameters) {
    names.push_back(fmt::format("a{}", names.size()));
    parameters.push_back(parameter.spelling + ' ' + names.back());
  }
  const std::string lambda = fmt::format("[]({}) {{ return {}{}({}); }}", join(parameters),
                                         function.name.starts_with("::") ? "" : "::", function.name, join(names));
  return fmt::format("call_host<{}>({})", value_type(type), join({"env", lambda, join((*this)(call.arguments))}));
}

std::string Exprs::print(const ir::Let& let) const {
  const std::string name = fmt::format("let{}_{}", depth_ + 1, snake_case(program_->graph[let.column].name));
  Exprs inner = with(let.column, name);
  ++inner.depth_;
  Exprs beside = *this;
  ++beside.depth_;
  return fmt::format("[&] {{\nconst auto {} = {};\nreturn {};\n}}()", name, beside(let.value), inner(let.body));
}

std::string Exprs::print(const ir::Fold& fold, ir::Type type) const {
  const std::string result = fmt::format("fold{}", depth_ + 1);
  const std::string at = fmt::format("at{}", depth_ + 1);
  Exprs beside = *this;
  ++beside.depth_;
  Exprs inner = beside;
  std::string loop;
  if (const auto* range = std::get_if<ir::Range>(&fold.over)) {
    inner.bind(range->index, fmt::format("Int({})", at));
    loop = fmt::format("for (int {0} = 0, {0}_end = count_of({1}); {0} < {0}_end; ++{0})", at, beside(range->count));
  } else {
    const ir::NodeId window = std::get<ir::WindowRows>(fold.over).window;
    inner = beside.with(program_->stored_row_of(window), fmt::format("{}[{}]", program_->state(window), at));
    loop = fmt::format("for (const Slot {} : {})", at, window_slots(beside, window, fold.call.filter));
  }
  const Accumulator accumulator = choose_accumulator(*program_, fold.call, type, Removal::none, capacity_);
  const std::string filter = fold.call.filter ? fmt::format("holds({})", inner(*fold.call.filter)) : "";
  const std::string arguments = join(inner(fold.call.arguments));
  const std::string apply =
      sums_without_branch(program_->graph, fold, type)
          ? fmt::format("{}.insert_if(env, {}, {});", result, filter, arguments)
          : only_if(filter, fmt::format("{}.apply({});", result, join({"env", "Change::insert", arguments})));
  const std::string stop = accumulator.decides ? only_if(result + ".decided()", "break;") : "";
  return fmt::format("[&] {{\n{} {};\n{}\nreturn conclude(env, {});\n}}()", accumulator.type, result,
                     block(loop, lines({apply, stop})), result);
}

std::string Exprs::print(const ir::GroupValue& value) const {
  const Program::Groups& groups = program_->groups.at(value.aggregate);
  const std::string where =
      fmt::format("{}, {}, &{}::{}", program_->state(value.aggregate), groups.key.make((*this)(value.keys)),
                  groups.state, groups.accumulators.at(value.result));
  if (value.probe) return fmt::format("group_frequency({}, {})", where, (*this)(*value.probe));
  return fmt::format("group_result(env, {})", where);
}

RowType declare_row(Program& program, const std::string& name, const std::vector<ir::ExprId>& ids) {
  std::vector<ir::Column> columns;
  for (const ir::ExprId id : ids) {
    const auto* column = std::get_if<ir::ColumnRef>(&program.graph[id].kind);
    columns.push_back({column != nullptr ? program.graph[column->column].name : "value", program.graph[id].type});
  }
  return program.rows.declare(name, columns);
}

std::vector<ir::ExprId> values_of(const std::vector<ir::Assignment>& assignments) {
  std::vector<ir::ExprId> values(assignments.size());
  std::ranges::transform(assignments, values.begin(), &ir::Assignment::value);
  return values;
}

std::vector<ir::ExprId> values_of(const std::vector<ir::SortKey>& keys) {
  std::vector<ir::ExprId> values(keys.size());
  std::ranges::transform(keys, values.begin(), &ir::SortKey::value);
  return values;
}

std::string descending_mask(const std::vector<ir::SortKey>& keys) {
  if (keys.size() > 64) throw ir::Bug("more than 64 sort keys");
  std::string bits;
  for (const ir::SortKey& key : keys) bits.insert(bits.begin(), key.descending ? '1' : '0');
  return bits.find('1') == std::string::npos ? "0" : "0b" + bits;
}

std::string crontab_literal(Program& program, const ir::Crontab& crontab) {
  program.include("scalar/date");
  return fmt::format("Crontab{{{:#x}, {:#x}, {:#x}, {:#x}, {:#x}, {:#x}}}", crontab.seconds, crontab.minutes,
                     crontab.hours, crontab.days, crontab.months, crontab.weekdays);
}

}  // namespace eplc::codegen
