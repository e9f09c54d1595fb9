#include "runtime/host/bulk/link/sheet.h"

#include <algorithm>

#include "runtime/host/bulk/link/envelope.h"

namespace eplc::host::bulk {
namespace {

constexpr std::size_t kBitmapBytes = kMostPieceRows / 8;

void archive_text(core::Archive& archive, core::Text& text, Arena& texts) {
  Writer bytes;
  if (!archive.loading()) bytes.bytes(text.data, text.size);
  archive_bytes(archive, bytes);
  if (archive.loading()) text = view_of(texts.copy(bytes.data(), bytes.size()), bytes.size());
}

}  // namespace

Sheet::Sheet(const Types& types, const Options& options)
    : types_(types), values_(types.size()), nulls_(types.size() * kBitmapBytes), encoder_(types, options) {
  for (std::size_t i = 0; i < types_.size(); ++i) {
    raw_bytes_ += value_size(types_[i]);
    columns_.push_back(
        {values_[i].room(kMostPieceRows * value_size(types_[i]) / sizeof(Word)), &nulls_[i * kBitmapBytes]});
  }
  view_.columns = columns_.data();
}

void Sheet::repeat_row() {
  const std::size_t row = view_.rows++;
  for (std::size_t i = 0; i < types_.size(); ++i) {
    const std::size_t size = value_size(types_[i]);
    char* to = static_cast<char*>(columns_[i].values) + (row * size);
    row > 0 && !is_text(types_[i]) ? std::memcpy(to, to - size, size) : std::memset(to, 0, size);
  }
}

void Sheet::encode(const adaptive::Conditions& conditions, Writer& out) {
  std::vector<eplc_column> columns;
  for (const ColumnView& column : columns_)
    columns.push_back({column.values, column.has_nulls ? column.nulls : nullptr});
  const std::size_t size_at = out.size();
  out.zeros(sizeof(std::uint32_t));
  encoder_.encode(view_.rows, columns.data(), conditions, out);
  store<std::uint32_t>(out.data(), size_at, out.size() - size_at - sizeof(std::uint32_t));
  clear();
}

void Sheet::clear() {
  for (ColumnView& column : columns_) {
    if (std::exchange(column.has_nulls, false)) std::fill_n(column.nulls, kBitmapBytes, 0);
  }
  view_.rows = 0;
}

void Sheet::archive(core::Archive& archive, Arena& texts) {
  if (archive.loading()) clear();
  selector().archive(archive);
  archive(view_.rows);
  if (!archive.require(view_.rows <= kMostPieceRows, EPLC_CORRUPT)) view_.rows = 0;
  for (std::size_t i = 0; i < types_.size(); ++i) {
    ColumnView& column = columns_[i];
    archive(column.has_nulls);
    for (std::size_t byte = 0; column.has_nulls && byte < bytes_for(view_.rows); ++byte) archive(column.nulls[byte]);
    with_type(types_[i], [&](auto zero) {
      auto* values = static_cast<decltype(zero)*>(column.values);
      for (std::size_t row = 0; row < view_.rows; ++row) {
        if constexpr (std::is_same_v<decltype(zero), core::Text>) {
          archive_text(archive, values[row], texts);
        } else {
          archive(values[row] = archive.loading() ? zero : values[row]);
        }
      }
    });
  }
}

}  // namespace eplc::host::bulk
