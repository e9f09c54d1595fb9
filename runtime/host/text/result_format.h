#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/options.h"
#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host {

/// Writes results as lines of JSON or CSV. Threads may share it.
class ResultFormat {
 public:
  /// Throws `UsageError` if the options do not fit the outputs.
  ResultFormat(Outputs outputs, const PrintOptions& options);
  ResultFormat(const ResultFormat&) = delete;
  ResultFormat& operator=(const ResultFormat&) = delete;

  /// JSON has none.
  void put_header(TextBuffer& text) const;
  /// Returns how many remove-stream rows it left out, since CSV cannot mark them. While a device of `coverage` is
  /// silent, a line of JSON says how many were heard. All the results have the mark of the first.
  std::size_t put(const eplc_result* first, std::size_t count, TextBuffer& text,
                  const eplc_coverage* coverage = nullptr) const;

 private:
  /// Text that is the same in every line.
  class Fixed {
   public:
    explicit Fixed(std::string text);
    char* write(char* to) const;

   private:
    std::size_t size_;
    std::string padded_;
  };

  struct Cell {
    std::uint32_t offset;
    std::uint32_t null_offset;
    /// `dynamic` also stands for a list or a struct.
    core::FieldType type;
    const FieldTree* field;
    Fixed before;
  };

  struct Layout {
    std::vector<FieldTree> fields;
    Fixed head;
    std::vector<Cell> cells = {};
    /// Enough for a line, apart from its strings, lists and structs.
    std::size_t room = 0;
    /// How many rows may have their numbers printed together.
    std::size_t longest_run = 0;
  };

  struct Numbers;

  Layout layout_of(const core::OutputInfo& output) const;
  template <bool Json>
  std::size_t put_lines(const eplc_result* result, std::size_t count, const Fixed& ending, TextBuffer& text) const;
  template <bool Json>
  static void put_run(const Layout& layout, const char** rows, std::size_t count, const Fixed& ending,
                      TextBuffer& text);
  template <bool Json>
  static void put_line(const Layout& layout, const char* row, Numbers numbers, const Fixed& ending, TextBuffer& text);
  template <bool Json>
  static char* write_cells(char* to, const Layout& layout, const char* row, Numbers numbers, TextBuffer& text);

  bool is_json_;
  std::optional<std::uint32_t> only_;
  std::vector<Layout> layouts_;
  Fixed ending_{"}}\n"};
};

}  // namespace eplc::host
