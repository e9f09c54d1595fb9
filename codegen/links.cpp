// The two ends of the edges that placement has cut, and what a fragment needs to run them.
#include "codegen/links.h"

#include <algorithm>

#include "codegen/link_coding.h"
#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

/// The most bytes that a record's head and that a number take on a link.
constexpr std::uint64_t kHeadBytes = 16;
constexpr std::uint64_t kNumberBytes = 11;

/// Declares the coder of a channel that carries rows of `type`.
std::string declare_coder(const Site& site, const RowType& type, std::string_view suffix,
                          const placement::Coding& coding = {}) {
  std::string coder = fmt::format("{}_{}", site.name(), suffix);
  site.program.link.members.emplace_back(declare_coder_type(site, type, coding), coder);
  return coder;
}

std::size_t lane_of(const Program& program, const ir::Receive& receive) {
  const std::vector<LinkEnd>& in = program.options.links.in;
  return std::ranges::find(in, receive.link, &LinkEnd::number) - in.begin();
}

/// Defines `take_NAME`, which takes the lane's first record.
void define_receive(const Site& site, std::size_t lane, const std::string& on_row, const std::string& on_end) {
  const RowType& row = site.program.row_of(site.id);
  const auto is_view = [&](ir::ColumnId column) { return ir::is_view(site.graph[column].type); };
  site.program.effects.uses_scratch |= std::ranges::any_of(row.columns, is_view);
  const std::vector<LinkEnd>& in = site.program.options.links.in;
  const std::string coder =
      declare_coder(site, row, "decoder", lane < in.size() ? in[lane].coding : placement::Coding{});
  site.define("void", "take", {},
              fmt::format("inbox[{}].take<{}>(env, {}, {}, {});", lane, row.name, coder,
                          block(fmt::format("[&](Change change, const {}& row)", row.name), on_row),
                          on_end.empty() ? "[](End) {}" : block("[&](End end)", on_end)));
}

class LinkPrinter {
 public:
  explicit LinkPrinter(Program& program)
      : program_(program), links_(program.options.links), code_(program.link), lanes_(links_.in.size()) {}

  std::string print() {
    if (links_.in.empty() && !links_.out) return "";
    if (links_.out) add_uplink(*links_.out);
    if (!links_.in.empty()) add_inbox();
    Lines names;
    for (const auto& [type, name] : code_.members) names.push_back(name);
    functions_.push_back(block("template <class Visit> void links(Visit&& visit)",
                               fmt::format("visit({:#x}U, {});", links_.plan, join(names))));
    return join(functions_, "\n\n");
  }

 private:
  std::string terms(const LinkEnd& end) const { return print_terms(links_.plan, end); }

  void add_uplink(const LinkEnd& out) {
    program_.include("link/sender");
    code_.members.emplace_back(sender_type(out), "uplink");
    code_.init.push_back(
        fmt::format("uplink.start({}, {{/*period=*/{}, /*heartbeat=*/{}}}, env.now, config.uplink, &env);", terms(out),
                    out.batch_ms, out.heartbeat));
    code_.begin_timers = "uplink.begin_step(link::Phase::timers);";
    code_.begin_event = "uplink.begin_step(link::Phase::event);";
    code_.begin_draining = "uplink.begin_draining(env.now);";
    code_.finish = "uplink.finish(env.now);";
    code_.leave = "uplink.flush_if_due(env.now);";
    code_.next_deadline = "earliest(self.deadline(), self.uplink.deadline())";
  }

  /// The clock follows the links: the caller's only says when a frame has waited long enough.
  void add_inbox() {
    program_.include("link/inbox");
    const bool has_local_lane = has_sources(program_.graph);
    lanes_ += has_local_lane ? 1 : 0;
    code_.members.emplace_back(fmt::format("link::Inbox<{}>", lanes_), "inbox");
    for (std::size_t lane = 0; lane < links_.in.size(); ++lane) {
      code_.init.push_back(fmt::format("inbox[{}].start({}, env.now);", lane, terms(links_.in[lane])));
    }
    if (program_.graph.fixed) add_fixed_buffer();
    code_.destroy = "inbox.clear(env);";
    code_.advance = links_.out ? "if (now >= self.uplink.deadline()) self.uplink.flush(self.env.now, now);" : "";
    code_.next_deadline = links_.out ? "self.uplink.deadline()" : "kNever";
    code_.end_input = "";
    if (has_local_lane) add_local_lane();
    add_dispatch();
    functions_.push_back(block(
        "void open_step(const link::Head& head)",
        lines({"begin_step();", links_.out ? "uplink.begin_step(head.phase);\nuplink.set_order(head.order);" : ""})));
    functions_.push_back(block("void end_input()", "finish(env.draining);"));
  }

