#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/core/codec/number_models.h"
#include "runtime/core/codec/text_model.h"

// The light codec's coders of fields and rows.
namespace eplc::core::link {

using codec::Grid;
using codec::Hint;
using codec::kNoHint;
using codec::Record;

/// The coder of one field of a row: `Column<Short>`. If it is `Keyed`, columns with the hint `key` come before it.
template <class Field, const Hint& H = kNoHint, bool Keyed = false>
class Column;

/// `Elements` is the coder of one element.
template <class Element, class Elements = Column<Element>>
class ListModel {
 public:
  bool surprised_by(View<Element> /*value*/, const Record& /*record*/) const { return false; }

  template <class Io>
  View<Element> code(Io& io, View<Element> list, Record record) {
    return code_elements(io, list, codec::code_adaptive(io, list.size, sizes_), elements_, record);
  }

  template <class Io>
  static View<Element> code_elements(Io& io, View<Element> list, std::uint32_t size, Elements& coder, Record record) {
    auto* copy = codec::room_for<Element>(io, size, 1, record);
    record.surprising = true;
    for (std::uint32_t i = 0; i < size; ++i) {
      const Element element = coder.code(io, Io::kWrites ? list[i] : Element{}, record);
      if (copy != nullptr) copy[i] = element;
    }
    return copy != nullptr ? View<Element>{copy, size} : list;
  }

  template <class A>
  void archive(A& a) {
    a(sizes_, elements_);
  }

 private:
  codec::Magnitude sizes_;
  Elements elements_;
};

template <class T, const Hint& H, bool Keyed>
struct ModelOf {
  using Exact =
      std::conditional_t<std::is_floating_point_v<T>, codec::FloatModel<T, Keyed>, codec::IntegerModel<T, Keyed>>;
  using Type = std::conditional_t<H.has_grid, codec::GridModel<T, H, Keyed>, Exact>;
};
template <const Hint& H, bool Keyed>
struct ModelOf<bool, H, Keyed> {
  using Type = codec::BooleanModel;
};
template <const Hint& H, bool Keyed>
struct ModelOf<Text, H, Keyed> {
  using Type = codec::TextModel;
};
template <class T, const Hint& H, bool Keyed>
struct ModelOf<View<Nullable<T>>, H, Keyed> {
  using Type = ListModel<Nullable<T>>;
};

template <class T, const Hint& H, bool Keyed>
class Column<Nullable<T>, H, Keyed> {
 public:
  EPLC_INLINE bool surprised_by(const Nullable<T>& field, const Record& record) const {
    return field.present == null_ || (field.present && model_.surprised_by(field.value, record));
  }

  template <class Io>
  EPLC_INLINE Nullable<T> code(Io& io, const Nullable<T>& field, Record& record) {
    if (EPLC_UNLIKELY(record.surprising)) null_ = codec::code_flag(io, !field.present);
    if (Io::kWrites ? !field.present : null_) return {};
    const T value = model_.code(io, field.value, record);
    if constexpr (H.key) record.key = add_to_key(record.key, value);
    return value;
  }

  template <class A>
  void archive(A& a) {
    a(model_, null_);
  }

 private:
  /// Small numbers that follow each other get slots of their own.
  static std::uint32_t add_to_key(std::uint32_t key, T value) {
    if constexpr (std::is_integral_v<T>) {
      return (key * 7) + static_cast<std::uint32_t>(value);
    } else {
      return finish_hash(hash(key, Nullable<T>{value}));
    }
  }

  typename ModelOf<T, H, Keyed>::Type model_;
  bool null_ = false;
};

/// The coders of a channel. `Columns` is a row of `Column`s or `PlainColumn`s, whose members are named as those of the
/// rows it codes.
template <class Columns>
class Channel {
 public:
  /// Forgets what it learnt before the link's last restart point. False if it has no memory to work in.
  EPLC_INLINE bool enter(std::uint32_t span, Env* /*env*/) {
    if (EPLC_UNLIKELY(span != span_)) restart(span);
    return true;
  }

  template <class Row>
  EPLC_INLINE bool surprised_by(const Row& row, const Record& record) const {
    bool any = false;
    Columns::fields([&](const auto& column, const auto& field)
                        EPLC_INLINE_LAMBDA { any = any || column.surprised_by(field, record); },
                    columns_, row);
    return any;
  }

  template <class Writer, class Row>
  EPLC_INLINE void write(Writer& writer, const Row& row, Record& record) {
    record.history = &history_;
    Columns::fields([&](auto& column, const auto& field) EPLC_INLINE_LAMBDA { column.code(writer, field, record); },
                    columns_, row);
  }

  template <class Reader, class Row>
  EPLC_INLINE void read(Reader& reader, Row& row, Record& record) {
    record.history = &history_;
    Columns::fields([&](auto& column, auto& field) { field = column.code(reader, field, record); }, columns_, row);
  }

  void clear(Env& /*env*/) {}

  template <class A>
  void archive(A& a) {
    Columns::fields(a, columns_);
    a(history_, span_);
  }

 private:
  EPLC_COLD void restart(std::uint32_t span) {
    columns_ = {};
    history_ = {};
    span_ = span;
  }

  Columns columns_;
  codec::History history_;
  std::uint32_t span_ = 0;
};

}  // namespace eplc::core::link
