#pragma once

#include <memory>
#include <vector>

#include "runtime/host/bulk/bytes.h"
#include "runtime/host/pack/layout.h"

// A block is one frame of a packed file that decodes by itself, so reading can begin at any. Only codecs that need no
// library are used: nodes of every processor write and read them.
namespace eplc::host::history {

class BlockEncoder {
 public:
  BlockEncoder(pack::Columns columns, pack::Goal goal);

  pack::Goal goal() const { return goal_; }
  /// Valid until the next call.
  pack::Frame encode(const pack::Table& table);

 private:
  pack::Columns columns_;
  pack::Goal goal_;
  std::unique_ptr<pack::TableEncoder> encoder_;
  bulk::Writer frame_;
};

class BlockDecoder {
 public:
  /// Columns that are not `wanted` may have no values.
  BlockDecoder(pack::Columns columns, const std::vector<bool>& wanted);

  /// Valid until the next call. Throws `bulk::Damaged`.
  pack::Table decode(pack::Goal goal, pack::Frame frame, std::uint32_t rows);

 private:
  pack::Columns columns_;
  std::unique_ptr<pack::TableDecoder> quick_;
  std::unique_ptr<pack::TableDecoder> dense_;
  bulk::Writer frame_;
};

}  // namespace eplc::host::history
