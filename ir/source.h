#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/ids.h"

namespace eplc::ir {

/// Bytes [begin, end) of a file.
struct Span {
  FileId file{};
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// Counted from 1; columns count characters, not bytes.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

/// The text of the user's files, which spans point into.
class Sources {
 public:
  FileId add(std::string path, std::string text);
  const std::string& path(FileId file) const { return files_[file].path; }
  const std::string& text(FileId file) const { return files_[file].text; }
  std::vector<std::string> paths() const;
  std::string_view text(Span span) const;
  Position position(Span span) const;
  /// The line on which `span` begins, without its line break.
  Span line_of(Span span) const;
  /// `steps.epl:4`. It names no folder, so reports and generated code are the same anywhere.
  std::string cite(Span span) const;

 private:
  struct File {
    std::string path;
    std::string text;
    std::vector<std::uint32_t> line_starts;
  };
  Table<FileId, File> files_;
};

}  // namespace eplc::ir
