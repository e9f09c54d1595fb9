#include "codegen/toolchain/clang.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Basic/Version.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

#include "ir/diagnostics.h"
#include "targets/embedded.h"

namespace eplc::codegen {
namespace {

/// The folder in memory that holds the generated text and the runtime.
constexpr const char* kRoot = "/<eplc>/";

std::string absolute(const std::string& path) {
  llvm::SmallString<128> result(path);
  std::ignore = llvm::sys::fs::make_absolute(result);
  return std::string(result);
}

std::vector<std::string> compiler_flags(const NativeJob& job) {
  std::vector<std::string> flags = {"-std=c++17",
                                    job.optimize ? "-O2" : "-O0",
                                    "-fPIC",
                                    "-fno-semantic-interposition",
                                    "-ffp-contract=off",
                                    "-fno-math-errno",
                                    "-w",
                                    "-fsigned-char",
                                    "-I",
                                    kRoot};
  flags.emplace_back(llvm::Triple(llvm::sys::getProcessTriple()).isX86() ? "-march=native" : "-mcpu=native");
  // It would load neighbouring fields together just after they were stored apart, which stalls.
  flags.emplace_back("-fno-slp-vectorize");
  if (job.host_headers.empty()) flags.insert(flags.end(), {"-fno-exceptions", "-fno-rtti"});
  return flags;
}

std::vector<const char*> command_of(const std::vector<std::string>& arguments) {
  std::vector<const char*> command = {EPLC_CLANG};
  for (const std::string& argument : arguments) command.push_back(argument.c_str());
  return command;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_for(const NativeJob& job) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto add = [&](std::string_view path, std::string_view text) {
    memory->addFile(kRoot + std::string(path), 0, llvm::MemoryBuffer::getMemBuffer(text));
  };
  for (const targets::EmbeddedFile& file : targets::embedded_files("runtime/")) add(file.path, file.text);
  add(job.name + ".h", job.text.header);
  add(job.name + ".cpp", job.text.source);
  // The generated text includes host headers as `host/NAME`.
  for (const std::string& header : job.host_headers) {
    memory->addFile(llvm::Twine(kRoot) + "host/" + llvm::sys::path::filename(header), 0,
                    llvm::MemoryBuffer::getMemBufferCopy("#include \"" + absolute(header) + "\"\n"));
  }
  for (const auto& [path, text] : job.made_headers)
    memory->addFile(absolute(path), 0, llvm::MemoryBuffer::getMemBuffer(text));
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  files->pushOverlay(memory);
  return files;
}

/// Clang's diagnostics, gathered as text.
struct Messages {
  std::string text;
  llvm::raw_string_ostream stream{text};
  llvm::IntrusiveRefCntPtr<clang::DiagnosticOptions> options = new clang::DiagnosticOptions;
  clang::TextDiagnosticPrinter printer{stream, options.get()};
  llvm::IntrusiveRefCntPtr<clang::DiagnosticsEngine> engine =
      new clang::DiagnosticsEngine(new clang::DiagnosticIDs, options, &printer, false);
};

std::vector<Dependency> headers_on_disk(const clang::SourceManager& sources, const NativeJob& job) {
  std::vector<Dependency> headers;
  for (const auto& [file, contents] : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end())) {
    const std::optional<llvm::StringRef> text = contents->getBufferDataIfLoaded();
    const auto is_it = [name = file.getName()](const auto& made) { return absolute(made.first) == name; };
    if (text && !file.getName().starts_with(kRoot) && llvm::none_of(job.made_headers, is_it))
      headers.push_back({file.getName().str(), digest({*text})});
  }
  return headers;
}

std::string text_of(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().rtrim().str() : std::string();
}

}  // namespace

std::string describe_compiler(const NativeJob& job) {
  std::vector<std::string> features;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    if (feature.second) features.push_back(feature.first().str());
  }
  llvm::sort(features);
  std::vector<std::string> words = compiler_flags(job);
  words.insert(words.end(), {clang::getClangFullVersion(), llvm::sys::getHostCPUName().str()});
  llvm::append_range(words, features);
  llvm::append_range(words, llvm::map_range(job.host_headers, absolute));
  return llvm::join(words, "\n");
}

std::vector<Dependency> compile_object(const NativeJob& job, const std::string& object) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();

  std::vector<std::string> arguments = compiler_flags(job);
  arguments.insert(arguments.end(),
                   {"-ferror-limit=3", "-fbracket-depth=4096", "-ftemplate-depth=4096", kRoot + job.name + ".cpp"});
  Messages messages;
  const auto files = files_for(job);
  clang::CompilerInstance compiler;
  compiler.setInvocation(clang::createInvocation(command_of(arguments), {.Diags = messages.engine, .VFS = files}));
  if (!compiler.hasInvocation()) throw ToolchainError("cannot start Clang: " + messages.text);
  compiler.getFrontendOpts().OutputFile = object;
  compiler.getFrontendOpts().UseTemporary = 0;
  compiler.setVerboseOutputStream(messages.stream);
  compiler.createDiagnostics(&messages.printer, false);
  compiler.createFileManager(files);
  clang::EmitObjAction action;
  if (compiler.ExecuteAction(action)) return headers_on_disk(compiler.getSourceManager(), job);
  if (!job.host_headers.empty())
    throw ToolchainError("cannot compile the queries with the host headers:\n" + messages.text);
  throw ir::Bug("the generated code does not compile:\n" + messages.text);
}

void link_library(const NativeJob& job, const std::string& object, const std::string& library, const std::string& log) {
  std::vector<std::string> arguments = {"-shared", "-fuse-ld=lld", "-Xlinker", object, "-o", library};
  // The ends of a link of columns are in this process, and so is what takes revisions.
  const auto includes = [&](const std::string& folder) {
    return job.text.source.find("#include \"runtime/host/" + folder) != std::string::npos;
  };
  if (!includes("bulk/") && !includes("revision/")) arguments.emplace_back("-Wl,-z,defs");
  if (job.host_headers.empty()) arguments.emplace_back("-nostdlib++");
  Messages messages;
  clang::driver::Driver driver(EPLC_CLANG, llvm::sys::getProcessTriple(), *messages.engine);
  const std::unique_ptr<clang::driver::Compilation> link(driver.BuildCompilation(command_of(arguments)));
  const std::optional<llvm::StringRef> redirects[] = {llvm::StringRef(), log, log};
  link->Redirect(redirects);
  llvm::SmallVector<std::pair<int, const clang::driver::Command*>> failures;
  if (!link->containsError() && driver.ExecuteCompilation(*link, failures) == 0 && failures.empty()) return;
  const std::string complaint = text_of(log);
  throw ToolchainError("cannot link the queries: " + (complaint.empty() ? messages.text : complaint));
}

}  // namespace eplc::codegen
