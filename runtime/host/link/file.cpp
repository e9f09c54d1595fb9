#include "runtime/host/link/file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace eplc::host {

void throw_system_error(const std::string& what) { throw Error(what + ": " + std::strerror(errno)); }

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor < 0) throw_system_error("cannot open " + name_);
}

File::~File() {
  if (is_open()) ::close(descriptor_);
}

std::size_t File::read(std::uint8_t* bytes, std::size_t capacity) const {
  for (;;) {
    const ssize_t size = ::read(descriptor_, bytes, capacity);
    if (size >= 0) return size;
    if (errno == ECONNRESET) return 0;
    if (errno != EINTR) throw_system_error("cannot read " + name_);
  }
}

void File::write(const Bytes& bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t size = ::write(descriptor_, bytes.data() + done, bytes.size() - done);
    if (size >= 0) {
      done += size;
    } else if (errno == EPIPE || errno == ECONNRESET) {
      throw Disconnected("the other end has closed " + name_);
    } else if (errno != EINTR) {
      throw_system_error("cannot write " + name_);
    }
  }
}

void FrameOutput::bytes(const void* from, std::size_t size) {
  const auto append = [&](std::uint8_t byte) { pending_.push_back(byte); };
  for (std::size_t i = 0; i < size; ++i) core::link::slip::encode(static_cast<const std::uint8_t*>(from)[i], append);
}

void FrameOutput::flush() {
  file_.write(pending_);
  pending_.clear();
}

bool FrameInput::read(std::vector<Bytes>& frames) {
  std::uint8_t bytes[1 << 16];
  const std::size_t size = file_.read(bytes, sizeof bytes);
  const auto append = [&](std::uint8_t byte) {
    if (partial_.size() == largest_frame_) throw Error(file_.name() + " carries something other than frames");
    partial_.push_back(byte);
  };
  frames.clear();
  for (std::size_t i = 0; i < size; ++i) {
    if (!decoder_.decode(bytes[i], append) || partial_.empty()) continue;
    frames.push_back(partial_);
    partial_.clear();
  }
  return size != 0;
}

}  // namespace eplc::host
