#include "codegen/toolchain/cache.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "codegen/toolchain/native.h"

namespace eplc::codegen {
namespace {

namespace fs = llvm::sys::fs;

/// `llvm::pruneCache` only removes files with this prefix.
constexpr std::string_view kPrefix = "/llvmcache-";

std::string path_in(const std::string& folder, const std::string& name) { return folder + std::string(kPrefix) + name; }

void require(std::error_code error, const std::string& path) {
  if (error) throw ToolchainError("cannot write '" + path + "': " + error.message());
}

bool is_private(const std::string& folder) {
  struct stat status = {};
  return ::stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && ::access(folder.c_str(), W_OK) == 0;
}

std::optional<std::string> lasting_folder() {
  llvm::SmallString<128> home;
  if (!llvm::sys::path::cache_directory(home) || !llvm::sys::path::is_absolute(home)) return std::nullopt;
  std::string folder = std::string(home) + "/eplc";
  if (fs::create_directories(folder, true, fs::owner_all) || !is_private(folder)) return std::nullopt;
  return folder;
}

std::string temporary_folder() {
  llvm::SmallString<128> parent;
  llvm::sys::path::system_temp_directory(true, parent);
  std::string folder = std::string(parent) + "/eplc-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) require(llvm::errnoAsErrorCode(), folder);
  return folder;
}

/// Empty if the file cannot be read.
std::string digest_of_file(const llvm::Twine& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  return file ? digest({(*file)->getBuffer()}) : std::string();
}

void write_manifest(const std::string& path, const std::vector<Dependency>& files) {
  std::error_code error;
  llvm::raw_fd_ostream manifest(path, error);
  require(error, path);
  for (const Dependency& file : files) manifest << file.digest << ' ' << file.path << '\0';
  manifest.close();
  error = manifest.error();
  manifest.clear_error();
  require(error, path);
}

void publish(const TemporaryFile& file, const std::string& path) {
  require(fs::setPermissions(file.path(), fs::owner_read | fs::owner_write), path);
  require(fs::rename(file.path(), path), path);
}

}  // namespace

std::string digest(const std::vector<std::string_view>& parts) {
  llvm::BLAKE3 hash;
  for (const std::string_view part : parts) {
    hash.update(std::to_string(part.size()) + ":");
    hash.update(llvm::StringRef(part));
  }
  return llvm::toHex(hash.final<20>(), true);
}

TemporaryFile::TemporaryFile(const std::string& folder) : path_(path_in(folder, "new-XXXXXX")) {
  const int file = ::mkstemp(path_.data());
  if (file < 0) require(llvm::errnoAsErrorCode(), path_);
  ::close(file);
}

TemporaryFile::~TemporaryFile() { ::unlink(path_.c_str()); }

Cache::Cache() {
  const std::optional<std::string> lasting = lasting_folder();
  is_temporary_ = !lasting;
  folder_ = lasting ? *lasting : temporary_folder();
}

Cache::~Cache() {
  if (is_temporary_) std::ignore = fs::remove_directories(folder_);
}

/// A key's manifest lists the digest and path of each header, and last those of the library.
std::optional<std::string> Cache::find(const std::string& key) const {
  const auto manifest = llvm::MemoryBuffer::getFile(path_in(folder_, key + ".manifest"));
  if (!manifest) return std::nullopt;
  llvm::StringRef last;
  for (llvm::StringRef rest = (*manifest)->getBuffer(); !rest.empty();) {
    const auto [entry, later] = rest.split('\0');
    const auto [expected, path] = entry.split(' ');
    if (expected.empty() || digest_of_file(path) != expected) return std::nullopt;
    last = path;
    rest = later;
  }
  return last.starts_with(path_in(folder_, "")) ? std::optional(last.str()) : std::nullopt;
}

std::string Cache::entry(const std::string& name) const { return path_in(folder_, name); }

std::string Cache::add(const std::string& key, std::vector<Dependency> headers, const TemporaryFile& library) {
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = std::uint64_t{512} << 20;
  policy.MaxSizePercentageOfAvailableSpace = 0;
  llvm::pruneCache(folder_, policy);

  const std::string contents = digest_of_file(library.path());
  std::string path = path_in(folder_, contents + ".so");
  publish(library, path);
  headers.push_back({path, contents});
  const TemporaryFile manifest = temporary_file();
  write_manifest(manifest.path(), headers);
  publish(manifest, path_in(folder_, key + ".manifest"));
  return path;
}

}  // namespace eplc::codegen
