#include "runtime/host/bulk/batch_reader.h"

#include <algorithm>
#include <utility>

#include "runtime/host/bulk/decimals.h"
#include "runtime/host/event.h"

namespace eplc::host::bulk {

BatchReader::BatchReader(Types types, Codecs codecs)
    : types_(std::move(types)), codecs_(std::move(codecs)), originals_(types_.size()) {}

void BatchReader::open(ByteView batch) {
  expect(batch.size >= kSlackBytes);
  Reader in(view_of(batch.data, batch.size - kSlackBytes));
  read_head(in);
  read_directory(in);
  lanes_.assign(types_.size(), {});
  entry_counts_.assign(types_.size(), 0);
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    Piece& piece = pieces_[i];
    piece.bytes.data = in.bytes(piece.bytes.size);
    if (piece.codec != nullptr && piece.codec->id == CodecId::dictionary) read_lookup(piece, i % types_.size());
  }
  expect(in.rest().size == 0);
}

void BatchReader::claim(std::size_t bytes) const {
  expect(bytes <= kMostBatchBytes && claimed_.fetch_add(bytes) + bytes <= kMostBatchBytes);
}

void BatchReader::read_head(Reader& in) {
  constexpr std::size_t kFewestPieceRows = 256;
  rows_ = in.number(kMostRows);
  piece_rows_ = std::size_t{1} << in.number(bits_of(kMostPieceRows) - 1);
  expect(piece_rows_ >= kFewestPieceRows);
  claimed_ = 0;
  for (std::size_t column = 0; column < types_.size(); ++column) {
    claim(rows_ * value_size(types_[column]));
    const std::size_t original = originals_[column] = column - in.number(column);
    expect(types_[original] == types_[column] && originals_[original] == original);
  }
}

void BatchReader::read_directory(Reader& in) {
  pieces_.clear();
  for (std::size_t first = 0; first < rows_; first += piece_rows_) {
    for (std::size_t column = 0; column < types_.size(); ++column) {
      Piece& piece = pieces_.emplace_back();
      if (originals_[column] != column) continue;
      piece = {types_[column], std::min(piece_rows_, rows_ - first), find_codec(codecs_, CodecId{in.byte()})};
      expect(piece.codec != nullptr);
      piece.bytes.size = in.number(UINT32_MAX);
    }
  }
}

void BatchReader::read_lookup(Piece& piece, std::size_t column) {
  Reader in(piece.bytes);
  std::vector<std::vector<Word>>& lanes = lanes_[column];
  Lookup& lookup = piece.lookup;
  lookup.span_count = in.number(Lookup::kMostSpans - 1) + 1;
  for (std::size_t i = 0; i < lookup.span_count; ++i) {
    lookup.spans[i] = {in.number(kMostLanes - 1), in.number(kMostEntries)};
    lanes.resize(std::max(lanes.size(), lookup.spans[i].lane + 1));
  }
  const auto [lane, size] = lookup.spans[lookup.span_count - 1];
  std::vector<Word>& entries = lanes[lane];
  if (size > entries.size()) {
    // Each entry was the value of some row.
    entry_counts_[column] += size - entries.size();
    expect(entry_counts_[column] <= rows_);
    entries.resize(size);
  }
  const std::size_t fresh = in.number(std::min(size, piece.rows));
  const Scale scale = in.byte();
  Packed(in, fresh).unpack(entries.data() + size - fresh);
  from_integers(piece.type, scale, entries.data() + size - fresh, fresh);
  piece.bytes = in.rest();
  piece.lanes = &lanes;
}

}  // namespace eplc::host::bulk
