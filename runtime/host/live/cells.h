#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host {

/// A value as a database takes it. Nothing is null, and a list is its JSON.
using Cell = std::variant<std::monostate, bool, std::int64_t, double, std::string_view>;

/// An output as the columns of a table.
class Cells {
 public:
  explicit Cells(const core::OutputInfo& output) : trees_(field_trees(fields_of(output))), columns_(flatten(trees_)) {}

  const std::vector<FlatField>& columns() const { return columns_; }

  /// Its text lasts until the next call. A `float` becomes the double that is printed the same.
  Cell get(const FlatField& column, const eplc_result* result);

 private:
  std::vector<FieldTree> trees_;
  std::vector<FlatField> columns_;
  TextBuffer text_;
};

}  // namespace eplc::host
