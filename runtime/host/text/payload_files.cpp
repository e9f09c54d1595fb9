#include "runtime/host/text/payload_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>

#include "runtime/core/checkpoint.h"
#include "runtime/host/error.h"
#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/text_window.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::string_view kBase64Mark = ";base64,";

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::optional<std::string_view> from_base64(std::string_view text, Arena& memory) {
  static constexpr auto kValues = [] {
    std::array<std::int8_t, 256> values{};
    for (std::int8_t& value : values) value = -1;
    for (std::int8_t i = 0; i < 64; ++i) values[static_cast<std::uint8_t>(kBase64Digits[i])] = i;
    values['-'] = 62;
    values['_'] = 63;
    return values;
  }();
  text = text.substr(0, text.find_last_not_of('=') + 1);
  char* bytes = memory.take((text.size() / 4 * 3) + 3);
  std::size_t size = 0;
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::int8_t value = kValues[static_cast<std::uint8_t>(text[i])];
    if (value < 0) return std::nullopt;
    bits = bits << 6 | static_cast<std::uint8_t>(value);
    if (i % 4 != 0) bytes[size++] = static_cast<char>(bits >> (6 - (2 * (i % 4))));
  }
  return text.size() % 4 == 1 ? std::nullopt : std::optional(std::string_view(bytes, size));
}

/// With every link followed; empty if there is no such file.
std::string real_path(const std::string& path) {
  char resolved[PATH_MAX];
  return ::realpath(path.c_str(), resolved) != nullptr ? resolved : "";
}

class FileLoader {
 public:
  FileLoader(const std::string& folder, std::string_view row, Arena& memory)
      : folder_(folder), row_(row), memory_(memory) {}

  void load_at(char* value) {
    name_ = {load<eplc_text>(value).data, load<eplc_text>(value).size};
    const std::string_view bytes = starts_with(name_, "data:") ? decode() : read(path_within_folder());
    store(value, 0, eplc_text{bytes.data(), static_cast<std::uint32_t>(bytes.size())});
  }

 private:
  [[noreturn]] void refuse(const std::string& problem, const std::string& hint = {}) const {
    const std::size_t at = row_.find(name_.substr(0, 256));
    throw TextFault{row_.data() + (at == std::string_view::npos ? 0 : at), quote(name_) + ' ' + problem, hint};
  }

  std::string_view decode() const {
    const std::size_t mark = name_.find(kBase64Mark);
    const auto bytes =
        mark != std::string_view::npos ? from_base64(name_.substr(mark + kBase64Mark.size()), memory_) : std::nullopt;
    if (!bytes) refuse("is not a file in base64", "write data:;base64, and then its digits");
    return *bytes;
  }

  /// A path that leads outside gets the answer of one that leads nowhere, so that rows learn nothing of other files.
  std::string path_within_folder() const {
    if (folder_.empty()) refuse("names a file, but no folder may be read", "allow one with --files FOLDER");
    std::string root = real_path(folder_);
    if (root.empty()) refuse("cannot be read: there is no folder " + quote(folder_), "check --files");
    if (root.back() != '/') root += '/';
    const std::string path = real_path((starts_with(name_, "/") ? "" : root) + std::string(name_));
    if (!starts_with(path, root) || name_.find('\0') != std::string_view::npos)
      refuse("is no file within " + quote(folder_), "a path begins at the folder of --files, and stays in it");
    return path;
  }

  std::string_view read(const std::string& path) const {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    const OpenFile file(descriptor >= 0 ? ::fdopen(descriptor, "rb") : nullptr, std::fclose);
    struct stat status{};
    if (!file || ::fstat(descriptor, &status) != 0) refuse(std::string("cannot be read: ") + std::strerror(errno));
    if (!S_ISREG(status.st_mode)) refuse("is not a regular file");
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > kLargestPayloadFile) refuse("is larger than 16 MiB");
    char* bytes = memory_.take(size + 1);
    if (std::fread(bytes, 1, size + 1, file.get()) != size) refuse("changed while it was read");
    return {bytes, size};
  }

  const std::string& folder_;
  std::string_view row_;
  Arena& memory_;
  std::string_view name_;
};

