#include "runtime/host/agent/options.h"

#include <filesystem>
#include <functional>
#include <map>

#include "runtime/host/options.h"

namespace eplc::host {
namespace {

void set_agent_option(AgentOptions& options, const std::string& name, const std::string& value) {
  const auto path = [&] { return std::filesystem::absolute(value).lexically_normal().string(); };
  const std::map<std::string, std::function<void()>> setters{
      {"--node", [&] { options.keys.name = value; }},
      {"--keys", [&] { options.keys.folder = path(); }},
      {"--root", [&] { options.root = path(); }},
      {"--listen", [&] { options.listen = parse_endpoint("listen:" + value); }},
      {"--systemd", [&] { options.units = path(); }},
      {"--trial", [&] { options.trial_ms = parse_duration(value); }}};
  if (setters.count(name) == 0) throw UsageError("there is no option '" + name + "'");
  if (value.empty()) throw UsageError(name + " needs a value");
  setters.at(name)();
}

}  // namespace

AgentOptions parse_agent_options(const std::vector<std::string>& arguments) {
  AgentOptions options;
  options.listen = parse_endpoint("listen:" + std::to_string(kAgentPort));
  for (auto at = arguments.begin(); at != arguments.end() && !options.help; ++at) {
    if (*at == "--") {
      options.arguments.assign(at + 1, arguments.end());
      break;
    }
    if (*at == "--replica") {
      options.is_replica = true;
      continue;
    }
    options.help = *at == "--help" || *at == "-h";
    const std::size_t equals = at->find('=');
    const std::string name = at->substr(0, equals);
    const bool takes_next = equals == std::string::npos && at + 1 != arguments.end();
    const std::string value = takes_next ? *++at : equals == std::string::npos ? "" : at->substr(equals + 1);
    if (!options.help) set_agent_option(options, name, value);
  }
  options.listen.security = Endpoint::Security::tls;
  if (options.trial_ms > 60'000) throw UsageError("--trial is 60 s at most");
  if (!options.help && (options.keys.name.empty() || options.keys.folder.empty() || options.root.empty()))
    throw UsageError("an agent needs --node, --keys and --root");
  return options;
}

}  // namespace eplc::host
