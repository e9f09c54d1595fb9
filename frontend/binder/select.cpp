// `select`: the rows that it reads, up to and including `where`.
#include <algorithm>

#include "frontend/binder/input.h"
#include "frontend/binder/results.h"
#include "frontend/binder/statements.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

bool has_batches(const Input& input) {
  return input.window && std::ranges::any_of(input.window->retention, ir::holds_batches);
}

Feed feed_of(Binder& b, std::vector<Input>& inputs) {
  Feed feed{.scope = {.claim = claim_history(b, inputs)}};
  for (const Input& input : inputs) {
    feed.scope.rows.push_back(input.row);
    if (const auto serial = input.serial()) feed.serials.push_back(*serial);
    feed.removes |= input.window || input.summary || input.stored();
    feed.has_batches |= has_batches(input);
    feed.slides |= input.slide.has_value();
  }
  return feed;
}

/// Without a window, Esper makes a simple `where` part of the stream's filter, so `prior` skips what it rejects.
bool acts_as_filter(const Input& input, const ast::Expr& where) {
  const auto has_subquery = [](const ast::Expr& e) { return e.as<ast::expr::Subquery>() != nullptr; };
  return !input.pattern && !input.window && !input.summary && !input.slide && input.prior.lags.empty() &&
         !ast::find_in(where, has_subquery);
}

std::vector<ir::SortKey> order_held_by(Binder& b, const Input& input) {
  if (input.summary) return {};
  if (!input.stored()) return input.window ? held_order(b, *input.window) : std::vector<ir::SortKey>{};
  std::map<ExprId, ExprId> own;
  for (const auto& [column, stored] : input.readers[0].renames.value_or(Assignments{})) own[stored] = b.ref(column);
  std::vector<ir::SortKey> order = held_order(b, std::get<ir::Window>(b.graph[*input.stored()->window].op));
  for (ir::SortKey& key : order) key.value = b.substitute(key.value, own);
  return order;
}

void select_from_stream(Binder& b, const ast::Select& select, std::vector<Input>& inputs) {
  Input& input = inputs[0];
  if (select.from[0].unidirectional) refuse(select.from[0].where, "'unidirectional' needs a join", "drop it");
  Feed feed = feed_of(b, inputs);
  input.inserts_suffice = !select.output && (select.insert ? select.insert->rows : select.rows) == ast::Rows::inserted;
  input.polled = !b.context && select.output && select.output->rows == ast::Output::Rows::snapshot &&
                 (select.output->every_period || select.output->at);
  feed.held_order = order_held_by(b, input);
  std::optional<ExprId> where = bind_condition(b, feed.scope, select.filter, "'where'");
  if (where && acts_as_filter(input, *select.filter))
    input.readers[0].filter = b.both(input.readers[0].filter, std::exchange(where, {}));
  feed.emit = [&](Form form) {
    if (form != Form::plain || input.summary || (select.output && select.output->rows == ast::Output::Rows::snapshot))
      check_sees_all_rows(b, input);
    if (form != Form::plain && (input.summary || input.stored()) && !input.prior.lags.empty())
      refuse_prior_of_removed_rows(input.where);
    return b.filter(emit(b, input), where);
  };
  bind_results(b, select, feed);
}

void select_from_match(Binder& b, const ast::Select& select, Input& input) {
  const BoundMatch match = bind_match(b, *select.match, input);
  Feed feed{.scope = {{{input.row.alias, match.row, ""}}}};
  const std::optional<ExprId> where = bind_condition(b, feed.scope, select.filter, "'where'");
  feed.emit = [&](Form) {
    const NodeId rows = emit(b, input);
    const Override at(b.here, select.match->where);
    return b.filter(b.producing(ir::Project{match.measures}, {b.producing(match.match, {rows})}), where);
  };
  bind_results(b, select, feed);
}

NodeId emit_join(Binder& b, const ir::Join& join, const std::vector<Input>& inputs) {
  std::vector<NodeId> sides;
  ir::Schema columns = ir::columns_defined(b.graph, join);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (join.sides[i].table) continue;
    sides.push_back(emit(b, inputs[i]));
    columns.insert(columns.end(), b.graph[sides.back()].output.begin(), b.graph[sides.back()].output.end());
  }
  return b.node(join, std::move(sides), std::move(columns));
}

void select_from_join(Binder& b, const ast::Select& select, std::vector<Input>& inputs) {
  if (select.match)
    refuse(select.match->where, "'match_recognize' reads one stream", "join them in an earlier statement");
  ir::Join join = bind_join(b, select.from, inputs);
  Feed feed = feed_of(b, inputs);
  feed.per_trigger = std::ranges::any_of(join.sides, &ir::Join::Side::unidirectional);
  if (feed.per_trigger) feed.serials.clear();
  feed.removes &= !feed.per_trigger;
  join.where = b.both(join.where, bind_condition(b, feed.scope, select.filter, "'where'"));
  feed.emit = [&](Form) { return emit_join(b, join, inputs); };
  bind_results(b, select, feed);
}

/// A table never triggers a join. Neither does a named window beside a unidirectional stream, so it needs no copy.
bool is_read_in_place(const ast::Select& select, const ast::From& from, const StreamInfo& stored,
                      const std::vector<Input>& earlier) {
  if (stored.kind == StreamInfo::Kind::table) return true;
  const bool is_plain = from.windows.empty() && std::get<ast::EventFilter>(from.source).conditions.empty();
  return is_plain && !from.unidirectional && std::ranges::any_of(select.from, &ast::From::unidirectional) &&
         std::ranges::count(earlier, &stored, &Input::stored) == 0;
}

}  // namespace

void bind_statement(Binder& b, const ast::Select& select) {
  if (bind_host_source(b, select)) return;
  if (select.from.empty()) refuse(select.where, "this select has no 'from'", "name the stream that it reads");
  if (select.and_delete) refuse(select.where, "'select and delete' needs a trigger", "begin with 'on Trigger'");
  std::vector<Input> inputs;
  b.for_each_reporting(select.from, [&](const ast::From& from) {
    const auto* filter = std::get_if<ast::EventFilter>(&from.source);
    const StreamInfo* stored = filter ? find_stored(b, filter->stream) : nullptr;
    const bool in_place = stored && is_read_in_place(select, from, *stored, inputs);
    const bool needs_own = !in_place && (select.from.size() > 1 || stored);
    inputs.push_back(bind_input(b, from, needs_own ? Columns::own : Columns::shared));
    inputs.back().in_place = in_place;
  });
  if (inputs.size() > 1) return select_from_join(b, select, inputs);
  if (select.match) return select_from_match(b, select, inputs[0]);
  select_from_stream(b, select, inputs);
}

}  // namespace eplc::frontend
