#pragma once

#include <string>

#include "codegen/project/files.h"
#include "codegen/project/platform.h"

// Which of the files that eplc carries go into a project. A node gets only those that its own text leads to.
namespace eplc::codegen {

/// One of runtime/ or targets/, which must exist.
std::string embedded(const std::string& path);

/// The embedded files that `text` includes, directly or not.
Files embedded_includes(const std::string& text);

/// Puts `text` at `path`, with the embedded files that it includes.
void add_with_includes(Files& files, const std::string& path, const std::string& text);

/// Adds the sources of runtime/host that go with the headers in `files`, and returns what to compile. Those of one
/// folder are joined into one unit, which takes a quarter of the time; one that needs a `Library` stays apart.
Words add_host_sources(Files& files);

}  // namespace eplc::codegen
