#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "codegen/lookup.h"
#include "codegen/operators/join_sides.h"
#include "codegen/operators/light_window.h"
#include "codegen/operators/printers.h"
#include "codegen/operators/window_condition.h"

namespace eplc::codegen {
namespace {

/// A class of retention.h, and its `Rule` for the row in scope.
struct Policy {
  std::string type;
  std::string rule;
  /// The rule without a row, if the policy must hear that its scope has begun.
  std::string start;
  /// What the rule refers to.
  std::string locals;
};

/// Without a row, there is none to drop if a part of it fails.
std::string batch_rule(const Exprs& exprs, const ir::KeepBatch& keep, bool has_row) {
  const auto part = [&](std::optional<ir::ExprId> id) { return has_row ? exprs.or_null(id) : exprs.parameter(id); };
  return fmt::format(
      "BatchRule{{/*size=*/{}, /*period=*/{}, /*timestamp=*/{}, /*reference=*/{}, /*force_update=*/{}, "
      "/*start_eager=*/{}}}",
      part(keep.size), part(keep.period), part(has_row ? keep.timestamp : std::nullopt), part(keep.reference),
      keep.force_update, keep.start_eager);
}

struct PoliciesOf {
  const Site& site;
  const Exprs& exprs;
  std::string room;

  using Policies = std::vector<Policy>;

  Policies operator()(const ir::KeepLast& keep) const { return {{"KeepLast", braced({exprs(keep.size)})}}; }
  Policies operator()(const ir::KeepRecent& keep) const {
    return {{fmt::format("KeepRecent<{}>", keep.timestamp.has_value()),
             braced({exprs(keep.period), exprs.or_null(keep.timestamp)})}};
  }
  Policies operator()(const ir::KeepUntil& keep) const {
    return {{fmt::format("KeepUntil<{}>", room), braced({exprs(keep.expiry)})}};
  }
  Policies operator()(const ir::KeepUntilQuiet& keep) const {
    return {{"KeepUntilQuiet", braced({exprs(keep.period)})}};
  }
  Policies operator()(const ir::KeepFirst& keep) const {
    return {{"KeepFirst", braced({exprs.or_null(keep.size), exprs.or_null(keep.period)}),
             keep.period ? "KeepFirst::Rule{}" : ""}};
  }
  Policies operator()(const ir::KeepUnique& keep) const {
    static constexpr std::array kClashes{"replace", "ignore", "fail"};
    const RowType key = declare_row(site.program, site.type_name("Key"), keep.keys);
    return {{fmt::format("KeepUnique<{}, {}, Clash::{}>", key.name, room, kClashes.at(ir::index(keep.clash))),
             key.make(exprs(keep.keys))}};
  }
  Policies operator()(const ir::KeepBest& keep) const {
    const RowType order = declare_row(site.program, site.type_name("Order"), values_of(keep.order));
    Policies policies = keep.unique ? (*this)(ir::KeepUnique{*keep.unique}) : Policies{};
    policies.push_back({fmt::format("KeepBest<{}, {}, {}, {}>", order.name, descending_mask(keep.order), room,
                                    keep.unique.has_value()),
                        braced({exprs(keep.size), order.make(exprs(values_of(keep.order)))})});
    return policies;
  }
  Policies operator()(const ir::KeepBatch& keep) const {
    return {{"KeepBatch", batch_rule(exprs, keep, true), keep.start_eager ? batch_rule(exprs, keep, false) : ""}};
  }

  Policies operator()(const ir::KeepWhile& keep) const {
    const WindowCondition condition = print_window_condition(site, keep, exprs);
    return {{condition.policy, braced({condition.values, condition.name}), "", condition.definition}};
  }

