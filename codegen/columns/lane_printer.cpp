#include "codegen/columns/lane_printer.h"

#include "codegen/columns/plan.h"
#include "codegen/operators/printers.h"

namespace eplc::codegen {

LanePrinter::LanePrinter(Program& program, const Lane& lane)
    : site_(program, lane.aggregate), lane_(lane), plan_(declare_plan(program, lane)) {}

void LanePrinter::print(bool writes) const {
  const bool pane = lane_.kind == Lane::Kind::pane;
  site_.program.include(pane ? "columns/pane" : "columns/sliding");
  // A pane is empty whenever a partition opens or closes, so one serves them all.
  site_.program.members.push_back(
      {fmt::format("{}Columns<{}>", pane ? "Pane" : "Sliding", plan_), state(), {}, site_.node.statement, false});
  if (pane) return print_pane();
  print_sliding();
  if (lane_.is_silent()) return print_ticks();
  if (!writes) print_readings();
}

void LanePrinter::print_pane() const {
  ColumnCode& code = site_.program.columns;
  const std::string hand_back = fmt::format("{}.hand_back(env, {});", state(), groups());
  code.detours[site_.id].before_row = fmt::format("if ({}.ahead()) return;\n{}", state(), hand_back);
  code.detours[site_.id].before_end = only_if(lane_.pace ? "end == End::tick" : "", hand_back);
  code.hand_back.push_back(in_each_partition(site_.program, {}, site_.node.context, hand_back, false));
  site_.hooks().close = hand_back;
}

void LanePrinter::print_sliding() const {
  const Site window_site(site_.program, lane_.window.value());
  site_.define("void", "hand_back", {},
               lines({fmt::format("{}.hand_back(env, {}, {});", state(), window(), groups()),
                      ir::has_timers(window_site.node.op) ? window_site.call("fire") + ';' : ""}));
  const std::string hand_back =
      only_if(fmt::format("EPLC_UNLIKELY({}.in_charge())", state()), site_.call("hand_back") + ';');
  site_.program.columns.detours[window_site.id].before_row = hand_back;
  site_.program.columns.hand_back.push_back(hand_back);
}

/// The rows still go past the `Pace`, and at a tick the aggregate borrows the groups that it reports.
void LanePrinter::print_ticks() const {
  ColumnCode& code = site_.program.columns;
  const Site window_site(site_.program, lane_.window.value());
  std::string& on_row = code.detours[window_site.id].before_row;
  const std::string pass =
      lines({window_site.emit(kInsert, window_site.input()), window_site.emit_end(kDelivery), "return;"});
  on_row = lines({only_if(state() + ".ahead()", pass), on_row});
  const bool all = std::get<ir::Aggregate>(site_.node.op).on_tick == ir::Aggregate::OnTick::all_groups;
  const std::string ticks = fmt::format("end == End::tick && {}.in_charge()", state());
  code.detours[site_.id] = {
      fmt::format("if ({}.ahead()) return;", state()),
      only_if(ticks, fmt::format("{}.lend(env, {}, /*all=*/{});", state(), groups(), all)),
      only_if(fmt::format("{} && !{}.take_back(env, {})", ticks, state(), groups()), site_.call("hand_back") + ';')};
  if (ir::has_timers(window_site.node.op)) {
    code.finish.push_back(
        only_if(state() + ".expire(env)", site_.program.state(lane_.pace.value()) + ".count_many(Change::remove, 1);"));
  }
}

void LanePrinter::print_readings() const {
  const RowType& result = site_.program.row_of(site_.id);
  site_.declare_transient(fmt::format("Readings<{}>", result.name), "readings");
  const std::string report = only_if(fmt::format("const auto& reading = {}.next(); reading.present", readings()),
                                     site_.emit(kInsert, site_.exprs().with(result, "reading.value")));
  const std::string reports = reads_twice() ? block("for (int n = 0; n < 2; ++n)", report) : report;
  std::string& on_row = site_.program.columns.detours[lane_.window.value()].before_row;
  on_row = lines({only_if(state() + ".ahead()", lines({reports, site_.emit_end(kDelivery), "return;"})), on_row});
}

std::string LanePrinter::take_ahead() const {
  if (lane_.is_silent()) return take() + ';';
  return only_if(
      take(), lines({fmt::format("auto* next = {}.refill();", readings()), add_chunk("true", "*next++ = reading;")}));
}

std::string LanePrinter::add_chunk(std::string_view nulls, const std::string& report) const {
  const auto& aggregate = std::get<ir::Aggregate>(site_.node.op);
  const Program::Groups& types = site_.program.groups.at(site_.id);
  Exprs out = site_.exprs().with(site_.in_row(), "input.value");
  for (std::size_t i = 0; i < aggregate.keys.size(); ++i)
    out.bind(aggregate.keys[i].column, "key." + types.key.fields[i]);
  Lines parameters{"At arrival", "At subject", "bool is_news"};
  for (const ir::Aggregate::Result& result : aggregate.results) {
    out.bind(result.column, "new_" + types.accumulators.at(result.column));
    parameters.push_back("auto " + out.column(result.column));
  }
  const RowType& result = site_.program.row_of(site_.id);
  const std::string subject = reads_twice() ? "held[subject]" : fmt::format("{}({}[subject]).value", row(), picked());
  const std::string body = lines(
      {fmt::format("const auto input = {0}::admit({1});\nconst auto key = {0}::key(input.value);", plan_, subject),
       fmt::format("const auto reading = null_unless(is_news, Nullable({}, input.present));", out.make(result)),
       report});
  return lines({reads_twice() ? fmt::format("const auto held = {}->rows();", state()) : "",
                fmt::format("{}->add_chunk<{}>(chunk.ahead, {});", state(), nulls,
                            block(fmt::format("[&]({}) EPLC_INLINE_LAMBDA", join(parameters)), body))});
}

std::string LanePrinter::find_partition() const {
  if (!site_.node.context) return "";
  const Program& program = site_.program;
  const ir::ContextId context = *site_.node.context;
  return fmt::format(
      "const Slot slot = {0}.find({{}});\nif (slot == kNoSlot) return chunk.decline();\n{1}& {2} = {0}[slot];",
      program.partitions(context), program.partition_type(context), program.partition(context));
}

std::string LanePrinter::deadline() const {
  return lane_.is_silent() ? site_.program.state(counter()) + ".deadline()" : "";
}

std::string LanePrinter::pick() const {
  const std::string passage = declare_passage(site_.program, lane_.before, site_.id);
  return lines({lane_.kind == Lane::Kind::changes ? "chunk.limit(kChunkRows / 2);" : "",
                fmt::format("const auto {} = [&](At i) EPLC_INLINE_LAMBDA {{ return {}(event(i)); }};", row(), passage),
                lane_.before.filters(site_.graph) ? fmt::format("Picked {}(chunk.count, {});", picked(), row())
                                                  : fmt::format("Every {}{{chunk.count}};", picked()),
                lane_.is_silent() ? limits() : ""});
}

std::string LanePrinter::limits() const {
  const Site site(site_.program, counter());
  const std::string counter_state = site_.program.state(site.id);
  const auto end_with = [&](std::optional<ir::ExprId> rows) {
    return fmt::format("chunk.end_with({}, {}.room({}, /*timed=*/{}));", picked(), counter_state,
                       site.exprs().parameter(rows), ir::has_timers(site.node.op));
  };
  if (lane_.pace) return end_with(std::get<ir::Pace>(site.node.op).count);
  const auto& keep = std::get<ir::KeepBatch>(std::get<ir::Window>(site.node.op).retention.front());
  if (!keep.timestamp) return end_with(keep.size);
  const Exprs exprs = site.exprs().with(site.in_row(), row() + "(i).value");
  return fmt::format("chunk.end_where({}, [&](At i) {{ return !{}.is_within({}); }});", picked(), counter_state,
                     exprs(*keep.timestamp));
}

std::string LanePrinter::take() const {
  return fmt::format("{}.take({})", state(),
                     join({"env", lane_.kind == Lane::Kind::pane ? "" : window(), groups(), "chunk", picked(), row()}));
}

std::string LanePrinter::count_rows(const std::string& rows) const {
  return fmt::format("{}.count_many({});", site_.program.state(counter()),
                     join({lane_.pace ? "Change::insert" : "", rows}));
}

}  // namespace eplc::codegen
