#pragma once

#include <future>

#include "runtime/host/history/table_store.h"
#include "runtime/host/live/attachment.h"
#include "runtime/host/node/machine.h"

namespace eplc::host::history {

/// Keeps a node's loaded table as its store is. Each change is a step, so a replay after a crash gives the results that
/// went out before it, whatever the store holds by then.
class TableFeed final : public Duty {
 public:
  /// If tables are all the input that a node has of its own, it `ends_input`, so that its links do not wait for more.
  TableFeed(Station& station, Machine& machine, Attachment source, bool ends_input);

  void begin() override;
  core::Time work(core::Time now) override;
  void measure(Metrics& metrics) const override;

 private:
  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override { remember(state); }

  std::optional<std::uint32_t> input() const { return find_input(inputs_of(machine_.descriptor()), source_.name); }
  TableStore store() const;
  void adopt(const TableRows& rows);
  ByteView remember(Decoder& in);
  void push(ByteView changes);

  Station& station_;
  Machine& machine_;
  const Attachment source_;
  const bool ends_input_;
  TableRows rows_;
  /// The layout of those, once there are any.
  Bytes layout_;
  /// The fragment is another than the one that was last given them, and may have begun the table afresh.
  bool repeats_ = true;
  std::future<TableRows> reading_;
  Bytes read_layout_;
  core::Time due_ = core::kNever;
  Complaint complaint_;
};

}  // namespace eplc::host::history
