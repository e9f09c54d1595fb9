#include <fmt/core.h>

#include <algorithm>

#include "placement/report/report.h"
#include "placement/report/sections.h"
#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>eplc plan</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; }
section { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .25rem 1.5rem .25rem 0; border-bottom: 1px solid #8884; }
.bar { display: flex; width: 24rem; height: 1.2rem; }
.key { display: inline-block; width: .8rem; height: .8rem; margin: 0 .3rem 0 .8rem; }
.idle { background: #999; } .sensing { background: #009e73; } .compute { background: #0072b2; }
.radio { background: #e69f00; }
</style>
<h1>eplc plan</h1>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    html += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

std::string row_of(const Cells& cells, std::string_view tag) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
  return html + "</tr>\n";
}

std::string html_of(const Section& section) {
  const bool is_table = !section.header.empty();
  std::string body = is_table ? row_of(section.header, "th") : "";
  for (const Cells& row : section.rows) body += is_table ? row_of(row, "td") : "<li>" + escaped(row[0]) + "</li>\n";
  return fmt::format("<section><h2>{0}</h2>\n<{1}>\n{2}</{1}></section>\n", escaped(section.title),
                     is_table ? "table" : "ul", body);
}

std::array<std::pair<const char*, double>, 4> parts_of(const Price& price) {
  return {{{"idle", price.idle_mw},
           {"sensing", price.sensing_mw},
           {"compute", price.compute_mw},
           {"radio", price.radio_mw}}};
}

std::string bar(std::string_view label, const Price& price, double full_mw) {
  std::string html = fmt::format(R"(<tr><td>{}</td><td><div class="bar">)", escaped(label));
  for (const auto& [name, mw] : parts_of(price)) {
    html += fmt::format(R"(<div class="{0}" style="width:{1:.2f}%" title="{0}: {2}"></div>)", name, 100 * mw / full_mw,
                        show(mw, Dimension::power));
  }
  return html + fmt::format("</div></td><td>{}</td></tr>\n", show(price.power_mw(), Dimension::power));
}

std::string energy_chart(const Report& report) {
  std::string bars;
  for (DeviceId id = 0; id < report.system.size(); ++id) {
    if (!report.system[id].battery_mj) continue;
    const Price& chosen = report.chosen.nodes[id].price;
    const Price& raw = report.baseline.nodes[id].price;
    const double full_mw = std::max(chosen.power_mw(), raw.power_mw());
    bars += bar(report.system[id].name + ", this plan", chosen, full_mw);
    bars += bar(report.system[id].name + ", sending raw", raw, full_mw);
  }
  if (bars.empty()) return bars;
  std::string key;
  for (const auto& [name, mw] : parts_of({})) key += fmt::format(R"(<span class="key {0}"></span>{0})", name);
  return fmt::format("<section><h2>Where the battery goes</h2>\n<table>\n{}</table>\n<p>{}</p></section>\n", bars, key);
}

}  // namespace

std::string to_html(const Report& report) {
  std::string html = fmt::format("{}<p>{}</p>\n{}", kHead, escaped(headline(report)), energy_chart(report));
  for (const Section& section : sections_of(report)) html += html_of(section);
  if (!report.alternatives.empty()) html += html_of(alternatives_of(report));
  return html + "</html>\n";
}

}  // namespace eplc::placement
