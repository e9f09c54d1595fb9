#include "runtime/host/link/block_reader.h"

#include <sys/stat.h>

#include <algorithm>

namespace eplc::host {

bool is_repeatable(const InputOptions& options) {
  return std::all_of(options.files.begin(), options.files.end(), [](const InputFile& file) {
    struct stat status{};
    return file.path != "-" && (stat(file.path.c_str(), &status) != 0 || S_ISREG(status.st_mode));
  });
}

std::uint64_t events_in(Batches block) {
  std::uint64_t events = 0;
  for (const Batch& batch : block) events += batch.size;
  return events;
}

BlockReader::BlockReader(Loop& loop, Open open, bool may_wait)
    : loop_(loop), may_wait_(may_wait), input_(std::make_shared<Input>(Input{std::move(open), nullptr})) {}

Batches BlockReader::Input::read() {
  if (!source) source = open();
  return source->read_batches();
}

std::optional<Batches> BlockReader::next() {
  if (!may_wait_) return input_->read();
  if (!reading_.valid()) reading_ = loop_.errand([input = input_] { return input->read(); });
  return is_ready(reading_) ? std::optional(reading_.get()) : std::nullopt;
}

}  // namespace eplc::host
