#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "runtime/core/link/slip.h"
#include "runtime/host/error.h"

namespace eplc::host {

using Bytes = std::vector<std::uint8_t>;

/// The other end of a link or pipe has gone.
struct Disconnected : Error {
  using Error::Error;
};

/// Throws `Error` with `what` and the text of `errno`.
[[noreturn]] void throw_system_error(const std::string& what);

/// An open file descriptor, and what to call it in messages.
class File {
 public:
  File() = default;
  /// Throws `Error` with the text of `errno` if `descriptor` is negative.
  File(int descriptor, std::string name);
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(name_, other.name_);
    return *this;
  }
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  bool is_open() const { return descriptor_ >= 0; }

  /// Waits for at least one byte; gives 0 when the other end has gone.
  std::size_t read(std::uint8_t* bytes, std::size_t capacity) const;
  /// Throws `Disconnected` if the other end has gone. The process must ignore SIGPIPE.
  void write(const Bytes& bytes) const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

/// Gathers frames, and writes them to a stream.
class FrameOutput {
 public:
  explicit FrameOutput(File file) : file_(std::move(file)) {}

  static constexpr bool kWrites = true;

  /// Adds to the current frame.
  void bytes(const void* from, std::size_t size);
  void end_frame() { pending_.push_back(core::link::slip::kEnd); }
  void flush();

 private:
  File file_;
  /// As RFC 1055 advises, a stream begins with an end, which a receiver that is still starting may miss.
  Bytes pending_{core::link::slip::kEnd};
};

/// Finds the frames in a stream.
class FrameInput {
 public:
  FrameInput(File file, std::size_t largest_frame) : file_(std::move(file)), largest_frame_(largest_frame) {}

  const File& file() const { return file_; }

  /// Waits for bytes, and replaces `frames` with those that they complete. False at the end of the stream.
  bool read(std::vector<Bytes>& frames);

 private:
  File file_;
  std::size_t largest_frame_;
  core::link::slip::Decoder decoder_;
  Bytes partial_;
};

}  // namespace eplc::host
