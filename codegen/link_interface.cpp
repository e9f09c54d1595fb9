// The part of the C interface that moves frames.
#include "codegen/links.h"

namespace eplc::codegen {
namespace {

class LinkInterface {
 public:
  explicit LinkInterface(const Program& program)
      : program_(program), name_(program.options.name), links_(program.options.links) {}

  std::vector<CFunction> print() {
    if (!links_.in.empty()) add_receiving();
    if (links_.out) add_sending();
    if (orders_events(program_)) {
      add("Numbers the next events among those of their millisecond on all nodes, for the node that merges them.",
          "void", "set_order", {"uint32_t order"},
          fmt::format("self.{}.set_order(order);", links_.in.empty() ? "uplink" : "local"));
    }
    return functions_;
  }

  static bool orders_events(const Program& program) {
    const Links& links = program.options.links;
    return has_sources(program.graph) && (!links.in.empty() || (links.out && links.out->ordered));
  }

 private:
  void add(std::string comment, std::string_view result, std::string_view verb, const Lines& parameters,
           const std::string& body, bool reads_only = false) {
    functions_.push_back(c_function(program_, std::move(comment), result, fmt::format("{}_{}", name_, verb), parameters,
                                    body, reads_only));
  }

  void add_receiving() {
    Lines senders;
    for (const LinkEnd& in : links_.in) senders.push_back(fmt::format("{} is {}", senders.size(), in.peer));
    add(fmt::format("Takes a frame; sender {}. A frame that is refused changes nothing, and the right one may follow.",
                    join(senders)),
        "eplc_status", "receive", {"uint32_t sender", "const uint8_t* frame", "size_t size"},
        fmt::format("if (sender >= {}) return EPLC_CORRUPT;\nself.inbox.receive(self.env, self, sender, frame, "
                    "size);\nreturn self.leave();",
                    links_.in.size()));
    add("Whether all that has come from this sender has run, and its input has not ended.", "bool", "awaits",
        {"uint32_t sender"}, "return self.inbox.awaits(sender);");
    add("Whether every input has ended, and all of it has run.", "bool", "ended", {}, "return self.inbox.ended();",
        true);
  }

  void add_sending() {
    add(fmt::format("Gives `uplink.on_frame` what is waiting for {}, before it is due.", links_.out->peer), "void",
        "flush", {}, "self.uplink.flush(self.env.now, self.env.now);");
    add("Gives `uplink.on_frame` what is waiting, and makes the next frame one that can be read after a gap.", "void",
        "restart", {}, "self.uplink.restart();");
    add(fmt::format("From now on no frame is larger than `bytes`, nor ever than {}. False, with no change, below 6.",
                    links_.out->frame_bytes),
        "bool", "limit_frames", {"size_t bytes"}, "return self.uplink.limit_frames(bytes);");
  }

  const Program& program_;
  const std::string& name_;
  const Links& links_;
  std::vector<CFunction> functions_;
};

}  // namespace

std::vector<CFunction> print_link_interface(const Program& program) { return LinkInterface(program).print(); }

std::string print_link_info(const Program& program) {
  const auto& [plan, in, out] = program.options.links;
  if (in.empty() && !out) return "";
  const auto entry = [&](bool exists, std::string_view verb) {
    return exists ? fmt::format("Erased<{}_{}>::call", program.options.name, verb) : "nullptr";
  };
  Lines senders;
  for (const LinkEnd& end : in) senders.push_back(quoted(end.peer));
  const Lines entries{in.empty() ? "nullptr" : "senders",
                      std::to_string(in.size()),
                      out ? quoted(out->peer) : "nullptr",
                      std::to_string(out ? out->batch_ms : 0),
                      entry(!in.empty(), "receive"),
                      entry(!in.empty(), "awaits"),
                      entry(!in.empty(), "ended"),
                      entry(out.has_value(), "flush"),
                      entry(LinkInterface::orders_events(program), "set_order"),
                      entry(out.has_value(), "restart")};
  return lines({in.empty() ? "" : fmt::format("static constexpr const char* senders[] = {{{}}};", join(senders)),
                fmt::format("static constexpr LinkInfo links = {{{}}};", join(entries))});
}

}  // namespace eplc::codegen
