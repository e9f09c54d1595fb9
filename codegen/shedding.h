#pragma once

#include <string>
#include <vector>

#include "codegen/interface.h"

// A fragment without drops gets none of this.
namespace eplc::codegen {

/// `NAME_set_keep` and `NAME_drops`.
std::vector<CFunction> print_shedding_interface(const Program& program);

/// The descriptor's table `shedding`.
std::string print_shedding_info(const Program& program);

}  // namespace eplc::codegen
