#pragma once

#include <optional>
#include <string_view>
#include <vector>

// The files of runtime/ and targets/, carried inside eplc so that it needs no data folder.
namespace eplc::targets {

struct EmbeddedFile {
  /// From the project's root: `runtime/core/value.h`.
  std::string_view path;
  /// A zero byte follows it.
  std::string_view text;
};

/// The files whose paths begin with `prefix`, such as `runtime/core/`, ordered by path.
std::vector<EmbeddedFile> embedded_files(std::string_view prefix);

std::optional<std::string_view> embedded_file(std::string_view path);

}  // namespace eplc::targets
