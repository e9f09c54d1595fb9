#pragma once

#include <set>
#include <string>
#include <vector>

#include "driver/change/record.h"

// Changes to the text of the queries. A statement that goes leaves its lines empty, so the others keep theirs.
namespace eplc::driver {

/// Adds files, less what runs already: so a file may repeat the schemas and statements that it builds on. Outputs
/// that it repeats are no longer muted. False if nothing is new.
bool add_queries(Record& record, const Program& running, const QueryOptions& added);

/// The statements that a name stands for: an output, an `@name`, a stream that is inserted into, `FILE:LINE`, or a
/// file.
struct Removal {
  std::vector<ir::Span> statements;
  std::set<std::string> outputs;
};

/// Fails if it stands for none, or if others need what they declare and are not to go `with_readers`.
Removal find_removal(const Program& running, const std::string& name, bool with_readers);

/// All that `find_removal` takes.
std::set<std::string> removable_names(const Program& program);

void remove_statements(Record& record, const Program& running, const Removal& removal);

}  // namespace eplc::driver