struct MediaKind {
  std::string_view magic;
  const char* type;
  const char* ending;
};

MediaKind kind_of(std::string_view bytes) {
  static constexpr MediaKind kKinds[] = {{"\xFF\xD8\xFF", "image/jpeg", ".jpg"},
                                         {"\x89PNG", "image/png", ".png"},
                                         {"GIF8", "image/gif", ".gif"},
                                         {"P5\n", "image/x-portable-graymap", ".pgm"},
                                         {"P6\n", "image/x-portable-pixmap", ".ppm"},
                                         {"", "application/octet-stream", ".bin"}};
  return *std::find_if(std::begin(kKinds), std::end(kKinds),
                       [&](const MediaKind& kind) { return starts_with(bytes, kind.magic); });
}

bool file_holds(const std::string& path, std::string_view bytes) {
  const OpenFile file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string held(bytes.size() + 1, '\0');
  return file && std::string_view(held.data(), std::fread(held.data(), 1, held.size(), file.get())) == bytes;
}

/// The file appears whole or not at all, and replaces none.
bool save_new_file(const std::string& path, std::string_view bytes) {
  std::string temporary = path + ".XXXXXX";
  const int descriptor = ::mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return false;
  const OpenFile file(::fdopen(descriptor, "wb"), std::fclose);
  const bool saved = file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                     std::fflush(file.get()) == 0 && ::link(temporary.c_str(), path.c_str()) == 0;
  ::unlink(temporary.c_str());
  return saved;
}

}  // namespace

std::string to_base64(std::string_view bytes, std::string text) {
  text.reserve(text.size() + (bytes.size() / 3 * 4) + 4);
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(bytes.size() - at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i) bits = bits << 8 | (i < count ? static_cast<std::uint8_t>(bytes[at + i]) : 0);
    for (std::size_t i = 0; i < 4; ++i) text += i <= count ? kBase64Digits[bits >> (18 - (6 * i)) & 63] : '=';
  }
  return text;
}

bool reads_files(Inputs inputs) {
  return std::any_of(inputs.begin(), inputs.end(), [](const core::InputInfo& input) {
    return std::any_of(input.fields, input.fields + input.field_count,
                       [](const core::FieldInfo& field) { return field.is_file && field.used; });
  });
}

void load_files(Fields fields, char* event, const std::string& folder, std::string_view row, Arena& memory) {
  FileLoader loader(folder, row, memory);
  for (const core::FieldInfo& field : fields) {
    if (!field.is_file || !field.used || find_value(field, event, kWhole) == nullptr) continue;
    if (!field.is_list) loader.load_at(make_value(field, event));
    for (std::uint32_t i = 0; field.is_list && i < load<eplc_list>(event, field.offset).size; ++i) {
      if (find_value(field, event, i) != nullptr) loader.load_at(make_value(field, event, i));
    }
  }
}

void make_files_folder(const std::string& folder) {
  if ((::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) || ::access((folder + "/.").c_str(), W_OK) != 0)
    throw Error("cannot save files in " + quote(folder) + ": " + std::strerror(errno));
}

std::string name_file(std::string_view bytes, const std::string& folder) {
  const MediaKind kind = kind_of(bytes);
  if (!folder.empty()) {
    char digits[17];
    const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
    std::snprintf(digits, sizeof digits, "%016llx",
                  static_cast<unsigned long long>(core::checkpoint_format::checksum(data, bytes.size())));
    std::string path = folder + (folder.back() == '/' ? "" : "/") + digits + kind.ending;
    if (file_holds(path, bytes) || save_new_file(path, bytes) || file_holds(path, bytes)) return path;
  }
  return to_base64(bytes, "data:" + std::string(kind.type) + std::string(kBase64Mark));
}

}  // namespace eplc::host
