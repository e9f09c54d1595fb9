#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/expr.h"

namespace eplc::ir {

/// A variable of a `match_recognize` pattern. Its expressions see the input row and the registers.
struct MatchVariable {
  std::string name;
  std::optional<ExprId> define;
  /// Run in order when it takes a row: `A.ts` is `a_ts := ts`, `count(B.id)` is `n := coalesce(n, 0) + ...`.
  std::vector<Assignment> captures;
};

/// One place in the pattern, with `{2,3}` written out. It takes one row.
struct MatchState {
  /// Which of two matches with one first row wins: the one that took more rows at a greedy state.
  enum class Appetite : std::uint8_t { none, greedy, reluctant };
  std::uint32_t variable = 0;
  Appetite appetite = Appetite::none;
  /// The states that may take the next row: itself first if it repeats, then in pattern order.
  std::vector<std::uint32_t> next;
  /// A match may end here.
  bool final = false;
};

/// `match_recognize`. A partial match is a state and a row of registers, all null at first.
/// It delivers the registers of each match; the measures are a `Project` after it.
/// `prev` in a `define` is a `Prior` before it, with the same partition keys.
struct Match {
  enum class Skip : std::uint8_t { past_last_row, to_next_row, to_current_row };
  std::vector<ExprId> partition_by;
  std::vector<ColumnId> registers;
  std::vector<MatchVariable> variables;
  std::vector<MatchState> states;
  std::vector<std::uint32_t> starts;
  Skip skip = Skip::past_last_row;
  bool all_matches = false;
  std::optional<ExprId> interval;
  bool or_terminated = false;
  /// After a window, its serial: a partial match ends when its first row is removed.
  std::optional<ColumnId> serial;
};

}  // namespace eplc::ir
