#include "placement/column_links.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/analysis.h"
#include "ir/hash.h"

namespace eplc::placement {
namespace {

/// Below this, frames of rows are smaller and their coding takes no time to speak of.
constexpr double kFastBytesPerSecond = 20e3;
constexpr std::size_t kMostLinkColumns = 250;

bool follows_a_fleet(const Plan& plan, const Link& link) {
  return plan.devices[link.from].count > 1 || std::ranges::any_of(plan.links, [&](const Link& before) {
           return before.to == link.from && !before.channels.empty() && follows_a_fleet(plan, before);
         });
}

/// Why a link cannot carry columns; empty if it can.
std::string obstacle_to_columns(const Plan& plan, const Link& link) {
  const Device& sender = plan.devices[link.from];
  const Device& receiver = plan.devices[link.to];
  if (is_microcontroller(sender.profile) || is_microcontroller(receiver.profile)) return "it ends at a microcontroller";
  if (!link.via.empty()) return "its frames pass a node that only forwards them";
  const auto leads_there = [&](const Link& any) { return any.to == link.to && !any.channels.empty(); };
  if (std::ranges::count_if(plan.links, leads_there) > 1 || ir::has_sources(receiver.graph) || sender.count > 1 ||
      receiver.count > 1) {
    return fmt::format("'{}' merges it with other input", receiver.name);
  }
  if (link.patience_ms > 0 || follows_a_fleet(plan, link)) return "devices before it may fall silent";
  for (const Channel& channel : link.channels) {
    const ir::Node& receive = receiver.graph[channel.receive];
    const auto is_list = [&](ir::ColumnId column) { return receiver.graph[column].type.list; };
    if (std::ranges::any_of(receive.output, is_list)) return "it carries an array";
    if (receive.output.size() > kMostLinkColumns) return fmt::format("it carries over {} columns", kMostLinkColumns);
    if (std::get<ir::Receive>(receive.op).gathering) return fmt::format("'{}' gathers a fleet's rows", receiver.name);
  }
  return "";
}

bool is_lossy(const Coding& coding) {
  return std::ranges::any_of(coding.hints,
                             [](const ColumnHint& hint) { return hint.max_error > 0 || hint.max_share > 0; });
}

ColumnCoding column_coding(const System& system, const SystemLink& link) {
  const ColumnWishes& wishes = link.transport.columns;
  const auto speed = [&](DeviceId node) { return system[node].profile.instructions_per_s.value.mean; };
  const bool frames_are_free = !system[link.from].battery_mj && !system[link.to].battery_mj &&
                               link.transport.money_per_byte == 0 && link.transport.money_per_frame == 0;
  return {wishes.codec.value_or("adaptive"),
          link.transport.bytes_per_s,
          speed(link.to) / speed(link.from),
          frames_are_free && wishes.any_batches,
          wishes.threads,
          wishes.scaling};
}

}  // namespace

std::vector<std::string> choose_column_links(Plan& plan, const System& system, const std::vector<double>& bytes_per_s) {
  std::vector<std::string> notes;
  for (std::size_t number = 0; number < plan.links.size(); ++number) {
    Link& link = plan.links[number];
    const SystemLink& given = system.links.at(number);
    const ColumnWishes& wishes = given.transport.columns;
    const bool is_fast =
        bytes_per_s.at(number) >= kFastBytesPerSecond && given.type != LinkType::lte && !is_lossy(link.coding);
    if (link.channels.empty() || !wishes.allowed || !(wishes.codec || is_fast)) continue;
    if (const std::string obstacle = obstacle_to_columns(plan, link); obstacle.empty()) {
      link.coding.columns = column_coding(system, given);
      // The receiver reads every codec that needs no library, so the sender's may change without it.
      const std::string agreed = link.coding.columns->needs_library() ? link.coding.columns->codec : "columns";
      link.id = ir::stable_hash(fmt::format("{:x} {}", link.id, agreed));
      plan.id = ir::stable_hash(fmt::format("{:x} {:x}", plan.id, link.id));
    } else if (wishes.codec) {
      notes.push_back(fmt::format("The link from {} to {} carries rows, not columns in '{}': {}.",
                                  system[given.from].name, system[given.to].name, *wishes.codec, obstacle));
    }
  }
  return notes;
}

}  // namespace eplc::placement
