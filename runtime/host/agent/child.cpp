#include "runtime/host/agent/child.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "runtime/host/net/loop.h"

namespace eplc::host {
namespace {

[[noreturn]] void become(const Command& command, const std::string& folder, const File& output, const File& errors) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output.descriptor(), STDOUT_FILENO);
  dup2(errors.descriptor(), STDERR_FILENO);
  // Ctrl-C is for the parent, which then stops its children in turn.
  setpgid(0, 0);
  // Unlike execvp, execv never hands a program for another processor to a shell.
  const auto execute = command.front().find('/') == std::string::npos ? execvp : execv;
  if (chdir(folder.c_str()) == 0) execute(words.front(), words.data());
  std::fprintf(stderr, "cannot run it: %s\n", std::strerror(errno));
  _exit(127);
}

}  // namespace

Child::Child(const Command& command, const std::string& folder, const File& output, const File& errors) {
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw_system_error("cannot start " + command.front());
  if (id_ > 0) return;
  std::signal(SIGTERM, SIG_DFL);
  if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent) _exit(127);
  become(command, folder, output, errors);
}

Child::~Child() {
  if (await(0)) return;
  kill(id_, SIGTERM);
  if (await(kStopPatienceMs)) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::optional<int> Child::await(core::Time patience_ms) {
  for (const core::Time deadline = steady_now() + patience_ms; !status_; pause_ms(5)) {
    if (int status = 0; waitpid(id_, &status, WNOHANG) == id_)
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (status_ || steady_now() >= deadline) break;
  }
  return status_;
}

std::string output_of(const Command& command) {
  const File printed(memfd_create("output", MFD_CLOEXEC), "the output of " + command.front());
  const std::optional<int> status = Child(command, "/", printed, printed).await(2 * Child::kStopPatienceMs);
  lseek(printed.descriptor(), 0, SEEK_SET);
  const Bytes bytes = printed.read_all();
  std::string text(bytes.begin(), bytes.end());
  text.erase(text.find_last_not_of('\n') + 1);
  if (status != 0) throw Error(command.front() + (status ? " failed: " + text : " hangs"));
  return text;
}

void pause_ms(core::Time milliseconds) { usleep(static_cast<useconds_t>(1000 * milliseconds)); }

}  // namespace eplc::host
