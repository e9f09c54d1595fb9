#include "codegen/project/files.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "codegen/toolchain/cache.h"

namespace eplc::codegen {
namespace {

namespace fs = std::filesystem;

/// After its first line, each line is a file's digest, a space and its path.
constexpr const char* kManifest = ".eplc-manifest";
constexpr std::string_view kManifestFormat = "eplc manifest 1";

[[noreturn]] void fail(std::string_view verb, const fs::path& path, const std::string& reason = std::strerror(errno)) {
  throw ProjectError(fmt::format("cannot {} '{}': {}", verb, path.string(), reason));
}

void write_file(const fs::path& path, const std::string& contents) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  if (!file) fail("write", path);
}

std::string manifest_of(const Files& files) {
  std::string manifest = fmt::format("{}\n", kManifestFormat);
  for (const auto& [path, contents] : files) manifest += fmt::format("{} {}\n", digest({contents}), path);
  return manifest;
}

/// An earlier output folder, which may have been worked in since.
class Inspection {
 public:
  explicit Inspection(fs::path folder) : folder_(std::move(folder)) {
    std::ifstream manifest(folder_ / kManifest);
    std::string line;
    if (!std::getline(manifest, line) || line != kManifestFormat) return;
    is_ours_ = true;
    while (std::getline(manifest, line)) digests_[line.substr(line.find(' ') + 1)] = line.substr(0, line.find(' '));
  }

  void check() const {
    for (auto entry = fs::recursive_directory_iterator(folder_); entry != fs::end(entry); ++entry) {
      const fs::path path = entry->path().lexically_relative(folder_);
      const fs::file_status status = entry->symlink_status();
      if (is_ours_ && is_disposable(path)) {
        entry.disable_recursion_pending();
      } else if (!fs::is_directory(status)) {
        check_file(path, status);
      }
    }
  }

 private:
  /// The manifest; a node's program, library and `build` folder; and a CMake build tree of any name beside them.
  bool is_disposable(const fs::path& path) const {
    const std::string node = path.begin()->string();
    if (path == kManifest) return true;
    if (!digests_.contains(node + "/CMakeLists.txt") || path == node) return false;
    return path == node + "/bin/" + node || path == node + "/lib/lib" + node + ".a" || path == node + "/build" ||
           (path.parent_path() == node && fs::exists(folder_ / path / "CMakeCache.txt"));
  }

  void check_file(const fs::path& path, const fs::file_status& status) const {
    const auto written = digests_.find(path.string());
    if (written == digests_.end() || !fs::is_regular_file(status)) refuse(path, "which eplc did not write");
    if (digest({read_file(folder_ / path)}) != written->second) refuse(path, "which was edited since eplc wrote it");
  }

  [[noreturn]] void refuse(const fs::path& path, std::string_view why) const {
    fail("replace", folder_,
         fmt::format("it holds '{}', {}; move that away, or choose another folder", path.string(), why));
  }

  fs::path folder_;
  Files digests_;
  bool is_ours_ = false;
};

/// Without links or a last slash, so that it has a parent and can be renamed.
fs::path resolve(const std::string& folder) {
  const fs::path path = fs::weakly_canonical(fs::absolute(folder));
  return path.has_filename() ? path : path.parent_path();
}

fs::path temporary_place() try {
  return fs::absolute(fs::temp_directory_path());
} catch (const fs::filesystem_error& error) {
  fail("use", "$TMPDIR", error.code().message());
}

void swap_in(const fs::path& fresh, const fs::path& folder, const fs::path& old) {
  const bool existed = fs::exists(folder);
  if (existed) {
    fs::permissions(fresh, fs::status(folder).permissions());
    fs::rename(folder, old);
  }
  try {
    fs::rename(fresh, folder);
  } catch (const fs::filesystem_error&) {
    if (existed) fs::rename(old, folder);
    throw;
  }
}

}  // namespace

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail("read", path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

void write_files(const std::string& folder, const Files& files) try {
  for (const auto& [name, contents] : files) {
    const fs::path path = fs::path(folder) / name;
    write_file(path, contents);
    if (path.parent_path().filename() != "bin" || path.has_extension()) continue;
    // Whoever may read it may run it.
    const auto readers = static_cast<unsigned>(fs::status(path).permissions()) & 0444U;
    fs::permissions(path, static_cast<fs::perms>(readers >> 2), fs::perm_options::add);
  }
} catch (const fs::filesystem_error& error) {
  fail("write", error.path1(), error.code().message());
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(temporary_place() / "eplc-") {}

TemporaryFolder::TemporaryFolder(std::string prefix) : path_(std::move(prefix) + "XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail("write in", fs::path(path_).parent_path());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void check_replaceable(const std::string& folder) try {
  if (folder.empty()) fail("replace", folder, "the folder needs a name");
  if (!fs::exists(folder)) return;
  if (!fs::is_directory(folder)) fail("replace", folder, "it is not a folder");
  Inspection(folder).check();
  const fs::path here = fs::current_path().lexically_relative(resolve(folder));
  if (*here.begin() != "..") fail("replace", folder, "eplc is running in it; name a folder of its own");
} catch (const fs::filesystem_error& error) {
  fail("replace", folder, error.code().message());
}

void replace_folder(const std::string& folder, Files files) try {
  const fs::path path = resolve(folder);
  files[kManifest] = manifest_of(files);
  fs::create_directories(path.parent_path());
  const TemporaryFolder staging(path.parent_path() / ".eplc-");
  write_files(staging.path() + "/new", files);
  check_replaceable(folder);
  swap_in(staging.path() + "/new", path, staging.path() + "/old");
} catch (const fs::filesystem_error& error) {
  fail("replace", folder, error.code().message());
}

void move_folder(const std::string& fresh, const std::string& folder) try {
  const fs::path path = resolve(folder);
  const TemporaryFolder staging(path.parent_path() / ".eplc-");
  check_replaceable(folder);
  swap_in(fresh, path, staging.path() + "/old");
} catch (const fs::filesystem_error& error) {
  fail("replace", folder, error.code().message());
}

}  // namespace eplc::codegen
