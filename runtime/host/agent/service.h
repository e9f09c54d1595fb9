#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "runtime/host/agent/child.h"

namespace eplc::host {

/// Keeps one program running: it is started again whenever it fails, until it ends with status 0.
class Service {
 public:
  /// `failed` if it has done so even once since `start`.
  enum class State : std::uint8_t { running, ended, failed };

  virtual ~Service() = default;

  /// Does nothing if this very command is running, as it may be when the agent itself has been restarted.
  virtual void start(const Command& command) = 0;
  /// Returns once it has stopped. It does not come back with the machine.
  virtual void stop() = 0;
  virtual State state() = 0;
  /// What it said last, or where to read that.
  virtual std::string last_words() const = 0;
  /// To be called a few times a second.
  virtual void tend() {}
};

// Either runs the program in `folder`, and appends its standard output to `results` there.

/// As a child of this process, with its messages in `NAME.log`.
std::unique_ptr<Service> child_service(const std::string& name, const std::string& folder);

/// As the unit `NAME.service`, whose file goes into `units`: of the system's manager for root, and else of the user's.
std::unique_ptr<Service> systemd_service(const std::string& name, const std::string& folder, const std::string& units);

}  // namespace eplc::host
