#pragma once

#include <map>
#include <string>

#include "codegen/toolchain/native.h"

namespace eplc::codegen {

/// Contents by relative path.
using Files = std::map<std::string, std::string>;

/// The user's folder, host code or machine is at fault.
struct ProjectError : ToolchainError {
  using ToolchainError::ToolchainError;
};

std::string read_file(const std::string& path);

/// Makes the folders that it needs. Files in a `bin` folder are executable.
void write_files(const std::string& folder, const Files& files);

/// A private folder that is removed with this object.
class TemporaryFolder {
 public:
  /// In the system's place for such folders.
  TemporaryFolder();
  /// `prefix` is its path but for six last letters.
  explicit TemporaryFolder(std::string prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Throws `ProjectError` unless `folder` is missing, or holds only build output and what `replace_folder` left there.
void check_replaceable(const std::string& folder);

/// Makes `files` the whole of `folder`, or throws and leaves it as it was.
void replace_folder(const std::string& folder, Files files);

/// The same with the files of `fresh`, which `replace_folder` has written nearby, and which is then gone.
void move_folder(const std::string& fresh, const std::string& folder);

}  // namespace eplc::codegen
