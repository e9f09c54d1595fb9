#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/archive.h"
#include "runtime/core/link/record.h"
#include "runtime/core/row.h"
#include "runtime/host/bulk/link/column_terms.h"

namespace eplc::host::bulk {

struct ColumnView {
  void* values = nullptr;
  std::uint8_t* nulls = nullptr;
  bool has_nulls = false;
};

struct SheetView {
  ColumnView* columns = nullptr;
  std::size_t rows = 0;
};

/// What only the sender is compiled with.
struct ColumnSettings {
  /// As in `core::link::Batching`.
  core::Time period = 0;
  bool heartbeat = false;
  /// `adaptive`, or the name of a codec.
  const char* codec = "adaptive";
  /// As in `adaptive::Promises`.
  double bytes_per_s = 0;
  double sender_slowness = 1;
  bool may_hurry = false;
  std::uint32_t threads = 1;
  /// A `parallel::Scaling`.
  std::uint8_t scaling = 0;
};

/// The sending end of a link of columns, with the functions of `core::link::Sender`. Its frames depend on nothing but
/// the calls. Generated code includes this, so all but the way of a row into its columns is behind a pointer.
class ColumnUplink {
 public:
  void start(const ColumnTerms& terms, const ColumnSettings& settings, core::Env& env, const eplc_uplink& out);
  void clear(core::Env& env);

  bool limit_frames(std::size_t bytes);
  /// False if the link has no such codec.
  bool choose_codec(const char* name);
  /// Takes a message of the receiver's profiler, and ignores any other bytes.
  void advise(const std::uint8_t* advice, std::size_t size);
  /// What the cost model expects of a row, from its call until it has been queried, if it does not wait.
  double expected_ns() const;

  EPLC_INLINE void begin_step(core::link::Phase phase) {
    phase_ = phase;
    fresh_ = true;
  }
  void set_order(std::uint32_t order) { order_ = order; }

  template <class Row>
  EPLC_INLINE void row(core::Time now, std::uint32_t channel, core::Change change, const Row& row) {
    add_head(now, channel, change == core::Change::insert ? core::link::Kind::insert : core::link::Kind::remove);
    SheetView& sheet = *sheets_[channel];
    ColumnView* column = sheet.columns;
    const std::size_t at = sheet.rows++;
    put(*column, at, core::Long(now));
    Row::fields([&](const auto& field) EPLC_INLINE_LAMBDA { put(*++column, at, field); }, row);
  }
  void end(core::Time now, std::uint32_t channel, core::End end);

  /// The next record's frame is due as soon as its step is over.
  void hurry(core::Time now) { urgent_at_ = now; }

  core::Time deadline() const;

  // The calls below come between steps.

  EPLC_INLINE void flush_if_due(core::Time now) {
    ++calls_;
    if (EPLC_UNLIKELY(now >= due_ || now >= urgent_at_)) flush(now, now);
  }
  void flush(core::Time progress, core::Time now);
  void restart();
  void begin_draining(core::Time now);
  void finish(core::Time now);

  void archive(core::Archive& archive);

 private:
  struct State;
  static constexpr std::uint32_t kPlainSymbol =
      core::link::symbol_of(0, core::link::Kind::insert, core::link::Phase::event, true);

  EPLC_INLINE void add_head(core::Time now, std::uint32_t channel, core::link::Kind kind) {
    const bool opens_step = fresh_ || now != last_;
    if (EPLC_UNLIKELY(records_ >= attend_at_)) attend(now, opens_step);
    const std::uint32_t symbol = core::link::symbol_of(channel, kind, phase_, opens_step);
    if (EPLC_UNLIKELY(symbol != plain_symbol_)) note_head(symbol);
    ++records_;
    last_ = now;
    fresh_ = false;
  }

  template <class T>
  EPLC_INLINE void put(ColumnView& column, std::size_t row, core::Nullable<T> field) {
    if constexpr (std::is_same_v<T, core::Text>) field = field.present ? keep(field.value) : core::String();
    static_cast<T*>(column.values)[row] = field.present ? field.value : T();
    if (field.present) return;
    column.nulls[row / 8] |= 1U << row % 8;
    column.has_nulls = true;
  }

  /// Before the first record of a block, and before one that does not fit.
  void attend(core::Time now, bool opens_step);
  /// The section is not plain: one of its records is not, or its last step goes on.
  void keep_heads();
  void note_head(std::uint32_t symbol);
  core::String keep(core::Text text);
  void end_section();
  void end_block(core::link::Kind mark, core::Time time);
  void rest(core::Time now);

  State* state_ = nullptr;
  SheetView* const* sheets_ = nullptr;
  /// Of the section that is being gathered.
  std::size_t records_ = 0;
  std::size_t attend_at_ = 0;
  /// While all records of the section have this symbol, no head is kept; after that it matches none.
  std::uint32_t plain_symbol_ = kPlainSymbol;
  std::uint32_t order_ = 0;
  core::link::Phase phase_ = core::link::Phase::event;
  bool fresh_ = true;
  core::Time last_ = 0;
  core::Time due_ = core::kNever;
  core::Time urgent_at_ = core::kNever;
  std::uint64_t calls_ = 0;
};

}  // namespace eplc::host::bulk
