#pragma once

#include "driver/catalogue/options.h"
#include "driver/program.h"

// What a change of running nodes asks of the catalogue. Both calls do nothing if `options.file` is empty.
namespace eplc::driver {

/// Two whole programs, with everyone's statements, each loaded without a catalogue. Statements are told apart by their
/// text, and those that the catalogue lacks become the user's.
struct ProgramChange {
  const Program& before;
  const Program& after;
  /// Others' statements that derive from what the user removes may go with it.
  bool force = false;
};

/// Before any node is touched. Fails, with the reasons, unless the user may make the change.
void check_change(const CatalogueOptions& options, const ProgramChange& change);

/// Once the nodes have made it. It makes the catalogue if there is none.
void record_change(const CatalogueOptions& options, const ProgramChange& change);

}  // namespace eplc::driver
