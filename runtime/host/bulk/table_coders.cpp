#include "runtime/host/bulk/table_coders.h"

#include <algorithm>
#include <utility>

#include "runtime/host/bulk/piece_decoder.h"

namespace eplc::host::bulk {
namespace {

static_assert(pack::kMostFrameRows <= kMostRows && pack::kMostTableBytes <= kMostBatchBytes);

class SpeedEncoder final : public pack::TableEncoder {
 public:
  SpeedEncoder(const pack::Types& types, const Options& options, const adaptive::Conditions& conditions)
      : encoder_(types, options), conditions_(conditions) {}

  void encode(const pack::Table& table, const pack::OnFrame& on_frame) override {
    frame_.truncate(0);
    encoder_.encode(table.rows, table.columns, conditions_, frame_);
    on_frame(frame_.view(), table.rows);
  }

 private:
  BatchEncoder encoder_;
  const adaptive::Conditions conditions_;
  Writer frame_;
};

class SpeedDecoder final : public pack::TableDecoder {
 public:
  SpeedDecoder(const pack::Types& types, const Codecs& codecs, unsigned threads, std::vector<bool> wanted)
      : reader_(types, codecs),
        wanted_(std::move(wanted)),
        decoders_(std::clamp<std::size_t>(threads, 1, parallel::this_machine().cores())),
        values_(types.size()),
        nulls_(types.size()),
        columns_(types.size()) {}

  void decode(pack::Frame frame, std::uint32_t rows, const pack::OnTable& on_table) override {
    reader_.open(frame);
    expect(reader_.rows() == rows);
    const std::size_t width = columns_.size();
    for (PieceDecoder& decoder : decoders_) decoder.forget_texts();
    needed_.assign(width, false);
    for (std::size_t column = 0; column < width; ++column) {
      if (wanted_[column]) needed_[reader_.original(column)] = true;
      values_[column].room((rows * size_of(column) / sizeof(Word)) + 1);
    }
    piece_nulls_.assign(reader_.micro_batches() * width, nullptr);
    pool_.for_each(decoders_.size(), piece_nulls_.size(),
                   [this](std::size_t task, std::size_t thread) { expand(task, decoders_[thread]); });
    for (std::size_t column = 0; column < width; ++column) {
      const std::size_t original = reader_.original(column);
      columns_[column] =
          original == column ? eplc_column{values_[column].data(), join_nulls(column)} : columns_[original];
    }
    on_table({rows, columns_.data()});
  }

 private:
  std::size_t size_of(std::size_t column) const { return value_size(reader_.types()[column]); }

  void expand(std::size_t task, PieceDecoder& decoder) {
    const std::size_t micro_batch = task / columns_.size();
    const std::size_t column = task % columns_.size();
    if (!needed_[column]) return;
    Word* to = values_[column].data() + (micro_batch * reader_.piece_rows() * size_of(column) / sizeof(Word));
    const std::uint8_t* nulls = decoder.expand(reader_, reader_.piece(micro_batch, column), to);
    if (nulls != nullptr) piece_nulls_[task] = nulls;
  }

  const std::uint8_t* join_nulls(std::size_t column) {
    std::vector<std::uint8_t>& joined = nulls_[column];
    joined.clear();
    for (std::size_t micro_batch = 0; micro_batch < reader_.micro_batches(); ++micro_batch) {
      const std::uint8_t* nulls = piece_nulls_[(micro_batch * columns_.size()) + column];
      if (nulls == nullptr) continue;
      joined.resize(bytes_for(reader_.rows()));
      std::copy_n(nulls, bytes_for(reader_.piece(micro_batch, column).rows),
                  &joined[micro_batch * reader_.piece_rows() / 8]);
    }
    return joined.empty() ? nullptr : joined.data();
  }

  BatchReader reader_;
  /// By column: those that the caller reads, and those of this frame that they are or are copies of.
  const std::vector<bool> wanted_;
  std::vector<bool> needed_;
  std::vector<PieceDecoder> decoders_;
  std::vector<Scratch<Word>> values_;
  std::vector<const std::uint8_t*> piece_nulls_;
  std::vector<std::vector<std::uint8_t>> nulls_;
  std::vector<eplc_column> columns_;
  parallel::Pool pool_;
};

}  // namespace

std::unique_ptr<pack::TableEncoder> make_table_encoder(const pack::Types& types, const Options& options,
                                                       const adaptive::Conditions& conditions) {
  return std::make_unique<SpeedEncoder>(types, options, conditions);
}

std::unique_ptr<pack::TableDecoder> make_table_decoder(const pack::Types& types, const Codecs& codecs, unsigned threads,
                                                       std::vector<bool> wanted) {
  wanted.resize(types.size(), true);
  return std::make_unique<SpeedDecoder>(types, codecs, threads, std::move(wanted));
}

adaptive::Conditions file_conditions() {
  adaptive::Conditions conditions;
  conditions.bytes_per_s = 200e6;
  conditions.sample_rows = 4096;
  conditions.trial_share = 1.0 / 1000;
  return conditions;
}

}  // namespace eplc::host::bulk
