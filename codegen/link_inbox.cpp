// The receiving ends of the edges that placement has cut, and the inbox that merges them.
#include <algorithm>

#include "codegen/column_links.h"
#include "codegen/link_coding.h"
#include "codegen/links.h"
#include "codegen/operators/printers.h"
#include "ir/hash.h"

namespace eplc::codegen {
namespace {

/// The most bytes that a record's head and that a number take on a link.
constexpr std::uint64_t kHeadBytes = 16;
constexpr std::uint64_t kNumberBytes = 11;
constexpr std::int64_t kShortestPoll = 100;

std::size_t port_of(const Program& program, const ir::Receive& receive) {
  const std::vector<LinkEnd>& in = program.options.links.in;
  return std::ranges::find(in, receive.link, &LinkEnd::number) - in.begin();
}

/// `end` is the link that it serves; null, or the lane of the node's own events, for none.
void declare_for_inbox(Program& program, std::string type, std::string name, const LinkEnd* end = nullptr) {
  const Links& links = program.options.links;
  LinkMember& member = program.link.members.emplace_back(LinkMember{std::move(type), std::move(name), inbox_id(links)});
  for (std::size_t port = 0; end != nullptr && port < links.in.size(); ++port) {
    if (links.in[port].first_sender == end->first_sender) member.port = port;
  }
}

std::string decoders_type(std::string_view coder, const LinkEnd& end) {
  return fmt::format("link::Decoders<{}, {}>", coder, end.senders > 1 ? "kGrowing" : "1");
}

/// Defines `take_NAME`, which takes the first record of the lane whose turn it is. A link of steps has no `coder`.
void define_take(const Site& site, std::string_view coder, const LinkEnd& end, bool timeless, const std::string& on_row,
                 const std::string& on_end) {
  const RowType& row = site.program.row_of(site.id);
  const auto is_view = [&](ir::ColumnId column) { return ir::is_view(site.graph[column].type); };
  site.program.effects.uses_scratch |= std::ranges::any_of(row.columns, is_view);
  const std::string decoders = site.name() + "_decoders";
  if (!coder.empty()) declare_for_inbox(site.program, decoders_type(coder, end), decoders, &end);
  const bool of_steps = site.program.options.links.keeps_history();
  const std::string transcribe =
      fmt::format("if (transcriber.is_at_work()) return transcriber.take<{}>(env, {});", row.name, decoders);
  const Lines arguments{"env", of_steps ? "" : fmt::format("{}, /*timeless=*/{}", decoders, timeless),
                        block(fmt::format("[&](Change change, const {}& row)", row.name), on_row),
                        on_end.empty() ? "[](End) {}" : block("[&](End end)", on_end)};
  site.define("void", "take", {},
              lines({of_steps && !coder.empty() ? transcribe : "",
                     fmt::format("inbox.take<{}>({});", row.name, join(arguments))}));
}

/// Defines `release_NAME`, and gives what holds a row and an end back for it.
std::pair<std::string, std::string> define_gathering(const Site& site, const LinkEnd& end,
                                                     const ir::Gathering& gathering, const std::string& on_row,
                                                     const std::string& on_end) {
  site.program.include("link/gather");
  const RowType& row = site.program.row_of(site.id);
  const std::string gather = site.name() + "_gather";
  const std::string rank = "row." + row.field(gathering.rank);
  declare_for_inbox(site.program, fmt::format("link::Gather<{}>", row.name), gather, &end);
  site.define("void", "release", {},
              fmt::format("{}.release(env, /*together=*/{}, {}, {});", gather, gathering.together,
                          block(fmt::format("[&](Change change, const {}& row)", row.name),
                                lines({fmt::format("turn.rank = {}.value;", rank), on_row})),
                          block("[&](End end)", on_end)));
  return {fmt::format("if (inbox.is_in_round()) return {}.add(env, change, row, {});", gather, rank),
          on_end.empty() ? "" : fmt::format("if (inbox.is_in_round()) return {}.end();", gather)};
}

class InboxPrinter {
 public:
  explicit InboxPrinter(Program& program)
      : program_(program), links_(program.options.links), code_(program.link), ports_(links_.in) {}

  Lines print() {
    Lines functions = links_.keeps_history() ? print_step_inbox() : print_frame_inbox();
    functions.push_back(block("void open_step(const link::Head& head)",
                              lines({"begin_step();", for_uplinks(links_, "{0}.begin_step(head.phase);"),
                                     takes_turns(program_) ? "turn.of_timers = head.phase == link::Phase::timers;" : "",
                                     "set_order(head.order);"})));
    functions.push_back(block("void start_draining()", "set_order(link::kReleaseOrder);\nbegin_draining();"));
    functions.push_back(block("void end_input()", "finish(env.draining);"));
    return functions;
  }

