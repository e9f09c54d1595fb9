#include "frontend/binder/input.h"

#include <algorithm>

#include "frontend/binder/statements.h"
#include "frontend/input_limits.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

NodeId emit(Binder& b, const Reader& reader) {
  const StreamInfo& stream = *reader.stream;
  const NodeId exit = stream.kind == StreamInfo::Kind::table ? stream.window.value() : stream.exit;
  NodeId node = stream.context ? exit : enter_context(b, exit, stream);
  if (reader.inserts_only && stream.window) node = b.then(node, ir::Pick{});
  if (reader.renames) node = b.producing(ir::Project{*reader.renames}, {node});
  return b.filter(node, reader.filter);
}

NodeId emit_summary(Binder& b, const Summary& summary, Assignments columns, NodeId rows) {
  columns.insert(columns.end(), summary.figures.begin(), summary.figures.end());
  const NodeId figures = b.producing(ir::Project{std::move(columns)}, {b.producing(summary.aggregate, {rows})});
  return summary.latest ? b.then(b.then(figures, ir::Pick{}), *summary.latest) : figures;
}

void check_not_table(const Reader& reader, ir::Span where) {
  if (reader.stream->kind != StreamInfo::Kind::table) return;
  refuse(where, fmt::format("the table '{}' delivers no events", reader.stream->name),
         "read it in a join, a subquery or 'on Trigger select', or add 'output snapshot every ...'");
}

/// The input that `value` reads; the first if it reads none.
Input& input_read_by(Binder& b, std::span<Input> inputs, const Value& value) {
  ir::ColumnSet read;
  for (const ExprId part : exprs_of(value)) read.merge(ir::columns_read(b.graph, part));
  std::erase_if(read, [&](ColumnId column) { return is_context_property(b, column); });
  for (Input& input : inputs) {
    ir::ColumnSet own;
    for (const ExprId part : exprs_of(input.row.value)) own.merge(ir::columns_read(b.graph, part));
    if (std::ranges::includes(own, read)) return input;
  }
  refuse(b.here, "'prev' and 'prior' take the fields of one stream of the 'from' clause",
         "call it once for each stream");
}

ExprId peeked(Binder& b, ir::Window& window, ir::Peek peek, ir::Type type) {
  for (const ir::Peek& known : window.peeks) {
    if (known.kind == peek.kind && known.distance == peek.distance && known.value == peek.value)
      return b.ref(known.column);
  }
  peek.column = b.column("prev", type);
  window.peeks.push_back(peek);
  return b.ref(peek.column);
}

/// A peek is null on removed rows, and only there.
std::optional<Value> bind_istream(Binder& b, std::vector<Input>& inputs) {
  Input& input = inputs.front();
  if (inputs.size() > 1 || input.summary || input.stored()) return std::nullopt;
  if (!input.window) return plain(b, b.boolean(true));
  return plain(b, b.is_present(peeked(b, *input.window, {.kind = ir::Peek::Kind::prev_count}, ir::kLong)));
}

Value bind_prev(const Invocation& call, ir::Peek::Kind kind, std::vector<Input>& inputs) {
  using Kind = ir::Peek::Kind;
  Binder& b = call.b;
  const bool has_distance = kind == Kind::prev || kind == Kind::prev_tail;
  call.takes(1, has_distance ? 2 : 1);
  std::vector<Value> arguments = bind_all(b, call.scope, call.arguments);
  // `prev(x, 1)` is `prev(1, x)`.
  if (b.constant<std::int64_t>(arguments.back().id)) std::ranges::reverse(arguments);
  const Value& value = arguments.back();
  std::optional<ExprId> distance;
  if (has_distance) distance = b.int64(kind == Kind::prev ? 1 : 0);
  if (arguments.size() == 2) distance = as_type(b, arguments[0], ir::kLong, call.name.where, "the distance of 'prev'");
  Input& input =
      input_read_by(b, inputs, distance ? event(b, {{"value", value}, {"distance", plain(b, *distance)}}) : value);
  if (!input.window || input.summary) {
    refuse(call.name.where, fmt::format("'{}' needs a window on its stream", call.name.text),
           "add one, such as #length(2), or use prior(1, x)");
  }
  const auto peek = [&](std::optional<ExprId> part, ir::Type type) {
    return peeked(b, *input.window, {{}, kind, distance, part}, type);
  };
  if (kind == Kind::prev_count) return plain(b, peek(std::nullopt, ir::kLong));
  if (kind == Kind::prev_window)
    return map_to_lists(b, value, [&](ExprId part) { return peek(part, ir::list_of(b.type(part))); });
  return map(b, value, [&](ExprId part) { return peek(part, b.type(part)); });
}

}  // namespace

std::optional<ColumnId> Input::serial() const {
  if (summary) return summary->latest ? summary->latest->serial : std::nullopt;
  if (window) return window->serial;
  return stored() && !readers[0].inserts_only ? readers[0].serial : std::nullopt;
}

Reader open_reader(Binder& b, const ast::Name& name, Columns columns) {
  StreamInfo* own_copy = copy_virtual_stream(b, name);
  StreamInfo& stream = own_copy ? *own_copy : require_stream(b, name);
  stream.is_read = true;
  Reader reader{&stream, stream.row, stream.serial};
  if (columns == Columns::shared) return reader;
  reader.renames.emplace();
  reader.row = copy_row(b, stream.row, *reader.renames);
  if (stream.serial)
    reader.serial = b.as_column(copy(b, plain(b, b.ref(*stream.serial)), "serial", *reader.renames).id);
  return reader;
}

