#include "runtime/host/text/result_format.h"

#include <cmath>
#include <type_traits>
#include <utility>

#include "runtime/host/error.h"
#include "runtime/host/load/mark.h"
#include "runtime/host/text/json_writer.h"
#include "runtime/host/text/number_text.h"
#include "runtime/host/text/payload_files.h"
#include "runtime/host/text/simd.h"
#include "runtime/host/text/wide_print.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

/// Fixed text is copied in pieces of this size, whatever its own.
constexpr std::size_t kPiece = 32;

/// Rows whose numbers are printed together, and all their numbers.
constexpr std::size_t kShortestRun = 4;
constexpr std::size_t kLongestRun = kMostPrintedWide;
constexpr std::size_t kMostSlots = 512;

std::optional<std::uint32_t> chosen_output(Outputs outputs, const std::string& name) {
  if (name.empty()) return outputs.size == 1 ? std::optional(0U) : std::nullopt;
  for (std::uint32_t i = 0; i < outputs.size; ++i) {
    if (outputs[i].name == name) return i;
  }
  throw UsageError("the queries have no output " + quote(name) + "; they have " + list_names(outputs));
}

void save_files_in(const std::string& folder, std::vector<FieldTree>& fields) {
  for (FieldTree& field : fields) {
    if (field.info.is_file) make_files_folder(field.files_folder = folder);
    save_files_in(folder, field.members);
  }
}

template <bool Json, class T>
EPLC_INLINE char* write_value(char* to, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    static constexpr char kWords[2][8] = {"false", "true"};
    std::memcpy(to, kWords[static_cast<int>(value)], 8);
    return to + 5 - static_cast<int>(value);
  } else if constexpr (std::is_integral_v<T>) {
    return write_integer(to, value);
  } else {
    if (!Json || std::isfinite(value)) return write_floating(to, value);
    *to = '"';
    to = write_floating(to + 1, value);
    *to = '"';
    return to + 1;
  }
}

/// The most that `write_kind` writes.
constexpr std::size_t kKindRoom = 64;

EPLC_INLINE char* write_kind(char* to, const eplc_result& result) {
  const auto put = [&](std::string_view text) { to = std::copy(text.begin(), text.end(), to); };
  if (eplc_is_marked(&result, EPLC_RETRACTED)) {
    put(result.removed ? R"(,"kind":"retract","of":"remove")" : R"(,"kind":"retract")");
  } else if (result.removed) {
    put(R"(,"kind":"remove")");
  }
  if (eplc_is_marked(&result, EPLC_TENTATIVE)) put(R"(,"tentative":true)");
  return to;
}

template <bool Json>
EPLC_INLINE void put_text_or_compound(TextBuffer& text, const FieldTree& field, const char* row) {
  if (EPLC_UNLIKELY(field.info.is_file) && !field.info.is_list) {
    const auto value = load<eplc_text>(row, field.info.offset);
    const std::string name = name_file({value.data, value.size}, field.files_folder);
    Json ? text.put_json_string(name) : text.put_inert_csv_cell(name);
  } else if (!field.info.is_list && (!Json || field.info.type == core::FieldType::string)) {
    const auto value = load<eplc_text>(row, field.info.offset);
    Json ? text.put_json_string({value.data, value.size}) : text.put_inert_csv_cell({value.data, value.size});
  } else if (Json) {
    put_json_value(text, field, row, kWhole);
  } else {
    TextBuffer list;
    put_json_value(list, field, row, kWhole);
    text.put_csv_cell(list.text());
  }
}

}  // namespace

/// The slots of a row's cells in turn.
struct ResultFormat::Numbers {
  const NumberSlot* slot;
  std::size_t stride;

  EPLC_INLINE bool write(char*& to) const {
    const std::size_t size = slot->size;
    if (size == 0) return false;
    std::memcpy(to, reinterpret_cast<const char*>(slot) + slot->begin, sizeof *slot);
    to += size;
    return true;
  }
};

ResultFormat::Fixed::Fixed(std::string text) : size_(text.size()), padded_(std::move(text)) {
  padded_.resize(size_ + kPiece);
}

EPLC_INLINE char* ResultFormat::Fixed::write(char* to) const {
  const std::size_t size = size_;
  const char* from = padded_.data();
  std::memcpy(to, from, kPiece);
  if (EPLC_UNLIKELY(size > kPiece)) std::memcpy(to, from, size);
  return to + size;
}

ResultFormat::ResultFormat(Outputs outputs, const PrintOptions& options)
    : is_json_(options.format == PrintOptions::Format::jsonl), only_(chosen_output(outputs, options.output)) {
  if (!is_json_ && !only_) {
    throw UsageError("CSV holds one output; choose it with --output. The queries have " + list_names(outputs));
  }
  for (const core::OutputInfo& output : outputs) layouts_.push_back(layout_of(output));
  for (Layout& layout : layouts_) {
    if (!options.files_folder.empty()) save_files_in(options.files_folder, layout.fields);
  }
}

ResultFormat::Layout ResultFormat::layout_of(const core::OutputInfo& output) const {
  TextBuffer head;
  head.put(R"({"stream":)");
  head.put_json_string(output.name);
  head.put(R"(,"time":)");
  Layout layout{field_trees(fields_of(output)), Fixed(std::string(head.text()))};
  layout.room = head.text().size() + kKindRoom + (4 * kNumberRoom);
  const auto add = [&](const FieldTree& field, std::string before) {
    layout.room += before.size() + kNumberRoom;
    layout.cells.push_back({field.info.offset, field.info.null_offset,
                            is_scalar(field.info) ? field.info.type : core::FieldType::dynamic, &field,
                            Fixed(std::move(before))});
  };
  if (is_json_) {
    for (const FieldTree& field : layout.fields)
      add(field, (layout.cells.empty() ? R"(,"event":{)" : ",") + field.json_key);
  } else {
    for (const FlatField& column : flatten(layout.fields)) add(*column.field, "");
  }
  if (best_simd() == Simd::avx512)
    layout.longest_run = std::min(kLongestRun, kMostSlots / (layout.cells.size() + 1) / 8 * 8);
  return layout;
}

