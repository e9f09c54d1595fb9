#include "codegen/project/workshop.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace eplc::codegen {
namespace {

constexpr std::array kEndingSignals{SIGHUP, SIGINT, SIGPIPE, SIGTERM};

std::atomic<const char*> open_workshop;
/// Node processes inherit the handler, but not the duty.
std::atomic<pid_t> workshop_owner;

/// A handler may not walk a folder, but it may start a program that does.
void remove_workshop_and_end(int signal) {
  if (const char* path = open_workshop; path != nullptr && getpid() == workshop_owner) {
    const pid_t remover = _Fork();
    if (remover == 0) {
      execl("/bin/rm", "rm", "-rf", "--", path, nullptr);
      _exit(1);
    }
    if (remover > 0) waitpid(remover, nullptr, 0);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

Workshop::Workshop() {
  workshop_owner = getpid();
  open_workshop = path().c_str();
  for (const int signal : kEndingSignals) {
    if (std::signal(signal, remove_workshop_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

Workshop::~Workshop() { open_workshop = nullptr; }

}  // namespace eplc::codegen
