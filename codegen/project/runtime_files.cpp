#include "codegen/project/runtime_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "codegen/project/libraries.h"
#include "ir/diagnostics.h"
#include "targets/embedded.h"

namespace eplc::codegen {
namespace {

void add_includes(std::string_view text, Files& files) {
  constexpr std::string_view kInclude = "#include \"";
  for (std::size_t at = text.find(kInclude); at != std::string_view::npos; at = text.find(kInclude, at)) {
    at += kInclude.size();
    const std::string path(text.substr(at, text.find('"', at) - at));
    const auto included = targets::embedded_file(path);
    if (included && files.emplace(path, *included).second) add_includes(*included, files);
  }
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

bool needs_a_library(const std::string& source) {
  Files files;
  add_with_includes(files, source, embedded(source));
  return !libraries_of(files).empty();
}

/// A source goes with its header. One without a header goes with any file of its folder, unless that would bring in a
/// library: then it has to be asked for.
bool is_wanted(const std::string& source, const Files& files) {
  const std::string header = source.substr(0, source.rfind('.')) + ".h";
  if (targets::embedded_file(header)) return files.contains(header);
  const auto is_neighbour = [&](const auto& file) { return folder_of(file.first) == folder_of(source); };
  return std::ranges::any_of(files, is_neighbour) && !needs_a_library(source);
}

bool is_host_source(std::string_view path) { return path.starts_with("runtime/host/") && path.ends_with(".cpp"); }

std::string unit_of(const std::string& source) {
  std::string name = folder_of(source);
  std::ranges::replace(name, '/', '_');
  return "program/" + name + ".cpp";
}

}  // namespace

std::string embedded(const std::string& path) {
  if (const auto text = targets::embedded_file(path)) return std::string(*text);
  throw ir::Bug("eplc was built without " + path);
}

Files embedded_includes(const std::string& text) {
  Files files;
  add_includes(text, files);
  return files;
}

void add_with_includes(Files& files, const std::string& path, const std::string& text) {
  files[path] = text;
  add_includes(text, files);
}

Words add_host_sources(Files& files) {
  for (std::size_t known = 0; std::exchange(known, files.size()) != files.size();) {
    for (const targets::EmbeddedFile& file : targets::embedded_files("runtime/host/")) {
      const std::string path(file.path);
      if (is_host_source(path) && !files.contains(path) && is_wanted(path, files))
        add_with_includes(files, path, std::string(file.text));
    }
  }
  Words compiled;
  Files units;
  for (const auto& [path, text] : files) {
    if (!is_host_source(path)) continue;
    if (needs_a_library(path)) {
      compiled.push_back(path);
    } else {
      units[unit_of(path)] += fmt::format("#include \"{}\"\n", path);
    }
  }
  for (const auto& [path, text] : units) compiled.push_back(path);
  files.merge(units);
  return compiled;
}

}  // namespace eplc::codegen
