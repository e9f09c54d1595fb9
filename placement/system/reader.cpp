#include "placement/system/reader.h"

#include <fmt/core.h>

namespace eplc::placement {

std::optional<DeviceId> Reader::node(const Json& name) {
  if (name.kind != Json::Kind::string) {
    diagnostics.error(name.where, fmt::format("'{}' must be the name of a node, in quotes", name.key));
    return std::nullopt;
  }
  std::vector<std::string> names;
  for (DeviceId id = 0; id < system.size(); ++id) {
    if (system[id].name == name.text) return id;
    names.push_back(system[id].name);
  }
  diagnostics.error(name.where, fmt::format("there is no node '{}'", name.text), suggest(name.text, names));
  return std::nullopt;
}

std::optional<DeviceId> Reader::node(const Record& record, std::string_view key) {
  const Json* name = record.find(key);
  return name != nullptr ? node(*name) : std::nullopt;
}

std::vector<Word> Reader::words(const Record& record, std::string_view key) {
  std::vector<Word> all;
  for (const Json& item : record.items(key, Json::Kind::array)) {
    if (item.kind == Json::Kind::string) {
      all.push_back({item.text, item.where});
    } else {
      diagnostics.error(item.where, fmt::format("'{}' must list names, in quotes", key));
    }
  }
  return all;
}

}  // namespace eplc::placement
