#include <algorithm>

#include "codegen/accumulator.h"
#include "codegen/operators/light_window.h"
#include "codegen/operators/printers.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

using Report = ir::Aggregate::Report;
using OnTick = ir::Aggregate::OnTick;
using Lifetime = ir::Aggregate::Lifetime;

bool sees_removes(const Site& site, const ir::Aggregate& aggregate) {
  return site.in().removes && aggregate.lifetime == Lifetime::running;
}

/// Whether a group reports its earlier results as a removed row.
bool reports_before(const Site& site, const ir::Aggregate& aggregate) {
  return site.out().removes && aggregate.report == Report::changed_groups;
}

std::vector<ir::ExprId> operands(const ir::AggregateCall& call) {
  std::vector<ir::ExprId> all = call.arguments;
  if (call.filter) all.push_back(*call.filter);
  return all;
}

Removal removal_of(const Site& site, const ir::Aggregate& aggregate, const ir::AggregateCall& call) {
  if (call.ever || !sees_removes(site, aggregate)) return Removal::none;
  const bool repeatable = ir::effects_of(site.graph, operands(call)).deterministic();
  return site.in().fifo && repeatable ? Removal::in_turn : Removal::out_of_turn;
}

/// Whether each row that leaves undoes just what it did when it came.
bool removals_undo(const Site& site) {
  ir::NodeId at = site.id;
  do {
    const ir::Effects effects = ir::effects_of(site.graph, site.graph[at].op);
    if (!effects.deterministic() || effects.can_fail) return false;
    at = site.graph[at].inputs.front();
  } while (ir::is_one_of<ir::Filter, ir::Project, ir::Pace>(site.graph[at].op));
  const auto* window = std::get_if<ir::Window>(&site.graph[at].op);
  return window != nullptr && window->peeks.empty();
}

/// The groups of a batch come oldest first, as they do where the optimizer has it store no rows.
bool reports_by_age(const Site& site, const ir::Aggregate& aggregate) {
  return site.in().batches && sees_removes(site, aggregate) && aggregate.report == Report::changed_groups &&
         !aggregate.keys.empty();
}

/// Whether a group without rows is as good as none, and there is memory to spare for it.
bool may_linger(const Site& site, const ir::Aggregate& aggregate) {
  const auto forgets = [](const ir::Aggregate::Result& result) {
    return !result.call.ever && !result.call.host && result.call.sketch == ir::Sketch();
  };
  return !site.graph.fixed && !site.node.context && aggregate.on_tick == OnTick::nothing &&
         sees_removes(site, aggregate) && std::ranges::all_of(aggregate.results, forgets) && removals_undo(site) &&
         !reports_by_age(site, aggregate);
}

std::string lifetime_of(const Site& site, const ir::Aggregate& aggregate) {
  if (aggregate.lifetime == Lifetime::delivery) return "delivery";
  if (aggregate.lifetime == Lifetime::batch) return "batch";
  if (aggregate.keep_empty_groups) return "forever";
  return may_linger(site, aggregate) ? "lingering" : "rows";
}

ir::Schema key_columns(const ir::Aggregate& aggregate) {
  ir::Schema columns;
  for (const ir::Assignment& key : aggregate.keys) columns.push_back(key.column);
  return columns;
}

const RowType& results_row(const Site& site, const ir::Aggregate& aggregate) {
  ir::Schema columns;
  for (const ir::Aggregate::Result& result : aggregate.results) columns.push_back(result.column);
  return site.program.rows.of(columns, site.type_name("Results"));
}

class AggregatePrinter {
 public:
  AggregatePrinter(const Site& site, const ir::Aggregate& aggregate)
      : site_(site),
        aggregate_(aggregate),
        groups_(site.program.groups.at(site.id)),
        state_(site.program.state(site.id)) {}

  void print() {
    if (!reports_at_once() && aggregate_.report == Report::each_row) {
      waiting_ = site_.declare_transient(
          fmt::format("Vec<Grouped<{}>, {}>", site_.in_row().name, site_.program.room(site_.node.capacity.delivery)),
          "rows");
    }
    const std::string end = reports_at_once() ? "" : only_if(site_.unless_tick(), on_delivery());
    const std::string tick = site_.in().ticks ? only_if("end == End::tick", on_tick()) : "";
    site_.handle(
        on_row(),
        lines({end, tick, site_.emit_end(site_.in().single ? kDelivery : "end == End::tick ? end : End::delivery")}));
  }

 private:
  /// Whether the inserted row is the last change of its delivery, so that nothing need wait for the end.
  bool reports_at_once() const {
    if (aggregate_.lifetime != Lifetime::running || !aggregate_.sets.empty() || site_.out().removes) return false;
    if (site_.in().single) return true;
    const auto outlives_rows = [](const ir::Aggregate::Result& result) { return result.call.ever; };
    if (aggregate_.report != Report::each_row || std::ranges::any_of(aggregate_.results, outlives_rows)) return false;
    ir::NodeId from = site_.node.inputs.front();
    while (std::holds_alternative<ir::Filter>(site_.graph[from].op) ||
           std::holds_alternative<ir::Project>(site_.graph[from].op) ||
           std::holds_alternative<ir::Pace>(site_.graph[from].op)) {
      from = site_.graph[from].inputs.front();
    }
    if (aggregate_.on_tick == OnTick::nothing && is_light(site_.program, from)) return true;
    return is_ring(site_.program, from) && site_.program.shapes[site_.graph[from].inputs.front()].single;
  }

