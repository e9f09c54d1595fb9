// The queries, each line beside its operators.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "placement/html/views.h"

namespace eplc::placement::html {
namespace {

constexpr std::size_t kLongestShownLine = 1000;

using Chips = std::map<std::uint32_t, Html>;

std::string clipped(std::string_view line) {
  if (line.size() <= kLongestShownLine) return std::string(line);
  std::size_t size = kLongestShownLine;
  while (size > 0 && (line[size] & 0xC0) == 0x80) --size;
  return std::string(line.substr(0, size)) + " …";
}

Html listing(const Page& page, ir::FileId file, Chips chips) {
  const auto size = static_cast<std::uint32_t>(page.sources.text(file).size());
  Html lines;
  for (std::uint32_t at = 0; at < size;) {
    const ir::Span span = page.sources.line_of({file, at, at});
    const std::uint32_t number = page.sources.position(span).line;
    lines += tag("<div id={}><i>{}</i><code>{}</code><span>{}</span></div>\n", line_anchor(file, number), number,
                 clipped(page.sources.text(span)), chips[number]);
    at = std::max(span.end, at) + (page.sources.text(file).compare(span.end, 2, "\r\n") == 0 ? 2 : 1);
  }
  const std::string place = page.sources.cite({file});
  return tag("<h3>{}</h3><div class=listing>\n{}</div>\n", place.substr(0, place.rfind(':')), lines);
}

}  // namespace

Html query_view(const Page& page) {
  std::map<ir::FileId, Chips> files;
  for (const ir::NodeId id : page.graph.nodes.ids()) {
    const Data& op = page.entry(id);
    const ir::Span where = page.graph[id].where;
    files[where.file][page.sources.position(where).line] +=
        tag("<span class='node {}' title='{}'>{} {}</span> ", page.colour(op.at("node")), page.tooltip(id),
            op.value("kind", ""), op.value("id", 0));
  }
  Html legend;
  for (const auto& node : page.chosen.at("nodes").items()) legend += page.badge(node.key()) + text(" ");
  Html all = tag("<p>{}</p>", legend);
  for (auto& [file, chips] : files) all += listing(page, file, std::move(chips));
  return section("queries", "Queries", "", all);
}

}  // namespace eplc::placement::html
