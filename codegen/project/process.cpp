#include "codegen/project/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "codegen/toolchain/native.h"

namespace eplc::codegen {
namespace {

void require(bool condition, const char* what) {
  if (!condition) throw ToolchainError(std::string(what) + ": " + std::strerror(errno));
}

std::size_t processors() {
  cpu_set_t usable;
  return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
}

class JobQueue {
 public:
  explicit JobQueue(const std::vector<Job>& jobs) : jobs_(jobs), results_(jobs.size()) {}

  std::vector<JobResult> run() {
    for (std::size_t next = 0; next < jobs_.size() || !running_.empty();) {
      while (next < jobs_.size() && running_.size() < processors()) start(next++);
      require(poll(outputs_.data(), outputs_.size(), -1) >= 0 || errno == EINTR, "cannot wait for a compiler");
      for (std::size_t i = running_.size(); i-- > 0;) {
        if (outputs_[i].revents != 0) collect(i);
      }
    }
    return std::move(results_);
  }

 private:
  void start(std::size_t job) {
    int ends[2];
    require(pipe2(ends, O_CLOEXEC) == 0, "cannot open a pipe");
    running_.emplace_back(job, Process([&] {
                            dup2(ends[1], STDOUT_FILENO);
                            dup2(ends[1], STDERR_FILENO);
                            const std::string& folder = jobs_[job].folder;
                            return folder.empty() || chdir(folder.c_str()) == 0 ? execute(jobs_[job].command) : 127;
                          }));
    close(ends[1]);
    outputs_.push_back({ends[0], POLLIN, 0});
  }

  void collect(std::size_t i) {
    JobResult& result = results_[running_[i].first];
    char bytes[4096];
    if (const ssize_t size = read(outputs_[i].fd, bytes, sizeof bytes); size > 0) {
      result.output.append(bytes, size);
      return;
    }
    close(outputs_[i].fd);
    result.succeeded = running_[i].second.wait() == 0;
    running_.erase(running_.begin() + i);
    outputs_.erase(outputs_.begin() + i);
  }

  const std::vector<Job>& jobs_;
  std::vector<JobResult> results_;
  std::vector<std::pair<std::size_t, Process>> running_;
  std::vector<pollfd> outputs_;
};

/// An exception must not unwind into the parent's frames, whose destructors would then run twice.
[[noreturn]] void become_child(pid_t parent, const std::function<int()>& body) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int status = getppid() == parent ? body() : 1;
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace

Process::Process(const std::function<int()>& body) {
  std::fflush(nullptr);
  const pid_t parent = getpid();
  id_ = fork();
  require(id_ >= 0, "cannot start a process");
  if (id_ == 0) become_child(parent, body);
}

Process::~Process() {
  if (id_ <= 0) return;
  kill(id_, SIGKILL);
  wait();
}

int Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

int execute(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  std::fprintf(stderr, "cannot run %s: %s\n", arguments[0], std::strerror(errno));
  return 127;
}

std::optional<std::string> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string program; std::getline(folders, program, ':');) {
    program.append("/").append(name);
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

std::vector<JobResult> run_jobs(const std::vector<Job>& jobs) { return JobQueue(jobs).run(); }

}  // namespace eplc::codegen
