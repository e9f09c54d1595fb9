#include "frontend/host/headers.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

#include "frontend/host/declarations.h"
#include "frontend/host/operators.h"
#include "frontend/host/outliner.h"
#include "frontend/op/op_header.h"

namespace eplc::frontend {
namespace {

/// The `.op` files among the headers, each of which Clang sees as a header that is only in memory.
class Operators {
 public:
  /// Puts those headers in the place of the files.
  Operators(std::vector<ir::FileId>& headers, ir::Sources& sources, ir::Diagnostics& diagnostics)
      : sources_(sources), diagnostics_(diagnostics) {
    for (ir::FileId& file : headers) {
      std::optional<OpFile> op =
          is_op_path(sources.path(file)) ? parse_op_file(sources, file, diagnostics) : std::nullopt;
      if (!op) continue;
      if (llvm::any_of(all_, [&](const auto& other) { return other.second.op.name == op->name; })) {
        diagnostics.error({file}, "there is already an operator named '" + op->name + "'",
                          "give each file once, or add a %name");
      }
      OpHeader header(*op, sources);
      file = sources.add(OpHeader::path_for(sources.path(file)), header.text());
      all_.emplace(file, Entry{std::move(*op), std::move(header)});
    }
  }

  /// The real files with those headers, and the options that make the ports known.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files(std::string_view ports,
                                                        std::vector<std::string>& command) const {
    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
    if (all_.empty()) return files;
    const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    files->pushOverlay(memory);
    for (const auto& [file, entry] : all_)
      memory->addFile(sources_.path(file), 0, llvm::MemoryBuffer::getMemBufferCopy(entry.header.text()));
    const std::string path = "/eplc-runtime/" + std::string(OpHeader::kPorts);
    memory->addFile(path, 0,
                    llvm::MemoryBuffer::getMemBufferCopy("#pragma clang system_header\n" + std::string(ports)));
    command.insert(command.end(), {"-Xclang", "-include", "-Xclang", path});
    return files;
  }

  /// As the user wrote it.
  ir::Span origin(ir::Span where) const {
    const auto entry = all_.find(where.file);
    return entry == all_.end() ? where : entry->second.header.origin(where.begin);
  }

  void declare(clang::ASTContext& context, HostLibrary& library) const {
    for (const auto& [file, entry] : all_) {
      if (auto declared = declare_operator(entry.op, context, sources_, diagnostics_))
        library.operators.push_back(std::move(*declared));
    }
  }

 private:
  struct Entry {
    OpFile op;
    OpHeader header;
  };

  const ir::Sources& sources_;
  ir::Diagnostics& diagnostics_;
  std::map<ir::FileId, Entry> all_;
};

/// Turns Clang's locations into spans of the user's files.
class Locator {
 public:
  Locator(ir::Sources& sources, HostLibrary& library, const Operators& operators, llvm::vfs::FileSystem& files)
      : sources_(sources), library_(library), operators_(operators) {
    for (const ir::FileId header : library.headers) {
      if (const auto status = files.status(sources.path(header))) files_.emplace(status->getUniqueID(), header);
    }
  }

  /// Nothing if the location is not in a file of the user's.
  std::optional<ir::Span> span_of(clang::SourceLocation location, const clang::SourceManager& manager) {
    if (location.isInvalid()) return std::nullopt;
    const auto [id, offset] = manager.getDecomposedExpansionLoc(location);
    const clang::OptionalFileEntryRef file = manager.getFileEntryRefForID(id);
    if (!file || id == manager.getMainFileID() || manager.isInSystemHeader(location)) return std::nullopt;
    const auto [entry, is_new] = files_.emplace(file->getUniqueID(), ir::FileId{});
    if (is_new) {
      entry->second = sources_.add(llvm::sys::path::remove_leading_dotslash(file->getName()).str(),
                                   manager.getBufferData(id).str());
      library_.included.push_back(entry->second);
    }
    return ir::Span{entry->second, offset, offset};
  }

  const ir::Sources& sources() const { return sources_; }
  const Operators& operators() const { return operators_; }
  ir::Span first_header() const { return {library_.headers.front()}; }

  void add_included_files(const clang::SourceManager& manager) {
    for (unsigned i = 0; i < manager.local_sloc_entry_size(); ++i) {
      const clang::SrcMgr::SLocEntry& entry = manager.getLocalSLocEntry(i);
      if (entry.isFile()) span_of(clang::SourceLocation::getFromRawEncoding(entry.getOffset()), manager);
    }
  }

