// Enumeration methods: `items.where(i => i.price > 10).sumOf(i => i.price)`.
#include <algorithm>

#include "frontend/binder/rows.h"
#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Aggregate = ir::AggregateFunction;
namespace expr = ast::expr;

Rows bind_rows(Binder& b, const Scope& scope, const ast::Expr& e);

/// The `term` of `sum + term` or `term + sum`, if it does not read `sum` again.
const ast::Expr* added_to(const ast::Name& sum, const ast::Expr& body) {
  const auto* operation = body.as<expr::Operation>();
  if (!operation || operation->op != ast::Operator::add) return nullptr;
  const auto is_sum = [&](const ast::Expr& e) { return ast::dotted_name(e) == sum.text; };
  const std::size_t side = is_sum(body.operands[0]) ? 1 : 0;
  return is_sum(body.operands[1 - side]) && !ast::find_in(body.operands[side], is_sum) ? &body.operands[side] : nullptr;
}

/// One method on the rows of its receiver.
class Enumeration {
 public:
  Enumeration(const Invocation& call, const ast::Expr& receiver)
      : call_(call), b_(call.b), rows_(bind_rows(call.b, call.scope, receiver)) {
    const auto* lambda = call.arguments.empty() ? nullptr : call.arguments[0].as<expr::Lambda>();
    if (lambda && lambda->parameters.size() > 1) number_rows();
  }

  /// The rows of `where` or `selectFrom`, which the next method folds directly.
  Rows filtered() {
    rows_.filter = b_.both(rows_.filter, lenient_condition());
    return rows_;
  }
  Rows selected() {
    rows_.element = lambda();
    return rows_;
  }

  /// A method of a null array gives null.
  Value guarded(Value (Enumeration::*method)()) {
    const std::optional<ExprId> origin = rows_.origin;
    Value result = (this->*method)();
    if (!origin) return result;
    return map(b_, result, [&](ExprId part) { return b_.only_if(b_.is_present(*origin), part); });
  }

  Value where() { return collect_rows(b_, filtered()); }
  Value select_from() { return collect_rows(b_, selected()); }
  Value array_of() { return call_.arguments.empty() ? collect_rows(b_, rows_) : select_from(); }
  Value count_of() { return plain(b_, b_.cast(count_rows(b_, rows_, optional_condition()), ir::kInt)); }
  Value any_of() { return plain(b_, exists(rows_, condition())); }
  Value all_of() { return plain(b_, b_.negation(exists(rows_, b_.unless(condition())))); }
  Value first_of() { return end_of(Aggregate::first); }
  Value last_of() { return end_of(Aggregate::last); }
  Value min() { return reduced(Aggregate::min, key()); }
  Value max() { return reduced(Aggregate::max, key()); }
  Value min_by() { return best(Aggregate::min_by, key()); }
  Value max_by() { return best(Aggregate::max_by, key()); }
  Value average() { return reduced(Aggregate::avg, b_.cast(number(), ir::kDouble)); }
  Value order_by() { return ordered(false); }
  Value order_by_desc() { return ordered(true); }
  Value most_frequent() { return by_frequency(Aggregate::max_by); }
  Value least_frequent() { return by_frequency(Aggregate::min_by); }
  Value intersect() { return kept(exists_in_argument()); }
  Value except() { return kept(b_.negation(exists_in_argument())); }

  Value sum_of() {
    const ExprId value = number();
    return reduced(Aggregate::sum, b_.cast(value, promoted(b_.type(value), b_.type(value))));
  }
  /// `aggregate(start, (sum, x) => sum + term)`, which one null term makes null.
  Value aggregate() {
    call_.takes(2);
    const auto* shape = call_.arguments[1].as<expr::Lambda>();
    const ast::Expr* term = shape && shape->parameters.size() == 2
                                ? added_to(shape->parameters[0], call_.arguments[1].operands[0])
                                : nullptr;
    if (!term)
      unsupported(call_.name.where, "an 'aggregate' that is not a sum", "it takes (sum, x) => sum + expression");
    const ExprId start =
        as_number(b_, bind(b_, call_.scope, call_.arguments[0]), call_.arguments[0].where, "the start of a sum");
    const ExprId each =
        as_number(b_, in_loop({{shape->parameters[1].text, rows_.element}}, *term), term->where, role());
    const ir::Type type = promoted(b_.type(start), b_.type(each));
    const ExprId total =
        b_.apply(Function::add, {b_.cast(start, type), reduced(Aggregate::sum, b_.cast(each, type)).id});
    return plain(b_, b_.only_if(b_.negation(exists(rows_, b_.is_null(each))),
                                b_.apply(Function::coalesce, {total, b_.cast(start, type)})));
  }

