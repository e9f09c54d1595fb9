// The part of the C interface that moves frames.
#include <algorithm>

#include "codegen/column_links.h"
#include "codegen/links.h"

namespace eplc::codegen {
namespace {

class LinkInterface {
 public:
  explicit LinkInterface(const Program& program)
      : program_(program), name_(program.options.name), links_(program.options.links) {
    // Its descriptor has them, from the fragment around it.
    if (links_.keeps_history()) return;
    if (!links_.in.empty()) add_receiving();
    if (is_open_ended(links_)) add_many_senders();
    if (!links_.out.empty()) add_sending();
    if (links_.anchors > 0) add_anchors();
    add_column_functions(links_, [this](const auto&... parts) { add(parts...); });
    if (orders_events()) {
      add("Numbers the next events among those of their millisecond on all nodes, for the node that merges them.",
          "void", "set_order", {"uint32_t order"},
          links_.in.empty() ? "self.set_order(order);" : "self.local.set_order(order);");
    }
  }

  const std::vector<CFunction>& functions() const { return functions_; }

  /// Its entry in the descriptor.
  std::string entry(std::string_view verb) const {
    return verbs_.contains(verb) ? fmt::format("Erased<{}_{}>::call", name_, verb) : "nullptr";
  }

 private:
  bool orders_events() const {
    const bool merged = !links_.in.empty() || links_.count > 1 || std::ranges::any_of(links_.out, &LinkEnd::ordered);
    return merged && has_sources(program_.graph);
  }

  void add(std::string comment, std::string_view result, std::string_view verb, const Lines& parameters,
           const std::string& body, bool reads_only = false) {
    verbs_.insert(verb);
    functions_.push_back(c_function(program_, std::move(comment), result, fmt::format("{}_{}", name_, verb), parameters,
                                    body, reads_only));
  }

  std::string refuse_strangers() const {
    return fmt::format("if (sender >= {}) return EPLC_CORRUPT;", links_.senders());
  }

  void add_receiving() {
    Lines senders;
    for (const LinkEnd& in : links_.in) {
      senders.push_back(in.senders == 1 ? fmt::format("{} is {}", in.first_sender, in.peer)
                                        : fmt::format("{} to {} are the devices of {}", in.first_sender,
                                                      in.first_sender + in.senders - 1, in.peer));
    }
    add(fmt::format("Takes a frame; sender {}. A frame that is refused changes nothing, and the right one may follow.",
                    join(senders)),
        "eplc_status", "receive", {"uint32_t sender", "const uint8_t* frame", "size_t size"},
        lines({refuse_strangers(), "self.inbox.receive(self, sender, frame, size);\nreturn self.leave();"}));
    add("Whether all that has come from this sender has run, and its input has not ended.", "bool", "awaits",
        {"uint32_t sender"}, fmt::format("return sender < {} && self.inbox.awaits(sender);", links_.senders()));
    add("Whether every input has ended, and all of it has run.", "bool", "ended", {}, "return self.inbox.ended();",
        true);
  }

  void add_many_senders() {
    add("Stops waiting for senders that lag too far behind `now`. Call it about once a second, after `receive`.",
        "eplc_status", "wall_clock", {"int64_t now"}, "self.inbox.set_wall_clock(self, now);\nreturn self.leave();");
    add("How many senders of its nth incoming link report to this device, if not an even share.", "void", "expect",
        {"uint32_t link", "uint32_t senders"},
        fmt::format("if (link < {}) self.inbox.expect(link, senders);", links_.in.size()));
    add("From now on, refuses the rows of this sender that have another device key.", "eplc_status", "identify",
        {"uint32_t sender", "const char* key", "size_t size"},
        lines({refuse_strangers(),
               "return self.inbox.identify(self.env, sender, {key, static_cast<uint32_t>(size)}) ? EPLC_OK : "
               "EPLC_NO_ROOM;"}));
    add("The pointer stays valid. In `on_results`, it tells of those results.", "const eplc_coverage*", "coverage", {},
        "return &self.inbox.coverage();", true);
  }

