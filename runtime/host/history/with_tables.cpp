#include "runtime/host/history/with_tables.h"

#include "runtime/host/net/loop.h"

namespace eplc::host::history {

WithTables::WithTables(Inputs inputs, std::unique_ptr<BatchSource> events, std::vector<LoadedTable> tables,
                       std::optional<core::Time> present)
    : BatchSource(inputs), inputs_(inputs), events_(std::move(events)), present_(present), changes_(inputs) {
  for (LoadedTable& table : tables) tables_.push_back({std::move(table)});
}

Batches WithTables::read_batches() {
  const Batches events = events_->read_batches();
  const bool is_first = !std::exchange(has_begun_, true);
  if (!clock_) clock_ = events.size > 0 ? events[0].times[0] : 0;
  changes_.clear();
  for (Watched& table : tables_) {
    if (is_first || (events.size > 0 && table.refresh && steady_now() >= table.due)) look_at(table, is_first);
  }
  if (events.size > 0) clock_ = events[events.size - 1].times[events[events.size - 1].size - 1];
  if (changes_.size() == 0) return events;
  const Batches changes = changes_.batches();
  batches_.assign(changes.begin(), changes.end());
  batches_.insert(batches_.end(), events.begin(), events.end());
  return view_of(batches_);
}

/// Once the run has begun, a store that cannot be read leaves its table as it is.
void WithTables::look_at(Watched& table, bool is_first) try {
  table.due = steady_now() + table.refresh.value_or(0);
  TableRows rows = table.store.read(std::max(*clock_, present_.value_or(*clock_)));
  table.store.each_event(bytes_of(TableStore::changes(table.rows, rows)), [&](void* event) {
    changes_.memory.own_views(fields_of(inputs_[table.input]), static_cast<char*>(event));
    changes_.add({*clock_, table.input, event});
  });
  table.rows = std::move(rows);
} catch (const Error& error) {
  if (is_first) throw;
  trouble_ = error.what() + std::string("; it kept its rows");
}

std::vector<std::string> WithTables::warnings() const {
  std::vector<std::string> all = events_->warnings();
  if (!trouble_.empty()) all.push_back(trouble_);
  return all;
}

}  // namespace eplc::host::history
