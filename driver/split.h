#pragma once

#include "driver/options.h"
#include "driver/program.h"
#include "runtime/host/threads/split.h"

namespace eplc::driver {

/// For each input, the position of its key if it has one.
using KeyFields = std::vector<std::optional<std::uint32_t>>;

/// Fields whose values never affect each other, and are equal only if their bytes are.
std::optional<KeyFields> key_fields(const ir::Graph& graph);

/// Whether the end of the input may find rows waiting in it.
bool holds_rows_back(const ir::Node& node);

/// How threads may divide queries that call no host code with effects. `program` must outlive the result.
host::Split split_of(const Program& program, const RunOptions& options);

}  // namespace eplc::driver
