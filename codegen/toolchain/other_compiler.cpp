#include "codegen/toolchain/other_compiler.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "ir/diagnostics.h"
#include "targets/embedded.h"

namespace eplc::codegen {
namespace {

void write_source(const std::string& path, std::string_view text) {
  std::ignore = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path));
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (error) throw ToolchainError("cannot write '" + path + "': " + error.message());
  file << text;
}

/// Returns the path of the file to compile.
std::string write_sources(const NativeJob& job, const std::string& folder) {
  for (const targets::EmbeddedFile& file : targets::embedded_files("runtime/")) {
    if (file.path.ends_with(".h")) write_source(folder + "/" + std::string(file.path), file.text);
  }
  const std::string stem = folder + "/" + job.name;
  write_source(stem + ".h", job.text.header);
  write_source(stem + ".cpp", job.text.source);
  return stem + ".cpp";
}

}  // namespace

void build_with_other_compiler(const NativeJob& job, const std::string& parent, const std::string& library) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(job.compiler, words);
  const auto program = words.empty() ? std::errc::invalid_argument : llvm::sys::findProgramByName(words.front());
  if (!program) throw ToolchainError("cannot find the compiler of '" + job.compiler + "'");

  llvm::SmallString<128> folder;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory(parent + "/sources", folder))
    throw ToolchainError("cannot write in '" + parent + "': " + error.message());
  const auto tidy_up = llvm::make_scope_exit([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  const std::string source = write_sources(job, std::string(folder));
  words.append({"-std=c++17", "-ffp-contract=off", "-fno-math-errno", "-fno-exceptions", "-fno-rtti", "-fPIC",
                "-shared", "-iquote", folder, source, "-o", library});
  if (llvm::sys::ExecuteAndWait(*program, words) != 0)
    throw ir::Bug("the generated code does not compile with '" + job.compiler + "'");
}

}  // namespace eplc::codegen
