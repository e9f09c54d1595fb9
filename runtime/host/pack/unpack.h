#pragma once

#include "runtime/host/pack/container.h"

namespace eplc::host::pack {

/// Writes CSV with a header. Throws `Error` if the file is foreign, damaged or cut; the rows before that are right.
void unpack(const Read& read, unsigned threads, const Write& write);

}  // namespace eplc::host::pack
