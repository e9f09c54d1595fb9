#include "driver/build_choice.h"

#include <sys/stat.h>
#include <unistd.h>

namespace eplc::driver {

bool is_brief(const Program& program, const host::InputOptions& input) {
  // Some thousands of events: even a join that tries every pair of them is over in about a second.
  constexpr off_t kMostBytes = 256 << 10;
  if (!program.compiler.empty()) return false;
  // Host code may make events without end, or be slow.
  if (!program.graph.host_headers.empty()) return false;
  off_t bytes = 0;
  for (const host::InputFile& file : input.files) {
    struct stat status{};
    const int failed = file.path == "-" ? fstat(STDIN_FILENO, &status) : stat(file.path.c_str(), &status);
    if (failed != 0 || !S_ISREG(status.st_mode)) return false;
    bytes += status.st_size;
  }
  return !input.files.empty() && bytes <= kMostBytes;
}

}  // namespace eplc::driver
