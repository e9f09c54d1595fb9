#pragma once

#include <string>
#include <vector>

#include "placement/profile.h"

// The table `targets/instructions.json`, which `bench/count_instructions.py` fills from runs in QEMU.
namespace eplc::placement {

double instructions_of(const std::string& operation, Processor processor);

/// The operations of the table, and their families: `multiply` beside `multiply.double`.
std::vector<std::string> operation_names();

/// `multiply.double` of `multiply`; of an operation, itself.
std::string dearest_of(const std::string& name);

/// `multiply` of `multiply.double`.
std::string family_of(const std::string& operation);

}  // namespace eplc::placement
