// The placed graph: a band for each node, with boxes and edges, or for a large graph a tile for each operator.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "ir/analysis.h"
#include "placement/html/views.h"

namespace eplc::placement::html {
namespace {

using ir::NodeId;

constexpr std::size_t kMostBoxes = 80;
constexpr int kColumns = 8;
constexpr int kBoxWidth = 108;
constexpr int kBoxHeight = 54;
constexpr int kStepX = kBoxWidth + 22;
constexpr int kStepY = kBoxHeight + 32;
constexpr int kBandHead = 32;
/// Above a box, for the names of the inputs that no line leads from.
constexpr int kPortHeight = 14;
constexpr int kMargin = 16;
constexpr int kLinkHeight = 24;
constexpr int kGraphWidth = (kColumns * kStepX) - 22 + (2 * kMargin);

std::vector<NodeId> operators_on(const Page& page, const std::string& node) {
  std::vector<NodeId> ids;
  for (const NodeId id : page.graph.nodes.ids()) {
    if (page.entry(id).at("node") == node) ids.push_back(id);
  }
  return ids;
}

std::vector<std::string> links_from(const Page& page, const std::string& node) {
  std::vector<std::string> labels;
  for (const Data& link : page.chosen.at("links")) {
    if (link.at("from") == node)
      labels.push_back(fmt::format("↓ to {}: {}", link.value("to", ""), describe_link(link)));
  }
  return labels;
}

std::string band_remark(const Page& page, const std::string& node, std::size_t operators) {
  const std::string role = operators > 0 ? fmt::format("{} operator{}", operators, operators > 1 ? "s" : "")
                           : links_from(page, node).empty() ? "unused"
                                                            : "passes rows on";
  return fmt::format("{} · {} · {}", page.plan.at("profiles").at(node).value("profile", ""), role,
                     power(page.chosen.at("nodes").at(node).at("power_mw").at("mean")));
}

class Drawing {
 public:
  explicit Drawing(const Page& page)
      : page_(page), consumers_(ir::consumers_of(page.graph)), places_(page.graph.nodes.size()) {}

  Html draw() {
    for (const auto& node : page_.chosen.at("nodes").items()) add_band(node.key());
    Html edges;
    Html boxes;
    for (const NodeId id : page_.graph.nodes.ids()) {
      for (const NodeId input : page_.graph[id].inputs) edges += is_beside(input, id) ? edge(input, id) : Html();
      boxes += box(id) + ports(id);
    }
    return tag(
        "<div class=wide><svg class=graph viewBox='0 0 {} {}' role=img aria-label='The placed graph'>\n"
        "<marker id=tip viewBox='0 0 8 8' refX=7 refY=4 markerUnits=userSpaceOnUse markerWidth=8 markerHeight=8 "
        "orient=auto><path d='M0 0L8 4L0 8z'/></marker>\n{}{}{}{}</svg></div>",
        kGraphWidth, bottom_, bands_, edges, labels_, boxes);
  }

 private:
  struct Place {
    /// The longest way to it within its band. Ways wrap into a new shelf after `kColumns`.
    int depth = 0;
    int row = 0;
    int x = 0;
    int y = 0;
  };

  bool together(NodeId a, NodeId b) const { return page_.entry(a).at("node") == page_.entry(b).at("node"); }

  /// Returns the rows of each shelf.
  std::map<int, int> arrange(const std::vector<NodeId>& ids) {
    std::map<int, int> free_row;
    std::map<int, int> shelves;
    for (const NodeId id : ids) {
      Place& place = places_[id];
      for (const NodeId input : page_.graph[id].inputs) {
        const Place& from = places_[input];
        if (input >= id || !together(input, id) || from.depth < place.depth) continue;
        place.depth = from.depth + 1;
        place.row = place.depth % kColumns == 0 ? 0 : from.row;
      }
      place.row = std::max(place.row, free_row[place.depth]);
      free_row[place.depth] = place.row + 1;
      int& rows = shelves[place.depth / kColumns];
      rows = std::max(rows, place.row + 1);
    }
    return shelves;
  }

  void add_band(const std::string& node) {
    const std::vector<NodeId> ids = operators_on(page_, node);
    const int top = bottom_;
    bottom_ += kBandHead;
    for (const auto& [shelf, rows] : arrange(ids)) {
      for (const NodeId id : ids) {
        Place& place = places_[id];
        if (place.depth / kColumns != shelf) continue;
        place.x = kMargin + ((place.depth % kColumns) * kStepX);
        place.y = bottom_ + kPortHeight + (place.row * kStepY);
      }
      bottom_ += rows * kStepY;
    }
    bands_ += tag("<rect class='band {}' y={} width={} height={} rx=8 />\n", page_.colour(node), top, kGraphWidth,
                  bottom_ - top);
    labels_ += tag("<text x={} y={}><tspan class='name {}'>{}</tspan><tspan class=soft dx=10>{}</tspan></text>\n",
                   kMargin, top + 21, page_.colour(node), page_.title(node), band_remark(page_, node, ids.size()));
    for (const std::string& label : links_from(page_, node)) {
      labels_ += tag("<text class=link x={} y={}>{}</text>\n", kMargin, bottom_ + 20, label);
      bottom_ += kLinkHeight;
    }
    bottom_ += 8;
  }