  void add_fixed_buffer() {
    std::uint64_t step = 2 * kHeadBytes;
    for (const ir::Node& node : program_.graph.nodes) {
      if (!std::holds_alternative<ir::Receive>(node.op)) continue;
      step += std::max(node.capacity.delivery, 1U) * (kHeadBytes + (kNumberBytes * node.output.size()));
    }
    const std::string size = fmt::format("link::FrameReader::buffer_bytes({}, {})", links_.in.front().frame_bytes,
                                         step + program_.graph.fixed->scratch);
    program_.members.push_back({fmt::format("Buffer<std::uint8_t, {}>", size), "inbox_bytes", {}, {}, false});
    code_.init.emplace_back("inbox[0].use(&inbox_bytes[0], inbox_bytes.capacity());");
  }

  void add_local_lane() {
    program_.include("link/local_lane");
    std::uint32_t channels = 0;
    for (const ir::NodeId id : program_.graph.nodes.ids()) {
      if (!std::holds_alternative<ir::Source>(program_.graph[id].op)) continue;
      const Site site(program_, id);
      code_.pushes[id] =
          fmt::format("local.push(time, {}, {}, row);", channels, declare_coder(site, program_.row_of(id), "encoder"));
      define_receive(site, lanes_ - 1, site.call("on", {"row"}) + ';', "");
      local_channels_[id] = channels++;
    }
    code_.members.emplace_back(fmt::format("link::LocalLane<{}>", lanes_), "local");
    code_.init.push_back(fmt::format("local.start({}, env, inbox);", terms({.channels = channels, .ordered = true})));
    code_.advance = lines({"self.local.advance(now);", code_.advance});
    code_.end_input = "self.local.finish(drain);";
    code_.leave = lines({"local.flush();\ninbox.run(*this);", code_.leave});
    code_.next_deadline = fmt::format(
        "self.local.deadline({})",
        std::max<std::int64_t>(std::ranges::min(links_.in, {}, &LinkEnd::batch_ms).batch_ms, kShortestPoll));
  }

  void add_dispatch() {
    Lines deliveries;
    Lines places;
    for (const ir::NodeId id : program_.graph.nodes.ids()) {
      const auto* receive = std::get_if<ir::Receive>(&program_.graph[id].op);
      if (receive == nullptr && !local_channels_.contains(id)) continue;
      const std::size_t key = receive != nullptr ? (receive->channel * lanes_) + lane_of(program_, *receive)
                                                 : (local_channels_[id] * lanes_) + lanes_ - 1;
      deliveries.push_back(fmt::format("case {}:\nreturn take_{}();", key, program_.names[id]));
      places.push_back(fmt::format("case {}:\nreturn {};", key, ir::index(id)));
    }
    const std::string choice = lanes_ > 1 ? fmt::format("switch (channel * {} + lane)", lanes_) : "switch (channel)";
    functions_.push_back(
        block("void deliver(std::uint32_t lane, std::uint32_t channel)", block(choice, lines(deliveries))));
    functions_.push_back(block("std::uint32_t place_of(std::uint32_t lane, std::uint32_t channel) const",
                               lines({lanes_ > 1 ? block(choice, lines(places)) : "", "return 0;"})));
  }

  static constexpr std::int64_t kShortestPoll = 100;

  Program& program_;
  const Links& links_;
  LinkCode& code_;
  std::size_t lanes_;
  std::map<ir::NodeId, std::uint32_t> local_channels_;
  Lines functions_;
};

}  // namespace

void print(const Site& site, const ir::Send& send) {
  const RowType& row = site.program.row_of(site.id);
  const std::string on_row = fmt::format("uplink.row(env.now, {}, {}, {}, {});", send.channel,
                                         declare_coder(site, row, "encoder", site.program.options.links.out->coding),
                                         site.change(), site.input().make(row));
  site.handle(on_row, send.shape.single ? "" : fmt::format("uplink.end(env.now, {}, {});", send.channel, site.end()));
}

void print(const Site& site, const ir::Receive& receive) {
  const Exprs exprs = site.exprs().with(site.program.row_of(site.id), "row");
  define_receive(site, lane_of(site.program, receive), site.emit(receive.shape.removes ? "change" : kInsert, exprs),
                 site.emit_end("end"));
}

std::string print_links(Program& program) { return LinkPrinter(program).print(); }

}  // namespace eplc::codegen
