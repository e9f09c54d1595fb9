#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <vector>

#include "runtime/core/memory.h"
#include "runtime/host/event.h"

namespace eplc::host {

/// Memory for values that all die together.
class Arena {
 public:
  /// Aligned to 8 bytes, and not initialized.
  char* take(std::size_t bytes) {
    bytes = core::align_to_8(bytes);
    if (EPLC_UNLIKELY(bytes > size_ - used_)) grow(bytes);
    used_ += bytes;
    return newest_.get() + used_ - bytes;
  }

  char* copy(const void* from, std::size_t bytes) {
    char* to = take(bytes);
    if (bytes > 0) std::memcpy(to, from, bytes);
    return to;
  }

  /// An event's C struct, with the strings and lists that the fragment reads.
  const void* copy_event(const core::InputInfo& input, const void* fields);
  /// Points the strings and lists of an event or a result at copies, and returns their size.
  std::size_t own_views(Fields fields, char* event);

  /// Everything taken so far is dead. The newest chunk is the largest, and stays.
  void reset() {
    older_.clear();
    used_ = 0;
  }

 private:
  void grow(std::size_t bytes);
  std::size_t own_text(char* text);

  std::unique_ptr<char[]> newest_;
  std::vector<std::unique_ptr<char[]>> older_;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
};

}  // namespace eplc::host
