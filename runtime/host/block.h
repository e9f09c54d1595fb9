#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/batch.h"

namespace eplc::host {

/// Rows of one column that are being written, counted from the first that has not been committed.
struct ColumnRoom {
  char* values;
  std::uint8_t* nulls;
  std::size_t first_bit;

  void set_null(std::size_t row) const { nulls[(first_bit + row) / 8] |= 1U << (first_bit + row) % 8; }
  /// Sets those of eight rows whose bit is set.
  void set_nulls(std::size_t row, std::uint8_t bits) const {
    const unsigned shifted = bits << (first_bit + row) % 8;
    nulls[(first_bit + row) / 8] |= shifted;
    nulls[((first_bit + row) / 8) + 1] |= shifted >> 8;
  }
};

/// The columns of one input. Rows are written past the end, in any order, and then committed.
class ColumnTable {
 public:
  explicit ColumnTable(const core::InputInfo& input);

  const EventLayout& layout() const { return layout_; }
  std::uint32_t size() const { return size_; }
  void clear() { size_ = 0; }

  /// Makes room for `count` rows, none of them null.
  void reserve(std::size_t count);
  /// `position` is that of a used field.
  ColumnRoom room(std::uint32_t position);
  /// Sets one field of a reserved row from a C struct.
  void set(std::size_t row, std::uint32_t position, const void* event);
  void commit(std::uint32_t count) { size_ += count; }

  /// As `Batch::columns`, until the table changes.
  const eplc_column* columns();

 private:
  struct Column {
    EventLayout::Field field{};
    std::vector<char> values;
    std::vector<std::uint8_t> nulls;
  };

  bool has_nulls(const Column& column) const;

  EventLayout layout_;
  /// By position; those of unused fields stay empty.
  std::vector<Column> storage_;
  std::vector<eplc_column> columns_;
  std::uint32_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Events of any inputs in their order, stored as columns.
class Block {
 public:
  explicit Block(Inputs inputs) : tables_(inputs.begin(), inputs.end()) {}

  std::size_t size() const { return size_; }
  void clear();

  ColumnTable& table(std::uint32_t input) { return tables_[input]; }
  /// Room for the times of the next `count` events.
  core::Time* reserve_times(std::size_t count);
  /// The next `count` reserved times go with the next reserved rows of `input`.
  void commit(std::uint32_t input, std::uint32_t count) {
    if (count == 0) return;
    if (runs_.empty() || runs_.back().input != input) runs_.push_back({input, 0, nullptr, nullptr, rows_of(input)});
    runs_.back().size += count;
    size_ += count;
    if (input != kClockOnly) tables_[input].commit(count);
  }

  /// The event's strings and lists stay where they are.
  void add(const Event& event);

  /// Valid until the block changes.
  Batches batches();

  /// For strings and lists. It lasts until the block is cleared.
  Arena memory;

 private:
  std::uint32_t rows_of(std::uint32_t input) const { return input == kClockOnly ? 0 : tables_[input].size(); }

  std::vector<ColumnTable> tables_;
  std::vector<core::Time> times_;
  std::size_t size_ = 0;
  std::vector<Batch> runs_;
  std::vector<const eplc_column*> columns_;
};

}  // namespace eplc::host
