#include "runtime/host/block.h"

#include <algorithm>

namespace eplc::host {

ColumnTable::ColumnTable(const core::InputInfo& input)
    : layout_(input), storage_(input.field_count), columns_(input.field_count) {
  for (const EventLayout::Field& field : layout_.used()) storage_[field.position].field = field;
}

void ColumnTable::reserve(std::size_t count) {
  const bool grows = size_ + count > capacity_;
  if (grows) capacity_ = size_ + count + (size_ / 2);
  for (const EventLayout::Field& field : layout_.used()) {
    Column& column = storage_[field.position];
    if (grows) {
      column.values.resize(capacity_ * field.width);
      column.nulls.resize((capacity_ / 8) + 2);
    }
    if (count == 0) continue;
    std::uint8_t* last = &column.nulls[size_ / 8];
    *last &= (1U << size_ % 8) - 1;
    std::fill(last + 1, &column.nulls[((size_ + count - 1) / 8) + 1], 0);
  }
}

ColumnRoom ColumnTable::room(std::uint32_t position) {
  Column& column = storage_[position];
  return {column.values.data() + (std::size_t{size_} * column.field.width), column.nulls.data(), size_};
}

void ColumnTable::set(std::size_t row, std::uint32_t position, const void* event) {
  const EventLayout::Field& field = storage_[position].field;
  const ColumnRoom to = room(position);
  copy_value(to.values + (row * field.width), static_cast<const char*>(event) + field.offset, field.width);
  if (load<bool>(event, field.null_offset)) to.set_null(row);
}

bool ColumnTable::has_nulls(const Column& column) const {
  std::uint8_t any = size_ % 8 == 0 ? 0 : column.nulls[size_ / 8] & ((1U << size_ % 8) - 1);
  for (std::size_t i = 0; i < size_ / 8; ++i) any |= column.nulls[i];
  return any != 0;
}

const eplc_column* ColumnTable::columns() {
  for (const EventLayout::Field& field : layout_.used()) {
    const Column& column = storage_[field.position];
    columns_[field.position] = {column.values.data(), has_nulls(column) ? column.nulls.data() : nullptr};
  }
  return columns_.data();
}

void Block::clear() {
  for (ColumnTable& table : tables_) table.clear();
  runs_.clear();
  size_ = 0;
  memory.reset();
}

core::Time* Block::reserve_times(std::size_t count) {
  if (size_ + count > times_.size()) times_.resize(size_ + count + (size_ / 2));
  return times_.data() + size_;
}

void Block::add(const Event& event) {
  *reserve_times(1) = event.time;
  if (event.input != kClockOnly) {
    ColumnTable& table = tables_[event.input];
    table.reserve(1);
    for (const EventLayout::Field& field : table.layout().used()) table.set(0, field.position, event.fields);
  }
  commit(event.input, 1);
}

Batches Block::batches() {
  columns_.clear();
  for (ColumnTable& table : tables_) columns_.push_back(table.size() > 0 ? table.columns() : nullptr);
  const core::Time* times = times_.data();
  for (Batch& run : runs_) {
    run.times = times;
    run.columns = run.input == kClockOnly ? nullptr : columns_[run.input];
    times += run.size;
  }
  return view_of(runs_);
}

}  // namespace eplc::host
