#pragma once

#include <memory>

#include "codegen/toolchain/native.h"
#include "driver/program.h"
#include "placement/history.h"
#include "runtime/core/descriptor.h"
#include "runtime/host/intake.h"
#include "runtime/host/options.h"
#include "runtime/host/replay.h"

// What the commands that run a program in this process share.
namespace eplc::driver {

/// Any part of the program, with the host code that it may call.
codegen::NativeJob job_of(const Program& program, const std::string& name, codegen::Fragment text);

/// The whole program as one fragment, not yet formatted.
codegen::NativeJob native_job(const Program& program, const placement::History& history = {});

/// The program, compiled for this machine and loaded for good.
const core::Descriptor& load_fragment(const Program& program, const placement::History& history = {});
/// The same for a part of it.
const core::Descriptor& load_fragment(const Program& program, const std::string& name, codegen::Fragment text);

/// The events of the files, and of the host source of each stream that no `STREAM=FILE` or log feeds, merged by time.
std::unique_ptr<host::Intake> open_events(const Program& program, host::Inputs inputs,
                                          const host::InputOptions& options);

void print_report(const host::ReplayReport& report);

}  // namespace eplc::driver