 private:
  ir::Sources& sources_;
  HostLibrary& library_;
  const Operators& operators_;
  std::map<llvm::sys::fs::UniqueID, ir::FileId> files_;
};

/// An error inside a library's header is put on the first of its notes that is in the user's code.
class Reporter : public clang::DiagnosticConsumer {
 public:
  explicit Reporter(Locator& locator) : locator_(locator) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    const std::optional<ir::Span> where =
        diagnostic.hasSourceManager() ? locator_.span_of(diagnostic.getLocation(), diagnostic.getSourceManager())
                                      : std::nullopt;
    if (level == clang::DiagnosticsEngine::Note) {
      if (!found_.empty() && !found_.back().where) found_.back().where = where;
      return;
    }
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    found_.push_back({level >= clang::DiagnosticsEngine::Error, where, std::string(message)});
  }

  void report(ir::Diagnostics& diagnostics) const {
    for (const Found& found : found_) {
      const ir::Span where = locator_.operators().origin(found.where.value_or(locator_.first_header()));
      if (found.is_error) {
        diagnostics.error(where, found.message);
      } else if (found.where) {
        diagnostics.warning(where, found.message);
      }
    }
  }

 private:
  struct Found {
    bool is_error;
    std::optional<ir::Span> where;
    std::string message;
  };

  Locator& locator_;
  std::vector<Found> found_;
};

class HeaderConsumer : public clang::ASTConsumer {
 public:
  HeaderConsumer(clang::Preprocessor& preprocessor, Locator& locator, HostLibrary& library, HostOutline& outline)
      : locator_(locator),
        library_(library),
        outliner_(
            preprocessor,
            [&](clang::SourceLocation location) { return locator.span_of(location, preprocessor.getSourceManager()); },
            locator.sources(), outline) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    const clang::SourceManager& manager = context.getSourceManager();
    locator_.add_included_files(manager);
    const auto span_of = [&](clang::SourceLocation location) {
      return locator_.span_of(location, manager).value_or(locator_.first_header());
    };
    collect_declarations(context, span_of, library_);
    locator_.operators().declare(context, library_);
    std::vector<ir::FileId> files = library_.headers;
    llvm::append_range(files, library_.included);
    outliner_.finish(context, files);
  }

 private:
  Locator& locator_;
  HostLibrary& library_;
  Outliner outliner_;
};

class CollectAction : public clang::ASTFrontendAction {
 public:
  CollectAction(Locator& locator, HostLibrary& library, HostOutline& outline)
      : locator_(locator), library_(library), outline_(outline) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<HeaderConsumer>(compiler.getPreprocessor(), locator_, library_, outline_);
  }

 private:
  Locator& locator_;
  HostLibrary& library_;
  HostOutline& outline_;
};

/// Generated code includes each header by its file name.
void check_names(const std::vector<ir::FileId>& headers, const ir::Sources& sources, ir::Diagnostics& diagnostics) {
  std::map<llvm::StringRef, ir::FileId> by_name;
  for (const ir::FileId header : headers) {
    const std::string& path = sources.path(header);
    const auto [entry, is_new] = by_name.emplace(llvm::sys::path::filename(path), header);
    if (!is_new) {
      diagnostics.error({header}, "this header has the same file name as " + sources.path(entry->second),
                        "give each header once, under a name of its own");
    } else if (path.find_first_of("\"\\\n\r") != std::string::npos) {
      diagnostics.error({header}, "C++ cannot include a path with a quote, a backslash or a line break");
    }
  }
}

}  // namespace

HostLibrary read_host_headers(const std::vector<ir::FileId>& headers, ir::Sources& sources,
                              ir::Diagnostics& diagnostics, HostOutline& outline, std::string_view ports) {
  HostLibrary library{headers};
  check_names(headers, sources, diagnostics);
  const Operators operators(library.headers, sources, diagnostics);
  if (headers.empty() || diagnostics.has_errors()) return library;

  std::vector<std::string> command = {
      EPLC_CLANG, "-std=c++17", "-fsyntax-only", "-fno-caret-diagnostics", "-Werror=return-type", "-xc++", "/dev/null"};
  const auto file_system = operators.files(ports, command);
  for (const ir::FileId header : library.headers)
    command.insert(command.end(), {"-Xclang", "-include", "-Xclang", sources.path(header)});
  Locator locator(sources, library, operators, *file_system);
  Reporter reporter(locator);
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions{}, file_system);
  clang::tooling::ToolInvocation invocation(command, std::make_unique<CollectAction>(locator, library, outline),
                                            files.get());
  invocation.setDiagnosticConsumer(&reporter);
  const bool parsed = invocation.run();
  reporter.report(diagnostics);
  if (!parsed && !diagnostics.has_errors()) throw ir::Bug("Clang could not read the host headers");
  return library;
}

}  // namespace eplc::frontend
