// `match_recognize`. What the measures and defines need of earlier rows is kept in registers, so a partial match has a
// fixed size unless the query asks for all rows of a variable.
#include <algorithm>

#include "frontend/binder/automaton.h"
#include "frontend/binder/input.h"
#include "frontend/binder/rows.h"
#include "frontend/input_limits.h"
#include "frontend/text.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

namespace expr = ast::expr;
using Aggregate = ir::AggregateFunction;

/// Removes the registers that no define or measure needs.
void drop_dead_registers(const ir::Graph& graph, ir::Match& match, const Assignments& measures) {
  ir::ColumnSet live;
  for (const ir::Assignment& measure : measures) live.merge(ir::columns_read(graph, measure.value));
  for (const ir::MatchVariable& variable : match.variables) {
    if (variable.define) live.merge(ir::columns_read(graph, *variable.define));
  }
  for (ir::MatchVariable& variable : match.variables) {
    // A capture reads only itself and the row count, which is the last.
    for (const ir::Assignment& capture : variable.captures) {
      if (live.contains(capture.column)) live.merge(ir::columns_read(graph, capture.value));
    }
    std::erase_if(variable.captures, [&](const ir::Assignment& capture) { return !live.contains(capture.column); });
    for (const ir::Assignment& capture : variable.captures) match.registers.push_back(capture.column);
  }
}

/// The registers of one pattern variable.
class Registers {
 public:
  Registers(Binder& b, ir::MatchVariable& variable, const Value& row, bool is_repeated)
      : repeated(is_repeated),
        b_(b),
        variable_(variable),
        row_(row),
        count_(b.column(variable.name + "_rows", ir::kInt)) {
    last = copy(b, row, variable.name, variable.captures);
    visible = repeated ? map_to_lists(b, row, [&](ExprId part) { return list_of(part, std::nullopt); }) : last;
    variable.captures.push_back({count_, b.apply(Function::add, {rows_before(), b.int32(1)})});
  }

  bool repeated;
  Value last;
  /// What its name stands for: its row, or an array of them.
  Value visible;

  /// Null before its first row.
  ExprId rows() const { return b_.ref(count_); }

  Value row_at(std::int32_t index) {
    const ExprId is_that_row = b_.test(Function::equal, {rows_before(), b_.int32(index)});
    return map(b_, row_,
               [&](ExprId part) { return keep("at", b_.type(part), is_that_row, [&](ExprId) { return part; }); });
  }

  /// The arguments of the call read the row that the variable takes.
  ExprId reduce(const Reduction& reduction) {
    const ir::AggregateCall& call = reduction.call;
    if (call.distinct || call.offset > 0) return over_lists(reduction);
    const ExprId value = call.arguments.empty() ? b_.boolean(true) : call.arguments[0];
    const ExprId counts = *b_.both(call.filter, b_.is_present(value));
    // These need only a register. The lists give the same result.
    const auto is = [&](Aggregate function) { return call.function == function; };
    const auto latest = [&](ExprId /*before*/) { return value; };
    if (is(Aggregate::count)) return count_where(counts);
    if (is(Aggregate::sum)) return running(reduction.name, Function::add, value, counts);
    if (is(Aggregate::avg)) {
      return b_.apply(Function::divide,
                      {running("sum", Function::add, value, counts), b_.cast(count_where(counts), ir::kDouble)});
    }
    if (is(Aggregate::min)) return running(reduction.name, Function::least, value, counts);
    if (is(Aggregate::max)) return running(reduction.name, Function::greatest, value, counts);
    if (is(Aggregate::last)) return keep(reduction.name, reduction.type, call.filter, latest);
    if (is(Aggregate::first) && !call.filter) return keep(reduction.name, reduction.type, b_.is_null(rows()), latest);
    return over_lists(reduction);
  }

 private:
  ExprId rows_before() const { return b_.apply(Function::coalesce, {rows(), b_.int32(0)}); }

  /// A register that becomes `next(itself)` at each row where `condition` holds.
  template <class Next>
  ExprId keep(const std::string& name, ir::Type type, std::optional<ExprId> condition, const Next& next) {
    const ColumnId column = b_.column(variable_.name + "_" + name, type);
    const ExprId old = b_.ref(column);
    const ExprId value = condition ? b_.choose(*condition, next(old), old) : next(old);
    variable_.captures.insert(variable_.captures.begin(), {column, value});
    return old;
  }

  ExprId running(const std::string& name, Function combine, ExprId value, ExprId counts) {
    return keep(name, b_.type(value), counts,
                [&](ExprId old) { return b_.apply(Function::coalesce, {b_.apply(combine, {old, value}), value}); });
  }
  ExprId count_where(ExprId counts) {
    return b_.apply(Function::coalesce, {running("count", Function::add, b_.int64(1), counts), b_.int64(0)});
  }
  ExprId list_of(ExprId value, std::optional<ExprId> filter) {
    const ir::Type type = ir::list_of(b_.type(value));
    return keep("list", type, filter, [&](ExprId old) { return b_.call(Function::list_append, {old, value}, type); });
  }

