#include "runtime/host/bulk/batch_encoder.h"

#include <algorithm>
#include <utility>

#include "runtime/host/event.h"

namespace eplc::host::bulk {
namespace {

parallel::Resources within_lanes(parallel::Resources resources) {
  resources.threads = std::min(resources.threads, kMostLanes);
  return resources;
}

}  // namespace

BatchEncoder::BatchEncoder(Types types, const Options& options)
    : types_(std::move(types)),
      sharing_(options.sharing),
      selector_(types_, options.codecs, options.fixed),
      pipeline_(within_lanes(options.resources)),
      slots_(pipeline_.slots()),
      outputs_(pipeline_.threads()),
      dictionaries_(types_.size()),
      originals_(types_.size()) {}

void BatchEncoder::encode(std::size_t rows, const eplc_column* columns, const adaptive::Conditions& conditions,
                          Writer& out) {
  rows_ = rows;
  columns_ = columns;
  coded_.clear();
  for (std::size_t column = 0; column < types_.size(); ++column) {
    originals_[column] = original_of(column);
    if (originals_[column] == column) coded_.push_back(column);
  }
  if (rows > 0) choose_codecs(conditions);
  piece_rows_ = rows_that_fit_the_cache();
  written_.resize((rows + piece_rows_ - 1) / piece_rows_ * coded_.size());
  for (Output& output : outputs_) output.bytes.truncate(0);
  pipeline_.run(*this, written_.size());
  write_directory(out);
  gather(out);
}

/// The time of an event is usually one of its fields as well.
std::size_t BatchEncoder::original_of(std::size_t column) const {
  constexpr std::size_t kMostCompared = 4;
  const auto is_plain_time = [&](std::size_t i) {
    return types_[i] == core::FieldType::int64 && columns_[i].nulls == nullptr;
  };
  if (rows_ == 0 || !is_plain_time(column)) return column;
  for (std::size_t i = 0; i < std::min(coded_.size(), kMostCompared); ++i) {
    const std::size_t earlier = coded_[i];
    if (is_plain_time(earlier) && std::memcmp(columns_[earlier].values, columns_[column].values, 8 * rows_) == 0)
      return earlier;
  }
  return column;
}

void BatchEncoder::choose_codecs(const adaptive::Conditions& conditions) {
  const std::size_t sample = std::min({rows_, conditions.sample_rows, kMostPieceRows});
  for (const std::size_t column : coded_) {
    selector_.choose(column, conditions, rows_, [&](const Codec& codec) { return try_codec(column, codec, sample); });
    if (selector_.codec(column).id == CodecId::dictionary)
      dictionaries_[column].begin(sharing_, pipeline_.threads(), rows_);
  }
}

double BatchEncoder::try_codec(std::size_t column, const Codec& codec, std::size_t rows) {
  PieceEncoder& piece = slots_.front();
  if (codec.id == CodecId::dictionary) dictionaries_[column].begin(Sharing::none, 1, rows);
  piece.read({types_[column], columns_[column], (rows_ - rows) / 16 * 8, rows}, codec);
  piece.preprocess();
  piece.access_state(dictionaries_[column], 0, 0);
  piece.postprocess();
  return &piece.codec() == &codec ? 1.0 * piece.bytes().size / rows : adaptive::kUnsuited;
}

/// A piece is in the cache about three times over: as it was read, as it is worked on, and as it is written.
std::size_t BatchEncoder::rows_that_fit_the_cache() const {
  std::size_t widest = 1;
  for (const std::size_t column : coded_) {
    const std::size_t width = value_size(types_[column]);
    widest = std::max(widest, selector_.codec(column).takes_raw(width) ? std::min(width, sizeof(Word)) : sizeof(Word));
  }
  const std::size_t rows = std::clamp<std::size_t>(pipeline_.machine().l1_bytes / (3 * widest), 256, kMostPieceRows);
  return std::size_t{1} << (bits_of(rows) - 1);
}

void BatchEncoder::perform(parallel::Stage stage, const parallel::Turn& turn) noexcept {
  PieceEncoder& piece = slots_[turn.slot];
  const auto tasks_each = static_cast<std::uint32_t>(coded_.size());
  const std::size_t micro_batch = static_cast<std::uint32_t>(turn.task) / tasks_each;
  const std::size_t column = coded_[static_cast<std::uint32_t>(turn.task) % tasks_each];
  const std::size_t first = micro_batch * piece_rows_;
  Writer& output = outputs_[turn.worker].bytes;
  switch (stage) {
    case parallel::Stage::read:
      return piece.read({types_[column], columns_[column], first, std::min(piece_rows_, rows_ - first)},
                        selector_.codec(column));
    case parallel::Stage::preprocess:
      return piece.preprocess();
    case parallel::Stage::access_state:
      return piece.access_state(dictionaries_[column], micro_batch, turn.worker);
    case parallel::Stage::postprocess:
      return piece.postprocess();
    case parallel::Stage::write:
      written_[turn.task] = {piece.codec().id, static_cast<std::uint32_t>(turn.worker),
                             static_cast<std::uint32_t>(output.size()), piece.bytes().size};
      return output.bytes(piece.bytes().data, piece.bytes().size);
  }
}

bool BatchEncoder::needs_order() const {
  const auto has_dictionary = [&](std::size_t column) { return selector_.codec(column).id == CodecId::dictionary; };
  return sharing_ == Sharing::transactional && std::any_of(coded_.begin(), coded_.end(), has_dictionary);
}

double BatchEncoder::exclusive_share() const {
  double words = 0;
  double exclusive = 0;
  for (const std::size_t column : coded_) {
    if (selector_.codec(column).id != CodecId::dictionary) continue;
    words += rows_;
    exclusive += dictionaries_[column].exclusive_words();
  }
  return words > 0 ? exclusive / words : 0;
}

void BatchEncoder::write_directory(Writer& out) {
  out.number(rows_);
  out.number(bits_of(piece_rows_) - 1);
  for (std::size_t column = 0; column < types_.size(); ++column) {
    out.number(column - originals_[column]);
    if (originals_[column] != column) selector_.record_copy(column);
  }
  for (const Written& piece : written_) {
    out.byte(static_cast<unsigned>(piece.codec));
    out.number(piece.size);
  }
  for (std::size_t i = 0; i < coded_.size() && rows_ > 0; ++i) {
    double bytes = 0;
    for (std::size_t task = i; task < written_.size(); task += coded_.size()) bytes += written_[task].size;
    selector_.record(coded_[i], bytes / rows_);
  }
}

/// Each worker copies what its own cache holds.
void BatchEncoder::gather(Writer& out) {
  offsets_.assign(1, 0);
  std::size_t workers = 1;
  for (const Written& piece : written_) {
    offsets_.push_back(offsets_.back() + piece.size);
    workers = std::max<std::size_t>(workers, piece.worker + 1);
  }
  std::uint8_t* to = out.room(offsets_.back());
  pipeline_.pool().run(workers, [&](std::size_t worker) {
    for (std::size_t task = 0; task < written_.size(); ++task) {
      const Written& piece = written_[task];
      if (piece.worker == worker)
        std::memcpy(to + offsets_[task], outputs_[worker].bytes.data() + piece.offset, piece.size);
    }
  });
  out.advance(offsets_.back());
  out.zeros(kSlackBytes);
}

}  // namespace eplc::host::bulk
