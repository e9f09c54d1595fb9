#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "codegen/device.h"
#include "driver/cli/commands.h"
#include "driver/cli/shared_options.h"
#include "driver/execution.h"
#include "driver/exit.h"
#include "driver/monitor/capture.h"
#include "driver/plan.h"
#include "runtime/core/link/frame.h"
#include "runtime/host/instance.h"
#include "runtime/host/load/mark.h"
#include "runtime/host/services.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

struct DecodeOptions {
  /// The bytes that went one way on a link.
  std::string capture;
  /// With these it prints rows, and without them packets and frames.
  QueryOptions query;
  SystemOptions system;
};

using core::delivery::Kind;

std::optional<core::link::Greeting> greeting_of(host::ByteView frame) {
  core::link::Greeting greeting;
  return core::link::peek_greeting(frame.data, frame.size, greeting) ? std::optional(greeting) : std::nullopt;
}

std::string describe_packet(const host::Packet& packet) {
  switch (packet.kind) {
    case Kind::narrow:
    case Kind::wide:
      return fmt::format("data: {} B at {}", packet.payload.size, packet.offset);
    case Kind::hello:
      return fmt::format("hello: {} in session {:x} on link {:08x} has sent {} B past {}",
                         host::quote(host::text_in(packet.payload)), packet.session,
                         static_cast<std::uint32_t>(packet.link), packet.sent, packet.offset);
    case Kind::answer:
    case Kind::ack:
      return fmt::format("{}: session {:x} is kept up to {}", packet.kind == Kind::ack ? "ack" : "answer",
                         packet.session, packet.offset);
    case Kind::offer:
      return fmt::format("offer: session {:x}", packet.session);
    case Kind::bye:
      return fmt::format("bye: session {:x} ends at {}", packet.session, packet.offset);
    case Kind::advice:
    case Kind::relayed:
      return fmt::format("{}: {} B", packet.kind == Kind::advice ? "advice" : "relayed", packet.payload.size);
    case Kind::unknown:
      break;
  }
  return "a packet of another version";
}

void list_frames(const std::string& capture) {
  const auto print_frame = [](host::ByteView frame) {
    const auto greeting = greeting_of(frame);
    fmt::print(
        "frame: {} B{}\n", frame.size,
        greeting ? fmt::format(", a restart point of link {:08x}, which started at {}", greeting->plan, greeting->start)
                 : "");
  };
  read_capture(capture, [](const host::Packet& packet) { fmt::print("{}\n", describe_packet(packet)); }, print_frame);
}

/// The receiver's graph, with an output in place of all that follows each channel of the link.
ir::Graph channels_as_outputs(const placement::Plan& plan, const placement::Link& link, const ir::Sources& sources) {
  ir::Graph graph = plan.devices[link.to].graph;
  const auto nodes = std::exchange(graph.nodes, {});
  graph.fixed.reset();
  for (const placement::Channel& channel : link.channels) {
    const ir::Node& receive = nodes[channel.receive];
    ir::Sink sink{fmt::format("channel {} ({})", &channel - link.channels.data(), sources.cite(receive.where))};
    std::set<std::string> names;
    for (const ir::ColumnId column : receive.output) {
      std::string name = graph[column].name;
      while (!names.insert(name).second) name += '_';
      sink.fields.push_back({name, column});
    }
    graph.nodes.add({sink, {graph.nodes.add(receive)}, {}, receive.where, receive.statement});
  }
  return graph;
}

/// A fragment that prints what one link carries.
class LinkReader {
 public:
  LinkReader(const Program& program, const placement::Plan& plan, std::uint32_t number, core::Time start)
      : descriptor_(load(program, plan, number)),
        printer_(host::outputs_of(descriptor_), {}, STDOUT_FILENO),
        instance_(descriptor_, start, printer_, host::services()) {}

  bool take(host::ByteView frame) {
    const eplc_status status = descriptor_.links->receive(instance_.fragment(), 0, frame.data, frame.size);
    printer_.flush();
    return status == EPLC_OK;
  }

 private:
  static const core::Descriptor& load(const Program& program, const placement::Plan& plan, std::uint32_t number) {
    const placement::Link& link = plan.links[number];
    codegen::Links links = codegen::links_of(plan, link.to);
    std::erase_if(links.in, [&](const codegen::LinkEnd& end) { return end.number != number; });
    codegen::LinkEnd& end = links.in.front();
    std::tie(end.first_sender, end.senders, end.expected) = std::tuple(0, 1, 1);
    const ir::Graph graph = channels_as_outputs(plan, link, program.sources);
    return load_fragment(
        program, "eplc_link",
        codegen::print_fragment(graph, program.sources, {"eplc_link", {links.in, {}, 1, links.devices}}));
  }

  const core::Descriptor& descriptor_;
  host::Printer printer_;
  host::Instance instance_;
};

/// A frame of 11 bytes has no room for the link's id, and then the first link whose check it passes is the one.
void open_reader(const Program& program, const placement::Plan& plan, host::ByteView frame,
                 std::optional<LinkReader>& reader) {
  const auto greeting = greeting_of(frame);
  for (std::uint32_t number = 0; greeting && number < plan.links.size(); ++number) {
    const placement::Link& link = plan.links[number];
    if (link.channels.empty() || (greeting->plan != 0 && greeting->plan != static_cast<std::uint32_t>(link.id)))
      continue;
    if (reader.emplace(program, plan, number, greeting->start).take(frame)) return;
    reader.reset();
  }
}

void decode(const DecodeOptions& options) {
  if (options.query.files.empty() != options.system.file.empty())
    throw Failure(Exit::usage, "to see rows, give both the queries and --system");
  if (options.query.files.empty()) return list_frames(options.capture);
  Program program = load_program(options.query);
  const placement::Plan plan = plan_program(program, options.system, {.reports = false});
  std::optional<LinkReader> reader;
  std::uint64_t unread = 0;
  const auto take = [&](host::ByteView frame) {
    if (frame.size > 0 && frame[0] == host::kShedNote) return;
    if (reader) return void(unread += reader->take(frame) ? 0 : 1);
    open_reader(program, plan, frame, reader);
    unread += reader ? 0 : 1;
  };
  read_capture(options.capture, [](const host::Packet&) {}, take);
  if (!reader)
    throw Failure(Exit::fault,
                  "no frame of the capture begins a link of this plan; give the queries, system and --place that it "
                  "was compiled with");
  if (unread > 0) fmt::print(stderr, "eplc: warning: {} frames were damaged, or came after a gap\n", unread);
}

}  // namespace

Command decode_command() {
  Command command{"decode",
                  "Print a captured link: its frames or, given its plan, its rows",
                  {"eplc decode link.bin", "eplc decode link.bin steps.epl --system wrist.json"}};
  auto& options = command.runs<DecodeOptions>(decode);
  command.text("capture", "FILE", "The bytes that went one way; - is standard input", options.capture).required();
  add_queries(command, options.query);
  add_system(command, options.system);
  return command;
}

}  // namespace eplc::driver
