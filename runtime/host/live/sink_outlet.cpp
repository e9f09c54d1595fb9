#include "runtime/host/live/sink_outlet.h"

#include "runtime/host/live/stores.h"

namespace eplc::host {
namespace {

constexpr std::size_t kConsignmentBytes = 1 << 20;

}  // namespace

std::unique_ptr<Sink> open_sink(const SinkOptions& options) {
  for (const Endpoint::Kind kind : {Endpoint::Kind::influx, Endpoint::Kind::spool, Endpoint::Kind::history}) {
    if (options.revised && options.endpoint.kind == kind)
      throw UsageError(options.endpoint.text + " cannot retract a row; write to SQLite, a file or a broker");
  }
  if (options.endpoint.kind == Endpoint::Kind::mqtt) return open_mqtt_sink(options);
  if (options.endpoint.kind == Endpoint::Kind::influx) return open_influx_sink(options);
  if (options.endpoint.kind == Endpoint::Kind::sqlite) return open_sqlite_sink(options);
  if (options.endpoint.kind == Endpoint::Kind::spool) return open_spool_sink(options);
  if (options.endpoint.kind == Endpoint::Kind::history)
    return node_stores.required_for(options.endpoint).open_history(options);
  return open_text_sink(options);
}

SinkOutlet::SinkOutlet(Station& station, const SinkOptions& options, const SpoolOptions& spool)
    : Outlet(station, options.endpoint.text, spool),
      sink_(open_sink(options)),
      position_(sink_->first_position()),
      upkeep_due_(sink_->upkeep_period() == core::kNever ? core::kNever : 0) {}

/// Where results may be dropped, each is a record, so that the count is of rows.
void SinkOutlet::take(const ResultRun& results, bool urgent) {
  const std::size_t each = drops() ? 1 : results.count;
  const eplc_result* first = results.first;
  for (std::size_t done = 0; done < results.count; done += each, first = eplc_next_result(first)) {
    Sink::Position position = position_;
    record_.clear();
    encoder_->encode({first, each, results.coverage}, position, record_);
    if (put(bytes_of(record_), urgent)) position_ = position;
  }
}

core::Time SinkOutlet::release(core::Time now, bool /*durable*/) {
  const bool has_written = is_ready(writing_);
  if (has_written) conclude(now);
  if (writing_.valid()) return core::kNever;
  if (spool_.first() >= released_ && now < upkeep_due_) return has_written ? now : upkeep_due_;
  if (now < backoff_.due()) return backoff_.due();
  if (upkeep_due_ != core::kNever) upkeep_due_ = now + encoder_->upkeep_period();
  const ByteView records = core::delivery::whole_frames(releasable(spool_.first()), kConsignmentBytes);
  writing_ = station_.loop.errand(
      [sink = sink_, consignment = Consignment{session_, spool_.first(), {records.begin(), records.end()}}] {
        sink->write(consignment);
        return consignment.offset + consignment.stream.size();
      });
  return has_written ? now : core::kNever;
}

void SinkOutlet::conclude(core::Time now) {
  try {
    deliver_up_to(writing_.get());
    backoff_.succeed();
    complaint_.withdraw("results reach " + to_ + " again");
  } catch (const SinkClosed&) {
    throw;
  } catch (const Error& error) {
    complaint_.make(error.what() + std::string("; trying again"));
    backoff_.fail(now);
  }
}

void SinkOutlet::save(Encoder& state) {
  state(position_);
  Outlet::save(state);
}

void SinkOutlet::restore(Decoder& state) {
  state(position_);
  Outlet::restore(state);
}

}  // namespace eplc::host
