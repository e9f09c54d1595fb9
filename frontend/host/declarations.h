#pragma once

#include <functional>

#include "frontend/host_library.h"
#include "ir/source.h"

namespace clang {
class ASTContext;
class SourceLocation;
}  // namespace clang

namespace eplc::frontend {

/// Adds the structs, functions and aggregates of the user's own headers to `library`.
void collect_declarations(clang::ASTContext& context, const std::function<ir::Span(clang::SourceLocation)>& span_of,
                          HostLibrary& library);

}  // namespace eplc::frontend
