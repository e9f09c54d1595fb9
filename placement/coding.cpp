#include "placement/coding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/walk.h"

namespace eplc::placement {
namespace {

/// The strong codec has much more to learn again after a restart point.
constexpr std::uint32_t kRestartFrames = 64;
constexpr std::uint32_t kStrongRestartFrames = 4096;
constexpr double kLongestPeriodMs = 1e9;

ir::ColumnSet grouped_columns(const ir::Graph& graph) {
  ir::ColumnSet columns;
  for (const ir::Node& node : graph.nodes) {
    const auto* aggregate = std::get_if<ir::Aggregate>(&node.op);
    if (aggregate == nullptr) continue;
    for (const ir::Assignment& key : aggregate->keys) {
      columns.insert(key.column);
      if (const auto* read = std::get_if<ir::ColumnRef>(&graph[key.value].kind)) columns.insert(read->column);
    }
  }
  return columns;
}

std::optional<ColumnHint> hint_of(const ir::Graph& graph, ir::ColumnId column, const ir::FieldLimits& declared,
                                  bool grouped) {
  const ir::Type type = graph[column].type;
  ColumnHint hint{.column = column, .key = !type.list && (grouped || declared.keys)};
  if (ir::is_number(type)) {
    const double scale = declared.scale.value_or(0);
    hint.scale = ir::is_floating(type) || (scale == std::floor(scale) && scale > 1) ? scale : 0;
    hint.max_error = declared.max_error.value_or(0);
    hint.max_share = declared.max_share.value_or(0);
    hint.least = declared.range ? declared.range->low : 0;
    hint.most = declared.range ? declared.range->high : 0;
  }
  return hint == ColumnHint{.column = column} ? std::nullopt : std::optional(hint);
}

/// Of the rows of a source that the link carries as they come.
std::uint32_t period_of(const ir::Declarations& declarations) {
  if (declarations.sources.size() != 1) return 0;
  return static_cast<std::uint32_t>(std::min(1000 / declarations.sources.begin()->second.rate_hz, kLongestPeriodMs));
}

}  // namespace

Coding coding_of(const ir::Graph& whole, const ir::Declarations& declarations, const Transport& transport, Codec codec,
                 const ir::Graph& sender, std::uint32_t link) {
  const std::uint32_t check_bytes = transport.usual_check_bytes();
  Coding coding{.codec = codec,
                .check_bytes = codec == Codec::plain ? check_bytes : std::max(check_bytes, 1U),
                .restart_frames =
                    transport.restart_frames.value_or(codec == Codec::strong ? kStrongRestartFrames : kRestartFrames),
                .period_ms = period_of(declarations),
                .resumes = true};
  ir::ColumnSet columns;
  for (const ir::Node& node : sender.nodes) {
    const auto* send = std::get_if<ir::Send>(&node.op);
    if (send == nullptr || send->link != link) continue;
    coding.resumes &= !send->shape.removes;
    columns.insert(node.output.begin(), node.output.end());
  }
  if (!coding.resumes) coding.restart_frames = 0;
  const ir::ColumnSet grouped = grouped_columns(whole);
  for (const ir::ColumnId column : columns) {
    const auto declared = declarations.fields.find(column);
    const ir::FieldLimits limits = declared != declarations.fields.end() ? declared->second : ir::FieldLimits{};
    if (const auto hint = hint_of(sender, column, limits, grouped.contains(column))) coding.hints.push_back(*hint);
  }
  return coding;
}

std::string to_string(const Coding& coding) {
  std::string text = fmt::format("{} {} {} {} {}", to_string(coding.codec), coding.check_bytes, coding.restart_frames,
                                 coding.period_ms, coding.resumes);
  for (const auto& [column, key, scale, max_error, max_share, least, most] : coding.hints) {
    text += fmt::format("({} {} {} {} {} {} {})", ir::index(column), key, scale, max_error, max_share, least, most);
  }
  return text;
}

}  // namespace eplc::placement
