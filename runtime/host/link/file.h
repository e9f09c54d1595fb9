#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/core/value.h"
#include "runtime/host/error.h"

namespace eplc::host {

using Bytes = std::vector<std::uint8_t>;
using ByteView = core::View<std::uint8_t>;

inline ByteView bytes_of(const Bytes& bytes) { return {bytes.data(), static_cast<std::uint32_t>(bytes.size())}; }
inline ByteView bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), static_cast<std::uint32_t>(text.size())};
}
inline std::string_view text_in(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data), bytes.size}; }
inline void append(Bytes& to, ByteView bytes) { to.insert(to.end(), bytes.begin(), bytes.end()); }

/// The other end of a link or pipe has gone.
struct Disconnected : Error {
  using Error::Error;
};

/// Throws `Error` with `what` and the text of `errno`.
[[noreturn]] void throw_system_error(const std::string& what);

/// Lets a program that this process becomes have the descriptor, and returns it.
int inherit(int descriptor);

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
  /// The caller will close it.
  int release() { return std::exchange(descriptor_, -1); }

  /// Waits for at least one byte; gives 0 when the other end has gone.
  std::size_t read(std::uint8_t* bytes, std::size_t capacity) const;
  /// Throws `Disconnected` if the other end has gone. The process must ignore SIGPIPE.
  void write(ByteView bytes) const;
  void write(const Bytes& bytes) const { write(bytes_of(bytes)); }

  // Of a regular file.

  std::uint64_t size() const;
  Bytes read_all() const;
  /// Cuts it there, and puts the next write there.
  void truncate(std::uint64_t size) const;
  /// Returns when what was written would survive a power cut.
  void sync() const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

}  // namespace eplc::host