Input bind_input(Binder& b, const ast::From& from, Columns columns, const Scope* outer) {
  const Override at(b.here, from.where);
  Input input{.row = {from.alias ? from.alias->text : ""}, .where = from.where};
  if (const auto* filter = std::get_if<ast::EventFilter>(&from.source)) {
    Reader& reader = input.readers.emplace_back(open_reader(b, filter->stream, columns));
    input.row.stream = filter->stream.text;
    input.row.value = reader.row;
    reader.filter = bind_filter(b, {{input.row}, outer}, *filter);
    if (!input.stored()) input.row.value = with_partition_keys(b, *reader.stream, reader.row);
  } else {
    bind_pattern(b, std::get<ast::Pattern>(from.source), outer, input);
  }
  const bool only_summarises = from.windows.views.size() == 1 && is_summary(from.windows.views[0].name.text);
  if (input.stored() && !from.windows.empty() && !only_summarises) {
    refuse(from.where, fmt::format("'{}' has its own window", input.stored()->name), "drop the one here");
  }
  bind_windows(b, from.windows, input);
  return input;
}

Input bind_trigger(Binder& b, const ast::From& from, const Scope* outer) {
  const auto* filter = std::get_if<ast::EventFilter>(&from.source);
  const bool reads_window = filter && find_stored(b, filter->stream);
  Input input = bind_input(b, from, reads_window ? Columns::own : Columns::shared, outer);
  for (Reader& reader : input.readers) reader.inserts_only = true;
  return input;
}

NodeId emit(Binder& b, const Input& input) {
  const Override at(b.here, input.where);
  std::vector<NodeId> read;
  for (const Reader& reader : input.readers) {
    if (!input.polled) check_not_table(reader, input.where);
    read.push_back(emit(b, reader));
  }
  NodeId node = input.pattern ? b.producing(*input.pattern, read) : read.front();
  if (!input.extra.empty() && !input.summary) node = b.then(node, ir::Project{input.extra});
  const bool looks_back = !input.prior.lags.empty();
  const bool removes_itself = input.summary || input.stored();
  if (looks_back && !removes_itself) node = b.then(node, input.prior);
  if (input.window) node = b.then(node, *input.window);
  if (input.summary) node = emit_summary(b, *input.summary, input.extra, node);
  if (looks_back && removes_itself) node = b.then(b.then(node, ir::Pick{}), input.prior);
  return input.slide ? b.then(node, *input.slide) : node;
}

void check_sees_all_rows(Binder& b, const Input& input) {
  const StreamInfo* window = input.stored();
  const auto is_always_open = [&](const Level& level) {
    if (!level.keyed) return level.categories != nullptr;
    const ast::context::Keyed::Item* item = keyed_item_for(b, *level.keyed, *window);
    return item && item->from.filter.stream.text == window->name && !level.keyed->end && level.keyed->initiated.empty();
  };
  if (!window || window->context || std::ranges::all_of(b.current.within.levels, is_always_open)) return;
  unsupported(input.where, "an aggregate or a join over a named window that is older than the context's partitions",
              "read it with a subquery, or make the other stream 'unidirectional'");
}

void refuse_prior_of_removed_rows(ir::Span where) {
  unsupported(where, "'prior' on a named window or a statistics view, except in a plain select of its inserted rows",
              "insert its rows into a stream first");
}

Value bind_prior(const Invocation& call, std::span<Input> inputs) {
  call.takes(2);
  const std::int64_t distance =
      bind_constant(call.b, call.arguments[0], 0, limit::kLookBack, "the distance of 'prior'");
  const Value value = bind(call.b, call.scope, call.arguments[1]);
  Input& input = input_read_by(call.b, inputs, value);
  if ((input.summary || input.stored()) && !input.inserts_suffice) refuse_prior_of_removed_rows(call.name.where);
  return lagged(call.b, input.prior, value, distance);
}

Scope::Claim claim_history(Binder& b, std::vector<Input>& inputs) {
  return [&](const ast::Expr& e, const Scope& scope) -> std::optional<Value> {
    using Kind = ir::Peek::Kind;
    const std::string name = ast::called_name(e);
    if (name == "istream" && e.operands.empty()) return bind_istream(b, inputs);
    if (!name.starts_with("pr")) return std::nullopt;
    const Scope inside = scope.claimed_by({});
    const Invocation call{b, inside, e.as<ast::expr::Call>()->name, e.operands};
    if (name == "prior") return bind_prior(call, inputs);
    if (name == "prev") return bind_prev(call, Kind::prev, inputs);
    if (name == "prevtail") return bind_prev(call, Kind::prev_tail, inputs);
    if (name == "prevcount") return bind_prev(call, Kind::prev_count, inputs);
    if (name == "prevwindow") return bind_prev(call, Kind::prev_window, inputs);
    return std::nullopt;
  };
}

Value lagged(Binder& b, ir::Prior& prior, const Value& value, std::int64_t distance) {
  if (distance == 0) return value;
  return map(b, value, [&](ExprId part) {
    for (const ir::Prior::Lag& known : prior.lags) {
      if (known.value == part && known.distance == distance) return b.ref(known.column);
    }
    const auto column = b.as_column(part);
    const std::string name = column ? "prior_" + b.graph[*column].name : "prior";
    prior.lags.push_back({b.column(name, b.type(part)), static_cast<std::uint32_t>(distance), part});
    return b.ref(prior.lags.back().column);
  });
}

}  // namespace eplc::frontend
