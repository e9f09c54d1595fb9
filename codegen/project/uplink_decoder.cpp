#include "codegen/project/uplink_decoder.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "codegen/device.h"
#include "codegen/project/templates.h"
#include "codegen/text.h"

namespace eplc::codegen {
namespace {

using Json = nlohmann::ordered_json;

Json describe_field(const ir::Graph& graph, ir::ColumnId column, const placement::Coding& coding, Namer& namer) {
  const ir::Type type = graph[column].type;
  Json field{{"name", namer.claim(graph[column].name)}, {"type", ir::to_string(ir::element_of(type))}};
  if (type.list) field["list"] = true;
  const auto hint = std::ranges::find(coding.hints, column, &placement::ColumnHint::column);
  if (hint == coding.hints.end()) return field;
  if (hint->scale > 0) field["scale"] = hint->scale;
  if (hint->max_error > 0) field["maxError"] = hint->max_error;
  if (hint->max_share > 0) field["maxShare"] = hint->max_share;
  if (hint->least < hint->most) field.update({{"least", hint->least}, {"most", hint->most}});
  return field;
}

/// That of the stream or statement which the rows come from.
std::string channel_name(const ir::Graph& graph, const ir::Node& send) {
  const ir::Node& from = graph[send.inputs.front()];
  if (const auto* source = std::get_if<ir::Source>(&from.op)) return source->name;
  if (const auto* stream = std::get_if<ir::Stream>(&from.op)) return stream->name;
  const std::string& name = graph.statements[from.statement].name;
  return name.empty() ? fmt::format("channel{}", std::get<ir::Send>(send.op).channel) : name;
}

/// As `link::Chain::start` lays it out, after the version.
std::vector<std::uint8_t> checksum_seed(const LinkEnd& end) {
  std::vector<std::uint8_t> seed;
  for (int shift = 0; shift < 64; shift += 8) seed.push_back(static_cast<std::uint8_t>(end.id >> shift));
  for (int shift = 0; shift < 32; shift += 8) seed.push_back(static_cast<std::uint8_t>(end.number >> shift));
  return seed;
}

std::string describe_link(const ir::Graph& graph, const placement::Link& link, const LinkEnd& end) {
  Lines channels;
  for (const placement::Channel& channel : link.channels) {
    Namer namer;
    Json fields = Json::array();
    for (const ir::ColumnId column : graph[channel.send].output)
      fields.push_back(describe_field(graph, column, end.coding, namer));
    const Json described{{"name", channel_name(graph, graph[channel.send])}, {"fields", fields}};
    channels.push_back(described.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace));
  }
  return fmt::format("{{\n  seed: [{}],\n  checkBytes: {},\n  ordered: {},\n  channels: [\n    {}\n  ]\n}}",
                     fmt::join(checksum_seed(end), ", "), end.coding.check_bytes, end.ordered,
                     join(channels, ",\n    "));
}

}  // namespace

void add_uplink_decoders(Project& project, const placement::Plan& plan, std::size_t device) {
  std::vector<LinkEnd> ends = links_of(plan, device).out;
  std::erase_if(ends, [](const LinkEnd& end) {
    return end.coding.codec != placement::Codec::plain || end.coding.columns || end.tells_silence;
  });
  for (const LinkEnd& end : ends) {
    Files words = project.words;
    words["LINK"] = describe_link(plan.devices[device].graph, plan.links[end.number], end);
    project.files[ends.size() == 1 ? "decodeUplink.js" : "decodeUplink_" + end.peer + ".js"] =
        fill_template("lorawan/decodeUplink.js", words);
  }
}

}  // namespace eplc::codegen
