#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/event.h"

namespace eplc::host {

/// Events of one input that follow each other, as columns.
struct Batch {
  /// A position in `Descriptor::inputs`, or `kClockOnly`.
  std::uint32_t input;
  std::uint32_t size;
  const core::Time* times;
  /// One for each field. A field that is not `used` has no values, and a column without nulls no bitmap.
  const eplc_column* columns;
  /// The row of the columns that goes with `times[0]`.
  std::uint32_t first;

  Batch part(std::uint32_t from, std::uint32_t count) const {
    return {input, count, times + from, columns, first + from};
  }
};

using Batches = core::View<Batch>;

template <class T>
core::View<T> view_of(const std::vector<T>& items) {
  return {items.data(), static_cast<std::uint32_t>(items.size())};
}

inline bool is_null(const eplc_column& column, std::size_t row) {
  return column.nulls != nullptr && (column.nulls[row / 8] >> row % 8 & 1) != 0;
}

/// Calls `use` with a value of `width` bytes, which is 1, 2, 4, 8 or 16.
template <class Use>
EPLC_INLINE void with_width(std::size_t width, Use&& use) {
  if (width == 8) return use(std::uint64_t{});
  if (width == 4) return use(std::uint32_t{});
  if (width == 16) return use(eplc_text{});
  width == 2 ? use(std::uint16_t{}) : use(std::uint8_t{});
}

EPLC_INLINE void copy_value(void* to, const void* from, std::size_t width) {
  with_width(width, [&](auto zero) { std::memcpy(to, from, sizeof zero); });
}

/// A string or a list.
inline bool is_view(const core::FieldInfo& field) { return field.is_list || is_text(field.type); }

/// How the fields that a fragment reads lie in the C struct of an input, and in its columns.
class EventLayout {
 public:
  struct Field {
    std::uint32_t position;
    std::uint32_t offset;
    std::uint32_t null_offset;
    std::uint32_t width;
  };

  explicit EventLayout(const core::InputInfo& input);

  const std::vector<Field>& used() const { return used_; }
  /// Whether one of those is a string or a list.
  bool has_views() const { return has_views_; }
  /// A C struct whose fields are all null.
  const std::vector<std::uint64_t>& blank() const { return blank_; }

  /// Sets the used fields of `event` from row `row` of `batch`. Strings and lists stay where they are.
  void copy_row(const Batch& batch, std::uint32_t row, void* event) const {
    const std::size_t at = batch.first + row;
    for (const Field& field : used_) {
      const eplc_column& column = batch.columns[field.position];
      copy_value(static_cast<char*>(event) + field.offset, static_cast<const char*>(column.values) + (at * field.width),
                 field.width);
      store(event, field.null_offset, is_null(column, at));
    }
  }
  /// The same for several rows, whose events lie `stride` bytes apart.
  void copy_rows(const Batch& batch, const std::uint32_t* rows, std::size_t count, char* events,
                 std::size_t stride) const;

 private:
  std::vector<Field> used_;
  std::vector<std::uint64_t> blank_;
  bool has_views_ = false;
};

/// Events that come as columns. Use `read_batches` or `read`, not both.
class BatchSource : public EventSource {
 public:
  /// As `EventSource::read`, and faster.
  virtual Batches read_batches() = 0;

  Events read() final;

 protected:
  explicit BatchSource(Inputs inputs) : layouts_(inputs.begin(), inputs.end()) {}

 private:
  std::vector<EventLayout> layouts_;
  Batches unread_;
  /// How many rows of the first unread batch have been given.
  std::uint32_t given_ = 0;
  std::vector<Event> events_;
  std::vector<std::uint64_t> fields_;
};

}  // namespace eplc::host
