#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "placement/system/record.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// A system file, as far as it has been read. Each section has a file of its own, `read_SECTION.cpp`.
struct Reader {
  ir::Sources& sources;
  ir::Diagnostics& diagnostics;
  System system;

  /// The node that a string names, or that a member of a record does.
  std::optional<DeviceId> node(const Json& name);
  std::optional<DeviceId> node(const Record& record, std::string_view key);

  /// The strings of the array under `key`.
  std::vector<Word> words(const Record& record, std::string_view key);

  /// The members of the object under `key`.
  template <class T>
  std::vector<Named<T>> named(const Record& owner, std::string_view key, T (*read_one)(Reader&, const Json&)) {
    std::vector<Named<T>> all;
    for (const Json& json : owner.items(key, Json::Kind::object)) {
      all.push_back({json.key, json.key_where, read_one(*this, json)});
    }
    return all;
  }
};

inline DeviceId read_node_name(Reader& reader, const Json& name) { return reader.node(name).value_or(0); }

/// False if there are too many to go on.
bool read_nodes(Reader& reader, const Record& file);
/// It also sorts the nodes, so no `DeviceId` may be kept before it.
void read_links(Reader& reader, const Record& file);
/// And `capacities` and `estimates`.
void read_sources(Reader& reader, const Record& file);
void read_outputs(Reader& reader, const Record& file);
/// These three are in read_load.cpp.
std::optional<ir::Quality> read_quality(Reader& reader, const Record& output);
std::optional<double> read_cpu(Reader& reader, const Record& node);
void read_costs(Reader& reader, const Record& file);
/// `private`, `pins` and `objective`.
void read_requirements(Reader& reader, const Record& file);

}  // namespace eplc::placement