void ResultFormat::put_header(TextBuffer& text) const {
  if (is_json_) return;
  const std::vector<FlatField> columns = flatten(layouts_[*only_].fields);
  for (const FlatField& column : columns) {
    if (&column != columns.data()) text.put(',');
    text.put_inert_csv_cell(column.name);
  }
  text.put('\n');
}

/// `to` has the layout's room, and so has the end that it returns.
template <bool Json>
EPLC_INLINE char* ResultFormat::write_cells(char* to, const Layout& layout, const char* row, Numbers numbers,
                                            TextBuffer& text) {
  for (const Cell& cell : layout.cells) {
    if constexpr (Json) to = cell.before.write(to);
    if (load<bool>(row, cell.null_offset)) {
      if constexpr (Json) to = std::copy_n("null", 4, to);
    } else if (!numbers.write(to)) {
      to = with_type(cell.type, [&](auto zero) EPLC_INLINE_LAMBDA {
        if constexpr (std::is_same_v<decltype(zero), core::Text>) {
          text.end_at(to);
          put_text_or_compound<Json>(text, *cell.field, row);
          return text.room(layout.room);
        } else {
          return write_value<Json>(to, load<decltype(zero)>(row, cell.offset));
        }
      });
    }
    numbers.slot += numbers.stride;
    if constexpr (!Json) *to++ = ',';
  }
  return to;
}

template <bool Json>
EPLC_INLINE void ResultFormat::put_line(const Layout& layout, const char* row, Numbers numbers,
                                        [[maybe_unused]] const Fixed& ending, TextBuffer& text) {
  char* to = text.room(layout.room);
  if constexpr (Json) {
    const auto& result = *reinterpret_cast<const eplc_result*>(row);
    to = layout.head.write(to);
    if (!numbers.write(to)) to = write_integer(to, result.time);
    numbers.slot += numbers.stride;
    if (EPLC_UNLIKELY(result.removed || result.mark != 0)) to = write_kind(to, result);
    if (layout.cells.empty()) to = std::copy_n(R"(,"event":{)", 10, to);
    text.end_at(ending.write(write_cells<true>(to, layout, row, numbers, text)));
  } else {
    to = write_cells<false>(to, layout, row, numbers, text) + static_cast<int>(layout.cells.empty());
    to[-1] = '\n';
    text.end_at(to);
  }
}

/// The numbers of a run of rows are printed first, a column at a time.
template <bool Json>
void ResultFormat::put_run(const Layout& layout, const char** rows, std::size_t count, const Fixed& ending,
                           TextBuffer& text) {
  static constexpr NumberSlot kNoNumber{};
  // One more, since a slot is copied as 32 bytes from its text on.
  NumberSlot slots[kMostSlots + 1];
  const std::size_t stride = (count + 7) / 8 * 8;
  const bool is_wide = count >= kShortestRun && stride <= layout.longest_run;
  if (is_wide) {
    std::fill(rows + count, rows + stride, rows[0]);
    if (Json) print_wide(rows, count, offsetof(eplc_result, time), core::FieldType::int64, slots);
    NumberSlot* column = Json ? slots + stride : slots;
    for (const Cell& cell : layout.cells)
      print_wide(rows, count, cell.offset, cell.type, std::exchange(column, column + stride));
  }
  for (std::size_t i = 0; i < count; ++i) {
    put_line<Json>(layout, rows[i], is_wide ? Numbers{slots + i, stride} : Numbers{&kNoNumber, 0}, ending, text);
  }
}

std::size_t ResultFormat::put(const eplc_result* first, std::size_t count, TextBuffer& text,
                              const eplc_coverage* coverage) const {
  if (!is_json_) return put_lines<false>(first, count, ending_, text);
  std::string marks;
  if (coverage != nullptr && coverage->silent > 0) {
    marks += R"(,"coverage":{"heard":)" + std::to_string(coverage->devices - coverage->silent) + R"(,"of":)" +
             std::to_string(coverage->devices) + "}";
  }
  if (count > 0 && shed_percent(*first) > 0) marks += R"(,"shed":)" + shed_share(*first);
  if (marks.empty()) return put_lines<true>(first, count, ending_, text);
  return put_lines<true>(first, count, Fixed("}" + marks + "}\n"), text);
}

template <bool Json>
std::size_t ResultFormat::put_lines(const eplc_result* result, std::size_t count, const Fixed& ending,
                                    TextBuffer& text) const {
  std::size_t left_out = 0;
  while (count > 0) {
    const std::uint32_t output = only_.value_or(result->output);
    const Layout& layout = layouts_[output];
    const char* rows[kLongestRun];
    std::size_t size = 0;
    for (const std::size_t most = std::max<std::size_t>(layout.longest_run, 1); count > 0 && size < most;
         --count, result = eplc_next_result(result)) {
      if (result->output == output) {
        rows[size] = reinterpret_cast<const char*>(result);
        Json || !result->removed ? ++size : ++left_out;
      } else if (!only_) {
        break;
      }
    }
    put_run<Json>(layout, rows, size, ending, text);
  }
  return left_out;
}

}  // namespace eplc::host
