#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/core/value.h"

// What every codec of a table offers: batches of rows become frames, and frames become the same batches. A codec may
// carry state from one frame to the next. The container around the frames counts, orders and checks them.
namespace eplc::host::pack {

using Types = std::vector<core::FieldType>;
using Frame = core::View<std::uint8_t>;

/// Rows as `push_batch` takes them: a column for each type, of `core::Text` for strings.
struct Table {
  std::uint32_t rows = 0;
  const eplc_column* columns = nullptr;
};

/// No table has more rows, nor more bytes of values and text; a decoder refuses a frame that claims to.
inline constexpr std::uint32_t kMostFrameRows = 1U << 20;
inline constexpr std::size_t kMostTableBytes = std::size_t{64} << 20;

/// Each is called on the caller's thread, in order, and what it is given is valid until the codec's next frame.
using OnFrame = std::function<void(Frame frame, std::uint32_t rows)>;
using OnTable = std::function<void(const Table&)>;

class TableEncoder {
 public:
  virtual ~TableEncoder() = default;

  /// One frame comes of each table: now, or during a later call. The table is valid during this call only.
  virtual void encode(const Table& table, const OnFrame& on_frame) = 0;
  /// Gives the frames that are still owed.
  virtual void finish(const OnFrame& /*on_frame*/) {}
};

class TableDecoder {
 public:
  virtual ~TableDecoder() = default;

  /// One table comes of each frame: now, or during a later call. Any bytes are safe: nonsense gives values or `Error`.
  virtual void decode(Frame frame, std::uint32_t rows, const OnTable& on_table) = 0;
  virtual void finish(const OnTable& /*on_table*/) {}
};

}  // namespace eplc::host::pack
