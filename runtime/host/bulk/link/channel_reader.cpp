#include "runtime/host/bulk/link/channel_reader.h"

#include <algorithm>

#include "runtime/host/adaptive/cost_model.h"

namespace eplc::host::bulk {

ChannelReader::ChannelReader(const Types& types, const Codecs& codecs, adaptive::Profiler& profiler)
    : batch_(types, codecs), profiler_(profiler), decoders_(types.size()), coded_(types.size()) {
  kept_ = kept_rows_.data();
  verdicts_ = entry_verdicts_.data();
}

std::size_t ChannelReader::open(Reader& in) {
  const auto size = load<std::uint32_t>(in.bytes(sizeof(std::uint32_t)));
  batch_.open(view_of(in.bytes(size), size));
  expect(batch_.rows() <= kMostPieceRows);
  for (PieceDecoder& decoder : decoders_) decoder.forget_texts();
  next_chunk_ = next_row_ = 0;
  rows_ = {};
  damaged_ = false;
  return batch_.rows();
}

bool ChannelReader::next_chunk() {
  expect(!damaged_);
  if (next_chunk_ == batch_.micro_batches()) return false;
  rows_ = view_of(every_row(), batch_.piece(next_chunk_++, 0).rows);
  std::fill(coded_.begin(), coded_.end(), Coded());
  return true;
}

const Coded* ChannelReader::columns() {
  for (std::size_t index = 0; index < coded_.size(); ++index) {
    if (decode(index) == nullptr) return nullptr;
  }
  return coded_.data();
}

const core::Time* ChannelReader::times() {
  const Coded column = coded_.front();
  std::transform(rows_.begin(), rows_.end(), times_.begin(),
                 [&](std::size_t row) { return column.entry<core::Time>(column.codes[row]); });
  return times_.data();
}

std::size_t ChannelReader::next_row() {
  if (next_row_ == rows_.size) {
    expect(next_chunk() && columns() != nullptr);
    next_row_ = 0;
  }
  return next_row_++;
}

const Coded* ChannelReader::decode(std::size_t index) try {
  const std::size_t original = batch_.original(index);
  if (coded_[original].codes == nullptr) {
    const Piece& piece = batch_.piece(next_chunk_ - 1, original);
    const double start = adaptive::seconds_now();
    coded_[original] = decoders_[original].factor(batch_, piece);
    profiler_.decoded(adaptive::seconds_now() - start,
                      piece.rows * adaptive::cost_of(*piece.codec, piece.type, 0, {}).decompress / 1e9);
  }
  return &(coded_[index] = coded_[original]);
} catch (const Damaged&) {
  damaged_ = true;
  return nullptr;
}

}  // namespace eplc::host::bulk
