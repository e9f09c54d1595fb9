#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "runtime/host/store/coding.h"
#include "runtime/host/store/folder.h"

namespace eplc::host {

using core::delivery::Offset;

/// Frames that have not been delivered, each after its length, as a stream of bytes. New ones are in memory, since the
/// journal can make them again. A checkpoint moves those that are left to a file.
class Spool {
 public:
  /// Without a folder, all stays in memory. `name` tells the spools of a folder apart.
  Spool(const StateFolder* folder, const std::string& name);

  Offset first() const { return first_; }
  Offset end() const { return tail_start_ + tail_.size(); }
  std::uint64_t bytes_in_memory() const { return tail_.size(); }
  /// Later than `first` if files were delivered and removed after the checkpoint that was loaded.
  Offset oldest() const { return std::max(first_, files_.empty() ? tail_start_ : *files_.begin()); }

  void append(ByteView frame) { Encoder{tail_}(frame); }
  /// Some bytes from `offset` on, which are valid until the next call. They end where a frame does.
  ByteView read(Offset offset);
  /// What lies before `offset` has been delivered.
  void release(Offset offset);

  void save(Encoder& out);
  void restore(Decoder& in);

 private:
  std::string file_name(Offset start) const;

  const StateFolder* folder_;
  std::string prefix_;
  Offset first_ = 0;
  /// Where each file starts. It ends at the next, or at the tail.
  std::set<Offset> files_;
  Offset tail_start_ = 0;
  Bytes tail_;
  /// The file that was last read.
  Offset cached_start_ = 0;
  Bytes cached_;
};

}  // namespace eplc::host
