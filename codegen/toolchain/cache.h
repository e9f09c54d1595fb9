#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace eplc::codegen {

/// A cryptographic hash of the parts and of their boundaries, in hexadecimal.
std::string digest(const std::vector<std::string_view>& parts);

/// A file on disk, and the `digest` of what it held when it was read.
struct Dependency {
  std::string path;
  std::string digest;
};

/// A file that is removed with this object.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& folder);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Compiled fragments in `$XDG_CACHE_HOME/eplc`. They are code that we load, so a folder that another user owns or may
/// write to is left alone, and a private one serves this run only. Files appear by renaming, so runs may share it.
class Cache {
 public:
  Cache();
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache();

  /// Other build products may be kept here too, as long as this object lives.
  const std::string& folder() const { return folder_; }

  /// The path for such a product. It is pruned with the rest.
  std::string entry(const std::string& name) const;

  /// The path of the library, if neither it nor a header that it was compiled from has changed.
  std::optional<std::string> find(const std::string& key) const;

  /// Moves `library` into the cache, and returns its new path.
  std::string add(const std::string& key, std::vector<Dependency> headers, const TemporaryFile& library);

  TemporaryFile temporary_file() const { return TemporaryFile(folder_); }

 private:
  std::string folder_;
  bool is_temporary_ = false;
};

}  // namespace eplc::codegen
