#include "runtime/host/pack/pack.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <system_error>

#include "driver/cli/commands.h"
#include "runtime/host/bulk/speed_codec.h"
#include "runtime/host/pack/unpack.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

struct PackOptions {
  /// For either, `-` is the standard stream.
  std::string input;
  std::string output;
  host::pack::Options packing;
  /// An option that only `--goal speed` has.
  std::string speed_option;

  /// Each takes the text of an option, and throws `UsageError`.
  void set_goal(std::string_view text);
  void set_codec(std::string_view text);
  void set_sharing(std::string_view text);
  void set_scaling(std::string_view text);
};

struct UnpackOptions {
  std::string input;
  unsigned threads = 1;
};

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

unsigned parse_pack_threads(const std::string& text) { return std::min<std::uint64_t>(parse_count(text), 256); }

}  // namespace

Command pack_command() {
  Command command{"pack",
                  "Compress columns of a CSV file with the link codecs",
                  {R"(eplc pack walk.csv --columns "ts long, x short, y short" -o walk.eplz)",
                   R"(eplc pack ecg.csv --columns "ts long, mv float" --max-error 0.01 -o ecg.eplz)"}};
  auto& options = command.runs<PackOptions>(pack);
  host::pack::Options& packing = options.packing;
  command.text("file", "FILE.csv", "CSV or flat JSON Lines; - is standard input", options.input).required();
  command
      .parsed("--columns", R"("NAME TYPE, ...")", R"(The columns to keep, such as "x short, y short")",
              packing.layout.columns, host::pack::parse_columns)
      .required();
  command.text("-o", "FILE.eplz", "The packed file; - is standard output", options.output).required();
  command.value("--goal", "size|speed", "What to make the most of (default: size)",
                [&](const std::string& text) { options.set_goal(text); });
  command.parsed("--batch-rows", "N", "Flush a frame every N rows", packing.batch_rows, parse_count);
  command.parsed("--max-error", "[COLUMN=]X[%]", "How far a value may move; without COLUMN, all but times and keys",
                 packing.bounds, host::pack::parse_bound);
  command.texts("--key", "COLUMN", "A column that stays exact under --max-error X", packing.keys);
  command.parsed("--threads", "N", "For --goal speed: the most threads (default: 1)", packing.speed.resources.threads,
                 parse_pack_threads);
  command.value("--codec", "NAME", "For --goal speed: one codec for all columns",
                [&](const std::string& text) { options.set_codec(text); });
  command.value("--sharing", "none|neighbours|lock|transactional",
                "For --goal speed: how threads share a dictionary (default: transactional)",
                [&](const std::string& text) { options.set_sharing(text); });
  command.value("--scale", "none|cores|frequency", "For --goal speed: what follows the load (default: none)",
                [&](const std::string& text) { options.set_scaling(text); });
  return command;
}

Command unpack_command() {
  Command command{"unpack", "Print a packed file as CSV", {"eplc unpack walk.eplz > walk.csv"}};
  auto& options = command.runs<UnpackOptions>(unpack);
  command.text("file", "FILE.eplz", "What eplc pack wrote; - is standard input", options.input).required();
  command.parsed("--threads", "N", "For a file of --goal speed: the most threads (default: 1)", options.threads,
                 parse_pack_threads);
  return command;
}

}  // namespace eplc::driver
