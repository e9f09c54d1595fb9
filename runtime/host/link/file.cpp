#include "runtime/host/link/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace eplc::host {

void throw_system_error(const std::string& what) { throw Error(what + ": " + std::strerror(errno)); }

int inherit(int descriptor) {
  fcntl(descriptor, F_SETFD, 0);
  return descriptor;
}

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

void File::write(ByteView bytes) const {
  for (std::size_t done = 0; done < bytes.size;) {
    const ssize_t size = ::write(descriptor_, bytes.data + done, bytes.size - done);
    if (size >= 0) {
      done += size;
    } else if (errno == EPIPE || errno == ECONNRESET) {
      throw Disconnected("the other end has closed " + name_);
    } else if (errno != EINTR) {
      throw_system_error("cannot write " + name_);
    }
  }
}

std::uint64_t File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) throw_system_error("cannot read " + name_);
  return static_cast<std::uint64_t>(status.st_size);
}

Bytes File::read_all() const {
  Bytes bytes(size());
  std::size_t done = 0;
  while (const std::size_t more = read(bytes.data() + done, bytes.size() - done)) done += more;
  bytes.resize(done);
  return bytes;
}

void File::truncate(std::uint64_t size) const {
  const auto end = static_cast<off_t>(size);
  if (ftruncate(descriptor_, end) != 0 || lseek(descriptor_, end, SEEK_SET) != end)
    throw_system_error("cannot write " + name_);
}

void File::sync() const {
  if (fdatasync(descriptor_) != 0) throw_system_error("cannot write " + name_);
}

}  // namespace eplc::host
