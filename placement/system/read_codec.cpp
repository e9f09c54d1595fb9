#include "placement/system/read_codec.h"

#include <fmt/core.h>

#include <algorithm>

#include "placement/system/spellings.h"

namespace eplc::placement {
namespace {

constexpr std::array kRowFrameKeys{"payload", "check_bytes", "restart_every", "value_size"};

/// Why the link cannot carry columns, whatever runs at its ends; empty if it can.
std::string why_only_rows(const Record& link, const Transport& transport) {
  if (transport.type == LinkType::ble || transport.type == LinkType::lorawan) {
    return fmt::format("a {} link has small frames", to_string(transport.type));
  }
  const auto* key = std::ranges::find_if(kRowFrameKeys, [&](const char* any) { return link.find(any) != nullptr; });
  return key != kRowFrameKeys.end() ? fmt::format("'{}' is for frames of rows", *key) : "";
}

}  // namespace

void read_codec(const Record& link, Transport& transport, ir::Diagnostics& diagnostics) {
  std::vector<std::string> names(kCodecs.begin(), kCodecs.end());
  names.insert(names.end(), kColumnCodecs.begin(), kColumnCodecs.end());
  const std::optional<std::size_t> named = link.one_of("codec", names);
  const std::string obstacle = why_only_rows(link, transport);
  ColumnWishes& columns = transport.columns;
  if (named && *named >= kCodecs.size()) columns.codec = names[*named];
  // Columns are priced as the light codec, which is also what they fall back to.
  if (named) transport.codec = columns.codec ? Codec::light : static_cast<Codec>(*named);
  columns.allowed = obstacle.empty() && (!named || columns.codec);
  columns.any_batches = link.find("batches") == nullptr;
  columns.threads = link.count("threads").value_or(1);
  columns.scaling = link.choice<Scaling>("scale", kScalings).value_or(Scaling::none);
  if (columns.codec && !obstacle.empty()) {
    diagnostics.error(link.where("codec"),
                      fmt::format("'{}' codes batches of columns, and {}", *columns.codec, obstacle),
                      "use 'plain', 'light' or 'strong'");
  }
  for (const char* key : {"threads", "scale"}) {
    if (link.find(key) == nullptr || columns.codec) continue;
    diagnostics.error(link.where(key), fmt::format("'{}' goes with a codec of columns", key),
                      R"(add "codec": "adaptive")");
  }
}

}  // namespace eplc::placement
