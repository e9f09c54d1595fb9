#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace eplc::codegen {

/// A child process. It is killed if this object, or this process, ends first.
class Process {
 public:
  /// Runs `body` in a copy of this process, which exits with what it returns. Call it from the main thread.
  explicit Process(const std::function<int()>& body);
  Process(Process&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Process& operator=(Process&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Process();

  /// Its exit status, or minus the signal that ended it.
  int wait();

 private:
  pid_t id_ = 0;
};

/// Replaces this process; returns 127 if the command cannot be run.
int execute(const std::vector<std::string>& command);

/// The first executable of that name on the PATH.
std::optional<std::string> find_program(const std::string& name);

struct Job {
  std::vector<std::string> command;
  /// Where it runs; empty for here.
  std::string folder;
};

struct JobResult {
  bool succeeded = false;
  /// Standard output and standard error.
  std::string output;
};

/// Runs the jobs in order, as many at once as there are processors. There is a result for each.
std::vector<JobResult> run_jobs(const std::vector<Job>& jobs);

}  // namespace eplc::codegen