  std::string_view change() const { return sees_removes(site_, aggregate_) ? "change" : kInsert; }

  /// Everything that can fail is evaluated before any group changes.
  std::string on_row() const {
    const Exprs in = site_.input();
    Lines values;
    Lines updates;
    for (const ir::Aggregate::Result& result : aggregate_.results) updates.push_back(update(result, in, values));
    const std::string prologue = lines({sees_removes(site_, aggregate_) ? "" : site_.skip_removed(), lines(values),
                                        keys(in), in.unless_failed(ir::exprs_of(site_.node.op))});
    const std::string leave = aggregate_.sets.empty() ? "return;" : "continue;";
    const std::string body =
        lines({fmt::format("const Slot slot = {}.count(env, {}, key);", state_, change()),
               "if (slot == kNoSlot) " + leave, fmt::format("{}& group = {}[slot];", groups_.state, state_),
               reports_at_once() ? "" : touch(), feed(), lines(updates), after_update()});
    return lines({prologue, aggregate_.sets.empty() ? body : block("for (const auto& key : keys)", body)});
  }

  std::string keys(const Exprs& in) const {
    const Lines values = in(values_of(aggregate_.keys));
    if (aggregate_.sets.empty()) return fmt::format("const auto key = {};", groups_.key.make(values));
    Lines sets;
    for (const std::vector<std::uint32_t>& set : aggregate_.sets) {
      Lines fields(values.size(), "{}");
      for (const std::uint32_t position : set) fields[position] = "all." + groups_.key.fields[position];
      fields.push_back(fmt::format("Int({})", sets.size()));
      sets.push_back(groups_.key.make(fields));
    }
    return fmt::format("const auto all = {};\nconst {} keys[] = {{{}}};", groups_.key.make({join(values), "Int()"}),
                       groups_.key.name, join(sets));
  }

  std::string update(const ir::Aggregate::Result& result, const Exprs& in, Lines& values) const {
    const std::string& accumulator = groups_.accumulators.at(result.column);
    const auto value = [&](ir::ExprId id) {
      if (!ir::effects_of(site_.graph, {id}).can_fail && aggregate_.sets.empty()) return in(id);
      std::string name = fmt::format("value{}", values.size() + 1);
      values.push_back(fmt::format("const auto {} = {};", name, in(id)));
      return name;
    };
    Lines arguments{"env", std::string(change())};
    for (const ir::ExprId argument : result.call.arguments) arguments.push_back(value(argument));
    if (const auto identity = groups_.identities.find(result.column); identity != groups_.identities.end()) {
      arguments.push_back(identity->second.make(in(result.call.identity)));
    }
    const Lines conditions{result.call.ever && change() != kInsert ? "change == Change::insert" : "",
                           result.call.filter ? fmt::format("holds({})", value(*result.call.filter)) : ""};
    return only_if(join(conditions, " && "), fmt::format("group.{}.apply({});", accumulator, join(arguments)));
  }

  std::string touch() const {
    if (!reports_before(site_, aggregate_)) return state_ + ".touch(slot);";
    return fmt::format("if ({0}.touch(slot)) replace_row(env, {0}[slot].before, {1});", state_,
                       with_results(site_.exprs(), state_ + "[slot]").make(results_row(site_, aggregate_)));
  }

  std::string feed() const {
    if (aggregate_.on_tick == OnTick::idle_groups) return state_ + ".feed(slot);";
    if (aggregate_.on_tick != OnTick::fed_groups) return "";
    return only_if(change() == kInsert ? "" : "change == Change::insert", state_ + ".feed(slot);");
  }

  std::string after_update() const {
    if (!waiting_.empty()) {
      return only_if(site_.out().removes || change() == kInsert ? "" : "change == Change::insert",
                     fmt::format("if (auto copy = row; keep_row(env, copy)) {}.push(env, {{copy, {}, slot}});",
                                 waiting_, change()));
    }
    if (!reports_at_once()) return "";
    return lines({change() == kInsert
                      ? ""
                      : fmt::format("if (change == Change::remove) return {}.drop_if_empty(env, slot);", state_),
                  aggregate_.report == Report::nothing
                      ? ""
                      : site_.emit(kInsert, with_results(with_key(site_.input(), "key"), "group"))});
  }

  Exprs with_key(Exprs exprs, const std::string& key) const {
    for (std::size_t i = 0; i < aggregate_.keys.size(); ++i)
      exprs.bind(aggregate_.keys[i].column, key + '.' + groups_.key.fields[i]);
    if (aggregate_.set_number)
      exprs.bind(*aggregate_.set_number, aggregate_.sets.empty() ? "Int(0)" : key + '.' + groups_.key.fields.back());
    return exprs;
  }

