#include "runtime/host/text/cell_column.h"

#include <charconv>
#include <type_traits>

#include "runtime/host/text/csv_cells.h"
#include "runtime/host/text/json_scanner.h"
#include "runtime/host/text/scan.h"
#include "runtime/host/text/times.h"
#include "runtime/host/text/wide_scan.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

using CellFormat = CellStyle::Format;

EPLC_INLINE bool is_word(const char* at, const char* end, std::string_view word) {
  return end - at == static_cast<std::ptrdiff_t>(word.size()) && std::memcmp(at, word.data(), word.size()) == 0;
}

EPLC_INLINE void drop_padding(const char*& at, const char*& end) {
  while (at < end && *at == ' ') ++at;
  while (at < end && end[-1] == ' ') --end;
}

/// Takes off padding and quotes. False if there were none.
EPLC_INLINE bool unwrap(const char*& at, const char*& end, CellFormat format) {
  const std::ptrdiff_t size = end - at;
  if (format != CellFormat::csv) drop_padding(at, end);
  if (end - at >= 2 && *at == '"' && end[-1] == '"') {
    ++at;
    --end;
  }
  return end - at != size;
}

EPLC_INLINE bool is_null_cell(const char* at, const char* end, CellFormat format) {
  if (at >= end || is_word(at, end, "null")) return true;
  return format != CellFormat::json && (is_word(at, end, "NA") || is_word(at, end, "NULL") || is_word(at, end, "\\N"));
}

/// `scan(at, end, value)` reads a cell that is not text, and `scan_rare` has the last try. `set_null(row)` says whether
/// it may be null.
template <class T, class Scan, class ScanRare, class SetNull>
EPLC_INLINE std::size_t scan_scalars(const CellColumn& cells, std::size_t row, CellFormat format, char* to, Scan scan,
                                     ScanRare scan_rare, SetNull set_null) {
  const char* text = cells.text;
  const std::int32_t* bounds = cells.bounds + (row * cells.stride);
  for (const std::size_t rows = cells.rows, stride = cells.stride; row < rows; ++row, bounds += stride) {
    const char* at = text + bounds[0] + 1;
    const char* end = text + bounds[1];
    T value{};
    if (EPLC_UNLIKELY(!scan(at, end, value))) {
      if (is_null_cell(at, end, format) && set_null(row)) {
        value = T{};
      } else if (!(unwrap(at, end, format) && scan(at, end, value)) && !scan_rare(at, end, value)) {
        break;
      }
    }
    store(to, row * sizeof(T), value);
  }
  return row;
}

/// Alternates `wide`, which takes whole groups of cells, with `narrow`, which takes the cells of a shorter column. The
/// less the first one achieves, the more the second is given.
template <class Wide, class Narrow>
std::size_t scan_wide_or_narrow(const CellColumn& cells, std::size_t row, Wide wide, Narrow narrow) {
  CellColumn part = cells;
  for (std::size_t burst = kWideCells; row < cells.rows;) {
    const std::size_t next = wide(row);
    burst = next == row ? 2 * burst : kWideCells;
    part.rows = std::min(cells.rows, next + burst);
    row = narrow(part, next);
    if (row < part.rows) break;
  }
  return row;
}

/// `1e-7`, `NaN`, and the `3.0` that pandas writes in a column of integers that has a null.
template <class T>
EPLC_INLINE bool scan_rare_number(const char* at, const char* end, const CellStyle& style, T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto [stop, error] = std::from_chars(at, end, value);
    return style.decimal_mark == '.' && error == std::errc{} && stop == end;
  } else {
    return style.knows_point && is_word(end - 2, end, ".0") && scan_number(at, end - 2, '.', value);
  }
}

/// Its size says which word it has to be, so nothing branches on its value.
EPLC_INLINE bool scan_boolean(const char* at, const char* end, bool& value) {
  struct Word {
    char text[8];
    /// Of the first byte: the bit that tells `1` from `0`, or a letter's case.
    std::uint64_t free_bit;
  };
  static constexpr Word kWords[] = {{"1", 0x01}, {"", 0x20}, {"", 0x20}, {"true", 0x20}, {"false", 0x20}};
  const auto last = static_cast<std::size_t>(end - at - 1);
  if (last >= std::size(kWords)) return false;
  const std::uint64_t word = load<std::uint64_t>(at) & first_bytes<std::uint64_t>(end - at);
  value = (static_cast<int>(last == 3) | static_cast<int>(word == '1')) != 0;
  return (word | kWords[last].free_bit) == load<std::uint64_t>(kWords[last].text);
}