  ExprId over_lists(const Reduction& reduction) {
    ir::AggregateCall call = reduction.call;
    if (call.arguments.empty()) call.arguments.push_back(b_.boolean(true));
    const ColumnId index = b_.column("i", ir::kInt);
    Value list;
    for (ExprId& argument : call.arguments) {
      list = map_to_lists(b_, plain(b_, argument), [&](ExprId part) { return list_of(part, call.filter); });
      argument = element_at(b_, list, b_.ref(index)).id;
    }
    call.filter.reset();
    call.ever = false;
    return fold(b_, {ir::Range{index, b_.call(Function::list_size, {list.id}, ir::kInt)}}, call, reduction.type);
  }

  Binder& b_;
  ir::MatchVariable& variable_;
  const Value& row_;
  ColumnId count_;
};

class MatchBinder {
 public:
  MatchBinder(Binder& b, const ast::MatchRecognize& syntax, Input& input) : b_(b), syntax_(syntax), input_(input) {
    const std::vector<bool> repeated = build_automaton(b, syntax.pattern, result_.match);
    for (std::size_t i = 0; i < repeated.size(); ++i) {
      ir::MatchVariable& variable = result_.match.variables[i];
      const auto added = registers_.try_emplace(variable.name, b, variable, input.row.value, repeated[i]).first;
      variables_.rows.push_back({variable.name, added->second.visible});
    }
  }

  BoundMatch bind_clauses() {
    ir::Match& match = result_.match;
    match.partition_by = input_.prior.partition_by = bind_keys(b_, {{input_.row}}, syntax_.partition_by);
    match.skip = skip();
    match.all_matches = syntax_.all_matches;
    match.or_terminated = syntax_.or_terminated;
    match.serial = input_.serial();
    if (syntax_.interval) match.interval = zero_if_null(b_, bind_duration(b_, {}, *syntax_.interval, "an interval"));
    b_.for_each_reporting(syntax_.defines, [&](const ast::Definition& define) { bind_define(define); });
    std::vector<Member> measures;
    const Scope scope =
        variables_.claimed_by([&](const ast::Expr& e, const Scope& at) { return claim_measure(e, at); });
    b_.for_each_reporting(syntax_.measures, [&](const ast::Definition& measure) {
      measures.push_back({measure.name.text, bind(b_, scope, measure.value), measure.name.where});
    });
    check_distinct_names(measures);
    result_.row = copy_row(b_, event(b_, std::move(measures)), result_.measures);
    drop_dead_registers(b_.graph, match, result_.measures);
    return std::move(result_);
  }

 private:
  ir::Match::Skip skip() const {
    using Written = ast::MatchRecognize::Skip;
    if (syntax_.skip == Written::past_last_row) return ir::Match::Skip::past_last_row;
    return syntax_.skip == Written::to_next_row ? ir::Match::Skip::to_next_row : ir::Match::Skip::to_current_row;
  }

  Registers* named_by(const ast::Expr& e) {
    const auto* identifier = e.as<expr::Identifier>();
    const auto found = identifier ? registers_.find(identifier->name) : registers_.end();
    return found == registers_.end() ? nullptr : &found->second;
  }

  /// In its own define, and inside an aggregate, a variable is the row at hand.
  Row current_row(const std::string& variable) const { return {variable, input_.row.value, input_.row.stream}; }

  void bind_define(const ast::Definition& define) {
    std::vector<ir::MatchVariable>& variables = result_.match.variables;
    const auto variable = std::ranges::find(variables, define.name.text, &ir::MatchVariable::name);
    if (variable == variables.end()) {
      std::vector<std::string> known;
      known.reserve(variables_.rows.size());
      for (const Row& row : variables_.rows) known.push_back(row.alias);
      refuse(define.name.where, fmt::format("'{}' is not in the pattern", define.name.text),
             suggest(define.name.text, known));
    }
    if (variable->define)
      refuse(define.name.where, fmt::format("'{}' is defined twice", define.name.text),
             "join the conditions with 'and'");
    check_reads_no_later_row(define.value, static_cast<std::uint32_t>(variable - variables.begin()));
    const Scope scope{{current_row(define.name.text)}, &variables_, [&](const ast::Expr& e, const Scope& at) {
                        return ast::called_name(e) == "prev" ? bind_prev(e, define.name.text) : claim_rows(e, at);
                      }};
    variable->define = bind_as(b_, scope, define.value, ir::kBoolean, "a 'define'");
  }

