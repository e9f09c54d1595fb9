#pragma once

#include "codegen/site.h"

// The sending end of a link from one stage of a Flink job to the shards of the next.
namespace eplc::codegen {

/// Declares and starts the member of `links.out[n]`.
void add_scatter(Program& program, std::size_t n);

void print_scattered(const Site& site, const ir::Send& send, const LinkEnd& end, const std::string& uplink);

}  // namespace eplc::codegen
