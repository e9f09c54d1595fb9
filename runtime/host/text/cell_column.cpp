#include "runtime/host/text/cell_column.h"

#include <type_traits>

#include "runtime/host/text/scan.h"
#include "runtime/host/text/times.h"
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

/// `scan(at, end, value)` reads a cell that is not text, and `set_null(row)` says whether it may be null.
template <class T, class Scan, class SetNull>
EPLC_INLINE std::size_t scan_scalars(const CellColumn& cells, std::size_t row, CellFormat format, char* to, Scan scan,
                                     SetNull set_null) {
  const char* text = cells.text;
  const std::int32_t* bounds = cells.bounds + (row * cells.stride);
  for (const std::size_t rows = cells.rows, stride = cells.stride; row < rows; ++row, bounds += stride) {
    const char* at = text + bounds[0] + 1;
    const char* end = text + bounds[1];
    T value{};
    if (EPLC_UNLIKELY(!scan(at, end, value))) {
      if (is_null_cell(at, end, format) && set_null(row)) {
        value = T{};
      } else if (!unwrap(at, end, format) || !scan(at, end, value)) {
        break;
      }
    }
    store(to, row * sizeof(T), value);
  }
  return row;
}

EPLC_INLINE bool scan_boolean(const char* at, const char* end, CellFormat format, bool& value) {
  const std::uint64_t word =
      load<std::uint64_t>(at) & first_bytes<std::uint64_t>(std::clamp<std::ptrdiff_t>(end - at, 0, 8));
  const auto is = [&](const auto& text) {
    return word == load<std::uint64_t>(text) && end - at == static_cast<std::ptrdiff_t>(std::strlen(text));
  };
  static constexpr char kWords[][8] = {"true", "1", "True", "false", "0", "False"};
  const int in_csv = static_cast<int>(format != CellFormat::json);
  const int yes =
      static_cast<int>(is(kWords[0])) | static_cast<int>(is(kWords[1])) | (in_csv & static_cast<int>(is(kWords[2])));
  const int no =
      static_cast<int>(is(kWords[3])) | static_cast<int>(is(kWords[4])) | (in_csv & static_cast<int>(is(kWords[5])));
  value = yes != 0;
  return (yes | no) != 0;
}

/// Whether the text between a string's quotes is the string.
EPLC_INLINE bool is_literal(const char* at, const char* end, const CellStyle& style) {
  const signed char escape = style.format == CellFormat::json ? '\\' : '"';
  if (style.found.has_escapes && has_byte(at, end, [&](Bytes bytes) { return bytes == escape; })) return false;
  if (style.found.is_ascii || !has_byte(at, end, [](Bytes bytes) { return bytes; })) return true;
  return utf8_length(between(at, end)) == static_cast<std::size_t>(end - at);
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
      if (style.format == CellFormat::json && !(quoted && end[-1] == '"')) break;
      at += static_cast<int>(quoted);
      end -= static_cast<int>(quoted);
      if (!is_literal(at, end, style)) break;
    }
    store(to.values, row * sizeof(eplc_text), at);
    store(to.values, (row * sizeof(eplc_text)) + offsetof(eplc_text, size), static_cast<std::uint32_t>(end - at));
  }
  return row;
}

/// JSON's grammar, without an exponent.
EPLC_INLINE bool is_plain_json_number(const char* at, const char* end) {
  at += static_cast<int>(*at == '-');
  const auto size = static_cast<std::size_t>(end - at);
  if (size - 1 >= 31) return false;
  const auto others_at = [&](int offset) { return top_bits(load<UnsignedBytes>(at, offset) - '0' > 9); };
  const std::uint32_t others = (others_at(0) | others_at(16) << 16) & ((1U << size) - 1);
  const int whole = __builtin_ctz(others | 1U << size);
  const int stranger = static_cast<int>(others != 0) & static_cast<int>(at[whole] != '.');
  const int leading_zero = static_cast<int>(*at == '0') & static_cast<int>(whole > 1);
  return ((others & (others - 1)) | (others & (1U | 1U << (size - 1))) | stranger | leading_zero) == 0;
}

}  // namespace

std::size_t scan_values(const CellColumn& cells, std::size_t row, const CellStyle& style, core::FieldType type,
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
        if constexpr (std::is_same_v<T, bool>) return scan_boolean(at, end, format, value);
        if constexpr (std::is_same_v<T, core::Time>) return scan_integer(at, end, value) || dates.scan(at, end, value);
        return scan_number(at, end, mark, value);
      };
      return scan_scalars<T>(cells, row, format, to.values, scan, set_null);
    }
  });
}

std::size_t scan_times(const CellColumn& cells, std::size_t row, const CellStyle& style, TimeUnit unit,
                       core::Time* to) {
  IsoTimes dates;
  const bool is_json = style.format == CellFormat::json;
  const auto scan = [&, mark = style.decimal_mark](const char* at, const char* end, core::Time& time)
                        EPLC_INLINE_LAMBDA {
                          // JSON has no `007` and no `7.`.
                          if (is_json && (*at <= '0' || end[-1] == '.')) return false;
                          if (unit == TimeUnit::milliseconds && scan_milliseconds(at, end, time)) return true;
                          return dates.scan(at, end, time) || scan_time_number(at, end, mark, unit, time);
                        };
  return scan_scalars<core::Time>(cells, row, style.format, reinterpret_cast<char*>(to), scan,
                                  [](std::size_t /*row*/) { return false; });
}

std::size_t scan_unread_json(const CellColumn& cells, std::size_t row, const CellStyle& style) {
  for (const CellColumn all = cells; row < all.rows; ++row) {
    const char* at = all.begin(row);
    const char* end = all.end(row);
    if (*at == '"') {
      if (style.found.has_escapes && has_byte(at, end, [](Bytes bytes) { return bytes == '\\'; })) break;
    } else if (!is_plain_json_number(at, end)) {
      if (!is_word(at, end, "true") && !is_word(at, end, "false") && !is_word(at, end, "null")) break;
    }
  }
  return row;
}

}  // namespace eplc::host
