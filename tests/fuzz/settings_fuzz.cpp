// Any text as each value that a command line or a node's settings can hold: dates, durations, endpoints and the rest.
#include "runtime/host/link/faults.h"
#include "runtime/host/live/attachment.h"
#include "runtime/host/options.h"
#include "runtime/host/pack/bounds.h"
#include "runtime/host/text/times.h"
#include "tests/fuzz/target.h"

void eplc::fuzz::test(std::string_view input) {
  using namespace host;
  const std::string key = take_part(input, '\n');
  const std::string text(input);
  const auto read_with = [&](auto parse) { accepts<UsageError>([&] { parse(text); }); };
  read_with([](const std::string& date) { require(std::abs(parse_instant(date)) <= kFarthestTime); });
  read_with([](const std::string& duration) { require(parse_duration(duration) >= 0); });
  read_with(parse_time_column);
  read_with(parse_input_file);
  read_with(parse_endpoint);
  read_with(parse_faults);
  read_with(pack::parse_columns);
  read_with(pack::parse_bound);
  for (const Role role : {Role::link, Role::source, Role::sink})
    read_with([&](const std::string& value) { make_attachment(role, "S", "file:f").set(key, value); });
}
