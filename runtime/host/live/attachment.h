#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "runtime/host/link/outlet.h"
#include "runtime/host/live/watermarks.h"
#include "runtime/host/net/endpoint.h"
#include "runtime/host/options.h"

namespace eplc::host {

/// Live rows that came too late, or from a clock too far ahead, go to this output.
inline constexpr const char* kLateOutput = "late";

/// `@Keep` makes an output with the name of its stream, and then this.
inline constexpr std::string_view kKeptSuffix = ".history";

inline bool is_kept_output(std::string_view name) {
  return name.size() > kKeptSuffix.size() && name.substr(name.size() - kKeptSuffix.size()) == kKeptSuffix;
}

/// An endpoint that the command line has yet to give, for the sake of its settings.
inline constexpr const char* kNowhere = "-";

enum class Role : std::uint8_t { link, source, sink, metrics };

/// Of a source that is a table with `@Load`.
struct TableSettings {
  /// SQL for a database; or else the stream of a history, and how far back it is read.
  std::string query;
  std::string stream;
  std::optional<core::Time> last;
  std::optional<core::Time> refresh;
  /// How many of the first fields are its primary key.
  std::uint32_t keys = 0;

  bool operator==(const TableSettings& other) const {
    return std::tie(query, stream, last, refresh, keys) ==
           std::tie(other.query, other.stream, other.last, other.refresh, other.keys);
  }
};

/// An endpoint that a node uses, and its settings.
struct Attachment {
  Role role = Role::link;
  /// Of the other node, the stream or the output.
  std::string name;
  Endpoint endpoint;

  // Of a link or a sink.
  SpoolOptions spool;
  bool acknowledged = true;
  /// Bytes a second.
  double pace = 0;
  /// Where the receiver's second program listens.
  std::optional<Endpoint> replica;
  /// The columns that InfluxDB indexes.
  std::vector<std::string> tags;
  /// How long a history keeps the rows, or 0 for ever; and whether with the strong codec.
  core::Time keep = 0;
  bool is_dense = false;

  // Of a source.
  std::optional<TimeColumn> time;
  std::optional<core::Time> lateness;
  /// If it is set, the lateness follows the disorder that is forecast, down to this.
  std::optional<core::Time> least_lateness;
  Timing timing;
  /// By field, where a message has its value.
  std::map<std::string, std::string> map;
  /// Where a message has its number; and the field that tells devices apart.
  std::string sequence;
  std::string device_key;
  TableSettings table;

  bool is_table() const { return role == Role::source && endpoint.is_store(); }

  /// Takes a setting as the system file spells it. Throws `UsageError`.
  void set(const std::string& key, const std::string& value);
};

/// Throws `UsageError` if the endpoint is misspelt, or cannot have that role.
Attachment make_attachment(Role role, std::string name, const std::string& endpoint);

}  // namespace eplc::host