  void add_sending() {
    Lines peers;
    Lines limits;
    for (std::size_t n = 0; n < links_.out.size(); ++n) {
      peers.push_back(links_.out[n].peer);
      limits.push_back(fmt::format("self.{}.limit_frames(bytes)", uplink_name(n)));
    }
    add(fmt::format("Gives `on_frame` what is waiting for {}, before it is due.", join(peers, ", then ")), "void",
        "flush", {}, for_uplinks(links_, "self.{0}.flush(self.env.now, self.env.now);"));
    add("Gives `on_frame` what is waiting, and makes the next frame one that can be read after a gap.", "void",
        "restart", {}, for_uplinks(links_, "self.{0}.restart();"));
    add(fmt::format("From now on no frame is larger than `bytes`, nor ever than {}. False, with no change, below 6.",
                    std::ranges::max(links_.out, {}, &LinkEnd::frame_bytes).frame_bytes),
        "bool", "limit_frames", {"size_t bytes"}, fmt::format("return {};", join(limits, " && ")));
  }

  void add_anchors() {
    add(fmt::format("When the fleet's nth batch window began, or EPLC_NEVER; n is below {}.", links_.anchors),
        "int64_t", "anchor", {"uint32_t n"}, fmt::format("return n < {} ? self.anchors[n] : kNever;", links_.anchors),
        true);
    add("Takes that from the next node. Until then each row is sent, and from then on one for each batch and group.",
        "void", "set_anchor", {"uint32_t n", "int64_t time"},
        fmt::format("if (n < {}) self.anchors[n] = time;", links_.anchors));
  }

  const Program& program_;
  const std::string& name_;
  const Links& links_;
  std::vector<CFunction> functions_;
  std::set<std::string_view> verbs_;
};

/// For each input, the position of its device key among its fields.
Lines device_key_positions(const Program& program) {
  const Links& links = program.options.links;
  Lines positions;
  for (const auto& [id, names] : program.c.structs) {
    const auto* source = std::get_if<ir::Source>(&program.graph[id].op);
    if (source == nullptr || links.count == 1) continue;
    const auto key = links.device_keys.find(source->name);
    const auto field = key == links.device_keys.end()
                           ? source->fields.end()
                           : std::ranges::find(source->fields, key->second, &ir::Field::column);
    positions.push_back(std::to_string(field == source->fields.end() ? -1 : field - source->fields.begin()));
  }
  return positions;
}

std::string seams_entry(const Program& program) {
  const Links& links = program.options.links;
  if (program.graph.fixed || links.keeps_history()) return "nullptr";
  const bool merges = !links.in.empty() && !receives_columns(links);
  return fmt::format("&link::Seams<Fragment, /*Merges=*/{}, /*HasLocalLane=*/{}>::kInfo", merges,
                     merges && has_sources(program.graph));
}

}  // namespace

std::vector<CFunction> print_link_interface(const Program& program) { return LinkInterface(program).functions(); }

std::string print_link_info(const Program& program) {
  const Links& links = program.options.links;
  if (!links.is_placed()) return "";
  Lines tables;
  const auto table = [&](std::string_view type, std::string name, const Lines& rows) {
    if (!rows.empty()) tables.push_back(fmt::format("static constexpr {} {}[] = {{{}}};", type, name, join(rows)));
    return rows.empty() ? "nullptr" : name;
  };
  Lines downlinks;
  Lines uplinks;
  for (const LinkEnd& in : links.in) {
    downlinks.push_back(
        fmt::format("{{{}, {}, {}, {}, {:#x}U}}", quoted(in.peer), in.first_sender, in.senders, in.patience_ms, in.id));
  }
  for (const LinkEnd& out : links.out)
    uplinks.push_back(fmt::format("{{{}, {}, {:#x}U}}", quoted(out.peer), out.batch_ms, out.id));
  const LinkInterface interface(program);
  const auto entries_of = [&](std::initializer_list<std::string_view> verbs) {
    Lines all;
    for (const std::string_view verb : verbs) all.push_back(interface.entry(verb));
    return join(all);
  };
  const Lines entries{entries_of({"receive", "awaits", "ended", "flush", "set_order", "restart"}),
                      table("DownlinkInfo", "downlinks", downlinks),
                      std::to_string(downlinks.size()),
                      table("UplinkInfo", "uplinks", uplinks),
                      std::to_string(uplinks.size()),
                      table("std::int32_t", "device_keys", device_key_positions(program)),
                      entries_of({"wall_clock", "expect", "identify", "coverage"}),
                      std::to_string(links.anchors),
                      entries_of({"anchor", "set_anchor"}),
                      links.count > 1
                          ? "[](const void* fragment) { return &static_cast<const Fragment*>(fragment)->turn; }"
                          : "nullptr",
                      entries_of({"advice_for", "advise"}),
                      seams_entry(program)};
  return lines({lines(tables), fmt::format("static constexpr LinkInfo links = {{{}}};", join(entries))});
}

}  // namespace eplc::codegen
