#include "runtime/host/flink/shard.h"

#include <algorithm>

namespace eplc::host::flink {
namespace {

constexpr std::uint8_t kShardStateFormat = 1;

bool prints_any(Outputs outputs, const PrintOptions& print) {
  return std::any_of(outputs.begin(), outputs.end(), [&](const core::OutputInfo& output) {
    return print.output.empty() || print.output == output.name;
  });
}

}  // namespace

Shard::Shard(const StageInfo& stage, std::uint32_t number, const PrintOptions& print, const eplc_services* services)
    : stage_(stage),
      descriptor_(*stage.descriptor()),
      links_(*descriptor_.links),
      number_(number),
      services_(services),
      exits_(stage, number, [this](Address address, const Item& frame) { frame.put(outgoing_[address]); }) {
  if (prints_any(outputs_of(descriptor_), print)) format_.emplace(outputs_of(descriptor_), print);
}

void Shard::start(core::Time time) {
  start_ = time;
  instance_.emplace(descriptor_, time, static_cast<ResultSink&>(*this), services_, exits_.uplinks());
  if (stage_.is_entry && links_.expect != nullptr)
    links_.expect(fragment(), 0, senders_of_shard(number_, stage_.shards, links_.downlinks->count));
}

ByteView Shard::take(ByteView bytes) {
  const Parcel parcel = Parcel::read(bytes);
  if (parcel.job != stage_.job) throw Error("a parcel is of another job; give each job a spool of its own ingress");
  out_.clear();
  if (!instance_) start(parcel.start);
  if (parcel.session == 0) {
    run(parcel.items, 0);
  } else {
    early_.emplace(Place{parcel.session, parcel.first_item}, Bytes(parcel.items.begin(), parcel.items.end()));
    run_those_in_turn(parcel.session);
  }
  // For a fragment whose clock follows its links, this only sends what waits.
  if (std::exchange(has_ticked_, false) || !is_paced_) descriptor_.advance(fragment(), core::kNever);
  close_parcels();
  count_losses();
  return bytes_of(out_);
}

void Shard::run_those_in_turn(std::uint64_t session) {
  std::uint64_t& next = next_items_[session];
  for (auto waiting = early_.lower_bound({session, 0}); waiting != early_.end(); waiting = early_.erase(waiting)) {
    const auto [its_session, first] = waiting->first;
    if (its_session != session || first > next) return;
    next = std::max(next, first + run(bytes_of(waiting->second), next - first));
  }
}

/// What a sender's link has spoilt is counted, as on any node. Between stages nothing may be.
std::uint64_t Shard::run(ByteView items, std::uint64_t skipped) {
  std::uint64_t seen = 0;
  for (Decoder rest(items); !rest.at_end();) {
    const Item item = Item::take(rest);
    const eplc_status status = seen++ < skipped ? EPLC_OK : call(item);
    if (status == EPLC_NO_ROOM) throw Error("too much has arrived ahead of a stage's other inputs");
    if (!stage_.is_entry && (status == EPLC_CORRUPT || status == EPLC_OUT_OF_SEQUENCE))
      throw Error("a frame between stages is missing or damaged; the job has to start from a checkpoint, or afresh");
  }
  return seen;
}

/// A fragment with one sender that is always waited for has only `receive`.
eplc_status Shard::call(const Item& item) {
  const auto number = static_cast<std::uint32_t>(item.number);
  if (item.kind != Item::Kind::frame && links_.wall_clock == nullptr) return EPLC_OK;
  switch (item.kind) {
    case Item::Kind::frame:
      return links_.receive(fragment(), number, item.bytes.data, item.bytes.size);
    case Item::Kind::identity:
      return links_.identify(fragment(), number, text_in(item.bytes).begin(), item.bytes.size);
    case Item::Kind::senders:
      links_.expect(fragment(), 0, number);
      return EPLC_OK;
    case Item::Kind::wall_clock:
      is_paced_ = has_ticked_ = true;
      return links_.wall_clock(fragment(), static_cast<core::Time>(item.number));
  }
  throw Error("a parcel is damaged");
}

void Shard::take(const eplc_result* first, std::size_t count) {
  const eplc_coverage* coverage = instance_ && links_.coverage != nullptr ? links_.coverage(fragment()) : nullptr;
  std::size_t left_out = 0;
  for (; format_ && count > 0; --count, first = eplc_next_result(first)) {
    line_.clear();
    left_out += format_->put(first, 1, line_, coverage);
    const std::string_view line = line_.text();
    if (!line.empty()) put_parcel(out_, kToResults, first->time, bytes_of(line.substr(0, line.size() - 1)));
  }
  this->count("removed_rows_left_out", left_out);
}

void Shard::count(const std::string& name, std::uint64_t more) {
  if (more > 0) put_parcel(out_, kToCounter, static_cast<core::Time>(more), bytes_of(name));
}

void Shard::count_losses() {
  const eplc_stats& stats = *descriptor_.stats(fragment());
  for (int loss = 0; loss < EPLC_LOSS_KINDS; ++loss) {
    if (const std::uint32_t more = stats.lost[loss] - std::exchange(counted_.lost[loss], stats.lost[loss]); more > 0)
      count(std::string("rows_lost.") + describe(static_cast<eplc_loss>(loss)).name, more);
  }
  if (!links_.ended(fragment()) || std::exchange(has_ended_, true)) return;
  for (const std::string& place : instance_->open_places()) count("open_window." + place, 1);
}

void Shard::close_parcels() {
  for (auto& [address, items] : outgoing_) {
    if (!items.empty()) Parcel{address, stage_.job, start_, 0, 0, bytes_of(items)}.put(out_, stage_.clock(fragment()));
    items.clear();
  }
}

core::Time Shard::progress() { return has_ended_ ? core::kNever : stage_.clock(fragment()); }

/// After a failure Flink goes back to before the first row, which has to pass unfolded again to set the anchor.
std::vector<core::Time> Shard::exchange_anchors(const std::vector<core::Time>& known) {
  std::vector<core::Time> own;
  for (std::uint32_t n = 0; n < links_.anchor_count; ++n) {
    if (n < known.size() && known[n] < progress()) links_.set_anchor(fragment(), n, known[n]);
    own.push_back(links_.anchor(fragment(), n));
  }
  return own;
}

Bytes Shard::save() {
  Bytes state;
  Encoder out{state};
  out(kShardStateFormat, stage_.job, start_, has_ended_, is_paced_, instance_->save(), next_items_.size());
  for (const auto& [session, next] : next_items_) out(session, next);
  for (const auto& [place, items] : early_) out(place.first, place.second, items);
  return state;
}

void Shard::restore(ByteView state) {
  Decoder in(state);
  if (in.number() != kShardStateFormat || in.number() != stage_.job)
    throw Error("the saved state is of another job, or of a later eplc");
  start(in.number<core::Time>());
  in(has_ended_, is_paced_);
  const ByteView saved = in.bytes();
  if (descriptor_.restore(fragment(), saved.data, saved.size) != EPLC_OK) throw Error("the saved state is damaged");
  counted_ = *descriptor_.stats(fragment());
  for (auto sessions = in.number(); sessions > 0; --sessions) in(next_items_[in.number()]);
  for (Place place; !in.at_end();) {
    in(place.first, place.second);
    const ByteView items = in.bytes();
    early_.emplace(place, Bytes(items.begin(), items.end()));
  }
  // What a program does as it starts has been done before.
  outgoing_.clear();
}

}  // namespace eplc::host::flink
