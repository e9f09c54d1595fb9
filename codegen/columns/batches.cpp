#include "codegen/columns/batches.h"

#include "codegen/column_links.h"
#include "codegen/columns/lane_printer.h"
#include "codegen/columns/plan.h"
#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

/// Prints `take_SOURCE(chunk, event)`, which tells whether the chunk's events are done with.
class RoutePrinter {
 public:
  RoutePrinter(Program& program, ir::NodeId source, const Route& route) : site_(program, source), route_(route) {
    for (const Lane& lane : route.lanes) lanes_.emplace_back(program, lane);
  }

  void print() const {
    ColumnCode::Source& code = site_.program.columns.sources[site_.id];
    Lines body{"if (env.draining || !advance(chunk.times[0])) return chunk.decline();"};
    for (const LanePrinter& lane : lanes_) body.push_back(lane.find_partition());
    if (route_.exit) body.push_back(make_room());
    body.push_back(fmt::format("chunk.end_before({});", deadline()));
    for (const LanePrinter& lane : lanes_) {
      lane.print(/*writes=*/route_.exit.has_value());
      body.push_back(lane.pick());
      code.end_chunk = lines({code.end_chunk, lane.state() + ".end_chunk();"});
    }
    body.push_back(route_.whole ? whole() : look_ahead());
    code.whole = route_.whole;
    if (route_.exit && !lanes_.empty()) code.has_nulls = lanes_.front().state() + "->has_nulls()";
    site_.define("template <bool Nulls, class EventAt> EPLC_APART bool", "take", {"Chunk& chunk", "EventAt event"},
                 lines(body));
  }

 private:
  std::string deadline() const {
    if (route_.whole) return "env.wake";
    std::string due = "kNever";
    for (const LanePrinter& lane : lanes_) {
      if (!lane.deadline().empty()) due = fmt::format("earliest({}, {})", due, lane.deadline());
    }
    return due;
  }

  /// The events are then pushed one by one, and find the lanes' work done.
  std::string look_ahead() const {
    Lines body;
    for (const LanePrinter& lane : lanes_) body.push_back(lines({lane.unpick(), lane.take_ahead()}));
    return lines({lines(body), "return false;"});
  }

  std::string make_room() const {
    const bool twice = !lanes_.empty() && lanes_.front().reads_twice();
    return fmt::format(R"(const At room = results.room_for<{}>(env, kChunkRows){};
if (room < kFewestRows) return chunk.decline();
chunk.limit(room);)",
                       result().type, twice ? " / 2" : "");
  }

  std::string whole() const {
    const std::string done = "env.now = chunk.last_time();\nreturn true;";
    if (lanes_.empty()) return lines({with_writer(write_events()), done});
    const LanePrinter& lane = lanes_.front();
    const std::string take = lines({lane.unpick(), fmt::format("if (!{}) return chunk.decline();", lane.take())});
    if (!route_.exit) return lines({take, push_last(lane), done});
    const std::string report =
        write(fmt::format("and_pass(reading, {})", exit_function()), lane.picked() + "[arrival]", "passed.present");
    return lines({take, fmt::format("if (!Nulls && {}->has_nulls()) return chunk.retry();", lane.state()),
                  with_writer(lane.add_chunk("Nulls", report)), done});
  }

  /// The last row may start a timer or end a batch, so it takes the usual way.
  std::string push_last(const LanePrinter& lane) const {
    const std::string push =
        fmt::format("const At last = {0}[{0}.count - 1];\npush_one_{1}(chunk.times[last], event(last));", lane.picked(),
                    site_.name());
    return only_if(lane.picked() + ".count > 0", lines({lane.count_rows(lane.picked() + ".count - 1"), push}));
  }

  const CStruct& result() const { return site_.program.c.structs.at(route_.exit.value().sink); }
  std::string exit_function() const { return declare_passage(site_.program, route_.exit->passage, route_.exit->sink); }

  std::string with_writer(const std::string& body) const {
    return lines({fmt::format("auto writer = results.writer<{}>({});", result().type, result().constant),
                  "const Time* const times = chunk.times;", body, "results.close(writer);"});
  }

  /// Writes `passed`, which event `event` has caused.
  std::string write(const std::string& passed, const std::string& event, const std::string& wanted) const {
    const Site sink(site_.program, route_.exit->sink);
    const std::string fill = block(fmt::format("[&]({}& result) EPLC_INLINE_LAMBDA", result().type),
                                   fill_result(sink, sink.exprs().with(sink.in_row(), "passed.value")));
    return fmt::format("const auto passed = {};\nwriter.add(times[{}], {}, {});", passed, event, wanted, fill);
  }

  std::string write_events() const {
    const bool filters = route_.exit->passage.filters(site_.graph);
    return lines(
        {fmt::format("const auto pass = [&](At i) EPLC_INLINE_LAMBDA {{ return {}(event(i)); }};", exit_function()),
         filters ? "const Picked picked(chunk.count, pass);" : "const Every picked{chunk.count};", "EPLC_SCALAR_LOOP",
         block("for (At n = 0, count = picked.count; n < count; ++n)",
               lines({filters ? "prefetch(chunk.ahead[2 * n & (kChunkRows - 1)]);" : "prefetch(chunk.ahead[n]);",
                      write("pass(picked[n])", "picked[n]", "true")}))});
  }

  const Site site_;
  const Route& route_;
  std::vector<LanePrinter> lanes_;
};

}  // namespace

void print_columns(Program& program) {
  for (const ir::NodeId id : program.graph.nodes.ids()) {
    if (!std::holds_alternative<ir::Source>(program.graph[id].op) && !takes_chunks(program, id)) continue;
    const Route route = route_of(program, id);
    if (route.exit || !route.lanes.empty()) RoutePrinter(program, id, route).print();
  }
}

}  // namespace eplc::codegen
