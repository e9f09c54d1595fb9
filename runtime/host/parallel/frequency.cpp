#include "runtime/host/parallel/frequency.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "runtime/host/error.h"

namespace eplc::host::parallel {
namespace {

bool write_attribute(const std::string& path, const std::string& text) {
  const int file = open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
  if (file < 0) return false;
  const bool written = write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size());
  close(file);
  return written;
}

}  // namespace

void FrequencyCaps::apply(const Schedule& schedule) {
  const auto path_of = [&](const Worker& worker) {
    return cpu_folder(sysfs_, worker.cpu) + "cpufreq/scaling_max_freq";
  };
  lift();
  // Cores of a cluster share one file, so all are read before any is written.
  for (const Worker& worker : schedule.workers) found_.emplace(path_of(worker), read_attribute(path_of(worker)));
  for (const Worker& worker : schedule.workers) {
    const std::string path = path_of(worker);
    const auto cap = std::min<unsigned long>(worker.level.khz, std::strtoul(found_[path].c_str(), nullptr, 10));
    if (write_attribute(path, std::to_string(cap) + '\n')) continue;
    throw Error("cannot scale the frequency through '" + path + "': " + std::strerror(errno) +
                "; allow writing to it, or scale only the cores");
  }
}

void FrequencyCaps::lift() {
  for (const auto& [path, cap] : std::exchange(found_, {})) write_attribute(path, cap);
}

}  // namespace eplc::host::parallel
