#include "placement/report/sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

std::string show(const Interval& interval, Dimension dimension) {
  return fmt::format("{} ({} to {})", show(interval.mean, dimension), show(interval.low, dimension),
                     show(interval.high, dimension));
}

std::string show_ms(std::int64_t ms) { return show(static_cast<double>(ms) / 1000, Dimension::duration); }
std::string show_batch(const LinkReport& link) { return link.batch_ms > 0 ? show_ms(link.batch_ms) : "relay"; }
std::string show_bytes(std::uint64_t bytes) { return show(static_cast<double>(bytes), Dimension::size); }

/// `1-4, 7`.
std::string ranges(const std::vector<std::size_t>& ids) {
  std::vector<std::string> runs;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const std::size_t first = ids[i];
    while (i + 1 < ids.size() && ids[i + 1] == ids[i] + 1) ++i;
    runs.push_back(ids[i] == first ? fmt::format("{}", first) : fmt::format("{}-{}", first, ids[i]));
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

Section operators(const Report& report) {
  constexpr std::size_t kLongestCell = 72;
  Section section{"Operators", {"node", "id", "operator", "source", ""}};
  for (DeviceId device = 0; device < report.system.size(); ++device) {
    std::set<std::string> quoted;
    for (const OperatorInfo& op : report.operators) {
      if (report.chosen.devices[op.id - 1] != device) continue;
      const std::string node = quoted.empty() ? report.system[device].name : "";
      std::string line = quoted.insert(op.source).second ? op.line : "";
      if (const std::size_t gap = line.find(' ', kLongestCell); gap != std::string::npos)
        line = line.substr(0, gap) + " ...";
      section.rows.push_back({node, std::to_string(op.id), op.kind, op.source, line});
    }
  }
  return section;
}

Section nodes(const Report& report) {
  Section section{"Nodes", {"node", "profile", "power", "radio", "RAM"}};
  for (DeviceId id = 0; id < report.system.size(); ++id) {
    const SystemNode& node = report.system[id];
    const NodeReport& priced = report.chosen.nodes[id];
    section.rows.push_back({node.name, node.profile.name, show(priced.power_mw, Dimension::power),
                            show(priced.price.radio_mw, Dimension::power),
                            fmt::format("{} {} of {}", is_microcontroller(node.profile) ? "at most" : "about",
                                        show_bytes(priced.ram_bytes), show_bytes(node.ram_bytes))});
  }
  return section;
}

Section batteries(const Report& report) {
  Section section{"Battery life", {"node", "this plan", "sending raw", "gain", "required"}};
  for (DeviceId id = 0; id < report.system.size(); ++id) {
    const SystemNode& node = report.system[id];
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
  Section section{"Links", {"link", "type", "rows of", "batch", "traffic", "a frame every"}};
  for (const LinkReport& link : report.chosen.links) {
    const double frames = link.price.frames_per_s;
    section.rows.push_back({fmt::format("{} -> {}", link.from, link.to), to_string(link.type), ranges(link.carries),
                            show_batch(link), show(link.price.bytes_per_s, Dimension::bandwidth),
                            frames > 0 ? show(1 / frames, Dimension::duration) : ""});
  }
  return section;
}

Section outputs(const Report& report) {
  Section section{"Outputs", {"output", "node", "latency", "limit"}};
  for (const OutputReport& output : report.chosen.outputs) {
    section.rows.push_back(
        {output.name, output.node, show_ms(output.latency_ms), show(output.max_latency_s, Dimension::duration)});
  }
  return section;
}

Section notes(const Report& report) {
  Section section{"Notes"};
  const auto note = [&](std::string text) { section.rows.push_back({std::move(text)}); };
  for (const Remark& remark : report.kept_off) note("Kept off " + remark.text + ".");
  for (const Remark& remark : report.together) {
    note(fmt::format("Operators {} stay together: {}.", ranges(remark.operators), remark.text));
  }
  for (const Remark& remark : report.transcendental) {
    const std::size_t index = remark.operators.front() - 1;
    note(fmt::format("'{}' at {} comes from the libm of {}, and may differ from another's in its last bits.",
                     remark.text, report.operators[index].source, report.system[report.chosen.devices[index]].name));
  }
  for (const std::string& stream : report.inner_streams) {
    note(fmt::format("{} is no input, since statements insert into it; name it under 'sources' to make it one too.",
                     stream));
  }
  note(fmt::format("Power and traffic are modelled, not measured{}.",
                   report.assumes_traffic ? "; the share of rows that pass each condition is assumed" : ""));
  return section;
}

/// `watch 1-4; cloud 5`.
std::string layout(const Report& report, const PricedPlan& plan) {
  std::vector<std::vector<std::size_t>> ids(report.system.size());
  for (const OperatorInfo& op : report.operators) ids[plan.devices[op.id - 1]].push_back(op.id);
  std::vector<std::string> parts;
  for (DeviceId device = 0; device < ids.size(); ++device) {
    if (!ids[device].empty()) parts.push_back(report.system[device].name + " " + ranges(ids[device]));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::string headline(const Report& report) {
  const std::string tried = report.exhaustive
                                ? fmt::format("{} of {} candidates are feasible", report.feasible, report.candidates)
                                : fmt::format("branch and bound tried {} candidates", report.candidates);
  return fmt::format("Plan {:016x}, placed {}: {}, and this one is {}.", report.id, report.goal, tried,
                     report.gap == 0 ? "proven best" : fmt::format("within {:.2g}% of the best", report.gap * 100));
}

Section alternatives_of(const Report& report) {
  Section section{"Alternatives", {"operators", "batches", "why not"}};
  for (const PricedPlan& plan : report.alternatives) {
    std::vector<std::string> batches;
    batches.reserve(plan.links.size());
    for (const LinkReport& link : plan.links) batches.push_back(show_batch(link));
    section.rows.push_back({layout(report, plan), fmt::format("{}", fmt::join(batches, ", ")), plan.rejected});
  }
  return section;
}

std::vector<Section> sections_of(const Report& report) {
  std::vector<Section> all{operators(report), nodes(report),   batteries(report),
                           links(report),     outputs(report), notes(report)};
  std::erase_if(all, [](const Section& section) { return section.rows.empty(); });
  return all;
}

}  // namespace eplc::placement
