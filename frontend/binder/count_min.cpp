// Esper's `countMinSketch` column of a table.
#include <limits>

#include "frontend/binder/rows.h"
#include "frontend/binder/sketches.h"
#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using CountMin = StreamInfo::CountMin;

/// The settings in `countMinSketch({...})`, with Esper's defaults.
struct CountMinSettings {
  double error = 0.0001;
  double confidence = 0.99;
  std::uint32_t seed = 0;
  std::uint32_t top = 0;

  void set(Binder& b, const ast::Name& name, const ast::Expr& value) {
    constexpr std::int64_t kMostTop = 1000;
    using Seed = std::numeric_limits<std::int32_t>;
    const std::string role = "'" + name.text + "'";
    const auto* literal = value.as<ast::expr::Literal>();
    const auto* text = literal ? std::get_if<std::string>(&literal->value) : nullptr;
    if (name.text == "epsOfTotalCount") {
      error = bind_fraction(b, value, 0, role);
    } else if (name.text == "confidence") {
      confidence = bind_fraction(b, value, 0, role);
    } else if (name.text == "seed") {
      seed = static_cast<std::uint32_t>(bind_constant(b, value, Seed::min(), Seed::max(), role));
    } else if (name.text == "topk") {
      top = literal && !literal->type ? 0 : static_cast<std::uint32_t>(bind_constant(b, value, 0, kMostTop, role));
    } else if (name.text != "agent") {
      refuse(name.where, fmt::format("a sketch has no setting {}", role),
             suggest(name.text, {"epsOfTotalCount", "confidence", "seed", "topk"}));
    } else if (!text || text->find("CountMinSketchAgentStringUTF16") == std::string::npos) {
      unsupported(name.where, "an agent written in Java", "drop it: a sketch counts strings and numbers as they are");
    }
  }
};

/// The row of a table that `receiver` is a column of, and that column's name.
std::pair<Value, std::string> row_and_column(const Invocation& call, const ast::Expr& receiver) {
  if (const auto* member = receiver.as<ast::expr::Member>())
    return {bind(call.b, call.scope, receiver.operands[0]), member->name.text};
  const std::string name = ast::dotted_name(receiver).value_or("");
  for (const Scope* scope = &call.scope; scope != nullptr; scope = scope->outer) {
    for (const Row& row : scope->rows) {
      if (row.value.find(name)) return {row.value, name};
    }
  }
  return {};
}

/// A column as one expression reads it.
struct CountMinReader {
  Binder& b;
  const CountMin& sketch;
  std::vector<ExprId> keys;

  /// Each statement's estimate holds for its own rows, so their sum holds for all.
  ExprId frequency(const Value& value, ir::Span where) const {
    std::optional<ExprId> sum;
    for (const CountMin::Feeder& feeder : sketch.feeders) {
      const ExprId part = b.add(
          ir::GroupValue{feeder.aggregate, keys, feeder.result, as_probe(b, value, feeder.counted, where)}, ir::kLong);
      sum = sum ? b.apply(Function::add, {*sum, part}) : part;
    }
    return *sum;
  }

  Value top() const {
    if (sketch.sizes.top == 0)
      refuse(b.here, "this sketch keeps no top values", "declare it as countMinSketch({topk: 10})");
    const CountMin::Feeder& feeder = sketch.feeders.front();
    const ExprId values = b.add(ir::GroupValue{feeder.aggregate, keys, feeder.result}, ir::list_of(feeder.counted));
    Rows rows = rows_of_list(b, plain(b, values));
    rows.element = event(b, {{"frequency", plain(b, frequency(rows.element, b.here))}, {"value", rows.element}});
    return collect_rows(b, rows);
  }
};

}  // namespace

