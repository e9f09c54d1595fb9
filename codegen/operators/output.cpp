// The operators of the `output`, `order by` and `limit` clauses.
#include <algorithm>
#include <array>

#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

std::string check_when(const Site& site, const ir::Pace::When& when, const std::string& state) {
  static constexpr std::array kCounters{"since_tick(Change::insert)", "since_tick(Change::remove)",
                                        "total(Change::insert)", "total(Change::remove)", "last_tick()"};
  Exprs exprs = site.exprs();
  for (std::size_t i = 0; i < when.counters.size(); ++i)
    exprs.bind(when.counters[i], fmt::format("{}.{}", state, kCounters.at(i)));
  return only_if(exprs.holds(when.condition), lines({assign_variables(exprs, when.then), site.call("tick") + ';'}));
}

/// The state of an `output after`, and the condition that it is over.
struct WarmUpCode {
  std::string count;
  std::string over;
};

WarmUpCode warm_up_code(const Site& site, const ir::WarmUp& warm_up, std::string_view suffix) {
  site.program.include("operators/pace");
  const std::string state = site.declare("WarmUp", suffix);
  site.hooks().start = state + ".start(env);";
  return {fmt::format("{}.count({});", state, site.change()),
          fmt::format("{}.over(env, {}, {})", state, site.exprs().parameter(warm_up.period),
                      site.exprs().parameter(warm_up.count))};
}

std::string on_tick(const Site& site, const std::string& body) {
  return site.in().ticks ? only_if("end == End::tick", body) : "";
}

}  // namespace

void print(const Site& site, const ir::Pace& pace) {
  site.program.include("operators/pace");
  const std::string state = site.declare("Pace");
  const Exprs exprs = site.exprs();
  const std::string tick = site.call("tick") + ';';
  site.define("void", "tick", {}, lines({state + ".tick(env);", site.emit_end("End::tick")}));
  const std::string arm =
      pace.period ? fmt::format("{}.every(env, {});", state, exprs.parameter(pace.period))
      : pace.at   ? fmt::format("{}.at(env, next_after({}, env.now));", state, crontab_literal(site.program, *pace.at))
                  : "";
  const std::string when = pace.when ? check_when(site, *pace.when, state) : "";
  const WarmUpCode after = pace.after ? warm_up_code(site, *pace.after, "after") : WarmUpCode{};
  site.handle(lines({after.count, only_if(after.over, fmt::format("{}.count({});", state, site.change())),
                     site.emit(site.change(), site.input())}),
              lines({site.emit_end(site.end()), fmt::format("if (!{}.delivered({})) return;", state, site.end()),
                     only_if(state + ".deadline() == kNever", arm),
                     pace.count ? only_if(fmt::format("{}.counted({})", state, exprs.parameter(pace.count)), tick) : "",
                     when}));
  if (pace.starts_at_once) site.hooks().start = lines({site.hooks().start, arm});
  // Output that is due just as the partition closes still goes out, once.
  const std::string due_now = state + ".deadline() <= env.now";
  if (pace.on_close || !arm.empty()) site.hooks().close = only_if(pace.on_close ? after.over : due_now, tick);
  if (pace.holds_rows) {
    site.hooks().waiting = state + ".waiting()";
    site.hooks().drain = only_if(fmt::format("{0}.waiting() && {0}.deadline() == kNever", state), tick);
  }
  if (ir::has_timers(site.node.op))
    site.on_timer(state, arm.empty() ? lines({state + ".at(env, kNever);", when}) : lines({arm, tick}));
}

std::string recheck_outputs(const Program& program, ir::VariableId variable, Scope scope) {
  Lines checks;
  for (const ir::NodeId id : program.graph.nodes.ids()) {
    const auto* pace = std::get_if<ir::Pace>(&program.graph[id].op);
    if (pace == nullptr || !pace->when ||
        !ir::effects_of(program.graph, {pace->when->condition}).variables.contains(variable))
      continue;
    const std::vector<ir::ContextId> here = program.levels(scope);
    Scope shared;
    for (const ir::ContextId level : program.levels(program.graph[id].context)) {
      if (std::ranges::find(here, level) != here.end()) shared = level;
    }
    checks.push_back(
        in_each_partition(program, shared, program.graph[id].context, program.state(id) + ".at(env, env.now);", true));
  }
  return lines(checks);
}

void print(const Site& site, const ir::WarmUp& warm_up) {
  const WarmUpCode code = warm_up_code(site, warm_up, "");
  site.handle(lines({code.count, only_if(code.over, site.emit(site.change(), site.input()))}),
              only_if(code.over, site.emit_end(site.end())));
}

void print(const Site& site, const ir::Throttle& throttle) {
  site.program.include("operators/pace");
  const Exprs in = site.input();
  std::string state;
  Lines body{site.out().removes ? "" : site.skip_removed()};
  if (!throttle.period && !throttle.count) {
    state = site.declare("FirstDelivery");
    body.push_back(only_if(state + ".admits()", site.emit(site.change(), in)));
  } else {
    const RowType key = declare_row(site.program, site.type_name("Key"), throttle.keys);
    state = site.declare(fmt::format("Throttle<{}, {}>", key.name, site.program.room(site.node.capacity.keys)));
    body.push_back(
        only_if(fmt::format("{}.admits(env, {}, {}, {}, {})", state, site.change(), key.make(in(throttle.keys)),
                            in.parameter(throttle.period), in.parameter(throttle.count)),
                site.emit(site.change(), in)));
  }
  site.handle(lines(body), lines({fmt::format("{}.end({});", state, site.end()), site.emit_end(kDelivery)}));
}

