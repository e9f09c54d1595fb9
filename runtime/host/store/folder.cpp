#include "runtime/host/store/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>

#include "runtime/host/checksum.h"
#include "runtime/host/event.h"

namespace eplc::host {
namespace {

struct StoredHead {
  char magic[3] = {'E', 'P', 'N'};
  std::uint8_t version = 1;
  std::uint32_t checksum = 0;
};

void make_folders(const std::string& path) {
  for (std::size_t slash = 0; slash != std::string::npos;) {
    slash = path.find('/', slash + 1);
    if (mkdir(path.substr(0, slash).c_str(), slash == std::string::npos ? 0700 : 0777) != 0 && errno != EEXIST)
      throw_system_error("cannot make the state folder " + path);
  }
}

/// A program that was just killed may not have let go yet.
bool lock(const File& folder) {
  for (int attempt = 0; attempt < 200; ++attempt, usleep(10'000)) {
    if (flock(folder.descriptor(), LOCK_EX | LOCK_NB) == 0) return true;
  }
  return false;
}

}  // namespace

StateFolder::StateFolder(std::string path, Mirror* mirror) : path_(std::move(path)), mirror_(mirror) {
  make_folders(path_);
  folder_ = File(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path_);
  if (!lock(folder_)) throw Error("another program is using the state folder " + path_);
}

std::vector<std::string> StateFolder::names() const {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(path_.c_str()), closedir);
  if (!listing) throw_system_error("cannot read " + path_);
  std::vector<std::string> names;
  while (const dirent* entry = readdir(listing.get())) names.emplace_back(entry->d_name);
  return names;
}

void StateFolder::store(const std::string& name, ByteView contents) const {
  const File file = open_file("incoming");
  StoredHead head;
  head.checksum = crc32c(0, contents.data, contents.size);
  try {
    file.truncate(0);
    file.write(ByteView{reinterpret_cast<const std::uint8_t*>(&head), sizeof head});
    file.write(contents);
    file.sync();
  } catch (const Error&) {
    remove("incoming");
    throw;
  }
  if (std::rename(file.name().c_str(), path_of(name).c_str()) != 0 || fsync(folder_.descriptor()) != 0)
    throw_system_error("cannot write " + path_of(name));
  if (mirror_ != nullptr) mirror_->store(name, contents);
}

void StateFolder::remove(const std::string& name) const {
  unlink(path_of(name).c_str());
  if (mirror_ != nullptr) mirror_->remove(name);
}

File StateFolder::open_stored(const std::string& name) const {
  const int descriptor = name == "incoming" ? -1 : open(path_of(name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0 && (name == "incoming" || errno == ENOENT || errno == ENXIO)) return {};
  File file(descriptor, path_of(name));
  const StoredHead ours;
  StoredHead head;
  const bool is_ours = pread(descriptor, &head, sizeof head, 0) == sizeof head &&
                       std::memcmp(head.magic, ours.magic, sizeof ours.magic) == 0;
  return is_ours ? std::move(file) : File();
}

File StateFolder::open_file(const std::string& name) const {
  return {open(path_of(name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), path_of(name)};
}

std::optional<Bytes> load_stored(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT) return std::nullopt;
  return contents_of_stored(File(descriptor, path));
}

Bytes contents_of_stored(const File& file) {
  const std::string& path = file.name();
  Bytes bytes = file.read_all();
  const StoredHead ours;
  if (bytes.size() < sizeof ours || std::memcmp(bytes.data(), ours.magic, sizeof ours.magic) != 0)
    throw Error(path + " was not written by a node of eplc");
  const auto head = load<StoredHead>(bytes.data());
  if (head.version != ours.version)
    throw Error(path + " has format " + std::to_string(head.version) + ", which is of a later eplc");
  bytes.erase(bytes.begin(), bytes.begin() + sizeof head);
  if (crc32c(0, bytes.data(), bytes.size()) != head.checksum) throw Error(path + " is damaged");
  return bytes;
}

}  // namespace eplc::host
