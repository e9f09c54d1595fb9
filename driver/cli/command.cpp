#include "driver/cli/command.h"

#include <fmt/core.h>

#include "runtime/host/error.h"
#include "runtime/host/text/number_in.h"

namespace eplc::driver {
namespace {

std::string not_empty(const std::string& text) {
  if (text.empty()) throw host::UsageError("the value is empty");
  return text;
}

std::uint64_t parse_at_least(std::string_view text, std::uint64_t least) {
  if (const auto number = host::number_in<std::uint64_t>(text); number && *number >= least) return *number;
  throw host::UsageError(fmt::format("'{}' is not a whole number from {} up", text, least));
}

}  // namespace

Option& Command::value(std::string option, std::string value, std::string help,
                       std::function<void(const std::string&)> take) {
  options.push_back({std::move(option), std::move(value), std::move(help), std::move(take)});
  return options.back();
}

Option& Command::flag(std::string option, std::string help, bool& to, bool setting) {
  return value(std::move(option), "", std::move(help), [&to, setting](const std::string& /*text*/) { to = setting; });
}

Option& Command::text(std::string option, std::string value, std::string help, std::string& to) {
  return parsed(std::move(option), std::move(value), std::move(help), to, not_empty);
}

Option& Command::texts(std::string option, std::string value, std::string help, std::vector<std::string>& to) {
  return parsed(std::move(option), std::move(value), std::move(help), to, not_empty);
}

std::uint64_t parse_whole(std::string_view text) { return parse_at_least(text, 0); }

std::uint64_t parse_count(std::string_view text) { return parse_at_least(text, 1); }

}  // namespace eplc::driver
