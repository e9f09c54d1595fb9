#pragma once

#include <string>
#include <vector>

#include "runtime/host/net/tls.h"

namespace eplc::driver {

struct StatusOptions {
  /// State folders, or `HOST:PORT` of `--metrics`.
  std::vector<std::string> nodes;
  /// Its nodes' `metrics` and `state` name more.
  std::string system;
  host::Keys keys;
  bool unencrypted = false;
};

/// Prints what running nodes have done. Fails, after the others, if one does not answer.
void status(const StatusOptions& options);

}  // namespace eplc::driver
