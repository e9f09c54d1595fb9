#include "runtime/host/pack/size_codec.h"

#include <new>

#include "runtime/core/codec/strong/table_model.h"
#include "runtime/host/bulk/bytes.h"
#include "runtime/host/instance.h"
#include "runtime/host/pack/lines.h"

namespace eplc::host::pack {
namespace {

using namespace core::codec;

/// What the two directions share.
class SizeModel {
 public:
  explicit SizeModel(const Columns& columns) : columns_(columns), lines_(columns.size()), drawn_(columns.size()) {
    env_.allocator = heap_allocator();
    std::vector<ColumnKind> kinds;
    for (const Column& column : columns) {
      const Hint hint{false, true, column.grid};
      kinds.push_back(with_type(column.type, [&](auto zero) { return ColumnKind::of<decltype(zero)>(hint); }));
    }
    if (!model_.start(env_, view_of(kinds), kSizeBits)) throw std::bad_alloc();
  }
  SizeModel(const SizeModel&) = delete;
  SizeModel& operator=(const SizeModel&) = delete;
  ~SizeModel() {
    model_.clear(env_);
    env_.scratch.clear(env_.allocator);
  }

  /// Codes `from`, of which a decoder knows only the rows, and gives each field to `use(column, row, field)`.
  template <class Coder, class Use>
  void code(Coder& coder, const Table& from, Use use) {
    env_.scratch.reset(env_.allocator);
    for (std::size_t i = 0; i < columns_.size(); ++i) drawn_[i] = code_lines(coder, from, i) ? 1 : 0;
    for (std::uint32_t row = 0; row < from.rows; ++row) {
      model_.begin_row(coder, env_);
      for (std::uint32_t turn = 0; turn < columns_.size(); ++turn) code_field(coder, from, row, turn, use);
      model_.end_row();
      bulk::expect(!coder.overran());
    }
    if (env_.take_failure()) throw std::bad_alloc();
  }

  void draw_lines(TableBuffer& to) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (drawn_[i] != 0) lines_[i].draw(columns_[i], to, i);
    }
  }

 private:
  static constexpr unsigned kSizeBits = 18;
  static constexpr std::uint32_t kFewestRowsOfLines = 256;

  template <class Coder>
  bool code_lines(Coder& coder, const Table& from, std::size_t i) {
    if (from.rows < kFewestRowsOfLines || columns_[i].grid.absolute == 0) return false;
    if (!code_flag(coder, Coder::kWrites && lines_[i].fit(columns_[i], from.columns[i], from.rows))) return false;
    lines_[i].code(coder, from.rows);
    return true;
  }

  /// To the model, a column that lines stand for is null.
  template <class Coder, class Use>
  EPLC_INLINE void code_field(Coder& coder, const Table& from, std::uint32_t row, std::uint32_t turn, Use& use) {
    const std::uint32_t i = model_.column_at(turn);
    with_type(columns_[i].type, [&](auto zero) {
      using T = decltype(zero);
      const auto known = Coder::kWrites && drawn_[i] == 0 ? field_at<T>(from.columns[i], row) : core::Nullable<T>{};
      const core::Nullable<T> field = model_.code(coder, turn, known, columns_[i].grid, env_);
      if (drawn_[i] == 0) use(i, row, field);
    });
  }

  Columns columns_;
  core::Env env_;
  TableModel model_;
  std::vector<Lines> lines_;
  /// Whether lines stand for a column in this frame.
  std::vector<std::uint8_t> drawn_;
};

class SizeEncoder final : public TableEncoder {
 public:
  explicit SizeEncoder(const Columns& columns) : model_(columns) {}

  void encode(const Table& table, const OnFrame& on_frame) override {
    bytes_.truncate(0);
    ArithmeticEncoder coder([](void* bytes, std::uint8_t byte) { static_cast<bulk::Writer*>(bytes)->byte(byte); },
                            &bytes_);
    model_.code(coder, table, [](std::uint32_t, std::uint32_t, const auto&) {});
    for (std::uint32_t tail = coder.closed_tail().bits; tail != 0; tail <<= 8) bytes_.byte(tail >> 24);
    on_frame(bytes_.view(), table.rows);
  }

 private:
  SizeModel model_;
  bulk::Writer bytes_;
};

class SizeDecoder final : public TableDecoder {
 public:
  explicit SizeDecoder(const Columns& columns) : model_(columns), table_(types_of(columns)) {}

  void decode(Frame frame, std::uint32_t rows, const OnTable& on_table) override {
    table_.assign(rows);
    ArithmeticDecoder coder(byte_of, &frame, frame.size);
    std::size_t text_bytes = 0;
    model_.code(coder, {rows}, [&](std::uint32_t column, std::uint32_t row, auto field) {
      if constexpr (std::is_same_v<decltype(field), core::String>) {
        bulk::expect((text_bytes += field.value.size) <= kMostTableBytes);
      }
      table_.set(column, row, field);
    });
    model_.draw_lines(table_);
    on_table(table_.table());
  }

 private:
  static std::uint8_t byte_of(const void* frame, std::uint32_t position) {
    const Frame& bytes = *static_cast<const Frame*>(frame);
    return position < bytes.size ? bytes[position] : 0;
  }

  SizeModel model_;
  TableBuffer table_;
};

}  // namespace

std::unique_ptr<TableEncoder> make_size_encoder(const Columns& columns) {
  return std::make_unique<SizeEncoder>(columns);
}
std::unique_ptr<TableDecoder> make_size_decoder(const Columns& columns) {
  return std::make_unique<SizeDecoder>(columns);
}

}  // namespace eplc::host::pack
