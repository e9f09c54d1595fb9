#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "driver/catalogue/records.h"
#include "driver/program.h"

// Who may do what. Each function acts for the catalogue's user, and fails with the reason.
namespace eplc::driver {

using Surveys = std::vector<const frontend::StatementSurvey*>;
using StatementIds = std::set<std::int64_t>;

/// Statements that come, and statements that go.
struct Amendment {
  Surveys added;
  StatementIds removed;
};

void report_taken_name(const Catalogue& catalogue, const frontend::Mention& name, ir::Diagnostics& diagnostics);

/// Of what others own, the statements may read what is shared, and may neither change nor declare anything.
void check_access(const Catalogue& catalogue, const Surveys& statements, const ir::Sources& sources);

/// The statements that read any of these names, and those that read what they declare, and so on.
StatementIds derivers_of(const Catalogue& catalogue, std::set<std::string> names, const StatementIds& but = {});

/// Refuses to go on while there are such statements, unless `force`; and then gives a warning to print. `what`
/// completes
/// "... would lose".
[[nodiscard]] std::string tell_of_derivers(const Catalogue& catalogue, const StatementIds& derivers,
                                           const std::string& what, bool force);

/// Makes the amendment, short of committing it. Others' statements go only because they derive from what goes, and only
/// with `force`. `staying` are known to do without the fields that go. It gives what `tell_of_derivers` does.
std::string amend(Catalogue& catalogue, const Amendment& amendment, const ir::Sources& sources, bool force,
                  const StatementIds& staying = {});

}  // namespace eplc::driver