  /// Whether a line can run from the one to the other, left to right.
  bool is_beside(NodeId from, NodeId to) const {
    const Place& a = places_[from];
    const Place& b = places_[to];
    return together(from, to) && b.depth == a.depth + 1 && b.x > a.x;
  }

  Html edge(NodeId from, NodeId to) const {
    const Place& a = places_[from];
    const Place& b = places_[to];
    return tag("<path class=edge d='M{0} {1}C{4} {1} {4} {3} {2} {3}'/>\n", a.x + kBoxWidth, a.y + (kBoxHeight / 2),
               b.x, b.y + (kBoxHeight / 2), (a.x + kBoxWidth + b.x) / 2);
  }

  Html port(int x, int y, std::string_view word, const std::vector<NodeId>& ends, NodeId id) const {
    constexpr std::size_t kMostNamed = 3;
    if (ends.empty()) return {};
    std::string names;
    for (std::size_t i = 0; i < std::min(ends.size(), kMostNamed); ++i)
      names += fmt::format(" #{}", ir::index(ends[i]) + 1);
    const bool is_cut = std::ranges::any_of(ends, [&](NodeId end) { return !together(id, end); });
    return tag("<text class='port {}' x={} y={}>{}{}{}</text>\n", is_cut ? "link" : "soft", x + 4, y, word, names,
               ends.size() > kMostNamed ? "…" : "");
  }

  /// As in a schematic, a long edge is a label at each end, so that no line crosses a box.
  Html ports(NodeId id) const {
    std::vector<NodeId> inputs = page_.graph[id].inputs;
    std::vector<NodeId> readers = consumers_[id];
    std::erase_if(inputs, [&](NodeId input) { return is_beside(input, id); });
    std::erase_if(readers, [&](NodeId reader) { return is_beside(id, reader); });
    const Place& at = places_[id];
    return port(at.x, at.y - 4, "↓ from", inputs, id) + port(at.x, at.y + kBoxHeight + 12, "↓ to", readers, id);
  }

  Html box(NodeId id) const {
    const Data& op = page_.entry(id);
    const double rows = op.value("rows_per_s", 0.0);
    return tag(
        "<a href='#{}' class='op {}' transform='translate({} {})'><title>{}</title><rect width={} height={} rx=6 />"
        "<text x=9 y=19 class=kind>{}</text><text x=9 y=34 class=soft>#{} · line {}</text>"
        "<text x=9 y=47 class=soft>{}{}</text></a>\n",
        page_.anchor(id), page_.colour(op.at("node")), places_[id].x, places_[id].y, page_.tooltip(id), kBoxWidth,
        kBoxHeight, op.value("kind", ""), op.value("id", 0), page_.sources.position(page_.graph[id].where).line,
        rows > 0 && op.value("basis", "") == "assumed" ? "≈ " : "", rows > 0 ? pace(rows) : "");
  }

  const Page& page_;
  ir::Consumers consumers_;
  ir::Table<NodeId, Place> places_;
  int bottom_ = 0;
  Html bands_;
  Html labels_;
};

/// The operators of one query line stand together, after its number.
Html tiles(const Page& page, const std::vector<NodeId>& ids, const std::set<std::size_t>& sent) {
  Html all;
  for (auto first = ids.begin(); first != ids.end();) {
    const std::string anchor = page.anchor(*first);
    const std::uint32_t line = page.sources.position(page.graph[*first].where).line;
    Html group;
    for (; first != ids.end() && page.anchor(*first) == anchor; ++first) {
      group += tag("<a href='#{}' title='{}'{}>{}</a>", anchor, page.tooltip(*first),
                   Html{sent.contains(ir::index(*first) + 1) ? " class=sent" : ""},
                   page.entry(*first).value("kind", "").substr(0, 2));
    }
    all += tag("<span><i>{}</i>{}</span>\n", line, group);
  }
  return all;
}

Html tile_key(const Page& page) {
  std::set<std::string> kinds;
  for (const Data& op : page.chosen.at("operators")) kinds.insert(op.value("kind", ""));
  Html key;
  for (const std::string& kind : kinds) key += tag("<b>{}</b>{} &emsp;", kind.substr(0, 2), kind.substr(2));
  return tag("<p class=caption>{}</p>\n", key);
}

Html tiled_bands(const Page& page) {
  std::set<std::size_t> sent;
  for (const Data& link : page.chosen.at("links")) {
    for (const std::size_t id : link.at("carries")) sent.insert(id);
  }
  Html all = tile_key(page);
  for (const auto& node : page.chosen.at("nodes").items()) {
    const std::vector<NodeId> ids = operators_on(page, node.key());
    all += tag("<div class='tiles {}'><p><b>{}</b> {}</p>{}</div>\n", page.colour(node.key()), page.title(node.key()),
               band_remark(page, node.key(), ids.size()), tiles(page, ids, sent));
    for (const std::string& label : links_from(page, node.key())) all += tag("<p class=link>{}</p>\n", label);
  }
  return all;
}

}  // namespace

Html graph_view(const Page& page) {
  const bool drawn = page.graph.nodes.size() <= kMostBoxes;
  return section("graph", "Where each operator runs",
                 drawn
                     ? "Each box leads to its query line, and shows the rows that it delivers; ≈ marks an assumed rate."
                     : "A tile for each operator, after the number of its query line, to which it leads. The rows of "
                       "the filled ones cross a link.",
                 drawn ? Drawing(page).draw() : tiled_bands(page));
}

}  // namespace eplc::placement::html
