#pragma once

#include <optional>

#include "frontend/host_library.h"
#include "frontend/op/op_file.h"
#include "ir/diagnostics.h"

namespace clang {
class ASTContext;
}

namespace eplc::frontend {

/// What queries can know of an operator whose header Clang has read; nothing if an error was reported.
std::optional<OpDeclaration> declare_operator(const OpFile& op, clang::ASTContext& context, const ir::Sources& sources,
                                              ir::Diagnostics& diagnostics);

}  // namespace eplc::frontend
