#pragma once

#include <string>
#include <vector>

namespace eplc::host {

/// Serves until SIGTERM or SIGINT, over HTTP with TLS in which both ends show a certificate:
///
///     GET /                        an operator asks whether it would be obeyed
///     PUT /program[?abandon]       an operator installs the body, and DELETE stops it
///     PUT /configuration/NODE      an operator leaves the body for the devices of that node
///     GET /configuration           one of them fetches it
///
/// `arguments` are those of `kAgentHelp`. Gives the exit status.
int run_agent(const std::string& name, const std::vector<std::string>& arguments);

}  // namespace eplc::host
