#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/host/bulk/dictionary.h"

namespace eplc::host::bulk {

using Types = std::vector<core::FieldType>;

/// A decoder refuses a batch with more rows, or whose values and text would take more bytes.
inline constexpr std::size_t kMostRows = 1 << 20;
inline constexpr std::size_t kMostBatchBytes = std::size_t{64} << 20;

struct Piece {
  core::FieldType type{};
  std::size_t rows = 0;
  const Codec* codec = nullptr;
  /// What follows the lookup.
  ByteView bytes;
  /// Of the dictionary codec.
  Lookup lookup;
  const std::vector<std::vector<Word>>* lanes = nullptr;
};

/// Finds the pieces of a batch, which can then be decoded in any order, on any thread, or not at all.
class BatchReader {
 public:
  BatchReader(Types types, Codecs codecs);

  /// Throws `Damaged`. The bytes have to outlive the use of the pieces.
  void open(ByteView batch);

  const Types& types() const { return types_; }
  std::size_t rows() const { return rows_; }
  std::size_t piece_rows() const { return piece_rows_; }
  std::size_t micro_batches() const { return (rows_ + piece_rows_ - 1) / piece_rows_; }
  /// An earlier column of which this one is a copy, or else itself.
  std::size_t original(std::size_t column) const { return originals_[column]; }
  const Piece& piece(std::size_t micro_batch, std::size_t column) const {
    return pieces_[(micro_batch * types_.size()) + originals_[column]];
  }

  /// Counts decoded text against `kMostBatchBytes`.
  void claim(std::size_t bytes) const;

 private:
  void read_head(Reader& in);
  void read_directory(Reader& in);
  void read_lookup(Piece& piece, std::size_t column);

  Types types_;
  Codecs codecs_;
  std::size_t rows_ = 0;
  std::size_t piece_rows_ = 1;
  std::vector<std::size_t> originals_;
  std::vector<Piece> pieces_;
  /// For each column, the entries of each worker's dictionary, and how many those are in all.
  std::vector<std::vector<std::vector<Word>>> lanes_;
  std::vector<std::size_t> entry_counts_;
  mutable std::atomic<std::size_t> claimed_{0};
};

}  // namespace eplc::host::bulk
