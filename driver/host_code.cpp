#include "driver/host_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

#include "codegen/host_source.h"
#include "driver/exit.h"

namespace eplc::driver {
namespace {

using HostPaths = std::map<ir::FileId, std::filesystem::path>;

/// The words of `source` that come straight after `prefix`.
frontend::Names words_after(std::string_view prefix, std::string_view source) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c > 127; };
  frontend::Names words;
  for (const char* begin = source.begin(); (begin = std::find_if(begin, source.end(), in_word)) != source.end();) {
    const char* end = std::find_if_not(begin, source.end(), in_word);
    if (std::string_view(source.begin(), begin).ends_with(prefix)) words.emplace(begin, end);
    begin = end;
  }
  return words;
}

/// The lines of generated text that include the host headers, if it calls them.
std::string_view host_includes_in(const Program& program, std::string_view source) {
  if (program.graph.host_headers.empty()) return {};
  const std::string lines = '\n' + codegen::lines(codegen::host_includes(program.graph, program.sources)) + '\n';
  const std::size_t at = source.rfind(lines);
  return at == std::string_view::npos ? std::string_view() : source.substr(at + 1, lines.size() - 1);
}

/// From the deepest folder that holds them all, so that they find each other as before.
HostPaths relative_paths(const Program& program) {
  HostPaths paths;
  for (const auto* files : {&program.graph.host_headers, &program.host_includes}) {
    for (const ir::FileId file : *files)
      paths[file] = std::filesystem::absolute(program.sources.path(file)).lexically_normal();
  }
  std::filesystem::path root = paths.begin()->second.parent_path();
  for (const auto& [file, path] : paths) {
    while (*path.lexically_relative(root).begin() == "..") root = root.parent_path();
  }
  for (auto& [file, path] : paths) path = path.lexically_relative(root);
  return paths;
}

/// Generated text includes a header as `host/NAME`.
void add_signpost(const std::filesystem::path& header, codegen::Files& files) {
  if (!header.has_parent_path()) return;
  if (files.emplace(header.filename(), fmt::format("#include \"{}\"\n", header.string())).second) return;
  throw Failure(Exit::fault, fmt::format("the host headers '{}' and '{}' have the same file name; rename one of them",
                                         header.string(), header.filename().string()));
}

}  // namespace

std::string guard_against_macros(const Program& program, std::string source) {
  const std::string_view includes = host_includes_in(program, source);
  if (includes.empty()) return source;
  const std::size_t begin = includes.data() - source.data();
  std::string before;
  std::string after;
  for (const std::string& word : words_after("", std::string_view(source).substr(begin + includes.size()))) {
    if (!program.host_outline.macros.contains(word)) continue;
    before += fmt::format("#pragma push_macro(\"{}\")\n", word);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", word);
  }
  return source.insert(begin + includes.size(), after).insert(begin, before);
}

codegen::Files host_files_for(const Program& program, const std::string& source, bool microcontroller) {
  if (host_includes_in(program, source).empty()) return {};
  // Generated text names host code from the global namespace.
  const frontend::TrimmedHeaders trimmed(program.host_outline, words_after("::", source));
  const HostPaths paths = relative_paths(program);
  codegen::Files files;
  for (const auto& [file, path] : paths) {
    files[path] = microcontroller ? trimmed.text(file, program.sources) : std::string(program.sources.text(file));
  }
  for (const ir::FileId header : program.graph.host_headers) add_signpost(paths.at(header), files);
  return files;
}

}  // namespace eplc::driver
