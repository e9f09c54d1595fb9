#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/host/event.h"

namespace eplc::host {

/// The `element` of a value that is not inside a list.
inline constexpr std::uint32_t kWhole = UINT32_MAX;

/// A field and, for a struct, its members.
struct FieldTree {
  core::FieldInfo info;
  /// Among all the fields of its stream.
  std::uint32_t position;
  std::string name;
  /// `"name":`
  std::string json_key;
  std::vector<FieldTree> members;
  /// The fragment reads it, or one of its members.
  bool wanted = false;
  /// How many places on its struct has another field of this name, as `x?` beside `x`; 0 if it has none.
  std::uint32_t twin = 0;
  /// As in `PrintOptions`, for a file.
  std::string files_folder = {};
};

/// One number, boolean or string.
inline bool is_scalar(const core::FieldInfo& field) {
  return !field.is_list && !field.is_struct && field.type != core::FieldType::dynamic;
}

/// The fields that no struct holds.
std::vector<FieldTree> field_trees(Fields fields);

/// The positions of those that the fragment reads, of `field` and its members.
void add_used_positions(const FieldTree& field, std::vector<std::uint32_t>& positions);

/// A CSV column. Members of a struct have one each, as `position.x`; a list is one column of JSON.
struct FlatField {
  std::string name;
  const FieldTree* field;
  /// The structs that hold it.
  std::vector<const FieldTree*> holders;
};

std::vector<FlatField> flatten(const std::vector<FieldTree>& fields);

/// Where a field's value, or one element of it, is in an event or result; null if it is null.
inline const char* find_value(const core::FieldInfo& field, const char* row, std::uint32_t element) {
  if (load<bool>(row, field.null_offset)) return nullptr;
  if (element == kWhole) return row + field.offset;
  const auto list = load<eplc_list>(row, field.offset);
  if (element >= list.size) return nullptr;
  const char* value = static_cast<const char*>(list.data) + (element * element_size(field.type));
  return load<bool>(value, value_size(field.type)) ? value : nullptr;
}

/// Marks a field, or one element of it, as not null, and gives the place for its value.
inline char* make_value(const core::FieldInfo& field, char* row, std::uint32_t element = kWhole) {
  store(row, field.null_offset, false);
  if (element == kWhole) return row + field.offset;
  char* value = load<char*>(row, field.offset) + (element * element_size(field.type));
  store(value, value_size(field.type), true);
  return value;
}

}  // namespace eplc::host
