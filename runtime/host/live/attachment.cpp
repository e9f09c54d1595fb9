#include "runtime/host/live/attachment.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/host/text/number_in.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

bool can_be(Role role, const Endpoint& endpoint) {
  switch (endpoint.kind) {
    case Endpoint::Kind::listen:
      return role != Role::sink;
    case Endpoint::Kind::tcp:
    case Endpoint::Kind::serial:
    case Endpoint::Kind::fd:
      return role == Role::link || role == Role::source;
    case Endpoint::Kind::file:
    case Endpoint::Kind::mqtt:
      return role != Role::metrics;
    case Endpoint::Kind::standard:
      return role == (endpoint.text == "stdin" ? Role::source : Role::sink);
    case Endpoint::Kind::influx:
    case Endpoint::Kind::spool:
      return role == Role::sink;
    case Endpoint::Kind::sqlite:
    case Endpoint::Kind::history:
      return role == Role::sink || role == Role::source;
    case Endpoint::Kind::local:
    case Endpoint::Kind::local_listen:
      break;
  }
  return false;
}

const char* endpoints_for(Role role) {
  constexpr const char* kByRole[] = {"a link is at listen:, tcp:, serial:, mqtt://, file: or fd:",
                                     "rows are read from mqtt://, listen:, tcp:, serial:, file:, fd: or stdin",
                                     "results are written to mqtt://, influx://, sqlite:, history:, file: or stdout",
                                     "a node serves at listen:[ADDRESS:]PORT"};
  return kByRole[static_cast<int>(role)];
}

/// A number above 0, and a unit that ends in `per`: `64 MiB`, or `100 Mbit/s`.
double parse_bytes(const std::string& text, const std::string& per) {
  const std::map<std::string, double> units{{"", 1},       {"B", 1},        {"kB", 1e3},     {"MB", 1e6},
                                            {"GB", 1e9},   {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30},
                                            {"kbit", 125}, {"Mbit", 125e3}, {"Gbit", 125e6}};
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  for (const auto& [unit, bytes] : units) {
    if (number * bytes >= 1 && number * bytes < 1e18 && (trim(end) == unit + per || trim(end) == unit))
      return number * bytes;
  }
  throw UsageError(quote(text) + " is not a quantity such as " + (per.empty() ? "64 MiB" : "100 Mbit/s"));
}

bool is_second_of(const std::string& key, const std::string& value, const std::string& first,
                  const std::string& second) {
  if (value != first && value != second) throw UsageError(key + " is '" + first + "' or '" + second + "'");
  return value == second;
}

bool set_of_outlet(Attachment& outlet, const std::string& key, const std::string& value) {
  if (key == "spool") {
    outlet.spool.bytes = static_cast<std::uint64_t>(parse_bytes(value, ""));
  } else if (key == "when_full") {
    outlet.spool.when_full =
        is_second_of(key, value, "wait", "drop") ? SpoolOptions::WhenFull::drop : SpoolOptions::WhenFull::wait;
  } else if (key == "acknowledged" && outlet.role == Role::link) {
    outlet.acknowledged = is_second_of(key, value, "false", "true");
  } else if (key == "pace" && outlet.role == Role::link) {
    outlet.pace = parse_bytes(value, "/s");
  } else if (key == "replica" && outlet.role == Role::link) {
    outlet.replica = parse_endpoint(value);
    if (outlet.replica->kind != Endpoint::Kind::tcp) throw UsageError("a receiver's replica is at tcp:HOST:PORT");
  } else if (key == "tag" && outlet.role == Role::sink) {
    outlet.tags.push_back(value);
  } else if (key == "keep" && outlet.role == Role::sink) {
    outlet.keep = parse_duration(value);
  } else if (key == "goal" && outlet.role == Role::sink) {
    outlet.is_dense = is_second_of(key, value, "speed", "size");
  } else {
    return false;
  }
  return true;
}

bool set_of_table(TableSettings& table, const std::string& key, const std::string& value) {
  if (key == "query" || key == "stream") {
    (key == "query" ? table.query : table.stream) = value;
  } else if (key == "last" || key == "refresh") {
    (key == "last" ? table.last : table.refresh) = std::max<core::Time>(parse_duration(value), 1);
  } else if (key == "key_fields") {
    table.keys = number_in<std::uint32_t>(value).value_or(0);
  } else {
    return false;
  }
  return true;
}

bool set_of_source(Attachment& source, const std::string& key, const std::string& value) {
  if (key == "time") {
    source.time = parse_time_column(value);
  } else if (key == "lateness") {
    source.lateness = parse_duration(value);
  } else if (key == "least_lateness") {
    source.least_lateness = parse_duration(value);
  } else if (key == "idle") {
    source.timing.idle = parse_duration(value);
  } else if (key == "max_skew") {
    source.timing.max_skew = parse_duration(value);
  } else if (key == "sequence") {
    source.sequence = value;
  } else if (key == "device_key") {
    source.device_key = value;
  } else if (starts_with(key, "map.")) {
    source.map[key.substr(4)] = value;
  } else {
    return source.is_table() && set_of_table(source.table, key, value);
  }
  return true;
}

}  // namespace

void Attachment::set(const std::string& key, const std::string& value) {
  if (key == "security") {
    endpoint.security = parse_security(value);
  } else if (role == Role::metrics || !(role == Role::source ? set_of_source : set_of_outlet)(*this, key, value)) {
    throw UsageError(endpoint.text + " has no setting " + quote(key));
  }
}

Attachment make_attachment(Role role, std::string name, const std::string& endpoint) {
  Attachment attachment{role, std::move(name)};
  attachment.endpoint.text = endpoint;
  if (endpoint == kNowhere && (role == Role::link || role == Role::source)) return attachment;
  attachment.endpoint = parse_endpoint(endpoint);
  if (!can_be(role, attachment.endpoint)) throw UsageError(quote(endpoint) + " will not do: " + endpoints_for(role));
  if (role != Role::source && attachment.endpoint.path.find_first_of("+#") != std::string::npos)
    throw UsageError("only a source's topic may hold '+' or '#'");
  return attachment;
}

}  // namespace eplc::host
