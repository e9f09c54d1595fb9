#pragma once

#include <vector>

#include "frontend/binder/binder.h"

namespace eplc::frontend {

/// Fills in the states, the starts and the names of the variables of `match`. Returns, for each variable, whether a
/// match can hold several of its rows.
std::vector<bool> build_automaton(Binder& b, const ast::RowPattern& pattern, ir::Match& match);

}  // namespace eplc::frontend
