#pragma once

#include <cstddef>
#include <vector>

#include "runtime/host/adaptive/selector.h"
#include "runtime/host/bulk/batch_reader.h"
#include "runtime/host/bulk/piece_encoder.h"
#include "runtime/host/parallel/pipeline.h"

namespace eplc::host::bulk {

struct Options {
  /// What the decoder has, and so what the encoder may choose from.
  Codecs codecs = standard_codecs();
  /// Null lets the cost model choose for each column.
  const Codec* fixed = nullptr;
  Sharing sharing = Sharing::transactional;
  parallel::Resources resources;
};

/// Codes batches of rows, each of which decodes by itself. With transactional sharing, or one thread, its bytes
/// depend on nothing but the calls and the size of the cache.
class BatchEncoder final : private parallel::Procedure {
 public:
  BatchEncoder(Types types, const Options& options);

  /// Appends a batch within the limits of `BatchReader`. There is a column for each type.
  void encode(std::size_t rows, const eplc_column* columns, const adaptive::Conditions& conditions, Writer& out);

  adaptive::Selector& selector() { return selector_; }
  const parallel::Pipeline& pipeline() const { return pipeline_; }

 private:
  /// Where a worker has left a piece.
  struct Written {
    CodecId codec;
    std::uint32_t worker;
    std::uint32_t offset;
    std::uint32_t size;
  };
  struct alignas(64) Output {
    Writer bytes;
  };

  void perform(parallel::Stage stage, const parallel::Turn& turn) noexcept override;
  bool needs_order() const override;
  double exclusive_share() const override;

  std::size_t original_of(std::size_t column) const;
  void choose_codecs(const adaptive::Conditions& conditions);
  double try_codec(std::size_t column, const Codec& codec, std::size_t rows);
  std::size_t rows_that_fit_the_cache() const;
  void write_directory(Writer& out);
  void gather(Writer& out);

  Types types_;
  Sharing sharing_;
  adaptive::Selector selector_;
  parallel::Pipeline pipeline_;
  std::vector<PieceEncoder> slots_;
  std::vector<Output> outputs_;
  std::vector<Dictionaries> dictionaries_;

  // Of the batch under way.
  std::size_t rows_ = 0;
  const eplc_column* columns_ = nullptr;
  std::size_t piece_rows_ = 0;
  std::vector<std::size_t> originals_;
  /// The columns that are no copies.
  std::vector<std::size_t> coded_;
  std::vector<Written> written_;
  std::vector<std::size_t> offsets_;
};

}  // namespace eplc::host::bulk
