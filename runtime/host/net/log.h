#pragma once

#include <cstdint>
#include <string>

#include "runtime/core/value.h"

namespace eplc::host {

/// The name with which this process's messages begin.
void set_log_name(std::string name);

/// A line on standard error. Control characters, which may come from a peer, are shown as `?`.
void say(const char* severity, std::string message);

/// A warning that may recur without end. It is said the first few times, and from then on once a minute.
class Complaint {
 public:
  void make(const std::string& message);
  /// Says `note` if there was a complaint since the last such call.
  void withdraw(const std::string& note);

 private:
  std::string last_;
  std::uint32_t said_ = 0;
  core::Time quiet_until_ = 0;
  bool standing_ = false;
};

}  // namespace eplc::host
