#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/host/flink/exits.h"
#include "runtime/host/instance.h"

namespace eplc::host::flink {

/// The job's library defines it, since only one that needs regular expressions links them.
const eplc_services* job_services();

/// One shard of a stage: a fragment that takes parcels and gives parcels. What it gives depends only on its saved
/// state and on the parcels since, so Flink may keep those in place of a newer state.
class Shard final : private ResultSink {
 public:
  Shard(const StageInfo& stage, std::uint32_t number, const PrintOptions& print, const eplc_services* services);

  /// Gives what the parcel causes, each after its size, until the next call. Throws `Error` if the parcel is damaged
  /// or of another job.
  ByteView take(ByteView bytes);

  /// No later result is older; `kNever` once its input has ended.
  core::Time progress();

  /// As in `core::LinkInfo`. It takes those of `known` that are safe by now, and gives its own.
  std::vector<core::Time> exchange_anchors(const std::vector<core::Time>& known);

  /// After a first parcel.
  Bytes save();
  /// Of a new shard. Throws `Error` if the state is damaged or of another job.
  void restore(ByteView state);

 private:
  using Place = std::pair<std::uint64_t, std::uint64_t>;

  void start(core::Time time);
  void run_those_in_turn(std::uint64_t session);
  /// Leaves out the first `skipped`, and gives the number of all.
  std::uint64_t run(ByteView items, std::uint64_t skipped);
  eplc_status call(const Item& item);
  void take(const eplc_result* first, std::size_t count) override;
  void count(const std::string& name, std::uint64_t more);
  void count_losses();
  void close_parcels();
  void* fragment() { return instance_->fragment(); }

  const StageInfo& stage_;
  const core::Descriptor& descriptor_;
  const core::LinkInfo& links_;
  const std::uint32_t number_;
  const eplc_services* services_;
  std::optional<ResultFormat> format_;
  Exits exits_;

  core::Time start_ = 0;
  /// For each session of the ingress, the number of its next item; and the items that came before their turn.
  std::map<std::uint64_t, std::uint64_t> next_items_;
  std::multimap<Place, Bytes> early_;
  eplc_stats counted_{};
  bool has_ended_ = false;
  /// A live fleet's ingress tells the time four times a second. Its entry then sends at that pace, and not for each
  /// parcel, since each time costs a parcel for every shard of the next stage.
  bool is_paced_ = false;
  bool has_ticked_ = false;

  std::map<Address, Bytes> outgoing_;
  TextBuffer line_;
  Bytes out_;
  std::optional<Instance> instance_;
};

}  // namespace eplc::host::flink
