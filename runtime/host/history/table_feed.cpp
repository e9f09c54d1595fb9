#include "runtime/host/history/table_feed.h"

#include "runtime/host/history/format.h"

namespace eplc::host::history {
namespace {

enum class TableStep : std::uint8_t { change, end_input };

}  // namespace

TableFeed::TableFeed(Station& station, Machine& machine, Attachment source, bool ends_input)
    : station_(station), machine_(machine), source_(std::move(source)), ends_input_(ends_input) {
  machine_.on_start([this] { push(bytes_of(TableStore::changes({}, rows_))); });
  machine_.on_change([this] {
    repeats_ = true;
    due_ = 0;
  });
}

TableStore TableFeed::store() const {
  const TableSettings& table = source_.table;
  return {machine_.descriptor().inputs[input().value()],
          {source_.endpoint.place, table.query, table.stream, table.last, table.keys}};
}

/// A node does not begin without its database. Its own history is empty at first, and may not even be there.
void TableFeed::begin() {
  if (!input()) return;
  try {
    adopt(store().read());
    due_ = source_.table.refresh ? steady_now() + *source_.table.refresh : core::kNever;
  } catch (const Error& error) {
    if (source_.endpoint.kind == Endpoint::Kind::sqlite && layout_ != store().layout()) throw;
    complaint_.make(error.what() + std::string("; trying again"));
    due_ = steady_now() + 1000;
  }
}

core::Time TableFeed::work(core::Time now) {
  if (!input() || !station_.is_open()) return core::kNever;
  if (ends_input_ && machine_.fragment() != nullptr && !machine_.has_finished())
    station_.ledger.step(*this, TableStep::end_input);
  if (is_ready(reading_)) {
    due_ = source_.table.refresh ? now + *source_.table.refresh : core::kNever;
    try {
      const TableRows rows = reading_.get();
      if (read_layout_ == store().layout()) adopt(rows);
      complaint_.withdraw("the table " + source_.name + " is loaded again");
    } catch (const Error& error) {
      complaint_.make(error.what() + std::string("; trying again"));
      due_ = core::earliest(due_, now + 1000);
    }
  }
  if (reading_.valid()) return core::kNever;
  if (now < due_) return due_;
  read_layout_ = store().layout();
  reading_ = station_.loop.errand([store = store()] { return store.read(); });
  return core::kNever;
}

void TableFeed::adopt(const TableRows& rows) {
  const Bytes layout = store().layout();
  const Bytes changes = layout == layout_ ? TableStore::changes(rows_, rows, repeats_) : TableStore::changes({}, rows);
  repeats_ = false;
  if (!changes.empty() || layout != layout_) station_.ledger.step(*this, TableStep::change, layout, changes);
}

void TableFeed::apply(Decoder& step) {
  step.number<TableStep>() == TableStep::change ? push(remember(step)) : machine_.finish(false);
}

/// Reads a layout and changes in it, and gives those.
ByteView TableFeed::remember(Decoder& in) {
  const ByteView layout = in.bytes();
  if (text_in(layout) != text_in(bytes_of(layout_))) rows_.clear();
  layout_.assign(layout.begin(), layout.end());
  const ByteView changes = in.bytes();
  TableStore::each_change(changes, [&](ByteView key, std::optional<ByteView> row) {
    if (row) rows_[std::string(text_in(key))] = text_in(*row);
    if (!row) rows_.erase(std::string(text_in(key)));
  });
  return changes;
}

void TableFeed::push(ByteView changes) {
  if (machine_.fragment() == nullptr || machine_.ended() || !input() || layout_ != store().layout()) return;
  const core::InputInfo& table = machine_.descriptor().inputs[input().value()];
  store().each_event(changes, [&](const void* event) {
    machine_.call([&](void* fragment) { return table.push(fragment, kAlways, event); });
  });
}

void TableFeed::save(Encoder& state) { state(layout_, TableStore::changes({}, rows_)); }

void TableFeed::measure(Metrics& metrics) const { metrics.add("table_rows", {{"table", source_.name}}, rows_.size()); }

}  // namespace eplc::host::history
