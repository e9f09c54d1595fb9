#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codegen/program.h"

namespace eplc::codegen {

/// For each statement, a number that changes whenever its saved state would mean something else: with its text, and
/// with what the optimizer and other statements make it store. Capacities are no part of it.
/// A context is saved as a whole, so its statement's number covers the statements inside it.
ir::Table<ir::StatementId, std::uint64_t> state_fingerprints(const Program& program);

/// The same as C++, each with the one of release 0.1 if that differs.
ir::Table<ir::StatementId, std::string> fingerprint_literals(const Program& program);

/// Those of the statements that save anything.
std::map<ir::StatementId, std::uint64_t> saved_states(const Program& program);

}  // namespace eplc::codegen
