#pragma once

#include <string_view>
#include <vector>

#include "codegen/project/files.h"

namespace eplc::codegen {

/// A library that only some nodes need. A node links it if one of its files includes one of its headers.
struct Library {
  /// `OpenSSL`, and what it serves: `TLS`.
  std::string_view name;
  std::string_view purpose;
  /// How the paths of its headers begin.
  std::string_view include;
  /// As after `-l`; none if it is only headers.
  std::vector<std::string_view> links;
  std::string_view package;
};

/// Those that `files` include, in the order in which they are linked.
std::vector<Library> libraries_of(const Files& files);

}  // namespace eplc::codegen