  static std::string braced(const Lines& values) { return '{' + join(values) + '}'; }
};

std::vector<Policy> policies_of(const Site& site, const ir::Window& window, const Exprs& exprs,
                                const std::string& room) {
  std::vector<ir::Retention> retention = window.retention;
  std::ranges::stable_partition(retention, std::not_fn(ir::holds_batches));
  std::vector<Policy> all;
  for (const ir::Retention& keep : retention)
    std::ranges::move(std::visit(PoliciesOf{site, exprs, room}, keep), std::back_inserter(all));
  if (all.empty()) all.push_back({"KeepAll", "Unit{}"});
  return all;
}

/// Emits the row in `slot`, unless a look at other rows fails.
std::string emit_slot(const Site& site, const ir::Window& window, const std::string& state) {
  const RowType& stored = site.program.stored_row_of(site.id);
  Exprs out = site.exprs().with(stored, "row");
  const Exprs other = site.exprs().with(stored, "(*other)");
  if (window.serial) out.bind(*window.serial, fmt::format("Long({}.serial(slot))", state));
  Lines body;
  for (const ir::Peek& peek : window.peeks) {
    const ir::Type type = site.graph[peek.column].type;
    std::string value;
    if (peek.kind == ir::Peek::Kind::prev_count) {
      value = fmt::format("Long({}.count(env, slot))", state);
    } else if (peek.kind == ir::Peek::Kind::prev_window) {
      value = fmt::format("window_values<{}>(env, {}, slot, [&](const {}& held) {{ return {}; }})",
                          value_type(ir::element_of(type)), state, stored.name,
                          site.exprs().with(stored, "held")(peek.value.value()));
    } else {
      value = fmt::format("[&](const {}* other) {{ return other ? {} : {}(); }}({}.{}(env, slot, {}))", stored.name,
                          other(peek.value.value()), value_type(type), state,
                          peek.kind == ir::Peek::Kind::prev ? "before" : "from_tail", out(peek.distance.value()));
    }
    out.bind(peek.column, fmt::format("peek{}", body.size() + 1));
    body.push_back(fmt::format("const {0} {1} = change == Change::insert ? {2} : {0}();", value_type(type),
                               out.column(peek.column), value));
  }
  return lines({lines(body), window.peeks.empty() ? "" : "if (env.take_failure()) return;", site.emit("change", out)});
}

/// The window's member stays, unused, since saved state has its place.
void print_bypass(const Site& site, const ir::Window& window) {
  Exprs out = site.input();
  if (window.serial) out.bind(*window.serial, "Long(0)");
  site.handle(site.emit(kInsert, out), site.emit_end(kDelivery));
}

/// Whether a row can change where it lies: the window is keyed and has no other rule, nothing hears of changes, and
/// every search is by its keys, so that none sees the order of the rows.
bool updates_in_place(const Site& site, const Searchable& rows) {
  const auto& window = std::get<ir::Window>(site.node.op);
  const auto* unique = window.retention.size() == 1 ? std::get_if<ir::KeepUnique>(&window.retention.front()) : nullptr;
  return unique != nullptr && window.group_by.empty() && site.program.consumers[site.id].empty() &&
         is_only_searched_by(site.program, rows, unique->keys);
}

/// `update(slot, row)`. If the window refuses the new row, the old one goes back.
void define_update(const Site& site, const Searchable& rows, const std::string& state) {
  Lines same_keys;
  if (updates_in_place(site, rows)) {
    for (const ir::ExprId key : std::get<ir::KeepUnique>(std::get<ir::Window>(site.node.op).retention.front()).keys) {
      same_keys.push_back(fmt::format("identical({}, {})", site.exprs().with(rows.row, "row")(key),
                                      site.exprs().with(rows.row, state + "[slot]")(key)));
    }
  }
  site.define("EPLC_INLINE void", "update", {"Slot slot", fmt::format("const {}& row", rows.row.name)},
              lines({same_keys.empty()
                         ? ""
                         : only_if(join(same_keys, " && "), fmt::format("return {}.overwrite(env, slot, row);", state)),
                     state + ".erase(env, slot);",
                     fmt::format("if (!{}) {};", site.call("add", {"row"}),
                                 site.call("add", {fmt::format("{}({}[slot])", rows.row.name, state)}))}));
}

void print_general(const Site& site, const ir::Window& window) {
  Program& program = site.program;
  program.include("window/window");
  program.include("window/retention");
  const Searchable rows{site.name(), site.node.context, program.stored_row_of(site.id)};
  const Exprs exprs = site.exprs().with(rows.row, "row");
  // An update holds the old row and the new until they are delivered.
  const bool modified = ir::modified_windows(site.graph)[site.id];
  const std::string room = program.room(site.node.capacity.rows, 1 + (modified ? site.node.capacity.rows : 0));
  const RowType key = declare_row(program, site.type_name("Group"), window.group_by);
  Lines types;
  Lines rules;
  Lines starts;
  Lines names;
  bool must_start = false;
  for (const Policy& policy : policies_of(site, window, exprs, room)) {
    types.push_back(policy.type);
    names.push_back(fmt::format("rule{}", names.size() + 1));
    rules.push_back(policy.locals);
    rules.push_back(fmt::format("const {}::Rule {} = {};", policy.type, names.back(), policy.rule));
    starts.push_back(policy.start.empty() ? "{}" : policy.start);
    must_start |= !policy.start.empty() && window.group_by.empty();
  }
  const std::string state = site.declare(fmt::format("Window<{}, {}, {}, {}, Retain::{}, {}>", rows.row.name, key.name,
                                                     room, program.room(site.node.capacity.keys),
                                                     window.retain_union ? "any" : "intersection", join(types)));
  if (is_kept_by_join(program, site.id)) return print_bypass(site, window);
  declare_indexes(program, rows, site.node.statement, room);
  const bool may_be_light = program.options.columns && !site.graph.fixed && !site.node.context;
  if (may_be_light && is_light_batch(program, site.id)) {
    const auto& keep = std::get<ir::KeepBatch>(window.retention.front());
    return print_light_batch(site, window, state, batch_rule(site.input(), keep, true));
  }
  const bool light = may_be_light && (is_light(program, site.id) || is_light_sort(program, site.id));
  if (modified) define_update(site, rows, state);
  site.define(modified || light ? "bool" : "EPLC_INLINE bool", "add", {fmt::format("const {}& row", rows.row.name)},
              lines({lines(rules), fmt::format("const auto group = {};", key.make(exprs(window.group_by))),
                     exprs.unless_failed(ir::exprs_of(site.node.op), "return false;"),
                     fmt::format("return {}.add(env, row, group, {});", state, join(names))}));
  if (light) return print_light(site, window, state);
  const std::string change = lines({fmt::format("const {} row = {}[slot];", rows.row.name, state),
                                    update_indexes(exprs, rows, "change", "row"), emit_slot(site, window, state)});
  site.define("void", "deliver", {},
              fmt::format("{}.deliver(env, {}, {});", state, block("[&](Change change, Slot slot)", change),
                          block("[&](End end)", site.emit_end("end"))));
  const std::string deliver = site.call("deliver") + ';';
  if (!site.node.inputs.empty()) site.handle(lines({site.skip_removed(), site.call("add", {"row"}) + ';'}), deliver);
  if (must_start) site.hooks().start = fmt::format("{}.start(env, {});", state, join(starts));
  if (std::ranges::any_of(window.retention, ir::holds_batches)) {
    site.hooks().waiting = state + ".waiting()";
    site.hooks().drain = fmt::format("{}.drain(env, [&] {{ {} }});", state, deliver);
  }
  if (ir::has_timers(site.node.op)) site.on_timer(state, lines({state + ".fire(env);", deliver}));
}

void print_pass_through(const Site& site, const ir::Window& window) {
  site.program.include("window/batch_clock");
  const auto& keep = std::get<ir::KeepBatch>(window.retention.at(0));
  const std::string state = site.declare("BatchClock");
  Exprs exprs = site.input();
  if (window.serial) exprs.bind(*window.serial, "Long(0)");
  site.define("void", "close", {}, lines({fmt::format("const End end = {}.close(env);", state), site.emit_end("end")}));
  const std::string close = site.call("close") + ';';
  site.handle(lines({site.skip_removed(), fmt::format("const auto rule = {};", batch_rule(exprs, keep, true)),
                     exprs.unless_failed(ir::exprs_of(site.node.op)),
                     keep.timestamp ? only_if(state + ".ends_before(rule)", close) : "", site.emit(kInsert, exprs),
                     only_if(state + ".add(env, rule)", close)}),
              "");
  if (keep.start_eager)
    site.hooks().start = fmt::format("{}.start(env, {});", state, batch_rule(site.exprs(), keep, false));
  close_batches_by(site, state, close);
}

/// A small constant length is stored in place on any machine, with a capacity that wraps by a mask.
std::string ring_room(const Site& site, const ir::KeepLast* last) {
  constexpr std::int64_t kLargestInPlace = 4096;
  const auto* size = last != nullptr ? std::get_if<ir::Literal>(&site.graph[last->size].kind) : nullptr;
  const auto* rows = size != nullptr ? std::get_if<std::int64_t>(&size->value) : nullptr;
  if (rows == nullptr || *rows < 1 || *rows > kLargestInPlace || site.graph.fixed || site.node.context) {
    return site.program.room(site.node.capacity.rows);
  }
  return std::to_string(std::bit_ceil(static_cast<std::uint32_t>(*rows)));
}

void print_ring(const Site& site, const ir::Window& window) {
  site.program.include("window/sliding");
  const auto* last = std::get_if<ir::KeepLast>(&window.retention.front());
  const ir::ExprId extent = last != nullptr ? last->size : std::get<ir::KeepRecent>(window.retention.front()).period;
  const RowType& row = site.in_row();
  const std::string state = site.declare(
      fmt::format("{}Window<{}, {}>", last != nullptr ? "Length" : "Time", row.name, ring_room(site, last)));
  Exprs out = site.exprs().with(row, "held");
  if (window.serial) out.bind(*window.serial, "Long(serial)");
  const std::string emit =
      block(fmt::format("[&](Change kind, const {}& held, std::int64_t serial) EPLC_INLINE_LAMBDA", row.name),
            site.emit("kind", out));
  const Exprs in = site.input();
  const std::string check = in.unless_failed({extent});
  site.handle(
      lines({site.skip_removed(), check.empty() ? "" : fmt::format("const Long extent = {};", in(extent)), check,
             fmt::format("{}.push(env, row, {}, {});", state, check.empty() ? in(extent) : "extent", emit)}),
      site.emit_end(kDelivery));
  if (last == nullptr)
    site.on_timer(state, lines({fmt::format("{}.fire(env, {});", state, emit), site.emit_end(kDelivery)}));
}

}  // namespace

bool is_ring(const Program& program, ir::NodeId id) {
  return ir::fits_ring(program.graph[id]) && !program.effects.nodes.contains(id);
}

void print(const Site& site, const ir::Window& window) {
  if (window.pass_through) {
    print_pass_through(site, window);
  } else if (is_ring(site.program, site.id)) {
    print_ring(site, window);
  } else {
    print_general(site, window);
  }
  // What is due just as its partition closes still happens.
  site.hooks().close = site.hooks().fire;
}

}  // namespace eplc::codegen