  Value reverse() {
    call_.takes(0);
    return reverse_list(b_, collect_rows(b_, rows_));
  }
  Value take() {
    call_.takes(1);
    number_rows();
    return kept(b_.test(Function::less, {index(), call_.argument(0, ir::kInt)}));
  }
  Value take_last() {
    call_.takes(1);
    number_rows();
    return kept(b_.test(Function::greater_equal,
                        {index(), b_.apply(Function::subtract, {size(), call_.argument(0, ir::kInt)})}));
  }
  Value take_while() { return run_to_failure(Aggregate::min, Function::less); }
  Value take_while_last() { return run_to_failure(Aggregate::max, Function::greater); }

  Value distinct_of() {
    number_rows();
    const Value value = mapped();
    const auto [other, same] = rows_with_same(value);
    return kept(
        b_.test(Function::equal, {index(), fold(b_, other, {Aggregate::min, {index_of(other)}, same}, ir::kInt)}));
  }

  Value union_with() {
    call_.takes(1);
    std::vector<Value> lists{collect_rows(b_, rows_), collect_rows(b_, bind_rows(b_, call_.scope, call_.arguments[0]))};
    unify(b_, lists, "unite");
    return zip(b_, lists[0], lists[1], [&](ExprId first, ExprId second) { return concatenated(first, second); });
  }

  Value sequence_equal() {
    call_.takes(1);
    const Value other = collect_rows(b_, bind_rows(b_, call_.scope, call_.arguments[0]));
    return plain(b_, compare(b_, ast::Operator::is, collect_rows(b_, rows_), other));
  }

 private:
  /// Makes the rows an array, so that each has an index.
  void number_rows() {
    if (!rows_.filter && std::holds_alternative<ir::Range>(rows_.over)) return;
    const std::optional<ExprId> origin = rows_.origin;
    rows_ = rows_of_list(b_, collect_rows(b_, rows_));
    rows_.origin = origin;
  }
  ExprId index_of(const Rows& rows) const { return b_.ref(std::get<ir::Range>(rows.over).index); }
  ExprId index() const { return index_of(rows_); }
  ExprId size() const { return std::get<ir::Range>(rows_.over).count; }

  /// The body of `x => ...`, `(x, index) => ...` or `(x, index, size) => ...`.
  Value lambda() const {
    call_.takes(1);
    const ast::Expr& e = call_.arguments[0];
    const auto* shape = e.as<expr::Lambda>();
    if (!shape || shape->parameters.size() > 3) {
      refuse(e.where, fmt::format("'{}' takes a lambda with one to three parameters", call_.name.text),
             "write: x => expression");
    }
    std::vector<Row> names{{shape->parameters[0].text, rows_.element}};
    if (shape->parameters.size() > 1) names.push_back({shape->parameters[1].text, plain(b_, index())});
    if (shape->parameters.size() > 2) names.push_back({shape->parameters[2].text, plain(b_, size())});
    return in_loop(std::move(names), e.operands[0]);
  }