 private:
  /// The clock follows the links: the caller's only says when a frame has waited long enough.
  Lines print_frame_inbox() {
    code_.advance = for_uplinks(links_, "if (now >= self.{0}.deadline()) self.{0}.flush(self.env.now, now);");
    code_.end_input = "";
    return receives_columns(links_) ? print_column_inbox(program_) : print_merging_inbox();
  }

  /// The host merges the steps of the links with the node's own events, and moves the clock.
  Lines print_step_inbox() {
    program_.include("link/steps");
    declare_for_inbox(program_, "link::StepInbox", "inbox");
    if (std::ranges::any_of(links_.in, &LinkEnd::from_firmware)) {
      program_.include("link/transcriber");
      declare_for_inbox(program_, fmt::format("link::Transcriber<{}>", links_.in.size()), "transcriber");
      for (const LinkEnd& in : links_.in) connect(in, "transcriber");
    }
    return {dispatch().front(), close_round()};
  }

  Lines print_merging_inbox() {
    program_.include("link/inbox");
    code_.advance = only_if("!self.inbox.is_amid_round()", code_.advance);
    code_.leave = only_if("!inbox.is_amid_round()", code_.leave);
    for (const LinkEnd& in : links_.in) connect(in);
    if (has_sources(program_.graph)) add_local_lane();
    declare_for_inbox(program_,
                      fmt::format("link::Inbox<{}, {}{}>", ports_.size(),
                                  is_open_ended(links_) ? "kGrowing" : std::to_string(ports_.size()),
                                  program_.graph.fixed ? "" : ", /*Stops=*/true"),
                      "inbox");
    if (program_.graph.fixed) add_fixed_buffer();
    if (links_.devices > 0) code_.init.push_back(fmt::format("inbox.coverage().devices = {};", links_.devices));
    Lines functions = dispatch();
    functions.push_back(fmt::format("static constexpr bool kSends = {};", !links_.out.empty()));
    functions.push_back(close_round());
    if (is_open_ended(links_)) functions.push_back(cover());
    return functions;
  }

  void connect(const LinkEnd& end, std::string_view member = "inbox") {
    code_.init.push_back(
        fmt::format("{}.senders().connect(env, {}, {{{}, /*first_sender=*/{}, /*senders=*/{}, /*expected=*/{}, "
                    "/*devices_each=*/{}, /*patience=*/{}}});",
                    member, connected_++, print_terms(end.id, end, true), end.first_sender, end.senders, end.expected,
                    end.devices_each, end.patience_ms));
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
    code_.init.emplace_back("inbox.senders().use(&inbox_bytes[0], inbox_bytes.capacity());");
  }

  /// A change of a loaded table that has no time of its own runs between two steps, and waits for no sender.
  static std::string at_once(const Site& site) {
    return block("if (time == INT64_MIN)", lines({"open_step({env.now, 0, 0, link::Kind::insert, link::Phase::event});",
                                                  site.call("on", {"row"}) + ';', "return run_cascade();"}));
  }

  void add_local_lane() {
    program_.include("link/local_lane");
    LinkEnd local{.ordered = true, .first_sender = links_.senders()};
    for (const ir::NodeId id : program_.graph.nodes.ids()) {
      if (!std::holds_alternative<ir::Source>(program_.graph[id].op)) continue;
      const Site site(program_, id);
      const std::string coder = declare_coder_type(site, program_.row_of(id), local.coding);
      declare_for_inbox(program_, coder, site.name() + "_encoder");
      code_.pushes[id] = fmt::format("local.push(time, {}, {}_encoder, row);", local.channels, site.name());
      if (std::get<ir::Source>(program_.graph[id].op).loading)
        code_.pushes[id] = lines({at_once(site), code_.pushes[id]});
      define_take(site, coder, local, false, site.call("on", {"row"}) + ';', "");
      local_channels_[id] = local.channels++;
    }
    connect(ports_.emplace_back(local));
    declare_for_inbox(program_, "link::LocalLane", "local");
    code_.init.push_back(
        fmt::format("local.start({}, env, inbox, /*sender=*/{});", print_terms(local.id, local), local.first_sender));
    code_.advance = lines({"self.local.advance(now);", code_.advance});
    code_.end_input = "self.local.finish(drain);";
    code_.leave = lines({"local.flush();\ninbox.run(*this);", code_.leave});
    code_.next_deadline =
        fmt::format("self.local.deadline({})",
                    std::max(std::ranges::min(links_.in, {}, &LinkEnd::batch_ms).batch_ms, kShortestPoll));
  }