  /// Whether some path through the pattern leads from one variable to the other.
  bool can_precede(std::uint32_t earlier, std::uint32_t later) const {
    const std::vector<ir::MatchState>& states = result_.match.states;
    std::vector<std::uint32_t> open;
    for (const ir::MatchState& state : states) {
      if (state.variable == earlier) open.insert(open.end(), state.next.begin(), state.next.end());
    }
    std::set<std::uint32_t> seen;
    while (!open.empty()) {
      const std::uint32_t at = open.back();
      open.pop_back();
      if (states[at].variable == later) return true;
      if (seen.insert(at).second) open.insert(open.end(), states[at].next.begin(), states[at].next.end());
    }
    return false;
  }

  void check_reads_no_later_row(const ast::Expr& define, std::uint32_t own) const {
    const std::vector<ir::MatchVariable>& variables = result_.match.variables;
    for (std::uint32_t other = own + 1; other < variables.size(); ++other) {
      const ast::Expr* use = ast::find_in(define, [&](const ast::Expr& e) {
        return e.as<expr::Member>() && ast::dotted_name(e.operands[0]) == variables[other].name;
      });
      if (!use || can_precede(other, own)) continue;
      refuse(use->where,
             fmt::format("'{}' has no row yet when '{}' is tested", variables[other].name, variables[own].name),
             "compare them in the 'define' of the later one");
    }
  }

  Value bind_prev(const ast::Expr& e, const std::string& variable) {
    check_arity(e.as<expr::Call>()->name, e.operands.size(), 1, 2);
    const bool distance_first = e.operands.size() == 2 && e.operands[0].as<expr::Literal>();
    const ast::Expr& value = e.operands[distance_first ? 1 : 0];
    const std::int64_t distance = e.operands.size() == 1 ? 1
                                                         : bind_constant(b_, e.operands[distance_first ? 0 : 1], 0,
                                                                         limit::kLookBack, "the distance of 'prev'");
    return lagged(b_, input_.prior, bind(b_, {{current_row(variable)}}, value), distance);
  }

  /// `B[0]`, `B.firstOf()`, `B.lastOf()` and `B.countOf()` need no list of rows.
  std::optional<Value> claim_rows(const ast::Expr& e, const Scope& scope) {
    Registers* registers = e.operands.empty() ? nullptr : named_by(e.operands[0]);
    if (!registers || !registers->repeated) return std::nullopt;
    if (e.as<expr::Index>() && e.operands.size() == 2) {
      const ExprId index = b_.cast(bind_as(b_, scope, e.operands[1], ir::kLong, "an index"), ir::kInt);
      const auto known = b_.constant<std::int64_t>(index);
      return known ? registers->row_at(static_cast<std::int32_t>(*known)) : element_at(b_, registers->visible, index);
    }
    const auto* method = e.as<expr::Method>();
    if (!method || !is_enumeration_method(method->name.text)) return std::nullopt;
    const std::string name = e.operands.size() == 1 ? lower_case(method->name.text) : "";
    if (name == "firstof") return registers->row_at(0);
    if (name == "lastof") return registers->last;
    if (name == "countof") return plain(b_, registers->rows());
    const Scope with_array = scope.with({{e.operands[0].as<expr::Identifier>()->name, registers->visible}});
    return bind_enumeration({b_, with_array, method->name, Arguments(e.operands).subspan(1)}, e.operands[0]);
  }

  std::optional<Value> claim_measure(const ast::Expr& e, const Scope& scope) {
    if (!is_aggregate(b_, e)) return claim_rows(e, scope);
    const ast::Expr* variable = ast::find_in(e, [&](const ast::Expr& part) { return named_by(part) != nullptr; });
    const auto is_other = [&](const ast::Expr& part) {
      return named_by(part) && named_by(part) != named_by(*variable);
    };
    if (!variable || ast::find_in(e, is_other)) {
      refuse(e.where, "an aggregate in 'measures' takes the fields of exactly one variable", "for example count(B.id)");
    }
    const Row row = current_row(variable->as<expr::Identifier>()->name);
    return bind_aggregate(b_, {{row}}, e, &row.value, [&](const Reduction& reduction) {
      if (reduction.takes_other_rows())
        refuse(e.where, "an aggregate in 'measures' sees only the rows of the match",
               "drop 'group_by:', 'rate' and 'approx_frequency'");
      return named_by(*variable)->reduce(reduction);
    });
  }

  Binder& b_;
  const ast::MatchRecognize& syntax_;
  Input& input_;
  BoundMatch result_;
  std::map<std::string, Registers> registers_;
  Scope variables_;
};

}  // namespace

BoundMatch bind_match(Binder& b, const ast::MatchRecognize& match, Input& input) {
  const Override at(b.here, match.where);
  if (input.summary || input.slide)
    unsupported(match.where, "'match_recognize' after a statistics view or a slide",
                "insert its rows into a stream first");
  return MatchBinder(b, match, input).bind_clauses();
}

}  // namespace eplc::frontend
