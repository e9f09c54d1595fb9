#pragma once

#include <memory>

#include "codegen/toolchain/native.h"
#include "driver/program.h"
#include "runtime/core/descriptor.h"
#include "runtime/host/event.h"
#include "runtime/host/options.h"
#include "runtime/host/replay.h"

// What the commands that run a program in this process share.
namespace eplc::driver {

/// The whole program as one fragment, not yet formatted.
codegen::NativeJob native_job(const Program& program);

/// A program compiled for this machine.
class Executable {
 public:
  /// `program` must outlive it.
  explicit Executable(const Program& program);

  const core::Descriptor& descriptor() const { return descriptor_; }

  /// The events of the files, and of the host source of each stream that no file feeds, merged by time.
  std::unique_ptr<host::EventSource> open_events(const host::InputOptions& options) const;

 private:
  [[maybe_unused]] const Program& program_;
  codegen::NativeFragment fragment_;
  const core::Descriptor& descriptor_;
};

void print_report(const host::ReplayReport& report);

}  // namespace eplc::driver
