#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "codegen/fragment.h"
#include "codegen/project/files.h"
#include "codegen/project/libraries.h"
#include "codegen/project/platform.h"
#include "placement/plan.h"

namespace eplc::codegen {

/// A node's CMake project, and the same recipe as data, so that eplc can build it without CMake.
struct Project {
  std::string name;
  std::string symbol;
  Files files;
  std::optional<Platform> platform;
  bool is_bare_metal = false;
  bool has_host_code = false;
  Words compile_flags;
  /// The program's sources beside the fragment and `kMainFile`. They do not depend on the query.
  Words runtime_sources;
  std::vector<Library> libraries;
  Words link_flags;
  /// The library's sources beside the fragment.
  Words library_sources;
  /// The fragments of other placements, which only the program has.
  Words alternative_sources;
  /// If its fragment is wanted as a shared object too: the runtime's sources that go into that.
  std::optional<Words> loadable_sources;
  /// What templates say of it.
  Files words;

  std::string program() const { return "bin/" + name; }
  std::string library() const { return "lib/lib" + name + ".a"; }
};

inline constexpr const char* kMainFile = "program/main.cpp";
inline constexpr const char* kRegexpSource = "runtime/host/services_regexp.cpp";

inline constexpr const char* kLoadableFile = "fragment.so";
inline constexpr const char* kLoadableEntry = "program/entry.cpp";
inline constexpr const char* kLoadableExports = "program/exports";

/// A device's fragment, and what goes with it into a program.
struct Printed {
  std::string symbol;
  Fragment fragment;
  /// Those that the fragment includes, directly or not, by their paths in the `host` folder.
  Files host_files;
  Words arguments;
  bool uses_regexp = false;

  /// A hash of all that decides what a journal's steps do.
  std::string program_id() const;
};

/// Other placements for a node's program, and the initialisers of its `host::Change`s among them.
struct Alternatives {
  std::vector<Printed> fragments;
  Words changes;
};

Project make_project(const placement::Plan& plan, std::size_t device, const Printed& own,
                     const Alternatives& alternatives = {});

/// Has a Linux node's fragment built as `kLoadableFile` too, which a running program can load.
void make_loadable(Project& project);

/// Whether a program with this graph needs `kRegexpSource`.
bool uses_regexp(const ir::Graph& graph);

/// Sets the flags of a project that is no node's, and adds the runtime that its files lead to.
void complete_for_linux(Project& project);

/// `eplc agent` as a program of its own, for a machine that has no eplc. Its library is empty.
Project make_agent_project(placement::Processor processor);

}  // namespace eplc::codegen
