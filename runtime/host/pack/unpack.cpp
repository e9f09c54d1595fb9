#include "runtime/host/pack/unpack.h"

#include <algorithm>
#include <deque>

#include "runtime/host/bulk/speed_codec.h"
#include "runtime/host/pack/quantiser.h"
#include "runtime/host/pack/size_codec.h"
#include "runtime/host/pack/table_buffer.h"
#include "runtime/host/text/number_text.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host::pack {
namespace {

std::unique_ptr<TableDecoder> make_decoder(const Layout& layout, unsigned threads) {
  if (layout.goal == Goal::size) return make_size_decoder(layout.columns);
  return restoring(layout.columns, bulk::make_speed_decoder(quantised_types(layout.columns), threads));
}

class alignas(64) CsvPrinter {
 public:
  explicit CsvPrinter(const Columns& columns) : types_(types_of(columns)) {}

  void print_header(const Columns& columns) {
    for (const Column& column : columns) {
      text_.put_csv_cell(column.name);
      text_.put(&column == &columns.back() ? '\n' : ',');
    }
  }

  /// Stops early once it holds much text, and gives the next row.
  std::uint32_t print(const Table& table, std::uint32_t row, std::uint32_t end_row) {
    constexpr std::size_t kEnoughBytes = 512 << 10;
    for (; row < end_row && text_.text().size() < kEnoughBytes; ++row) {
      const std::size_t begin = text_.text().size();
      for (std::size_t i = 0; i < types_.size(); ++i) {
        const char end = i + 1 == types_.size() ? '\n' : ',';
        with_type(types_[i],
                  [&](auto zero) EPLC_INLINE_LAMBDA { put(field_at<decltype(zero)>(table.columns[i], row), end); });
      }
      if (text_.text().size() - begin == types_.size()) mark_null_row(begin);
    }
    return row;
  }

  void flush(const Write& write) {
    write(text_.text().data(), text_.text().size());
    text_.clear();
  }

 private:
  /// Readers skip a line without values, so one number of such a row is spelt out.
  void mark_null_row(std::size_t begin) {
    const auto first_number = std::find_if_not(types_.begin(), types_.end(), is_text) - types_.begin();
    if (first_number == static_cast<std::ptrdiff_t>(types_.size())) return;
    text_.end_at(text_.text().data() + begin + first_number);
    text_.put("null" + std::string(types_.size() - 1 - first_number, ',') + '\n');
  }

  template <class T>
  EPLC_INLINE void put(core::Nullable<T> field, char end) {
    if (!field.present) return text_.put(end);
    if constexpr (std::is_same_v<T, core::Text>) {
      text_.put_csv_cell({field.value.data, field.value.size});
    } else if constexpr (std::is_same_v<T, bool>) {
      text_.put(field.value ? "true" : "false");
    } else if constexpr (std::is_integral_v<T>) {
      text_.end_at(write_integer(text_.room(kNumberRoom), field.value));
    } else {
      text_.put_floating(field.value);
    }
    text_.put(end);
  }

  Types types_;
  TextBuffer text_;
};

/// Threads print stretches of a table at once, and write them in turn.
class TablePrinter {
 public:
  TablePrinter(const Columns& columns, unsigned threads, const Write& write) : write_(write) {
    while (printers_.size() < std::clamp<std::size_t>(threads, 1, parallel::this_machine().cores()))
      printers_.emplace_back(columns);
    printers_.front().print_header(columns);
    printers_.front().flush(write_);
  }

  void print(const Table& table) {
    const std::size_t stretches = (table.rows + kStretchRows - 1) / kStretchRows;
    parallel::Counter next;
    written_ = 0;
    pool_.run(std::min(printers_.size(), stretches), [&](std::size_t thread) {
      for (std::size_t stretch = next.take(); stretch < stretches; stretch = next.take())
        print(table, stretch, printers_[thread]);
    });
  }

 private:
  static constexpr std::uint32_t kStretchRows = 4096;

  void print(const Table& table, std::size_t stretch, CsvPrinter& printer) try {
    const std::uint32_t end = std::min<std::size_t>((stretch + 1) * kStretchRows, table.rows);
    for (std::uint32_t row = stretch * kStretchRows; row < end; printer.flush(write_)) {
      row = printer.print(table, row, end);
      parallel::await([&] { return written_ == stretch || failed_; });
      if (failed_) return;
    }
    ++written_;
  } catch (...) {
    failed_ = true;
    throw;
  }

  const Write& write_;
  std::deque<CsvPrinter> printers_;
  std::atomic<std::size_t> written_{0};
  std::atomic<bool> failed_{false};
  parallel::Pool pool_;
};

}  // namespace

void unpack(const Read& read, unsigned threads, const Write& write) try {
  ContainerReader container(read);
  const std::unique_ptr<TableDecoder> decoder = make_decoder(container.layout(), threads);
  TablePrinter printer(container.layout().columns, threads, write);
  const OnTable print = [&](const Table& table) { printer.print(table); };
  while (const auto entry = container.next()) decoder->decode(entry->frame, entry->rows, print);
  decoder->finish(print);
} catch (const bulk::Damaged&) {
  throw Error("it is damaged");
}

}  // namespace eplc::host::pack
