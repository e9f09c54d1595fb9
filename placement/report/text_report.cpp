#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ir/walk.h"
#include "placement/lock/keeping.h"
#include "placement/report/report.h"
#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

std::string show(const Interval& interval, Dimension dimension) {
  return fmt::format("{} ({} to {})", show(interval.mean, dimension), show(interval.low, dimension),
                     show(interval.high, dimension));
}

std::string show_ms(std::int64_t ms) { return show(static_cast<double>(ms) / 1000, Dimension::duration); }
std::string show_batch(std::int64_t ms) { return ms > 0 ? show_ms(ms) : "relay"; }
std::string show_bytes(std::uint64_t bytes) { return show(static_cast<double>(bytes), Dimension::size); }
std::string show_money(double amount) { return amount > 0 ? fmt::format("{:.3g}", amount) : ""; }

std::string clipped(std::string text) {
  constexpr std::size_t kLongestCell = 72;
  constexpr std::size_t kLongestWord = 30;
  if (text.size() <= kLongestCell + kLongestWord) return text;
  std::size_t end = std::min(text.find(' ', kLongestCell), kLongestCell + kLongestWord);
  while ((text[end] & 0xC0) == 0x80 && end > 0) --end;
  return text.substr(0, end) + " ...";
}

std::string query_line(const ir::Sources& sources, ir::Span where) {
  constexpr std::size_t kEnough = 200;
  const ir::Span whole = sources.line_of(where);
  std::string_view line = sources.text(whole);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  std::string text(line.substr(0, kEnough));
  // An annotation on a line of its own says little.
  const std::size_t next = sources.text(where.file).find('\n', whole.end);
  if (line.starts_with('@') && line.ends_with(')') && next < where.end) {
    const auto at = static_cast<std::uint32_t>(next + 1);
    text += " " + query_line(sources, {where.file, at, at});
  }
  return clipped(text);
}

std::string quality_of(double gap) {
  if (gap == 0) return "proven best";
  return gap < 0.99 ? fmt::format("within {:.2g}% of the best", gap * 100) : "the best of those that were tried";
}

std::string headline(const Report& report) {
  const Goal goal = report.request.goal;
  if (report.study.locked)
    return fmt::format("Plan {:016x}, kept as its lock file has it; --replan makes a new one.", report.id);
  const std::string aim =
      goal.kind == Goal::Kind::cheapest ? fmt::format("for {}", to_string(report.objective)) : goal.name();
  std::string counts;
  if (report.request.all) {
    counts = fmt::format(" {} of {}{} candidates are feasible.", report.feasible, report.exhaustive ? "" : "the first ",
                         report.candidates);
  }
  return fmt::format("Plan {:016x}, placed {}: {}.{}", report.id, aim, quality_of(report.gap), counts);
}

Section operators(const PricedPlan& plan) {
  const Problem& problem = plan.problem();
  Section section{"Operators", {"node", "id", "operator", "source", ""}};
  for (DeviceId device = 0; device < problem.system.size(); ++device) {
    std::set<std::string> quoted;
    for (const ir::NodeId id : problem.graph.nodes.ids()) {
      if (plan.device_of(id) != device) continue;
      const ir::Node& node = problem.graph[id];
      const std::string name = quoted.empty() ? problem.system[device].name : "";
      const std::string source = problem.sources.cite(node.where);
      section.rows.push_back({name, std::to_string(number_of(id)), std::string(ir::kind_name(node.op)), source,
                              quoted.insert(source).second ? query_line(problem.sources, node.where) : ""});
    }
  }
  return section;
}

/// Where a row for each operator would be too many.
Section statements(const PricedPlan& plan) {
  const Problem& problem = plan.problem();
  const std::vector<std::string> names = statement_names(problem.graph, problem.sources);
  ir::Table<ir::StatementId, std::map<DeviceId, std::vector<std::string_view>>> kinds(names.size());
  for (const ir::NodeId id : problem.graph.nodes.ids()) {
    kinds[problem.graph[id].statement][plan.device_of(id)].push_back(ir::kind_name(problem.graph[id].op));
  }
  Section section{"Statements", {"statement", "operators"}};
  for (const ir::StatementId id : kinds.ids()) {
    std::vector<std::string> parts;
    for (const auto& [device, run] : kinds[id])
      parts.push_back(fmt::format("{}: {}", problem.system[device].name, fmt::join(run, ", ")));
    if (!parts.empty()) section.rows.push_back({names[ir::index(id)], fmt::format("{}", fmt::join(parts, "; "))});
  }
  return section;
}

Section nodes(const Report& report) {
  Section section{"Nodes", {"node", "count", "profile", "power", "radio", "RAM"}};
  for (DeviceId id = 0; id < report.study.system.size(); ++id) {
    const SystemNode& node = report.study.system[id];
    const NodeReport& priced = report.chosen.nodes[id];
    const std::string ram = fmt::format("{} {} of {}", is_microcontroller(node.profile) ? "at most" : "about",
                                        show_bytes(priced.memory.ram_bytes), show_bytes(node.ram_bytes));
    section.rows.push_back({node.name, node.count > 1 ? std::to_string(node.count) : "", node.profile.name,
                            show(priced.power_mw, Dimension::power),
                            show(priced.price.links.radio_mw(), Dimension::power),
                            node.forward_only ? "only forwards" : ram});
  }
  return section;
}

