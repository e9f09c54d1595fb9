#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "placement/lock/lock.h"
#include "placement/system/record.h"
#include "placement/system/spellings.h"

namespace eplc::placement {
namespace {

using Written = nlohmann::ordered_json;

constexpr int kLockFormat = 1;
/// The largest whole number that JSON readers agree on. It stands for "all".
constexpr std::int64_t kMostMs = std::int64_t{1} << 53;

std::string hex(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

Written written(const Lock::Statement& statement) {
  Written operators = Written::array();
  for (const auto& [kind, node] : statement.operators) operators.push_back(fmt::format("{}@{}", kind, node));
  return {{"name", statement.name}, {"fingerprint", hex(statement.fingerprint)}, {"operators", operators}};
}

Written written(const Lock::Link& link) {
  return {{"from", link.from},
          {"to", link.to},
          {"batch_ms", link.batch_ms},
          {"urgent_below_ms", std::min(link.urgent_below_ms, kMostMs)},
          {"codec", to_string(link.codec)},
          {"id", hex(link.id)}};
}

Written written(const Lock::Node& node) {
  Written states = Written::object();
  for (const auto& [fingerprint, name] : node.states) states[hex(fingerprint)] = name;
  return {{"program", hex(node.program)}, {"states", states}};
}

class LockReader {
 public:
  explicit LockReader(ir::Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Lock read(const Record& file) {
    Lock lock{file.text("place").value_or(""), file.text("objective").value_or(""), file.text("rewrites").value_or("")};
    for (const Json& json : file.items("statements", Json::Kind::array)) lock.statements.push_back(statement(json));
    for (const Json& json : file.items("links", Json::Kind::object)) lock.links[json.key] = link(json);
    for (const Json& json : file.items("nodes", Json::Kind::object)) lock.nodes[json.key] = node(json);
    for (const Json& json : file.items("routes", Json::Kind::object)) {
      std::vector<std::string>& links = lock.routes[json.key];
      for (const Json& name : json.items) links.push_back(name.text);
    }
    return lock;
  }

 private:
  std::uint64_t hash(const std::string& text, ir::Span where) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
    if (error != std::errc{} || end != text.data() + text.size())
      diagnostics_.error(where, "this must be 16 hexadecimal digits");
    return value;
  }

  std::uint64_t hash(const Record& record, std::string_view key) {
    return hash(record.text(key).value_or("0"), record.where(key));
  }

  std::int64_t milliseconds(const Record& record, std::string_view key) {
    const Json* json = record.find(key);
    if (json == nullptr) return 0;
    if (json->kind == Json::Kind::number && json->number >= 0 && json->number <= static_cast<double>(kMostMs))
      return std::llround(json->number);
    diagnostics_.error(json->where, fmt::format("'{}' must be a number of milliseconds", key));
    return 0;
  }

  Lock::Statement statement(const Json& json) {
    const Record record(json, "a statement", {"name", "fingerprint", "operators"}, {}, diagnostics_);
    Lock::Statement read{record.text("name").value_or(""), hash(record, "fingerprint")};
    for (const Json& op : record.items("operators", Json::Kind::array)) {
      const std::size_t at = op.text.find('@');
      if (at == std::string::npos) diagnostics_.error(op.where, "an operator must be written as KIND@NODE");
      read.operators.push_back({op.text.substr(0, at), op.text.substr(at + 1)});
    }
    return read;
  }

  Lock::Link link(const Json& json) {
    const Record record(json, "a link", {"from", "to", "batch_ms", "urgent_below_ms", "codec", "id"}, {}, diagnostics_);
    return {milliseconds(record, "batch_ms"),
            milliseconds(record, "urgent_below_ms"),
            record.choice<Codec>("codec", kCodecs).value_or(Codec::light),
            hash(record, "id"),
            record.text("from").value_or(""),
            record.text("to").value_or("")};
  }

  Lock::Node node(const Json& json) {
    const Record record(json, "a node", {"program", "states"}, {}, diagnostics_);
    Lock::Node read{hash(record, "program")};
    for (const Json& state : record.items("states", Json::Kind::object))
      read.states[hash(state.key, state.key_where)] = state.text;
    return read;
  }

  ir::Diagnostics& diagnostics_;
};

}  // namespace

std::string to_json(const Lock& lock) {
  Written json{{"lock_format", kLockFormat},     {"place", lock.place},
               {"objective", lock.objective},    {"rewrites", lock.rewrites},
               {"statements", Written::array()}, {"links", Written::object()},
               {"routes", lock.routes},          {"nodes", Written::object()}};
  for (const Lock::Statement& statement : lock.statements) json["statements"].push_back(written(statement));
  for (const auto& [name, link] : lock.links) json["links"][name] = written(link);
  for (const auto& [name, node] : lock.nodes) json["nodes"][name] = written(node);
  return json.dump(2, ' ', false, Written::error_handler_t::replace) + "\n";
}

std::optional<Lock> read_lock(ir::FileId file, const ir::Sources& sources, ir::Diagnostics& diagnostics) {
  const auto json = parse_json(sources, file, diagnostics);
  if (!json) return std::nullopt;
  const auto format = std::ranges::find(json->items, "lock_format", &Json::key);
  if (format == json->items.end()) {
    diagnostics.error(json->where, "this is no lock file",
                      "'eplc compile' writes one as plan.lock, and 'eplc plan' with --lock");
    return std::nullopt;
  }
  if (format->number != kLockFormat) {
    diagnostics.error(format->where,
                      fmt::format("this eplc reads locks of format {}, not {}", kLockFormat, format->text),
                      "upgrade eplc, or pass --replan");
    return std::nullopt;
  }
  const Record record(*json, "a lock file",
                      {"lock_format", "place", "objective", "rewrites", "statements", "links", "routes", "nodes"}, {},
                      diagnostics);
  Lock lock = LockReader(diagnostics).read(record);
  return diagnostics.has_errors() ? std::nullopt : std::optional(std::move(lock));
}

}  // namespace eplc::placement
