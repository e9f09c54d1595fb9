#include "runtime/host/pack/pack.h"

#include <algorithm>

#include "runtime/host/bulk/speed_codec.h"
#include "runtime/host/input.h"
#include "runtime/host/pack/quantiser.h"
#include "runtime/host/pack/size_codec.h"
#include "runtime/host/pack/table_buffer.h"
#include "runtime/host/text/words.h"

namespace eplc::host::pack {
namespace {

/// The columns as a stream that the readers can fill.
class ColumnsInput {
 public:
  explicit ColumnsInput(const Columns& columns) {
    constexpr std::uint32_t kFieldBytes = 24;
    for (const Column& column : columns) {
      const auto offset = static_cast<std::uint32_t>(fields_.size() * kFieldBytes);
      fields_.push_back({column.name.c_str(), column.type, false, false, true, -1, offset, offset + kFieldBytes - 1});
    }
    const auto count = static_cast<std::uint32_t>(fields_.size());
    info_ = {"table", fields_.data(), count, count * kFieldBytes};
  }

  std::unique_ptr<BatchSource> open(TextFile text) const {
    InputOptions options;
    options.untimed = true;
    return open_text({&info_, 1}, info_.name, std::move(text), options);
  }

 private:
  std::vector<core::FieldInfo> fields_;
  core::InputInfo info_{};
};

std::unique_ptr<TableEncoder> make_encoder(const Options& options) {
  const Columns& columns = options.layout.columns;
  if (options.layout.goal == Goal::size) return make_size_encoder(columns);
  return quantising(columns, bulk::make_speed_encoder(quantised_types(columns), options.speed));
}

/// Cuts rows into frames.
class Packer {
 public:
  Packer(const Options& options, const Write& write)
      : container_(options.layout, write),
        encoder_(make_encoder(options)),
        frame_(types_of(options.layout.columns)),
        on_frame_([this](Frame frame, std::uint32_t rows) { container_.add(frame, rows); }) {
    const std::uint32_t usual = options.layout.goal == Goal::size ? kSizeFrameRows : bulk::kSpeedFrameRows;
    frame_rows_ = std::min<std::uint64_t>(options.batch_rows != 0 ? options.batch_rows : usual, frame_.most_rows());
  }

  void add(Batch batch) {
    while (batch.size > 0) {
      const std::uint32_t taken = frame_.append(batch, std::min(batch.size, frame_rows_ - frame_.rows()));
      batch.first += taken;
      batch.size -= taken;
      if (frame_.rows() == frame_rows_ || !frame_.has_room_for_text()) flush();
    }
  }

  void finish() {
    if (frame_.rows() > 0) flush();
    encoder_->finish(on_frame_);
    container_.finish();
  }

 private:
  void flush() {
    encoder_->encode(frame_.table(), on_frame_);
    frame_.assign(0);
  }

  ContainerWriter container_;
  std::unique_ptr<TableEncoder> encoder_;
  TableBuffer frame_;
  OnFrame on_frame_;
  std::uint32_t frame_rows_ = 0;
};

/// The rows of a source, of which the first can be seen before any is taken.
class SourceRows {
 public:
  SourceRows(BatchSource& source, const Types& types, std::uint32_t shown) : source_(source), first_(types) {
    shown = std::min(shown, first_.most_rows());
    while (first_.rows() < shown && first_.has_room_for_text() && refill()) {
      const std::uint32_t taken = first_.append(batch_, std::min(batch_.size, shown - first_.rows()));
      batch_ = batch_.part(taken, batch_.size - taken);
    }
  }

  Table first() { return first_.table(); }

  void give_all(Packer& packer) {
    packer.add({0, first_.rows(), nullptr, first().columns, 0});
    for (; refill(); batch_.size = 0) packer.add(batch_);
  }

 private:
  bool refill() {
    while (batch_.size == 0 && !ended_) {
      if (next_ == batches_.size) {
        batches_ = source_.read_batches();
        next_ = 0;
        ended_ = batches_.size == 0;
      } else if (const Batch& batch = batches_[next_++]; batch.input != kClockOnly) {
        batch_ = batch;
      }
    }
    return batch_.size != 0;
  }

  BatchSource& source_;
  TableBuffer first_;
  Batches batches_;
  std::uint32_t next_ = 0;
  Batch batch_{};
  bool ended_ = false;
};

std::string explain_spared(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + quote(name);
  return "--max-error leaves exact what may be a key: " + list + "; --max-error COLUMN=X bounds one of them";
}

}  // namespace

std::vector<std::string> pack(TextFile text, Options options, const Write& write) {
  constexpr std::uint32_t kRowsToTellKeys = 8192;
  Columns& columns = options.layout.columns;
  const ColumnsInput input(columns);
  const std::unique_ptr<BatchSource> source = input.open(std::move(text));
  SourceRows rows(*source, types_of(columns), options.bounds.empty() ? 0 : kRowsToTellKeys);
  const std::vector<std::string> spared = apply_bounds(columns, options.bounds, options.keys, rows.first());
  Packer packer(options, write);
  rows.give_all(packer);
  packer.finish();
  std::vector<std::string> notes = source->warnings();
  if (!spared.empty()) notes.push_back(explain_spared(spared));
  return notes;
}

}  // namespace eplc::host::pack
