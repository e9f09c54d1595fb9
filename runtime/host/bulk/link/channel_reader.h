#pragma once

#include <array>
#include <vector>

#include "runtime/host/adaptive/profiler.h"
#include "runtime/host/bulk/link/chunk.h"
#include "runtime/host/bulk/piece_decoder.h"

namespace eplc::host::bulk {

/// The batch of one channel, or of the heads, a micro-batch or a row at a time.
class ChannelReader final : public Chunk {
 public:
  ChannelReader(const Types& types, const Codecs& codecs, adaptive::Profiler& profiler);

  /// Takes what `Sheet::encode` wrote, and gives its rows.
  std::size_t open(Reader& in);

  /// False after the last. Throws `Damaged` if the one before was.
  bool next_chunk();
  const Coded* columns() override;
  const core::Time* times() override;

  /// The next row's position in `columns`. Throws `Damaged` if there is none.
  std::size_t next_row();
  const Coded* current() const { return coded_.data(); }

 private:
  const Coded* decode(std::size_t index) override;

  BatchReader batch_;
  adaptive::Profiler& profiler_;
  std::vector<PieceDecoder> decoders_;
  /// Without codes where it is not decoded yet.
  std::vector<Coded> coded_;
  std::size_t next_chunk_ = 0;
  std::size_t next_row_ = 0;
  bool damaged_ = false;
  std::array<std::uint16_t, kMostPieceRows> kept_rows_;
  std::array<core::Time, kMostPieceRows> times_;
  std::array<bool, kMostPieceRows> entry_verdicts_;
};

}  // namespace eplc::host::bulk
