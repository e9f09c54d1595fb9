#pragma once

#include <functional>
#include <optional>

#include "frontend/host/outline.h"

namespace clang {
class ASTContext;
class DeclContext;
class Preprocessor;
class SourceLocation;
}  // namespace clang

namespace eplc::frontend {

/// Fills an outline while Clang reads the headers.
class Outliner {
 public:
  /// Gives nothing for a location outside the user's files.
  using Locate = std::function<std::optional<ir::Span>(clang::SourceLocation)>;

  Outliner(clang::Preprocessor& preprocessor, Locate locate, const ir::Sources& sources, HostOutline& outline);

  /// `files` are all of the user's.
  void finish(const clang::ASTContext& context, const std::vector<ir::FileId>& files);

 private:
  class Directives;

  /// `last` is where the last token begins.
  void add(HostPiece piece, clang::SourceLocation first, clang::SourceLocation last);
  void add_declarations(const clang::DeclContext& scope);
  void add_host_only_bodies(const clang::DeclContext& scope);
  void join_overlapping_declarations();
  void add_mentions(ir::FileId file);

  clang::Preprocessor& preprocessor_;
  Locate locate_;
  const ir::Sources& sources_;
  HostOutline& outline_;
};

}  // namespace eplc::frontend