  Lines dispatch() {
    Lines deliveries;
    Lines places;
    const auto label = [&](std::size_t port, std::uint32_t channel) { return (channel * ports_.size()) + port; };
    for (const ir::NodeId id : program_.graph.nodes.ids()) {
      const auto* receive = std::get_if<ir::Receive>(&program_.graph[id].op);
      if (receive == nullptr && !local_channels_.contains(id)) continue;
      const std::size_t key = receive != nullptr ? label(port_of(program_, *receive), receive->channel)
                                                 : label(ports_.size() - 1, local_channels_[id]);
      deliveries.push_back(fmt::format("case {}:\nreturn take_{}();", key, program_.names[id]));
      places.push_back(fmt::format("case {}:\nreturn {};", key, ir::index(id)));
    }
    for (std::size_t port = 0; port < ports_.size(); ++port) {
      if (ports_[port].tells_silence)
        deliveries.push_back(fmt::format("case {}:\n{}", label(port, ports_[port].channels - 1), take_silence(port)));
    }
    const std::string choice =
        ports_.size() > 1 ? fmt::format("switch (channel * {} + port)", ports_.size()) : "switch (channel)";
    return {block("void deliver(std::uint32_t port, std::uint32_t channel)", block(choice, lines(deliveries))),
            block("std::uint32_t place_of(std::uint32_t port, std::uint32_t channel) const",
                  lines({ports_.size() > 1 ? block(choice, lines(places)) : "", "return 0;"}))};
  }

  std::string take_silence(std::size_t port) {
    program_.include("link/plain_column");
    const std::string decoders = fmt::format("silence_decoders{}", port + 1);
    declare_for_inbox(program_, decoders_type(kSilenceCoder, ports_[port]), decoders, &ports_[port]);
    return fmt::format("return inbox.take_silence(env, {});", decoders);
  }

  std::string close_round() const {
    Lines releases;
    for (const ir::NodeId id : program_.graph.nodes.ids()) {
      const auto* receive = std::get_if<ir::Receive>(&program_.graph[id].op);
      if (receive != nullptr && receive->gathering)
        releases.push_back(fmt::format("release_{}();", program_.names[id]));
    }
    return block("void close_round(const link::Head& head)",
                 releases.empty() ? "" : lines({"open_step(head);", lines(releases), "run_cascade();"}));
  }

  /// The results so far go out under the coverage that they had.
  std::string cover() const {
    Lines body{"results.flush(env);"};
    for (std::size_t n = 0; n < links_.out.size(); ++n) {
      if (!links_.out[n].tells_silence) continue;
      body.push_back(fmt::format(
          "{0}.begin_step(link::Phase::event);\n{0}.set_order(0);\n{0}.row(env.now, {1}, {0}_silence, Change::insert, "
          "Single<Int>{{static_cast<std::int32_t>(silent)}});",
          uplink_name(n), links_.out[n].channels - 1));
    }
    return block("void cover(std::uint32_t silent)", lines(body));
  }

  Program& program_;
  const Links& links_;
  LinkCode& code_;
  /// The incoming links, and then that of its own sources.
  std::vector<LinkEnd> ports_;
  std::size_t connected_ = 0;
  std::map<ir::NodeId, std::uint32_t> local_channels_;
};

}  // namespace

void print(const Site& site, const ir::Receive& receive) {
  if (receives_columns(site.program.options.links)) return print_column_receive(site, receive);
  const LinkEnd& end = site.program.options.links.in.at(port_of(site.program, receive));
  const RowType& row = site.program.row_of(site.id);
  const std::string on_row = site.emit(receive.shape.removes ? "change" : kInsert, site.exprs().with(row, "row"));
  const std::string on_end = site.emit_end("end");
  const auto [hold_row, hold_end] = receive.gathering ? define_gathering(site, end, *receive.gathering, on_row, on_end)
                                                      : std::pair<std::string, std::string>();
  const std::string vouch =
      receive.device_key ? fmt::format("if (!inbox.vouches(row.{})) return;", row.field(*receive.device_key)) : "";
  const bool is_coded = end.from_firmware || !site.program.options.links.keeps_history();
  define_take(site, is_coded ? declare_coder_type(site, row, end.coding) : "", end, receive.timeless,
              lines({vouch, hold_row, on_row}), lines({hold_end, on_end}));
}

std::uint64_t inbox_id(const Links& links) {
  std::string ids = "inbox";
  for (const LinkEnd& in : links.in) ids += fmt::format(" {:x}", in.id);
  return ir::stable_hash(ids);
}

Lines print_inbox(Program& program) { return InboxPrinter(program).print(); }

}  // namespace eplc::codegen