  Exprs with_results(Exprs exprs, const std::string& group) const {
    for (const auto& [column, accumulator] : groups_.accumulators)
      exprs.bind(column, fmt::format("{}.{}.result(env)", group, accumulator));
    return exprs;
  }

  Exprs group_at(const Exprs& exprs) const {
    return with_results(with_key(exprs, state_ + ".key(slot)"), state_ + "[slot]");
  }

  /// Finer grouping sets come first.
  std::string for_groups(const std::string& range, const std::string& body) const {
    const std::string loop = fmt::format("for (const Slot slot : {}.{}())", state_, range);
    if (body.empty() || aggregate_.sets.empty()) return body.empty() ? "" : block(loop, body);
    return block(
        fmt::format("for (int set = 0; set < {}; ++set)", aggregate_.sets.size()),
        block(loop, only_if(fmt::format("{}.key(slot).{}.value == set", state_, groups_.key.fields.back()), body)));
  }

  std::string for_touched_groups(const std::string& body) const {
    if (!reports_by_age(site_, aggregate_)) return for_groups("touched", body);
    return for_groups("slots", only_if(state_ + ".is_touched(slot)", body));
  }

  std::string on_delivery() const {
    Lines body;
    if (aggregate_.report == Report::changed_groups) {
      const bool can_be_forced = !site_.in().single && groups_.key.fields.empty();
      body.push_back(can_be_forced ? only_if("end == End::forced",
                                             lines({"const Slot slot = 0;", touch(),
                                                    aggregate_.on_tick == OnTick::idle_groups ? feed() : ""}))
                                   : "");
      const Exprs group = group_at(site_.exprs());
      const std::string before =
          reports_before(site_, aggregate_)
              ? site_.emit(kRemove, group.with(results_row(site_, aggregate_), state_ + "[slot].before"))
              : "";
      body.push_back(for_touched_groups(lines({site_.emit(kInsert, group), before})));
    } else if (aggregate_.report == Report::each_row) {
      const Exprs held = group_at(site_.exprs().with(site_.in_row(), "held.row"));
      for (const std::string_view kind : {kInsert, kRemove}) {
        if (kind == kRemove && !site_.out().removes) break;
        const std::string skip = site_.out().removes ? fmt::format("if (held.change != {}) continue;", kind) : "";
        body.push_back(block(fmt::format("for (const auto& held : {})", waiting_),
                             lines({skip, "const Slot slot = held.group;", site_.emit(kind, held)})));
      }
      body.push_back(waiting_ + ".truncate(env);");
    }
    body.push_back(state_ + ".finish(env);");
    return lines(body);
  }

  std::string on_tick() const {
    if (aggregate_.on_tick == OnTick::nothing) return "";
    const Exprs group = group_at(site_.exprs());
    const bool idle = aggregate_.on_tick == OnTick::idle_groups;
    const std::string wanted =
        aggregate_.on_tick == OnTick::all_groups ? "" : fmt::format("{}{}.take_fed(slot)", idle ? "!" : "", state_);
    return lines({for_groups("slots", only_if(wanted, lines({site_.emit(kInsert, group),
                                                             idle ? site_.emit(kRemove, group) : ""}))),
                  site_.emit_end(kDelivery)});
  }

  const Site& site_;
  const ir::Aggregate& aggregate_;
  const Program::Groups& groups_;
  const std::string state_;
  /// The rows that wait for the end of their delivery, if any do.
  std::string waiting_;
};

}  // namespace

void declare_groups(const Site& site, const ir::Aggregate& aggregate) {
  Program& program = site.program;
  program.include("aggregate/groups");
  Program::Groups& groups = program.groups[site.id];
  std::vector<ir::Column> key;
  for (const ir::ColumnId column : key_columns(aggregate)) key.push_back(site.graph[column]);
  if (!aggregate.sets.empty()) key.push_back({"set", ir::kInt});
  groups.key = program.rows.declare(site.type_name("Key"), key);
  groups.state = program.rows.claim(site.type_name("Group"));
  Namer namer;
  Lines names;
  Lines members;
  if (reports_before(site, aggregate)) {
    names.push_back(namer.claim("before"));
    members.push_back(results_row(site, aggregate).name + " before;");
  }
  for (const auto& [column, call] : aggregate.results) {
    const Accumulator accumulator = choose_accumulator(program, call, site.graph[column].type,
                                                       removal_of(site, aggregate, call), site.node.capacity);
    names.push_back(groups.accumulators[column] = namer.claim(member_name(site.graph[column].name)));
    members.push_back(fmt::format("{} {};", accumulator.type, names.back()));
    if (accumulator.identity) groups.identities[column] = *accumulator.identity;
  }
  program.types.push_back(program.rows.struct_or_alias(groups.state, state_struct(groups.state, members, names)));
  site.declare(fmt::format("Groups<{}, {}, {}, Lifetime::{}>", groups.key.name, groups.state,
                           program.room(site.node.capacity.keys), lifetime_of(site, aggregate)));
}

void print(const Site& site, const ir::Aggregate& aggregate) { AggregatePrinter(site, aggregate).print(); }

}  // namespace eplc::codegen
