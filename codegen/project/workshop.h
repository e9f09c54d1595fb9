#pragma once

#include <string>

#include "codegen/project/files.h"

namespace eplc::codegen {

/// A temporary folder to build in. It is also removed if a signal ends the process, as Ctrl-C and `| head` do.
/// A process has one at a time.
class Workshop {
 public:
  Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  const std::string& path() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

}  // namespace eplc::codegen
