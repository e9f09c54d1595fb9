#include "runtime/host/pack/parallel_reader.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "runtime/host/parallel/machine.h"

namespace eplc::host::pack {

ParallelReader::ParallelReader(const core::InputInfo& input, TextFile text, const InputOptions& options,
                               std::size_t threads)
    : BatchSource({&input, 1}),
      intake_({&input, 1}, options),
      threads_(std::min(threads, parallel::this_machine().cores())) {
  intake_.add(input.name, std::move(text));
}

Batches ParallelReader::read_batches() {
  if (threads_ <= 1) return intake_.read_batches();
  shipment_.clear();
  while (shipment_.batches.empty() && !shipment_.is_last) {
    std::vector<std::shared_ptr<Chunk>> chunks = parse_round();
    if (chunks.empty()) break;
    for (std::shared_ptr<Chunk>& chunk : chunks) {
      if (!shipment_.is_last) intake_.admit(std::move(chunk), shipment_);
    }
  }
  if (shipment_.batches.empty() && shipment_.failure) std::rethrow_exception(shipment_.failure);
  return view_of(shipment_.batches);
}

std::vector<std::shared_ptr<Chunk>> ParallelReader::parse_round() {
  constexpr std::size_t kChunksEach = 8;
  std::vector<std::shared_ptr<Chunk>> chunks;
  std::mutex mutex;
  const auto cut = [&](std::size_t thread) -> Chunk* {
    const std::lock_guard lock(mutex);
    std::shared_ptr<Chunk> chunk =
        chunks.size() < kChunksEach * threads_ ? intake_.cut(thread, chunks.empty()) : nullptr;
    return chunk ? chunks.emplace_back(std::move(chunk)).get() : nullptr;
  };
  pool_.run(threads_, [&](std::size_t thread) {
    while (Chunk* chunk = cut(thread)) chunk->parse();
  });
  return chunks;
}

}  // namespace eplc::host::pack
