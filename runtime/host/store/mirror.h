#pragma once

#include <cstdint>
#include <string>

#include "runtime/host/link/file.h"

namespace eplc::host {

class StateFolder;

/// Keeps a copy of a state folder on another machine, by hearing of each change to it.
class Mirror {
 public:
  virtual ~Mirror() = default;

  virtual void store(const std::string& name, ByteView contents) = 0;
  virtual void remove(const std::string& name) = 0;
  virtual void begin_journal(std::uint32_t generation) = 0;
  virtual void append(ByteView block) = 0;

  /// True if it has begun a new copy with the folder's stored files; a checkpoint must then follow.
  virtual bool begins_copy(const StateFolder& folder) = 0;

  /// Whether nobody can take over without the changes so far. Unless they are `binding`, only whether this program
  /// still leads. It waits for a moment at most when the answer is no.
  virtual bool confirms(bool binding) = 0;
};

}  // namespace eplc::host
