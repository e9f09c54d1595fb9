#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/host/link/file.h"

namespace eplc::host {

using Command = std::vector<std::string>;

/// A program that this one has started. It gets SIGTERM if this process dies first.
class Child {
 public:
  /// Call it from the main thread.
  Child(const Command& command, const std::string& folder, const File& output, const File& errors);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Asks it to stop, and kills it if it has not within `kStopPatienceMs`.
  ~Child();

  /// Its exit status, or 128 and the signal that ended it, if it ends within that time.
  std::optional<int> await(core::Time patience_ms);

  static constexpr core::Time kStopPatienceMs = 20'000;

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// Runs a command to its end, and gives what it prints. Throws `Error` with that if it fails or hangs.
std::string output_of(const Command& command);

void pause_ms(core::Time milliseconds);

}  // namespace eplc::host
