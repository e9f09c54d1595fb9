#pragma once

#include <vector>

#include "frontend/syntax/ast.h"
#include "ir/diagnostics.h"

namespace eplc::frontend {

/// The statements of a file. One with a syntax error is reported and comes back `Broken`; the others are unaffected.
std::vector<ast::Statement> parse_file(const ir::Sources& sources, ir::FileId file, ir::Diagnostics& diagnostics);

/// Whether so many errors have been reported that work should stop; the call that finds so says it, at `next`.
bool too_many_errors(ir::Diagnostics& diagnostics, ir::Span next);

}  // namespace eplc::frontend