  Value in_loop(std::vector<Row> names, const ast::Expr& body) const {
    ir::Schema loop = b_.current.lambda_columns;
    for (const ColumnId column : columns_bound_by(b_, rows_)) loop.push_back(column);
    const Override inside(b_.current.lambda_columns, std::move(loop));
    return bind(b_, call_.scope.with(std::move(names)), body);
  }
  std::string role() const { return fmt::format("what '{}' takes of each element", call_.name.text); }
  Value mapped() const { return call_.arguments.empty() ? rows_.element : lambda(); }
  ExprId number() const { return as_number(b_, mapped(), call_.name.where, role()); }
  ExprId key() const { return as_ordered(mapped(), call_.name.where, role()); }
  ExprId condition() const { return as_type(b_, lambda(), ir::kBoolean, call_.name.where, role()); }
  /// In Esper only `anyOf` and `allOf` take a null for false.
  ExprId lenient_condition() const { return b_.apply(Function::coalesce, {condition(), b_.boolean(true)}); }
  std::optional<ExprId> optional_condition() const {
    return call_.arguments.empty() ? std::nullopt : std::optional(lenient_condition());
  }

  ExprId exists(const Rows& rows, ExprId filter) const {
    return b_.test(Function::greater, {count_rows(b_, rows, filter), b_.int64(0)});
  }
  Value reduced(Aggregate function, ExprId value) const {
    return plain(b_, fold(b_, rows_, {function, {value}}, b_.type(value)));
  }
  Value kept(ExprId filter) {
    rows_.filter = b_.both(rows_.filter, filter);
    return collect_rows(b_, rows_);
  }
  Value end_of(Aggregate function) {
    rows_.filter = b_.both(rows_.filter, optional_condition());
    return pick_row(b_, rows_, function, rows_.element);
  }
  Value best(Aggregate function, ExprId by) const {
    return map(b_, rows_.element,
               [&](ExprId part) { return fold(b_, rows_, {function, {part, by}, b_.is_present(by)}, b_.type(part)); });
  }
  Value ordered(bool descending) const {
    const ExprId by = key();
    return sorted_by(b_, collect_rows(b_, rows_), fold(b_, rows_, {Aggregate::collect, {by}}, ir::list_of(b_.type(by))),
                     descending);
  }

  /// The rows on one side of the first, or the last, that fails the condition.
  Value run_to_failure(Aggregate which, Function side) {
    number_rows();
    const ExprId failure =
        b_.share(fold(b_, rows_, {which, {index()}, b_.negation(condition())}, ir::kInt), rows_.lets);
    return kept(b_.any({b_.is_null(failure), b_.test(side, {index(), failure})}));
  }

  /// A second walk over the numbered rows, and the test that its `value` is that of the first walk.
  std::pair<Rows, ExprId> rows_with_same(const Value& value) const {
    const Rows other{ir::Range{b_.column("j", ir::kInt), size()}};
    const Value theirs = map(b_, value, [&](ExprId part) { return b_.substitute(part, {{index(), index_of(other)}}); });
    return {other, compare(b_, ast::Operator::is, theirs, value)};
  }

  Value by_frequency(Aggregate function) {
    number_rows();
    rows_.element = mapped();
    const auto [other, same] = rows_with_same(rows_.element);
    return best(function, count_rows(b_, other, same));
  }

  ExprId exists_in_argument() const {
    call_.takes(1);
    const Rows other = bind_rows(b_, call_.scope, call_.arguments[0]);
    return exists(other, compare(b_, ast::Operator::is, other.element, rows_.element));
  }

  ExprId concatenated(ExprId first, ExprId second) const {
    Rows rows;
    const Value head = plain(b_, b_.share(first, rows.lets));
    const Value tail = plain(b_, b_.share(second, rows.lets));
    const auto length = [&](const Value& list) { return b_.call(Function::list_size, {list.id}, ir::kInt); };
    rows.over = ir::Range{b_.column("i", ir::kInt), b_.apply(Function::add, {length(head), length(tail)})};
    const ExprId i = index_of(rows);
    rows.element = plain(b_, b_.choose(b_.test(Function::less, {i, length(head)}), element_at(b_, head, i).id,
                                       element_at(b_, tail, b_.apply(Function::subtract, {i, length(head)})).id));
    return collect_rows(b_, rows).id;
  }

  const Invocation& call_;
  Binder& b_;
  Rows rows_;
};

struct Method {
  std::string_view name;
  /// Null for those that are not compiled.
  Value (Enumeration::*bind)() = nullptr;
};

