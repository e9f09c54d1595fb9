#include "driver/build_choice.h"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/host/history/format.h"

namespace eplc::driver {
namespace {

/// About what its rows would take as text.
off_t text_bytes_of(const std::string& past) {
  constexpr off_t kRowBytes = 25;
  off_t rows = 0;
  const host::Database file = host::history::open_file(past, host::Database::Access::read);
  for (const host::history::StreamState& stream : host::history::read_contents(file).streams) rows += stream.rows;
  return rows * kRowBytes;
}

}  // namespace

bool is_brief(const Program& program, const RunOptions& options) {
  const host::InputOptions& input = options.input;
  // Some thousands of events: even a join that tries every pair of them is over in about a second.
  constexpr off_t kMostBytes = 256 << 10;
  if (!program.compiler.empty() || options.history.follow) return false;
  // Host code may make events without end, or be slow.
  if (!program.graph.host_headers.empty()) return false;
  off_t bytes = options.query.past.empty() ? 0 : text_bytes_of(options.query.past);
  for (const host::InputFile& file : input.files) {
    struct stat status{};
    const int failed = file.path == "-" ? fstat(STDIN_FILENO, &status) : stat(file.path.c_str(), &status);
    if (failed != 0 || !S_ISREG(status.st_mode)) return false;
    bytes += status.st_size;
  }
  return (!input.files.empty() || !options.query.past.empty()) && bytes <= kMostBytes;
}

bool is_brief(const Program& program, const placement::Plan& plan, const RunOptions& options) {
  constexpr std::uint64_t kMostDevices = 32;
  std::uint64_t devices = 0;
  for (const placement::Device& device : plan.devices) devices += device.count;
  return devices <= kMostDevices && is_brief(program, options);
}

}  // namespace eplc::driver
