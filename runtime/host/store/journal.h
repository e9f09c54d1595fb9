#pragma once

#include <cstdint>
#include <functional>

#include "runtime/host/link/file.h"

namespace eplc::host {

/// The blocks of steps that follow a checkpoint. Their checksums begin with its generation, so the blocks of an earlier
/// one, like a block that a crash cut short, are not read.
class Journal {
 public:
  explicit Journal(File file) : file_(std::move(file)) {}

  void replay(std::uint32_t generation, const std::function<void(ByteView block)>& use);

  /// Forgets all blocks.
  void begin(std::uint32_t generation);

  /// After it has thrown `Error`, it can be called again with the same bytes, or with more.
  void append(ByteView block, bool sync);

  void sync() const { file_.sync(); }

  std::uint64_t size() const { return size_; }

 private:
  File file_;
  std::uint32_t generation_ = 0;
  std::uint64_t size_ = 0;
  /// The file ends at `size_`.
  bool tidy_ = false;
};

}  // namespace eplc::host
