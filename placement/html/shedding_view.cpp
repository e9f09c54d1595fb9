#include <nlohmann/json.hpp>

#include "placement/html/views.h"
#include "placement/report/shed_report.h"

namespace eplc::placement::html {
namespace {

Html share_of(const Data& entry, const char* key) { return meter(show_share(entry.at(key)), entry.at(key)); }

Html drops_table(const Page& page) {
  std::vector<Row> rows;
  for (const Data& drop : page.chosen.at("shedding")) {
    rows.push_back({text(drop.value("stream", "")), page.badge(drop.at("node")), share_of(drop, "keep"),
                    text(drop.at("by") == "value" ? "the least useful" : "at random"),
                    text(fmt::format("{}", fmt::join(drop.at("outputs").get<std::vector<std::string>>(), ", ")))});
  }
  return table({"stream", "node", ">keeps", "drops", "for"}, rows);
}

Html losses_table(const Page& page) {
  std::vector<Row> rows;
  for (const auto& entry : page.chosen.at("outputs").items()) {
    if (entry.value().contains("loss"))
      rows.push_back({text(entry.key()), share_of(entry.value(), "loss"), share_of(entry.value(), "local_loss")});
  }
  return table({"output", ">lost in this plan", ">lost by local shedding"}, rows);
}

Html loads_table(const Page& page) {
  std::vector<Row> rows;
  for (const Data& resource : page.chosen.value("load", Data::array()))
    rows.push_back({text(resource.value("resource", "")), share_of(resource, "unshed"), share_of(resource, "planned")});
  return table({"node or link", ">load unshed", ">load in this plan"}, rows);
}

}  // namespace

Html shedding_view(const Page& page) {
  if (page.chosen.at("shedding").empty()) return {};
  return section("shedding", "Load shedding",
                 "One linear program sets all drops, so a node sheds for those after it. In local shedding each node "
                 "would look only at its own load, and spend work on rows that the next one drops.",
                 drops_table(page) + losses_table(page) + loads_table(page));
}

}  // namespace eplc::placement::html
