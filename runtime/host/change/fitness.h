#pragma once

#include <deque>
#include <vector>

#include "runtime/host/change/edition.h"
#include "runtime/host/node/machine.h"
#include "runtime/host/node/options.h"

// Whether a fragment can take the place of the one that runs.
namespace eplc::host {

/// Throws `Error` unless it has the same neighbours and streams, the links of the change can carry a barrier, and the
/// running state loads into it.
void check_fitness(Machine& machine, const NodeOptions& options, const Change& change, const Edition& next,
                   const NodeOptions& next_options);

/// Whether `next` reads a field of one of these streams that is not used yet.
bool reads_more(Inputs inputs, const core::Descriptor& next);

/// Keeps tables of inputs for as long as readers may point into them.
class InputTables {
 public:
  /// `inputs`, with the fields used that either they or `next` use.
  Inputs widen(Inputs inputs, const core::Descriptor& next);

 private:
  std::deque<std::vector<core::InputInfo>> inputs_;
  std::deque<std::vector<core::FieldInfo>> fields_;
};

}  // namespace eplc::host
