#include "driver/pack.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <system_error>

#include "runtime/host/bulk/speed_codec.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

[[noreturn]] void throw_file_error(std::string_view verb, const std::string& path) {
  throw std::system_error(errno, std::generic_category(), fmt::format("cannot {} '{}'", verb, path));
}

/// The standard streams stay open.
struct CloseStream {
  void operator()(std::FILE* file) const {
    if (file != stdin && file != stdout) std::fclose(file);
  }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

host::pack::Write writing_to(std::FILE* file, const std::string& path) {
  return [file, path](const void* bytes, std::size_t size) {
    if (std::fwrite(bytes, 1, size, file) != size) throw_file_error("write", path);
  };
}

/// A regular file is replaced whole or not at all; anything else, such as a pipe, is written as it is.
class PackedOutput {
 public:
  explicit PackedOutput(const std::string& path) : path_(path) {
    struct stat existing{};
    if (path != "-" && (::lstat(path.c_str(), &existing) != 0 || S_ISREG(existing.st_mode))) {
      draft_ = fmt::format("{}.{}.part", path, ::getpid());
    }
    file_.reset(path == "-" ? stdout
                            : (draft_.empty() ? std::fopen(path.c_str(), "wb") : std::fopen(draft_.c_str(), "wbx")));
    if (!file_) throw_file_error("write", path);
    if (S_ISREG(existing.st_mode)) ::fchmod(::fileno(file_.get()), existing.st_mode & ALLPERMS);
  }
  PackedOutput(const PackedOutput&) = delete;
  PackedOutput& operator=(const PackedOutput&) = delete;
  ~PackedOutput() {
    if (!draft_.empty()) std::remove(draft_.c_str());
  }

  host::pack::Write writer() const { return writing_to(file_.get(), path_); }

  void keep() {
    if (std::fflush(file_.get()) != 0) throw_file_error("write", path_);
    if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) throw_file_error("write", path_);
    draft_.clear();
  }

 private:
  std::string path_;
  std::string draft_;
  Stream file_;
};

bool is_same_file(const std::string& a, const std::string& b) {
  struct stat first{};
  struct stat second{};
  return ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

template <class Names>
std::size_t position_among(const Names& names, std::string_view text) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  throw host::UsageError(fmt::format("{} is not one of {}", host::quote(text), fmt::join(names, ", ")));
}

}  // namespace

void PackOptions::set_goal(std::string_view text) {
  packing.layout.goal = static_cast<host::pack::Goal>(position_among(std::array{"size", "speed"}, text));
}

void PackOptions::set_codec(std::string_view text) {
  std::vector<std::string_view> names;
  for (const host::bulk::Codec* codec : host::bulk::all_codecs()) names.emplace_back(codec->name);
  packing.speed.fixed = host::bulk::all_codecs()[position_among(names, text)];
  speed_option = "--codec";
}

void PackOptions::set_sharing(std::string_view text) {
  packing.speed.sharing = static_cast<host::bulk::Sharing>(position_among(host::bulk::kSharingNames, text));
  speed_option = "--sharing";
}

void PackOptions::set_scaling(std::string_view text) {
  using host::parallel::kScalingNames;
  packing.speed.resources.scaling = static_cast<host::parallel::Scaling>(position_among(kScalingNames, text));
  speed_option = "--scale";
}

void pack(const PackOptions& options) {
  if (!options.speed_option.empty() && options.packing.layout.goal != host::pack::Goal::speed) {
    throw host::UsageError(fmt::format("{} needs --goal speed", options.speed_option));
  }
  if (is_same_file(options.input, options.output)) throw host::UsageError("-o names the input, which would be lost");
  if (options.output == "-" && ::isatty(STDOUT_FILENO) != 0) throw host::UsageError("-o - would write to the terminal");
  host::TextFile text = host::TextFile::open(options.input);
  PackedOutput output(options.output);
  const std::vector<std::string> notes = host::pack::pack(std::move(text), options.packing, output.writer());
  output.keep();
  for (const std::string& note : notes) fmt::print(stderr, "eplc: note: {}\n", note);
}

void unpack(const UnpackOptions& options) {
  const Stream file(options.input == "-" ? stdin : std::fopen(options.input.c_str(), "rb"));
  if (!file) throw_file_error("read", options.input);
  const auto read = [&](void* buffer, std::size_t size) {
    const std::size_t got = std::fread(buffer, 1, size, file.get());
    if (std::ferror(file.get()) != 0) throw_file_error("read", options.input);
    return got;
  };
  try {
    host::pack::unpack(read, options.threads, writing_to(stdout, "the output"));
  } catch (const host::Error& error) {
    throw host::Error(fmt::format("cannot unpack '{}': {}", options.input, error.what()));
  }
}

}  // namespace eplc::driver
