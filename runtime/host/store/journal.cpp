#include "runtime/host/store/journal.h"

#include "runtime/host/checksum.h"
#include "runtime/host/event.h"

namespace eplc::host {
namespace {

struct BlockHead {
  std::uint32_t size;
  std::uint32_t checksum;
};

}  // namespace

void Journal::replay(std::uint32_t generation, const std::function<void(ByteView)>& use) {
  const Bytes bytes = file_.read_all();
  generation_ = generation;
  while (bytes.size() - size_ >= sizeof(BlockHead)) {
    const auto head = load<BlockHead>(bytes.data(), size_);
    const ByteView block{bytes.data() + size_ + sizeof head, head.size};
    if (head.size == 0 || head.size > bytes.size() - size_ - sizeof head) return;
    if (crc32c(generation, block.data, block.size) != head.checksum) return;
    use(block);
    size_ += sizeof head + head.size;
  }
}

void Journal::begin(std::uint32_t generation) {
  generation_ = generation;
  size_ = 0;
  tidy_ = false;
  file_.truncate(0);
  tidy_ = true;
}

void Journal::append(ByteView block, bool sync) {
  if (!std::exchange(tidy_, false)) file_.truncate(size_);
  const BlockHead head{block.size, crc32c(generation_, block.data, block.size)};
  file_.write(ByteView{reinterpret_cast<const std::uint8_t*>(&head), sizeof head});
  file_.write(block);
  if (sync) file_.sync();
  size_ += sizeof head + block.size;
  tidy_ = true;
}

}  // namespace eplc::host
