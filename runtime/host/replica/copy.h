#pragma once

#include "runtime/host/replica/twin.h"
#include "runtime/host/store/folder.h"
#include "runtime/host/store/journal.h"

namespace eplc::host {

/// A standby's state folder, to which it makes the changes that the leader has made to its own.
class FolderCopy {
 public:
  explicit FolderCopy(const std::string& path) : folder_(path), journal_(folder_.open_file("journal")) {}

  bool has_checkpoint() const;

  /// Removes all that a copy would bring.
  void clear();
  /// Throws `Error` if it is no change, or cannot be made.
  void change(TwinSays kind, Decoder& message);
  /// Makes the changes so far safe from a power cut.
  void sync();

 private:
  StateFolder folder_;
  Journal journal_;
  bool is_synced_ = true;
};

}  // namespace eplc::host
