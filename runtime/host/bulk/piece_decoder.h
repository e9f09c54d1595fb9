#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host/arena.h"
#include "runtime/host/bulk/batch_reader.h"
#include "runtime/host/bulk/coded.h"

namespace eplc::host::bulk {

/// Both of its ways to decode throw `Damaged`.
class alignas(64) PieceDecoder {
 public:
  /// Goes only as far as a query needs. The result is valid until the next call.
  Coded factor(const BatchReader& batch, const Piece& piece);

  /// Writes a value for each row, and returns the bitmap of nulls, if any.
  const std::uint8_t* expand(const BatchReader& batch, const Piece& piece, void* values);

  /// The strings decoded so far are dead.
  void forget_texts() { text_bytes_.reset(); }

 private:
  Coded decode_words(Reader& in, const Piece& piece);
  Coded decode_lookups(Reader& in, const Piece& piece);
  Coded decode_raw(Reader& in, const Piece& piece);
  Coded decode_texts(Reader& in, const BatchReader& batch, const Piece& piece);
  std::size_t read_text_table(Reader& in, const BatchReader& batch, const Piece& piece);

  Scratch<Word> entries_;
  Scratch<Word> raw_;
  Scratch<Code> codes_;
  Scratch<core::Text> texts_;
  Arena text_bytes_;
};

/// 0, 1, 2 and so on, for each row that a piece can have.
const Code* every_row();

}  // namespace eplc::host::bulk
