#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/eplc.h"
#include "runtime/core/value.h"

namespace eplc::core {

constexpr std::size_t align_to_8(std::size_t size) { return (size + 7) & ~std::size_t{7}; }

/// Equal blocks for the strings and lists that state holds on a microcontroller.
/// It refuses what is larger than a block, and everything when all are taken.
template <std::uint32_t Count, std::uint32_t Bytes>
class BlockPool {
 public:
  eplc_allocator allocator() { return {allocate, release, this}; }

 private:
  union Block {
    Block* next;
    alignas(8) char bytes[Bytes];
  };

  static void* allocate(void* user, std::size_t size) {
    auto& pool = *static_cast<BlockPool*>(user);
    if (size > Bytes) return nullptr;
    if (Block* block = pool.free_) {
      pool.free_ = block->next;
      return block;
    }
    return pool.used_ < Count ? &pool.blocks_[pool.used_++] : nullptr;
  }

  static void release(void* user, void* memory, std::size_t /*size*/) {
    auto& pool = *static_cast<BlockPool*>(user);
    auto* block = static_cast<Block*>(memory);
    block->next = pool.free_;
    pool.free_ = block;
  }

  Block blocks_[Count];
  Block* free_ = nullptr;
  std::uint32_t used_ = 0;
};

/// Room for the strings and lists computed while one event or timer is handled.
/// With a fixed buffer it refuses when that is full; without one it grows through the allocator.
class Scratch {
 public:
  void use(char* buffer, std::size_t size) {
    begin_ = buffer;
    size_ = size;
    fixed_ = true;
  }

  void* take(const eplc_allocator& allocator, std::size_t bytes) {
    bytes = align_to_8(bytes);
    if (EPLC_UNLIKELY(begin_ == nullptr || bytes > size_ - used_) && !grow(allocator, bytes)) return nullptr;
    used_ += bytes;
    return begin_ + used_ - bytes;
  }

  /// Everything taken so far is dead. The newest chunk is the largest, and stays.
  void reset(const eplc_allocator& allocator) {
    used_ = 0;
    if (EPLC_UNLIKELY(chunk_ != nullptr && chunk_->older != nullptr)) release(allocator, chunk_->older);
  }

  void clear(const eplc_allocator& allocator) { release(allocator, chunk_); }

 private:
  struct alignas(8) Chunk {
    Chunk* older;
    std::size_t bytes;
  };

  EPLC_COLD bool grow(const eplc_allocator& allocator, std::size_t bytes) {
    if (fixed_ || allocator.allocate == nullptr) return false;
    const std::size_t size = (2 * size_) + bytes + 1024;
    auto* chunk = static_cast<Chunk*>(allocator.allocate(allocator.user, sizeof(Chunk) + size));
    if (chunk == nullptr) return false;
    *chunk = {chunk_, sizeof(Chunk) + size};
    chunk_ = chunk;
    begin_ = reinterpret_cast<char*>(chunk + 1);
    size_ = size;
    used_ = 0;
    return true;
  }

  static void release(const eplc_allocator& allocator, Chunk*& newest) {
    while (Chunk* chunk = newest) {
      newest = chunk->older;
      allocator.release(allocator.user, chunk, chunk->bytes);
    }
  }

  Chunk* chunk_ = nullptr;
  char* begin_ = nullptr;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
  bool fixed_ = false;
};

}  // namespace eplc::core
