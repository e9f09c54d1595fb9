#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/codec/strong/table_model.h"
#include "runtime/core/link/column.h"

// The strong codec on a link. Each row is an arithmetic code of its own, so that steps can move between frames.
namespace eplc::core::link {

template <class Field, const Hint& H = kNoHint>
class StrongColumn;

template <class T, const Hint& H>
class StrongColumn<Nullable<T>, H> {
 public:
  static constexpr codec::ColumnKind kKind = codec::ColumnKind::of<T>(H);

  /// A column whose first value is the event time is coded as its distance from that.
  template <class Coder>
  Nullable<T> code(Coder& coder, codec::TableModel& model, std::uint32_t turn, Nullable<T> field, Time now, Env& env) {
    if constexpr (std::is_same_v<T, std::int64_t> && !H.grid.is_lossy()) {
      const std::uint64_t origin = follows_clock_ ? now : 0;
      field = model.code(coder, turn, Long{static_cast<T>(field.value - origin), field.present}, H.grid, env);
      field.value = static_cast<T>(field.value + origin);
      follows_clock_ |= is_first_ && field.present && field.value == now;
      is_first_ = false;
      return field;
    } else if constexpr (std::is_same_v<T, Text>) {
      const bool too_long = field.present && field.value.size > codec::TextCoder::kLongest;
      if (too_long) env.lose(EPLC_LOSS_TEXT_TOO_LONG);
      return model.code(coder, turn, too_long ? String{} : field, H.grid, env);
    } else {
      return model.code(coder, turn, field, H.grid, env);
    }
  }

  template <class A>
  void archive(A& a) {
    a(is_first_, follows_clock_);
  }

 private:
  bool is_first_ = true;
  bool follows_clock_ = false;
};

/// As `Channel`, for a row of `StrongColumn`s. It takes its memory when the first row comes.
template <class Columns>
class StrongChannel {
 public:
  bool enter(std::uint32_t span, Env* env) {
    env_ = env;
    if (span == span_ && model_.started()) return true;
    if (model_.started()) model_.restart();
    columns_ = {};
    span_ = span;
    return model_.started() || start(*env);
  }

  template <class Row>
  bool surprised_by(const Row& /*row*/, const Record& /*record*/) const {
    return false;
  }

  template <class Writer, class Row>
  void write(Writer& writer, Row row, const Record& record) {
    const auto put = [](void* to, std::uint8_t byte) { static_cast<Writer*>(to)->bits(reversed(byte), 8); };
    codec::ArithmeticEncoder coder(put, &writer);
    code_row(coder, row, record.time);
    const auto [bits, count] = coder.open_tail();
    for (unsigned i = 0; i < count; ++i) writer.bits(bits >> (31 - i), 1);
  }

  template <class Reader, class Row>
  void read(Reader& reader, Row& row, const Record& record) {
    const auto get = [](const void* from, std::uint32_t position) {
      return reversed(static_cast<const Reader*>(from)->byte_after(8 * position));
    };
    codec::ArithmeticDecoder coder(get, &reader, reader.bits_left() / 8);
    code_row(coder, row, record.time);
    reader.skip((8 * coder.bytes()) + coder.open_tail().count);
  }

  void clear(Env& env) { model_.clear(env); }

  template <class A>
  void archive(A& a) {
    bool started = model_.started();
    a(started, span_);
    Columns::fields(a, columns_);
    if (a.loading()) clear(a.env());
    if (started && a.require(model_.started() || start(a.env()), EPLC_NO_ROOM)) a(model_);
  }

 private:
  static constexpr unsigned kSizeBits = 16;

  /// A frame's bits go from the least significant one up, and those of the code from the most significant one down.
  static std::uint8_t reversed(std::uint8_t byte) {
    return static_cast<std::uint8_t>((byte * 0x80200802ULL & 0x0884422110ULL) * 0x0101010101ULL >> 32);
  }

  bool start(const Env& env) {
    codec::ColumnKind kinds[sizeof(Columns)];
    std::uint32_t count = 0;
    Columns::fields([&](const auto& column) { kinds[count++] = column.kKind; }, columns_);
    return model_.start(env, {kinds, count}, kSizeBits);
  }

  template <class Coder, class Row>
  void code_row(Coder& coder, Row& row, Time now) {
    model_.begin_row(coder, *env_);
    for (std::uint32_t turn = 0; turn < model_.columns(); ++turn) {
      std::uint32_t before = model_.column_at(turn);
      const auto code_in_turn = [&](auto& column, auto& field) {
        if (before-- == 0) field = column.code(coder, model_, turn, field, now, *env_);
      };
      Columns::fields(code_in_turn, columns_, row);
    }
    model_.end_row();
  }

  Columns columns_;
  codec::TableModel model_;
  std::uint32_t span_ = 0;
  /// While a row is coded.
  Env* env_ = nullptr;
};

}  // namespace eplc::core::link
