#pragma once

#include "runtime/core/descriptor.h"

namespace eplc::board {

/// Stands in for firmware. It takes samples from a script on the emulator's standard input, sends frames on the first
/// UART and receives them on the second, and reports results and counters on standard output.
/// `memory` is the fragment's.
void run_harness(const core::Descriptor& fragment, void* memory);

}  // namespace eplc::board
