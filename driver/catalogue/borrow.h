#pragma once

#include <vector>

#include "driver/program.h"

namespace eplc::driver {

/// Adds, as files that go before the user's, the statements that declare what those use without declaring it: from the
/// catalogue, and schemas for the streams of the history.
void borrow_statements(const QueryOptions& options, const std::vector<ir::FileId>& files, Program& program);

/// Fails unless the user's own statements keep the catalogue's rules.
void check_borrowing(const QueryOptions& options, const Program& program);

/// Those that are not borrowed.
std::vector<const frontend::StatementSurvey*> own_statements(const Program& program);

}  // namespace eplc::driver
