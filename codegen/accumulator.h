#pragma once

#include <cstdint>
#include <string>

#include "codegen/program.h"

namespace eplc::codegen {

/// How rows leave an accumulator.
enum class Removal : std::uint8_t { none, in_turn, out_of_turn };

struct Accumulator {
  std::string type;
  /// If it takes one after its arguments: the row of `AggregateCall::identity`.
  std::optional<RowType> identity;
  /// It has `decided()`.
  bool decides = false;
};

/// The smallest runtime class that computes `call`, whose result has `type`.
Accumulator choose_accumulator(Program& program, const ir::AggregateCall& call, ir::Type type, Removal removal,
                               const ir::Capacity& capacity);

}  // namespace eplc::codegen
