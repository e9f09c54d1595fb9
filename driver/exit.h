#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

namespace eplc::driver {

enum class Exit : std::uint8_t {
  done = 0,
  /// The user's query, data or system is at fault.
  fault = 1,
  usage = 2,
  infeasible = 3,
  bug = 70,
};

/// Ends a command. `main` prints the message after `eplc: error: `, unless it is empty because all has been said.
struct Failure : std::runtime_error {
  explicit Failure(Exit exit_status, const std::string& message = {}) : runtime_error(message), status(exit_status) {}
  Exit status;
};

/// Runs a command, and prints what it throws.
Exit exit_of(const std::function<void()>& command);

}  // namespace eplc::driver
