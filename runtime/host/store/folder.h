#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/host/store/mirror.h"

namespace eplc::host {

/// Where a node keeps what must outlive it; docs/delivery.md has the formats. Failures throw `Error`.
class StateFolder {
 public:
  /// Makes it if need be, for its user alone, and keeps other programs out of it. A `mirror` hears of each `store` and
  /// `remove`.
  explicit StateFolder(std::string path, Mirror* mirror = nullptr);

  std::string path_of(const std::string& name) const { return path_ + "/" + name; }
  std::vector<std::string> names() const;

  /// The file is there whole, with a version and a checksum, or is as it was; also after a power cut.
  void store(const std::string& name, ByteView contents) const;
  void remove(const std::string& name) const;
  /// For reading and writing; it is made if need be.
  File open_file(const std::string& name) const;
  /// For reading; closed unless it is a file that `store` has made.
  File open_stored(const std::string& name) const;

 private:
  std::string path_;
  File folder_;
  Mirror* mirror_;
};

/// What `StateFolder::store` was given; nothing if there is no such file.
std::optional<Bytes> load_stored(const std::string& path);
Bytes contents_of_stored(const File& file);

}  // namespace eplc::host