void print(const Site& site, const ir::Hold& hold) {
  site.program.include("operators/hold");
  const RowType& row = site.in_row();
  const ir::Capacity& capacity = site.node.capacity;
  const Exprs held = site.exprs().with(row, "held");
  const bool keeps_all = hold.keep == ir::Hold::Keep::all;
  Lines add{site.out().removes || hold.repeat_on_removal ? "" : site.skip_removed()};
  Lines release;
  std::string all;
  std::string echo;
  if (keeps_all) {
    all = site.declare(fmt::format("HoldAll<{}, {}>", row.name, site.program.room(capacity.rows)));
    add.push_back(only_if(site.in().removes && !site.out().removes ? "change == Change::insert" : "",
                          fmt::format("{}.add(env, {}, row);", all, site.change())));
    release.push_back(fmt::format("{}.release(env, {});", all, site.emitter(row, held)));
  }
  if (!keeps_all || hold.repeat_idle) {
    const RowType key = declare_row(site.program, site.type_name("Key"), hold.keys);
    const std::string last =
        site.declare(fmt::format("HoldLast<{}, {}, {}>", row.name, key.name, site.program.room(capacity.keys)), "last");
    const std::string rule =
        fmt::format("HoldRule{{/*first_removed=*/{}, /*busy=*/{}, /*idle=*/{}, /*echo=*/{}}}",
                    hold.keep == ir::Hold::Keep::change, !keeps_all, hold.repeat_idle, hold.repeat_on_removal);
    Exprs fresh = held;
    for (const auto& [column, value] : hold.refresh) fresh.bind(column, held(value));
    add.push_back(
        fmt::format("{}.add(env, {}, row, {}, {});", last, site.change(), key.make(site.input()(hold.keys)), rule));
    release.push_back(fmt::format("{}.release(env, {}, {});", last, rule, site.emitter(row, fresh)));
    if (hold.repeat_on_removal) {
      echo = fmt::format("{}.echo(env, [&](const {}& held) {{ {}.add(env, Change::insert, {}); }});", last, row.name,
                         all, fresh.make(row));
    }
  }
  site.handle(lines(add), lines({echo, on_tick(site, lines({lines(release), site.emit_end(kDelivery)}))}));
}

void print(const Site& site, const ir::Snapshot& snapshot) {
  site.program.include("operators/hold");
  const RowType& row = site.in_row();
  const RowType& id = site.program.rows.of(snapshot.serials, site.type_name("Identity"));
  const std::string state = site.declare(
      fmt::format("Snapshot<{}, {}, {}>", row.name, id.name, site.program.room(site.node.capacity.rows, 1)));
  site.handle(
      fmt::format("{}.apply(env, {}, row, {});", state, site.change(), site.input().make(id)),
      on_tick(site, lines({fmt::format("{}.show({});", state, site.emitter(row, site.exprs().with(row, "held"))),
                           site.emit_end(kDelivery), site.emit_end("End::tick")})));
}

void print(const Site& site, const ir::Arrange& arrange) {
  site.program.include("operators/arrange");
  const Exprs in = site.input();
  const std::string room = site.program.room(site.node.capacity.delivery);
  const bool several = !site.in().single;
  const bool sorts = several && !arrange.order.empty();
  const std::string_view change = sorts ? "change" : site.change();
  Lines tests;
  Lines forget;
  if (arrange.limit || arrange.offset) {
    const std::string limit = site.declare_transient("Limit", "limit");
    tests.push_back(
        fmt::format("{}.admits({}, {}, {})", limit, change, in.parameter(arrange.limit), in.parameter(arrange.offset)));
    forget.push_back(limit + ".forget(env);");
  }
  if (arrange.distinct && several) {
    const RowType key = declare_row(site.program, site.type_name("Key"), *arrange.distinct);
    const std::string seen = site.declare_transient(fmt::format("Seen<{}, {}>", key.name, room), "seen");
    tests.push_back(fmt::format("{}.first_time(env, {}, {})", seen, change, key.make(in(*arrange.distinct))));
    forget.push_back(seen + ".forget(env);");
  }
  std::string on_row = only_if(join(tests, " && "), site.emit(change, in));
  std::string release;
  if (sorts) {
    const RowType order = declare_row(site.program, site.type_name("Order"), values_of(arrange.order));
    const std::string sorter = site.declare_transient(
        fmt::format("Sorter<{}, {}, {}, {}>", site.in_row().name, order.name, descending_mask(arrange.order), room),
        "rows");
    release = fmt::format("{}.release(env, {});", sorter,
                          block(fmt::format("[&](Change change, const {}& row)", site.in_row().name), on_row));
    on_row = fmt::format("{}.add(env, {}, row, {});", sorter, site.change(), order.make(in(values_of(arrange.order))));
  }
  site.handle(lines({site.out().removes ? "" : site.skip_removed(), on_row}),
              lines({release, lines(forget), site.emit_end(site.end())}));
}

}  // namespace eplc::codegen