Value declare_count_min(Binder& b, const ast::Expr& call, const std::string& table,
                        StreamInfo::AggregateColumn& column) {
  check_arity(call.as<ast::expr::Call>()->name, call.operands.size(), 0, 1);
  CountMinSettings settings;
  for (const ast::Expr& given : call.operands) {
    const auto* record = given.as<ast::expr::Record>();
    if (!record && !(given.as<ast::expr::Array>() && given.operands.empty()))
      refuse(given.where, "the settings of a sketch have names", "for example {epsOfTotalCount: 0.001, topk: 10}");
    for (std::size_t i = 0; i < given.operands.size(); ++i) settings.set(b, record->names[i], given.operands[i]);
  }
  ir::Sketch sizes = frequency_sketch(settings.error, settings.confidence, call.where);
  sizes.seed = settings.seed;
  sizes.top = settings.top;
  column = {.function = ir::AggregateFunction::count, .declared = &call, .sketch = CountMin{sizes}};
  Value stored = plain(b, b.null(ir::kLong));
  stored.schema = table;
  return stored;
}

void add_to_count_min(Binder& b, NodeId from, const StreamInfo& table, StreamInfo::AggregateColumn& column,
                      const std::vector<ExprId>& keys, ir::AggregateCall counted) {
  CountMin& sketch = column.sketch.value();
  if (sketch.is_read) unsupported(b.here, "adding to a sketch after a statement that reads it", "move this one up");
  if (sketch.sizes.top > 0 && !sketch.feeders.empty())
    unsupported(b.here, "two statements that add to a sketch with 'topk'", "insert both into one stream, and add that");
  if (b.context != table.context)
    unsupported(b.here, "adding to a sketch from another context than its table's", "insert into a stream first");
  if (counted.arguments.empty()) refuse(b.here, "a sketch counts a value, not an event", "name a field");
  counted.function = ir::AggregateFunction::approx_frequency;
  counted.sketch = sketch.sizes;
  counted.arguments = {as_counted(b, plain(b, counted.arguments[0]), b.here)};
  const ir::Type type = b.type(counted.arguments[0]);
  const ColumnId result = b.column("sketch", sketch.sizes.top > 0 ? ir::list_of(type) : ir::kLong);
  ir::Aggregate aggregate;
  aggregate.results = {{result, std::move(counted)}};
  aggregate.report = ir::Aggregate::Report::nothing;
  aggregate.keep_empty_groups = true;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string& name = table.primary_key[i];
    const Value key = convert(b, plain(b, keys[i]), *table.row.find(name), b.here, "a key");
    aggregate.keys.push_back({b.column(name, key.type), key.id});
  }
  sketch.feeders.push_back({b.producing(aggregate, {from}), result, type});
}

std::optional<Value> bind_count_min_method(const Invocation& call, const ast::Expr& receiver) {
  const std::string method = lower_case(call.name.text);
  if (!is_one_of(method, {"countminsketchfrequency", "countminsketchtopk"})) return std::nullopt;
  Binder& b = call.b;
  const Value stored = bind(b, call.scope, receiver);
  const auto [row, name] = row_and_column(call, receiver);
  StreamInfo* table = b.use(b.catalog.streams, stored.schema);
  const auto has_key = [&row](const std::string& key) { return row.find(key) != nullptr; };
  if (!table || !table->aggregates.contains(name) || !table->aggregates.at(name).sketch ||
      !std::ranges::all_of(table->primary_key, has_key)) {
    refuse(receiver.where, fmt::format("'{}' needs a sketch in a table", call.name.text),
           "declare one: create table Words(counts countMinSketch())");
  }
  CountMin& sketch = *table->aggregates.at(name).sketch;
  if (sketch.feeders.empty()) {
    refuse(receiver.where, "no statement before this one adds to the sketch",
           fmt::format("begin with: into table {} select countMinSketchAdd(...) as {}", table->name, name));
  }
  sketch.is_read = true;
  CountMinReader reader{b, sketch};
  for (const std::string& key : table->primary_key) reader.keys.push_back(row.find(key)->id);
  const bool wants_top = method == "countminsketchtopk";
  call.takes(wants_top ? 0 : 1);
  const Value result =
      wants_top ? reader.top()
                : plain(b, reader.frequency(bind(b, call.scope, call.arguments[0]), call.arguments[0].where));
  return map(b, result, [&](ExprId part) { return b.only_if(b.is_present(stored.id), part); });
}

}  // namespace eplc::frontend
