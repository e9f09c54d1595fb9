#include "runtime/host/bulk/piece_decoder.h"

#include <algorithm>
#include <array>

#include "runtime/host/bulk/piece_encoder.h"
#include "runtime/host/bulk/widths.h"

namespace eplc::host::bulk {
namespace {

struct PieceHead {
  Scale scale;
  const std::uint8_t* nulls;
};

PieceHead read_piece_head(Reader& in, std::size_t rows) {
  const unsigned flags = in.byte();
  return {static_cast<Scale>(flags & ~kHasNulls), (flags & kHasNulls) != 0 ? in.bytes(bytes_for(rows)) : nullptr};
}

bool is_raw(const Piece& piece) { return piece.codec->takes_raw(value_size(piece.type)); }

}  // namespace

const Code* every_row() {
  static constexpr auto kRows = [] {
    std::array<Code, kMostPieceRows> rows{};
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = i;
    return rows;
  }();
  return kRows.data();
}

Coded PieceDecoder::factor(const BatchReader& batch, const Piece& piece) {
  Reader in(piece.bytes);
  const PieceHead head = read_piece_head(in, piece.rows);
  Coded coded = is_text(piece.type) ? decode_texts(in, batch, piece)
                : is_raw(piece)     ? decode_raw(in, piece)
                                    : decode_words(in, piece);
  expect(in.rest().size == 0 && (head.scale == 0 || coded.entries == entries_.data()));
  from_integers(piece.type, head.scale, entries_.data(), coded.entry_count);
  coded.nulls = head.nulls;
  return coded;
}

const std::uint8_t* PieceDecoder::expand(const BatchReader& batch, const Piece& piece, void* values) {
  const Raw raw{piece.rows, value_size(piece.type)};
  if (is_raw(piece) && !is_text(piece.type) && piece.type != core::FieldType::boolean) {
    Reader in(piece.bytes);
    const PieceHead head = read_piece_head(in, piece.rows);
    piece.codec->decode_raw(in, raw, values);
    expect(in.rest().size == 0);
    return head.nulls;
  }
  const Coded coded = factor(batch, piece);
  const auto gather = [&](auto* to) {
    for (std::size_t i = 0; i < piece.rows; ++i)
      to[i] = coded.entry<std::remove_pointer_t<decltype(to)>>(coded.codes[i]);
  };
  if (is_text(piece.type)) {
    gather(static_cast<core::Text*>(values));
  } else if (piece.type == core::FieldType::boolean) {
    gather(static_cast<bool*>(values));
  } else {
    narrow(static_cast<const Word*>(coded.entries), coded.codes != every_row() ? coded.codes : nullptr, raw, values);
  }
  return coded.nulls;
}

Coded PieceDecoder::decode_words(Reader& in, const Piece& piece) {
  if (piece.codec->id == CodecId::dictionary) return decode_lookups(in, piece);
  Factors factors{entries_.room(piece.rows), codes_.room(piece.rows)};
  piece.codec->decode(in, piece.rows, factors);
  if (factors.distinct == 0) return {factors.entries, piece.rows, every_row()};
  return {factors.entries, factors.distinct, factors.codes};
}

Coded PieceDecoder::decode_lookups(Reader& in, const Piece& piece) {
  const Lookup& lookup = piece.lookup;
  Coded coded{nullptr, lookup.size(), codes_.room(piece.rows)};
  Packed(in, piece.rows).unpack_offsets(codes_.data(), coded.entry_count);
  for (std::size_t i = 0, joined = 0; i < lookup.span_count; joined += lookup.spans[i++].size) {
    const std::vector<Word>& lane = (*piece.lanes)[lookup.spans[i].lane];
    expect(lookup.spans[i].size <= lane.size());
    coded.entries = lookup.span_count == 1 ? lane.data() : entries_.room(coded.entry_count);
    if (lookup.span_count > 1) std::copy_n(lane.data(), lookup.spans[i].size, entries_.data() + joined);
  }
  return coded;
}

Coded PieceDecoder::decode_raw(Reader& in, const Piece& piece) {
  const Raw raw{piece.rows, value_size(piece.type)};
  piece.codec->decode_raw(in, raw, raw_.room(piece.rows));
  if (raw.width == sizeof(Word)) return {raw_.data(), piece.rows, every_row()};
  widen(raw_.data(), raw, entries_.room(piece.rows));
  return {entries_.data(), piece.rows, every_row()};
}

Coded PieceDecoder::decode_texts(Reader& in, const BatchReader& batch, const Piece& piece) {
  const std::size_t count = read_text_table(in, batch, piece);
  if (is_raw(piece)) {
    expect(count == piece.rows);
    return {texts_.data(), count, every_row()};
  }
  const Coded positions = decode_words(in, piece);
  Code* codes = codes_.data();
  for (std::size_t row = 0; row < piece.rows; ++row) {
    const auto position = positions.entry<Word>(positions.codes[row]);
    expect(position < count);
    codes[row] = position;
  }
  return {texts_.data(), count, codes};
}

std::size_t PieceDecoder::read_text_table(Reader& in, const BatchReader& batch, const Piece& piece) {
  const std::size_t count = in.number(piece.rows - 1) + 1;
  Word* lengths = entries_.room(count);
  Packed(in, count).unpack(lengths);
  std::size_t total = 0;
  for (std::size_t i = 0; i < count; total += lengths[i++]) expect(lengths[i] <= kMostBatchBytes);
  batch.claim(total);
  const char* bytes = nullptr;
  if (is_raw(piece) && piece.codec->id != CodecId::none) {
    char* room = text_bytes_.take(total + 1);
    piece.codec->decode_raw(in, {total, 1}, room);
    bytes = room;
  } else {
    bytes = reinterpret_cast<const char*>(in.bytes(total));
  }
  core::Text* texts = texts_.room(count);
  for (std::size_t i = 0; i < count; bytes += lengths[i++]) texts[i] = view_of(bytes, lengths[i]);
  return count;
}

}  // namespace eplc::host::bulk