Section batteries(const Report& report) {
  Section section{"Battery life", {"node", "this plan", "sending raw", "gain", "required"}};
  for (DeviceId id = 0; id < report.study.system.size(); ++id) {
    const SystemNode& node = report.study.system[id];
    if (!node.battery_mj) continue;
    const Interval life = report.chosen.nodes[id].battery_s.value();
    const Interval raw = report.baseline.nodes[id].battery_s.value();
    section.rows.push_back({node.name, show(life, Dimension::duration), show(raw, Dimension::duration),
                            fmt::format("{:.2f}x", life.mean / raw.mean),
                            node.min_life_s ? show(*node.min_life_s, Dimension::duration) : ""});
  }
  return section;
}

Section links(const Report& report) {
  const System& system = report.study.system;
  Section section{"Links", {"link", "type", "rows of", "urgent", "batch", "codec", "traffic", "a frame every"}};
  for (const LinkReport& priced : report.chosen.links) {
    const SystemLink& link = system.links[priced.id];
    const double frames = priced.price.frames_per_s;
    section.rows.push_back({fmt::format("{} -> {}", system[link.from].name, system[link.to].name), to_string(link.type),
                            clipped(ranges(priced.carries)), clipped(ranges(priced.urgent)),
                            show_batch(priced.use.setting.batch_ms), priced.codec,
                            show(priced.price.bytes_per_s, Dimension::bandwidth),
                            frames > 0 ? show(1 / frames, Dimension::duration) : ""});
  }
  return section;
}

Section outputs(const PricedPlan& plan) {
  const Problem& problem = plan.problem();
  Section section{"Outputs", {"output", "node", "latency", "limit", ""}};
  for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
    const Output& output = problem.outputs[i];
    section.rows.push_back({output.name, problem.system[output.to].name,
                            show_ms(plan.candidate.scheme->schedule.latency_ms[i]), show_ms(output.limit_ms),
                            output.offline ? "works offline" : ""});
  }
  return section;
}

Section trade_offs(const Report& report) {
  Section section{"Pareto front",
                  {"", "latency", "from batteries", "in total", "traffic", "money a month", "operators"}};
  if (report.pareto.size() < 2) return section;
  for (const auto& [candidate, totals] : report.pareto) {
    section.rows.push_back({candidate.is_same_plan(report.chosen.candidate) ? "*" : "", show_ms(totals.latency_ms),
                            totals.battery_mw > 0 ? show(totals.battery_mw, Dimension::power) : "",
                            show(totals.power_mw, Dimension::power), show(totals.bytes_per_s, Dimension::bandwidth),
                            show_money(totals.money_per_month), clipped(describe_layout(candidate))});
  }
  return section;
}

Section notes(const Report& report) {
  Section section{"Notes"};
  for (const std::string& note : report.notes) section.rows.push_back({note});
  return section;
}

}  // namespace

Section alternatives_of(const Report& report) {
  Section section{"Alternatives", {"rewrites", "operators", "batches", "why not"}};
  for (const PricedPlan& plan : report.alternatives) {
    std::vector<std::string> batches;
    batches.reserve(plan.links.size());
    for (const LinkReport& link : plan.links) {
      const bool all_urgent = link.urgent == link.carries;
      const bool has_choice = report.study.catalog.spaces.size() > report.study.variants.size();
      batches.push_back((has_choice ? std::string(to_string(report.study.system.links[link.id].type)) + " " : "") +
                        (all_urgent
                             ? "at once"
                             : show_batch(link.use.setting.batch_ms) + (link.urgent.empty() ? "" : " or at once")));
    }
    section.rows.push_back({report.rewrites_of(plan.candidate), clipped(describe_layout(plan.candidate)),
                            fmt::format("{}", fmt::join(batches, ", ")), plan.rejected});
  }
  return section;
}

std::string to_summary(const Report& report) {
  constexpr std::size_t kMostOperatorRows = 60;
  const bool is_large = report.chosen.problem().graph.nodes.size() > kMostOperatorRows && !report.request.all;
  std::string text = terminal_line(headline(report));
  for (const Section& section : {is_large ? statements(report.chosen) : operators(report.chosen), nodes(report),
                                 batteries(report), links(report), outputs(report.chosen)}) {
    text += terminal_text(section);
  }
  for (const Section& section : shedding_sections(report.chosen.shedding)) text += terminal_text(section);
  text += terminal_text(trade_offs(report)) + terminal_text(notes(report));
  if (report.request.all) text += terminal_text(alternatives_of(report));
  for (const Answer& answer : report.answers) {
    Section section{fmt::format("Why not {}?", answer.question)};
    for (const std::string& sentence : answer.sentences) section.rows.push_back({sentence});
    text += terminal_text(section);
  }
  return text;
}

}  // namespace eplc::placement