constexpr Method kMethods[] = {{"where", &Enumeration::where},
                               {"selectFrom", &Enumeration::select_from},
                               {"arrayOf", &Enumeration::array_of},
                               {"countOf", &Enumeration::count_of},
                               {"sumOf", &Enumeration::sum_of},
                               {"average", &Enumeration::average},
                               {"min", &Enumeration::min},
                               {"max", &Enumeration::max},
                               {"minBy", &Enumeration::min_by},
                               {"maxBy", &Enumeration::max_by},
                               {"anyOf", &Enumeration::any_of},
                               {"allOf", &Enumeration::all_of},
                               {"firstOf", &Enumeration::first_of},
                               {"lastOf", &Enumeration::last_of},
                               {"orderBy", &Enumeration::order_by},
                               {"orderByDesc", &Enumeration::order_by_desc},
                               {"reverse", &Enumeration::reverse},
                               {"take", &Enumeration::take},
                               {"takeLast", &Enumeration::take_last},
                               {"takeWhile", &Enumeration::take_while},
                               {"takeWhileLast", &Enumeration::take_while_last},
                               {"distinctOf", &Enumeration::distinct_of},
                               {"mostFrequent", &Enumeration::most_frequent},
                               {"leastFrequent", &Enumeration::least_frequent},
                               {"union", &Enumeration::union_with},
                               {"intersect", &Enumeration::intersect},
                               {"except", &Enumeration::except},
                               {"sequenceEqual", &Enumeration::sequence_equal},
                               {"aggregate", &Enumeration::aggregate},
                               {"groupBy"},
                               {"toMap"}};

const Method* find_method(std::string_view name) {
  const auto* found = std::ranges::find(kMethods, lower_case(name), [](const Method& m) { return lower_case(m.name); });
  return found == std::end(kMethods) ? nullptr : found;
}

Rows bind_rows(Binder& b, const Scope& scope, const ast::Expr& e) {
  if (const auto* subquery = e.as<expr::Subquery>()) return rows_of_subquery(b, scope, *subquery->select);
  if (const auto* identifier = e.as<expr::Identifier>(); identifier && !names_field(b, scope, identifier->name)) {
    if (const StreamInfo* stream = find_stored(b, {identifier->name, e.where}))
      return null_if_none(b, rows_of_window(b, *stream));
  }
  if (const auto* call = e.as<expr::Call>(); call && !names_field(b, scope, call->name.text)) {
    if (const StreamInfo* stream = find_stored(b, call->name)) {
      Rows rows = rows_of_window(b, *stream);
      rows.filter =
          bind_filter(b, scope.with({{"", rows.element, stream->name}}).claimed_by({}), {call->name, e.operands});
      return null_if_none(b, std::move(rows));
    }
  }
  const auto* method = e.as<expr::Method>();
  if (const std::string name = method ? lower_case(method->name.text) : ""; is_one_of(name, {"where", "selectfrom"})) {
    const Invocation call{b, scope, method->name, Arguments(e.operands).subspan(1)};
    Enumeration inner(call, e.operands[0]);
    return name == "where" ? inner.filtered() : inner.selected();
  }
  const Value list = bind(b, scope, e);
  if (!list.type.list)
    refuse(e.where, fmt::format("an enumeration method needs an array, but this is {}", describe(list)),
           "use an array field, window(x), a subquery or a named window");
  return rows_of_list(b, list);
}

}  // namespace

bool is_enumeration_method(std::string_view name) { return find_method(name) != nullptr; }

std::vector<std::string> enumeration_method_names() {
  std::vector<std::string> names{"size", "get", "contains", "isEmpty"};
  for (const Method& method : kMethods) names.emplace_back(method.name);
  return names;
}

Value bind_enumeration(const Invocation& call, const ast::Expr& receiver) {
  const Method& method = *find_method(call.name.text);
  if (!method.bind)
    unsupported(call.name.where, fmt::format("the enumeration method '{}'", method.name),
                "use sumOf, countOf, where or selectFrom");
  return Enumeration(call, receiver).guarded(method.bind);
}

}  // namespace eplc::frontend
