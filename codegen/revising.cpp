#include "codegen/revising.h"

#include <algorithm>

#include "ir/hash.h"

namespace eplc::codegen {
namespace {

/// Whether a window's serials cross a link, where the next node would tell them from others.
bool sends_serials(const ir::Graph& graph) {
  const auto is_sent = [&](ir::ColumnId column) {
    return std::ranges::any_of(graph.nodes, [&](const ir::Node& node) {
      return std::holds_alternative<ir::Send>(node.op) && std::ranges::count(node.output, column) > 0;
    });
  };
  return std::ranges::any_of(graph.nodes, [&](const ir::Node& node) {
    const auto* window = std::get_if<ir::Window>(&node.op);
    return window != nullptr && window->serial && is_sent(*window->serial);
  });
}

class TermsPrinter {
 public:
  explicit TermsPrinter(Program& program) : program_(program), links_(program.options.links) {}

  std::string print() {
    const bool receives = !links_.in.empty();
    const Lines terms{
        fmt::format("/*history_ms=*/{}", links_.history.ms),
        hash_of(join({program_.rows.declarations(), operators_text()})),
        hash_of(keys_text()),
        hash_of(links_text()),
        table("std::int32_t", "keys", key_positions()),
        link_table("downlink", links_.in),
        link_table("uplink", links_.out),
        fmt::format("/*devices=*/{}", links_.devices),
        function(true, "",
                 fmt::format("Gist gist(self.env, /*exact=*/{});\nself.hand_back();\nself.statements(gist);\n"
                             "self.take_over();\nreturn gist.value();",
                             sends_serials(program_.graph))),
        function(links_.is_placed(), "std::uint32_t order", "self.set_order(order);"),
        function(receives, "const link::Step& step, std::uint32_t& forged",
                 "forged = self.inbox.run(self, step);\nreturn self.leave();"),
        function(receives, "const link::Head& head", "self.close_round(head);\nreturn self.leave();"),
        function(receives, "", "self.start_draining();\nreturn self.leave();"),
        function(std::ranges::any_of(links_.in, &LinkEnd::from_firmware),
                 "std::uint32_t sender, View<std::uint8_t> frame, link::StepTap& tap",
                 "return self.transcriber.transcribe(self, sender, frame, tap);")};
    return lines({lines(tables_), block("static constexpr host::revision::Terms terms =", join(terms, ",\n")) + ';',
                  "return host::revision::revising<descriptor, terms>();"});
  }

 private:
  static std::string hash_of(const std::string& text) { return fmt::format("{:#x}U", ir::stable_hash(text)); }

  static std::string function(bool is_needed, const std::string& parameters, const std::string& body) {
    if (!is_needed) return "nullptr";
    return block(fmt::format("[]({})", join({"void* fragment", parameters})),
                 lines({"Fragment& self = *static_cast<Fragment*>(fragment);", body}));
  }

  std::string table(std::string_view type, const std::string& name, const Lines& rows) {
    if (rows.empty()) return "nullptr";
    tables_.push_back(fmt::format("static constexpr {} {}[] = {{{}}};", type, name, join(rows)));
    return name;
  }

  std::string link_table(const std::string& name, const std::vector<LinkEnd>& ends) {
    Lines rows;
    for (const LinkEnd& end : ends) {
      Lines places;
      for (const ir::NodeId place : end.places) places.push_back(std::to_string(ir::index(place)));
      rows.push_back(fmt::format("{{{}, /*progress=*/{}, /*from_firmware=*/{}, /*expected=*/{}, /*devices_each=*/{}}}",
                                 table("std::uint32_t", fmt::format("{}{}_places", name, rows.size() + 1), places),
                                 end.heartbeat, end.from_firmware, end.expected, end.devices_each));
    }
    return table("host::revision::LinkTerms", name + "_terms", rows);
  }

  Lines key_positions() const {
    Lines positions;
    for (const auto& [id, names] : program_.c.structs) {
      const auto* source = std::get_if<ir::Source>(&program_.graph[id].op);
      if (source == nullptr) continue;
      const auto key = links_.history.keys.find(source->name);
      positions.push_back(key != links_.history.keys.end() ? std::to_string(key->second) : "-1");
    }
    return positions;
  }

  std::string operators_text() const {
    Lines all = program_.types;
    for (const ir::NodeId id : program_.graph.nodes.ids()) all.push_back(lines(program_.functions[id]));
    return lines(all);
  }

  std::string keys_text() const {
    std::string text;
    for (const auto& [source, key] : links_.history.keys) text += fmt::format("{} {},", source, key);
    return text;
  }

  std::string links_text() const {
    std::string text;
    for (const auto* ends : {&links_.in, &links_.out}) {
      for (const LinkEnd& end : *ends) text += fmt::format("{:x} {},", end.id, end.senders);
    }
    return text;
  }

  Program& program_;
  const Links& links_;
  Lines tables_;
};

}  // namespace

std::string print_descriptor_return(Program& program) {
  if (!program.options.links.keeps_history()) return "return &descriptor;";
  program.include("gist");
  program.includes.insert("runtime/host/revision/revising.h");
  return TermsPrinter(program).print();
}

}  // namespace eplc::codegen
