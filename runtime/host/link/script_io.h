#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "runtime/host/arena.h"
#include "runtime/host/link/file.h"
#include "runtime/host/link/script.h"

// The `Io`s of `script.h` on a machine with an operating system.
namespace eplc::host::script {

class Writer {
 public:
  static constexpr bool kWrites = true;
  explicit Writer(File file) : file_(std::move(file)) {}

  void bytes(const void* from, std::size_t size) {
    const auto* first = static_cast<const std::uint8_t*>(from);
    pending_.insert(pending_.end(), first, first + size);
  }
  void flush() {
    file_.write(pending_);
    pending_.clear();
  }

 private:
  File file_;
  Bytes pending_;
};

/// Reads a script from its file, or a report from its frame. Throws `Disconnected` if that ends too soon.
class Reader {
 public:
  static constexpr bool kWrites = false;
  Reader() = default;
  explicit Reader(File file) : file_(std::move(file)) {}

  void begin_message() { memory_.reset(); }
  void begin_message(Bytes frame) {
    begin_message();
    buffer_ = std::move(frame);
    at_ = 0;
  }

  /// What can be read without waiting.
  std::size_t available() const { return buffer_.size() - at_; }

  void await_bytes() {
    if (available() == 0) refill();
  }

  void bytes(void* to, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
      await_bytes();
      const std::size_t part = std::min(size - done, available());
      std::memcpy(static_cast<char*>(to) + done, buffer_.data() + at_, part);
      at_ += part;
      done += part;
    }
  }

  char* room(std::size_t size) { return memory_.take(size); }
  char* zeroed(std::size_t size) { return size == 0 ? nullptr : static_cast<char*>(std::memset(room(size), 0, size)); }

 private:
  void refill() {
    buffer_.resize(1 << 16);
    buffer_.resize(file_.is_open() ? file_.read(buffer_.data(), buffer_.size()) : 0);
    at_ = 0;
    if (buffer_.empty()) throw Disconnected("a script or report has ended too soon");
  }

  File file_;
  Bytes buffer_;
  std::size_t at_ = 0;
  Arena memory_;
};

}  // namespace eplc::host::script
