// Where rows come in, go out, and pass from statement to statement.
#include <algorithm>

#include "codegen/operators/dispatch.h"
#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

std::string write_result(const Site& site, const ir::Sink& sink, const Exprs& exprs, std::string_view removed) {
  const CStruct& result = site.program.c.structs.at(site.id);
  Lines texts;
  bool has_list = false;
  for (std::size_t i = 0; i < sink.fields.size(); ++i) {
    const ir::Type type = site.graph[sink.fields[i].column].type;
    has_list |= type.list;
    if (ir::is_view(type)) texts.push_back(fmt::format("&{}::{}", result.type, result.fields[i]));
  }
  const std::string lambda = block(fmt::format("[&]({}& result)", result.type), fill_result(site, exprs));
  return fmt::format("results.{}<{}>({});", has_list ? "add_at_once" : "add", result.type,
                     join({"env", result.constant, std::string(removed), lambda, has_list ? "" : join(texts)}));
}

std::uint32_t lane_count(const Program& program) {
  const auto in_early_lane = [&](ir::NodeId id) {
    return program.queued[id] && std::get<ir::Stream>(program.graph[id].op).lane != ir::Stream::Lane::events;
  };
  return std::ranges::any_of(program.graph.nodes.ids(), in_early_lane) ? ir::index(ir::Stream::Lane::events) + 1 : 1;
}

void print_direct(const Site& site) {
  if (site.node.inputs.size() == 1 && site.in().single && site.in_row().columns == site.node.output)
    return site.handle(dispatch_row(site), "");
  for (std::size_t port = 0; port < site.node.inputs.size(); ++port) {
    const bool whole = !site.out().single;
    site.handle(site.emit(site.change(port), site.input(port)), whole ? site.emit_end(site.end(port)) : "", port);
  }
}

void print_queued(const Site& site, const ir::Stream& stream) {
  site.program.include("operators/cascade");
  const RowType& row = site.program.row_of(site.id);
  const std::string queue = site.declare_transient(
      fmt::format("Queue<{}, {}>", row.name, site.program.room(site.node.capacity.rows, 1)), "queue");
  const auto close = [&](std::string_view end) {
    return fmt::format("{}.{}(env, cascade, {}, {}, {});", queue, site.out().single ? "close" : "merge",
                       lane_count(site.program) > 1 ? ir::index(stream.lane) : 0, ir::index(site.id), end);
  };
  for (std::size_t port = 0; port < site.node.inputs.size(); ++port) {
    const std::string add = fmt::format("{}.add(env, {}, {});", queue, site.out().removes ? site.change(port) : kInsert,
                                        site.input(port).make(row));
    const std::string skip = site.out().removes ? "" : site.skip_removed(port);
    site.handle(lines({skip, add, site.out().single ? close(kDelivery) : ""}),
                site.out().single ? "" : close(site.end(port)), port);
  }
  const std::string body = site.out().single
                               ? lines({fmt::format("const {} row = {}[0].row;", row.name, queue), dispatch_row(site)})
                               : site.replay("for (std::uint32_t i = 0; i < rows; ++i)",
                                             fmt::format("const auto [row, change] = {}[i];", queue), "end");
  site.define("void", "dispatch", {"std::uint32_t rows", "End end"}, body);
}

}  // namespace

std::string fill_result(const Site& sink, const Exprs& exprs) {
  const std::vector<ir::Field>& fields = std::get<ir::Sink>(sink.node.op).fields;
  const CStruct& result = sink.program.c.structs.at(sink.id);
  Lines fill;
  for (std::size_t i = 0; i < fields.size(); ++i)
    fill.push_back(
        fmt::format("to_c({0}, result.{1}, result.null.{1});", exprs.column(fields[i].column), result.fields[i]));
  return lines(fill);
}

void print(const Site& site, const ir::Source& /*source*/) {
  const RowType& row = site.program.row_of(site.id);
  site.define("EPLC_INLINE void", "on", {fmt::format("const {}& row", row.name)}, dispatch_row(site));
}

void print(const Site& site, const ir::Sink& sink) {
  if (!site.in().removes) return site.handle(write_result(site, sink, site.input(), "false"), "");
  site.program.include("operators/hold");
  const RowType& row = site.in_row();
  const std::string removed = site.declare_transient(
      fmt::format("HoldAll<{}, {}>", row.name, site.program.room(site.node.capacity.delivery)), "removed");
  site.define("EPLC_INLINE void", "write", {"bool removed", fmt::format("const {}& row", row.name)},
              write_result(site, sink, site.input(), "removed"));
  site.handle(lines({fmt::format("if (change == Change::remove) return {}.add(env, change, row);", removed),
                     site.call("write", {"false", "row"}) + ';'}),
              fmt::format("{}.release(env, [&](Change, const {}& row) {{ {}; }});", removed, row.name,
                          site.call("write", {"true", "row"})));
}

void print(const Site& site, const ir::Stream& stream) {
  if (site.program.queued[site.id]) return print_queued(site, stream);
  print_direct(site);
}

std::string print_cascade(Program& program) {
  Lines cases;
  std::uint32_t rows = 0;
  for (const ir::NodeId id : program.graph.nodes.ids()) {
    if (!program.queued[id]) continue;
    rows += program.graph[id].capacity.rows + 1;
    cases.push_back(
        fmt::format("case {0}:\nif (wanted) dispatch_{1}(turn.rows, turn.end);\nreturn {1}_queue.drop(env, turn.rows);",
                    ir::index(id), program.names[id]));
  }
  if (cases.empty()) return "void run_cascade() {}";
  program.members.push_back(
      {fmt::format("Cascade<{}, {}>", lane_count(program), program.room(rows)), "cascade", {}, {}, false});
  const std::string deliver = block("[&](const auto& turn, bool wanted)",
                                    lines({"begin_step();", block("switch (turn.stream)", lines(cases))}));
  return block("void run_cascade()", fmt::format("cascade.run(env, {});", deliver));
}

}  // namespace eplc::codegen
