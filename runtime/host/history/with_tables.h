#pragma once

#include <memory>
#include <vector>

#include "runtime/host/block.h"
#include "runtime/host/history/table_store.h"

namespace eplc::host::history {

struct LoadedTable {
  std::uint32_t input;
  TableStore store;
  /// In real time. Without it, the store is read once.
  std::optional<core::Time> refresh;
};

/// The events of a replay, after the rows of its loaded tables, which come at the start. A table that changes does so
/// at the time of the last event before that was seen.
class WithTables final : public BatchSource {
 public:
  /// `present` is the time that tables of the past look back from; by default that of the first event.
  WithTables(Inputs inputs, std::unique_ptr<BatchSource> events, std::vector<LoadedTable> tables,
             std::optional<core::Time> present);

  Batches read_batches() override;
  std::vector<std::string> warnings() const override;

 private:
  struct Watched : LoadedTable {
    TableRows rows;
    core::Time due = 0;
  };

  void look_at(Watched& table, bool is_first);

  const Inputs inputs_;
  std::unique_ptr<BatchSource> events_;
  std::vector<Watched> tables_;
  std::optional<core::Time> clock_;
  std::optional<core::Time> present_;
  bool has_begun_ = false;
  Block changes_;
  std::vector<Batch> batches_;
  std::string trouble_;
};

}  // namespace eplc::host::history