/// Turns the text between a string's quotes into the string. False if that is not UTF-8.
EPLC_INLINE bool decode_string(const char*& at, const char*& end, const CellStyle& style) {
  if (!style.found.is_ascii && has_byte(at, end, [](auto bytes) { return bytes; }) &&
      utf8_length(between(at, end)) != static_cast<std::size_t>(end - at)) {
    return false;
  }
  const bool is_json = style.format == CellFormat::json;
  const signed char escape = is_json ? '\\' : '"';
  if (!style.found.has_escapes || !has_byte(at, end, [&](auto bytes) { return bytes == escape; })) return true;
  const std::string_view text =
      is_json ? JsonScanner(at - 1, *style.memory).scalar().text : undouble_quotes(between(at, end), *style.memory);
  at = text.begin();
  end = text.end();
  return true;
}

std::size_t scan_strings(const CellColumn cells, std::size_t row, const CellStyle style, ColumnRoom to) {
  for (; row < cells.rows; ++row) {
    const char* at = cells.begin(row);
    const char* end = cells.end(row);
    if (style.format == CellFormat::padded_csv) {
      const std::string_view trimmed = trim(between(at, end));
      at = trimmed.data();
      end = at + trimmed.size();
    }
    if (at >= end || (style.format == CellFormat::json && is_word(at, end, "null"))) {
      to.set_null(row);
      at = end;
    } else {
      const bool quoted = *at == '"';
      if (style.format == CellFormat::json && (!quoted || end[-1] != '"')) break;
      at += static_cast<int>(quoted);
      end -= static_cast<int>(quoted);
      if (!decode_string(at, end, style)) break;
    }
    store(to.values, row * sizeof(eplc_text), at);
    store(to.values, (row * sizeof(eplc_text)) + offsetof(eplc_text, size), static_cast<std::uint32_t>(end - at));
  }
  return row;
}

std::size_t scan_each_value(const CellColumn& cells, std::size_t row, const CellStyle& style, core::FieldType type,
                            ColumnRoom to) {
  const auto set_null = [to](std::size_t null_row) {
    to.set_null(null_row);
    return true;
  };
  return with_type(type, [&, format = style.format, mark = style.decimal_mark](auto zero) EPLC_APART {
    using T = decltype(zero);
    if constexpr (std::is_same_v<T, core::Text>) {
      return scan_strings(cells, row, style, to);
    } else {
      IsoTimes dates;
      const auto scan = [&](const char* at, const char* end, T& value) EPLC_INLINE_LAMBDA {
        if constexpr (std::is_same_v<T, bool>) return scan_boolean(at, end, value);
        if constexpr (std::is_same_v<T, core::Time>) return scan_integer(at, end, value) || dates.scan(at, end, value);
        return scan_number(at, end, mark, value);
      };
      return scan_scalars<T>(
          cells, row, format, to.values, scan,
          [&](const char* at, const char* end, T& value) { return scan_rare_number(at, end, style, value); }, set_null);
    }
  });
}

std::size_t scan_each_time(const CellColumn& cells, std::size_t row, const CellStyle& style, TimeUnit unit,
                           core::Time* to) {
  IsoTimes dates;
  const auto scan = [&, mark = style.decimal_mark](const char* at, const char* end, core::Time& time)
                        EPLC_INLINE_LAMBDA {
                          if (unit == TimeUnit::milliseconds && scan_milliseconds(at, end, time)) return true;
                          return dates.scan(at, end, time) || scan_time_number(at, end, mark, unit, time);
                        };
  return scan_scalars<core::Time>(
      cells, row, style.format, reinterpret_cast<char*>(to), scan, [](auto&&... /*cell*/) { return false; },
      [](std::size_t /*row*/) { return false; });
}

}  // namespace

std::size_t scan_values(const CellColumn& cells, std::size_t row, const CellStyle& style, core::FieldType type,
                        ColumnRoom to) {
  const auto narrow = [&](const CellColumn& part, std::size_t from) {
    return scan_each_value(part, from, style, type, to);
  };
  if (style.simd != Simd::avx512 || is_text(type) || type == core::FieldType::boolean) return narrow(cells, row);
  return scan_wide_or_narrow(
      cells, row, [&](std::size_t from) { return scan_wide(cells, from, style.decimal_mark, type, to); }, narrow);
}

std::size_t scan_times(const CellColumn& cells, std::size_t row, const CellStyle& style, TimeUnit unit,
                       core::Time* to) {
  const auto narrow = [&](const CellColumn& part, std::size_t from) {
    return scan_each_time(part, from, style, unit, to);
  };
  if (style.simd != Simd::avx512 || unit != TimeUnit::milliseconds) return narrow(cells, row);
  const ColumnRoom room{reinterpret_cast<char*>(to), nullptr, 0};
  return scan_wide_or_narrow(
      cells, row, [&](std::size_t from) { return scan_wide(cells, from, '0', core::FieldType::int64, room); }, narrow);
}

}  // namespace eplc::host
