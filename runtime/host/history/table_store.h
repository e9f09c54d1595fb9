#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "runtime/host/event.h"
#include "runtime/host/link/file.h"

namespace eplc::host::history {

/// Where the rows of a table with `@Load` come from.
struct TableOrigin {
  std::string file;
  /// SQL for a database; or else the stream of a history, and how far back it is read.
  std::string query;
  std::string stream;
  std::optional<core::Time> last;
  /// How many of the input's first fields are the key. Its last says that a row has gone.
  std::uint32_t keys = 0;
};

/// By the bytes of its key, the bytes of each row's other fields; as `script::transfer_fields` writes them.
using TableRows = std::map<std::string, std::string>;

/// Reads a store as the input of a loaded table takes it. It may be copied to another thread.
class TableStore {
 public:
  TableStore(const core::InputInfo& input, TableOrigin origin);

  /// Of a history: each key's latest row before `now`, or else of all. Throws `Error`.
  TableRows read(std::optional<core::Time> now = {}) const;

  /// What turns `before` into `after`. With `repeats`, it has the rows that are the same too.
  static Bytes changes(const TableRows& before, const TableRows& after, bool repeats = false);
  /// Calls `use(key, row)` for each; the row is absent if it has gone.
  static void each_change(ByteView changes, const std::function<void(ByteView, std::optional<ByteView>)>& use);
  /// Calls `use` with the C struct of each. Its strings last as long as the call.
  void each_event(ByteView changes, const std::function<void(void* event)>& use) const;

  /// Changes are of use only to a store with the same one.
  Bytes layout() const;

 private:
  Fields keys() const { return {fields_.data(), origin_.keys}; }
  Fields values() const {
    return {fields_.data() + origin_.keys, static_cast<std::uint32_t>(fields_.size() - origin_.keys)};
  }
  bool put(TableRows& rows, void* event) const;
  TableRows read_database() const;
  TableRows read_history(std::optional<core::Time> now) const;

  std::string table_;
  TableOrigin origin_;
  /// The input's, but for the last, and all in use.
  std::vector<core::FieldInfo> fields_;
  core::FieldInfo gone_;
  std::uint32_t event_size_;
};

}  // namespace eplc::host::history
