#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/text/cell_column.h"
#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/spelling_table.h"

namespace eplc::host {

class JsonScope;

/// What to do with the value after a key.
struct JsonKey {
  /// `event` is a log's; `unusual` leaves the line to the careful parser.
  enum class Role : std::uint8_t { value, object, event, unusual };
  /// A column of the sheet; 0 if nothing reads the value.
  std::uint32_t column = 0;
  Role role = Role::value;
  /// The keys of an `object`.
  JsonScope* members = nullptr;
};

/// The keys of one kind of object.
class JsonScope {
 public:
  /// What a key means that differs from a member's name in letter case, spaces, `_` or `-`.
  enum class Near : std::uint8_t { other_key, same_key, unusual };

  void add(std::string name, JsonKey key, Near near) { members_.push_back({std::move(name), key, near}); }
  /// Gives `name` a column that no other key fills: that of its field, or else `spare`.
  std::uint32_t claim(const std::string& name, std::uint32_t spare);

  /// `at` is after the `{` or `,` before the key, and `size` includes the colon.
  EPLC_INLINE JsonKey find(const char* at, std::size_t size) {
    const JsonKey* known = spellings_.find(at, size);
    return EPLC_UNLIKELY(known == nullptr) ? learn(at, size) : *known;
  }

  bool has_seen(std::string_view name) const;

 private:
  struct Member {
    std::string name;
    JsonKey key;
    Near near;
    bool seen = false;
  };

  JsonKey learn(const char* at, std::size_t size);
  Member* member_for(std::string_view name);
  JsonKey key_for(std::string_view name);

  std::vector<Member> members_;
  SpellingTable<JsonKey> spellings_;
};

/// Where the values of some objects are, as a row for each object and a column for each key that is read.
class JsonSheet {
 public:
  struct Column {
    /// The fields of the object that has this key. None for a column that is no field's.
    const std::vector<FieldTree>* siblings = nullptr;
    const FieldTree* field = nullptr;
    /// The used fields that it fills.
    std::vector<std::uint32_t> positions;
  };

  /// `fields` must outlive it.
  explicit JsonSheet(const std::vector<FieldTree>& fields) { add_scope(fields); }

  JsonScope& keys() { return scopes_.front(); }
  const JsonScope& keys() const { return scopes_.front(); }
  const std::vector<Column>& columns() const { return columns_; }
  std::uint32_t add_column(Column column);

  void clear();
  /// Two bounds for each column, all zero. They are no row until `add_row`.
  EPLC_INLINE std::int32_t* next_row() {
    dirty_ = (rows_ + 1) * stride_;
    if (EPLC_UNLIKELY(dirty_ > bounds_.size())) bounds_.resize(2 * dirty_);
    return &bounds_[dirty_ - stride_];
  }
  void add_row() { ++rows_; }

  std::size_t rows() const { return rows_; }
  CellColumn cells(const char* text, std::size_t column) const {
    return {text, rows_ == 0 ? nullptr : &bounds_[2 * column], stride_, rows_};
  }

 private:
  JsonScope& add_scope(const std::vector<FieldTree>& fields);
  JsonKey key_of(const std::vector<FieldTree>& siblings, const FieldTree& field);

  std::deque<JsonScope> scopes_;
  std::vector<Column> columns_ = std::vector<Column>(1);
  std::vector<std::int32_t> bounds_;
  std::size_t stride_ = 2;
  std::size_t rows_ = 0;
  std::size_t dirty_ = 0;
};

}  // namespace eplc::host
