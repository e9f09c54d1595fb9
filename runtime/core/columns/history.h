#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "runtime/core/columns/chunk.h"
#include "runtime/core/storage/buffer.h"

namespace eplc::core {

/// The newest bytes of a sequence, in one piece. They move to the front when the room behind them runs out.
class Tail {
 public:
  /// Makes room for `more` bytes behind the last `kept`. False if there is none.
  EPLC_APART bool open(Env& env, std::size_t kept, std::size_t more) {
    begin_ = end_;
    if (end_ + more <= bytes_.capacity()) return true;
    const std::size_t wanted = (2 * kept) + more;
    if (wanted > UINT32_MAX || !bytes_.reserve(env, static_cast<std::uint32_t>(wanted))) return false;
    if (kept > 0) __builtin_memmove(&bytes_[0], &bytes_[0] + end_ - kept, kept);
    begin_ = end_ = kept;
    return true;
  }
  /// The room that was opened last.
  char* opened() { return &bytes_[0] + begin_; }
  /// Makes that many of its bytes the newest.
  void commit(std::size_t bytes) { end_ = begin_ + bytes; }

  void clear(Env& env) { bytes_.clear(env); }

 private:
  Buffer<char, kGrowing> bytes_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

/// One value of each row of the chunk, and before them those of the rows that a window holds.
template <class T>
class History {
 public:
  bool open(Env& env, At held) { return tail_.open(env, held * sizeof(T), kChunkRows * sizeof(T)); }
  T* chunk() { return reinterpret_cast<T*>(tail_.opened()); }
  void commit(At count) { tail_.commit(count * sizeof(T)); }
  void clear(Env& env) { tail_.clear(env); }

 private:
  Tail tail_;
};

/// The same for whole rows, column by column. It has the fields whose bit is set in `Fields`; the others read as null.
template <class Row, std::uint64_t Fields>
class RowHistory {
  static constexpr int kColumns = __builtin_popcountll(Fields);

 public:
  /// A copy of the columns' addresses, which a loop can keep in registers.
  struct Rows {
    char* values[kColumns + 1];
    std::uint8_t* present[kColumns + 1];

    EPLC_INLINE Row operator[](At i) const {
      Row row;
      each(row, [&](auto& field, int n) EPLC_INLINE_LAMBDA { field = {column(field, n)[i], present[n][i] != 0}; });
      return row;
    }
    EPLC_INLINE void set(At i, Row row) const {
      each(row, [&](auto& field, int n) EPLC_INLINE_LAMBDA {
        column(field, n)[i] = field.value;
        present[n][i] = field.present;
      });
    }
    template <class T>
    EPLC_INLINE T* column(const Nullable<T>& /*field*/, int n) const {
      return reinterpret_cast<T*>(values[n]);
    }
  };

  bool open(Env& env, At held) {
    bool opened = true;
    each_column([&](const auto& field, Column& column) {
      opened &= column.values.open(env, held * sizeof field.value, kChunkRows * sizeof field.value);
      opened &= column.present.open(env, held);
    });
    return opened;
  }

  EPLC_INLINE Rows chunk() {
    Rows rows{};
    for (int n = 0; n < kColumns; ++n) {
      rows.values[n] = columns_[n].values.opened();
      rows.present[n] = columns_[n].present.chunk();
    }
    return rows;
  }

  /// Points the chunk's strings at copies. False if there is no room.
  bool keep_texts(Env& env, At held, At count) {
    bool kept = true;
    each_column([&](const auto& field, Column& column) {
      if constexpr (std::is_same_v<decltype(field.value), Text>) kept &= column.keep_texts(env, held, count);
    });
    return kept;
  }

  void commit(At count) {
    each_column([&](const auto& field, Column& column) {
      column.values.commit(count * sizeof field.value);
      column.present.commit(count);
    });
  }

  template <class F>
  void parts(F&& f) {
    f(columns_);
  }

 private:
  struct Column {
    Tail values;
    History<std::uint8_t> present;
    /// The bytes of the strings, one after another.
    Tail texts;

    bool keep_texts(Env& env, At held, At count) {
      auto* views = reinterpret_cast<Text*>(values.opened());
      std::size_t more = 0;
      for (At i = 0; i < count; ++i) more += views[i].size;
      const char* const oldest = held > 0 ? views[-held].data : nullptr;
      const std::size_t kept = held > 0 ? views[-1].end() - oldest : 0;
      if (!texts.open(env, kept, more + 1)) return false;
      char* at = texts.opened() - kept;
      const bool moved = at != oldest;
      for (At i = -held; i < 0 && moved; at += views[i++].size) views[i].data = at;
      at = texts.opened();
      for (At i = 0; i < count; at += views[i++].size) {
        if (views[i].size > 0) __builtin_memcpy(at, views[i].data, views[i].size);
        views[i].data = at;
      }
      texts.commit(more);
      return true;
    }

    template <class F>
    void parts(F&& f) {
      f(values, present, texts);
    }
  };

  /// Calls `f(field, n)` for the field of each column.
  template <class F>
  EPLC_INLINE static void each(Row& row, F f) {
    std::uint64_t wanted = Fields;
    int n = 0;
    Row::fields(
        [&](auto& field) EPLC_INLINE_LAMBDA {
          if ((wanted & 1) != 0) f(field, n++);
          wanted >>= 1;
        },
        row);
  }

  template <class F>
  EPLC_INLINE void each_column(F f) {
    Row row;
    each(row, [&](const auto& field, int n) EPLC_INLINE_LAMBDA { f(field, columns_[n]); });
  }

  Column columns_[kColumns + 1];
};

}  // namespace eplc::core
