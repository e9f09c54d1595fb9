#include "runtime/host/pack/quantiser.h"

#include <algorithm>

#include "runtime/host/pack/table_buffer.h"

namespace eplc::host::pack {
namespace {

/// No cell of an integer is further from zero than the integer.
template <class T>
using StoredCell = std::conditional_t<std::is_integral_v<T>, T, std::int32_t>;

core::FieldType cell_type(core::FieldType type) { return is_integer(type) ? type : core::FieldType::int32; }

bool may_lack_cells(const Column& column) {
  return column.grid.is_lossy() && (column.grid.relative > 0 || is_floating(column.type));
}

/// Calls `use(a value of its type, its position, that of its values without cells)` for each bounded column.
template <class Use>
void for_each_bounded(const Columns& columns, Use use) {
  std::size_t strays = columns.size();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].grid.is_lossy()) with_number_type(columns[i].type, [&](auto zero) { use(zero, i, strays); });
    strays += may_lack_cells(columns[i]) ? 1 : 0;
  }
}

/// `changed`, with the columns of `original` that have no bound.
Table merge(const Columns& columns, const Table& original, const Table& changed, std::size_t count,
            std::vector<eplc_column>& merged) {
  merged.assign(changed.columns, changed.columns + count);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].grid.is_lossy()) merged[i] = original.columns[i];
  }
  return {original.rows, merged.data()};
}

class Quantiser final : public TableEncoder {
 public:
  Quantiser(const Columns& columns, std::unique_ptr<TableEncoder> inner)
      : columns_(columns), inner_(std::move(inner)), types_(quantised_types(columns)), cells_(types_) {}

  void encode(const Table& table, const OnFrame& on_frame) override {
    cells_.assign(table.rows);
    for_each_bounded(columns_, [&](auto zero, std::size_t i, std::size_t strays) {
      using T = decltype(zero);
      const Column& column = columns_[i];
      for (std::uint32_t row = 0; row < table.rows; ++row) {
        const auto [value, present] = field_at<T>(table.columns[i], row);
        core::codec::CellOf<T> cell = 0;
        const bool found = present && column.grid.find(value, cell);
        cells_.set<StoredCell<T>>(i, row, {static_cast<StoredCell<T>>(found ? cell : 0), found});
        if (may_lack_cells(column)) cells_.set<T>(strays, row, {found ? zero : value, present && !found});
      }
    });
    inner_->encode(merge(columns_, table, cells_.table(), types_.size(), merged_), on_frame);
  }

  void finish(const OnFrame& on_frame) override { inner_->finish(on_frame); }

 private:
  Columns columns_;
  std::unique_ptr<TableEncoder> inner_;
  Types types_;
  TableBuffer cells_;
  std::vector<eplc_column> merged_;
};

class Restorer final : public TableDecoder {
 public:
  Restorer(const Columns& columns, std::unique_ptr<TableDecoder> inner)
      : columns_(columns), inner_(std::move(inner)), values_(types_of(columns)) {}

  void decode(Frame frame, std::uint32_t rows, const OnTable& on_table) override {
    inner_->decode(frame, rows, [&](const Table& cells) { on_table(restore(cells)); });
  }
  void finish(const OnTable& on_table) override {
    inner_->finish([&](const Table& cells) { on_table(restore(cells)); });
  }

 private:
  Table restore(const Table& cells) {
    values_.assign(cells.rows);
    for_each_bounded(columns_, [&](auto zero, std::size_t i, std::size_t strays) {
      using T = decltype(zero);
      const Column& column = columns_[i];
      for (std::uint32_t row = 0; row < cells.rows; ++row) {
        if (const auto [cell, found] = field_at<StoredCell<T>>(cells.columns[i], row); found) {
          values_.set<T>(i, row, column.grid.at<T>(core::codec::CellOf<T>{cell}));
        } else {
          values_.set(i, row, may_lack_cells(column) ? field_at<T>(cells.columns[strays], row) : core::Nullable<T>{});
        }
      }
    });
    return merge(columns_, cells, values_.table(), columns_.size(), merged_);
  }

  Columns columns_;
  std::unique_ptr<TableDecoder> inner_;
  TableBuffer values_;
  std::vector<eplc_column> merged_;
};

bool has_bounds(const Columns& columns) {
  return std::any_of(columns.begin(), columns.end(), [](const Column& column) { return column.grid.is_lossy(); });
}

}  // namespace

Types quantised_types(const Columns& columns) {
  Types types;
  for (const Column& column : columns) types.push_back(column.grid.is_lossy() ? cell_type(column.type) : column.type);
  for (const Column& column : columns) {
    if (may_lack_cells(column)) types.push_back(column.type);
  }
  return types;
}

std::unique_ptr<TableEncoder> quantising(const Columns& columns, std::unique_ptr<TableEncoder> inner) {
  return has_bounds(columns) ? std::make_unique<Quantiser>(columns, std::move(inner)) : std::move(inner);
}

std::unique_ptr<TableDecoder> restoring(const Columns& columns, std::unique_ptr<TableDecoder> inner) {
  return has_bounds(columns) ? std::make_unique<Restorer>(columns, std::move(inner)) : std::move(inner);
}

}  // namespace eplc::host::pack
