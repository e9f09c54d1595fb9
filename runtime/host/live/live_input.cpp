#include "runtime/host/live/live_input.h"

#include <algorithm>

#include "runtime/core/checkpoint.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

/// What a reader gives a record that has no time.
constexpr core::Time kNoTime = INT64_MIN + 1;
/// Past this, the first rows run without waiting for slower devices.
constexpr std::size_t kMostWaiting = 256 << 20;

bool is_arrival(const TimeColumn& time) { return time.name == "$arrival"; }

std::uint64_t hash_of(std::string_view bytes) {
  return core::checkpoint_format::checksum(bytes_of(bytes).data, bytes.size());
}

bool has_endpoint(const std::vector<Attachment>& sources, const Endpoint& endpoint) {
  return std::any_of(sources.begin(), sources.end(),
                     [&](const Attachment& one) { return one.endpoint.text == endpoint.text; });
}

Fields fields_of_stream(const core::Descriptor& fragment, const std::string& stream) {
  return stream.empty() ? Fields{} : fields_of(fragment.inputs[find_input(inputs_of(fragment), stream).value()]);
}

}  // namespace

void try_new_listeners(Loop& loop, const std::vector<Attachment>& sources, const std::vector<Attachment>& next,
                       const Keys& keys) {
  for (const Attachment& source : next) {
    if (source.endpoint.kind == Endpoint::Kind::listen && !has_endpoint(sources, source.endpoint))
      open_line_feed(loop, source.endpoint, keys, [] { return [](const Message& /*message*/) {}; });
  }
}

LiveInput::Source::Source(const Attachment& attachment, std::string name, const core::Descriptor& fragment,
                          const InputOptions& defaults)
    : settings(attachment),
      stream(std::move(name)),
      options(defaults),
      map(attachment, fields_of_stream(fragment, stream)) {
  options.time = settings.time.value_or(defaults.time);
  options.lateness = settings.lateness.value_or(defaults.lateness);
  if (settings.least_lateness) disorder.emplace(*settings.least_lateness, options.lateness);
}

LiveInput::LiveInput(Station& station, Machine& machine, WaitingRoom& room, LiveOptions options)
    : station_(station), machine_(machine), room_(room), options_(std::move(options)) {
  if (machine.descriptor().keeps_history)
    desk_ = &station.add<revision::Desk>("revisions", machine.inputs(), options_.input.start);
  add_sources(options_.sources);
}

const LiveInput::Source* LiveInput::source_at(const Endpoint& endpoint) const {
  const auto found = std::find_if(sources_.begin(), sources_.end(),
                                  [&](const Source& source) { return source.settings.endpoint.text == endpoint.text; });
  return found == sources_.end() ? nullptr : &*found;
}

void LiveInput::check(const std::vector<Attachment>& sources) const {
  for (const Attachment& source : sources) {
    const Source* known = source_at(source.endpoint);
    if (known != nullptr && !known->stream.empty() && known->stream != source.name) {
      throw Error(source.endpoint.text + " brings the rows of " + quote(known->stream) + " alone; give " +
                  quote(source.name) + " an endpoint of its own");
    }
  }
  for (const Source& source : sources_) {
    if (!has_endpoint(sources, source.settings.endpoint))
      throw Error("it cannot stop reading " + source.settings.endpoint.text + " while it runs");
  }
}

void LiveInput::extend(const std::vector<Attachment>& sources) {
  add_sources(sources);
  open_feeds();
}

void LiveInput::add_sources(const std::vector<Attachment>& sources) {
  for (const Attachment& source : sources) {
    if (source_at(source.endpoint) != nullptr) continue;
    const auto shares = [&](const Attachment& other) { return other.endpoint.text == source.endpoint.text; };
    const bool is_log = std::count_if(sources.begin(), sources.end(), shares) > 1;
    sources_.emplace_back(source, is_log ? "" : source.name, machine_.descriptor(), options_.input);
  }
  stamps_all_ = std::all_of(sources_.begin(), sources_.end(),
                            [](const Source& source) { return is_arrival(source.options.time); });
}

void LiveInput::begin() {
  listened_at_ = steady_now();
  open_feeds();
}

/// A broker with a new topic is connected anew, and brings again what was not acknowledged.
void LiveInput::open_feeds() {
  std::map<std::string, std::pair<Endpoint, std::vector<Subscription>>> brokers;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    Source& source = sources_[i];
    const Endpoint& endpoint = source.settings.endpoint;
    if (endpoint.kind == Endpoint::Kind::mqtt) {
      const std::string name = endpoint.place + ":" + std::to_string(endpoint.number);
      if (i >= opened_) feeds_.erase(name);
      brokers[name].first = endpoint;
      brokers[name].second.push_back({endpoint.path, taker_for(source)});
    } else if (i >= opened_) {
      feeds_[endpoint.text] =
          open_line_feed(station_.loop, endpoint, options_.keys, [this, &source] { return taker_for(source); });
    }
  }
  opened_ = sources_.size();
  for (auto& [name, broker] : brokers) {
    if (feeds_.count(name) == 0)
      feeds_[name] = open_mqtt_feed(station_.loop, broker.first, options_.keys, std::move(broker.second), room_);
  }
}

/// Each connection may have a CSV header of its own.
MessageTaker LiveInput::taker_for(Source& source) {
  auto reader =
      std::make_shared<RecordReader>(declared(), source.stream, source.settings.endpoint.text, source.options);
  reader->takes_revisions = desk_ != nullptr;
  return [this, &source, reader](const Message& message) { take(source, *reader, message); };
}

void LiveInput::take(Source& source, RecordReader& reader, const Message& message) {
  source.heard_at = steady_now();
  reader.refit(declared());
  const auto attempt = [&](const auto& parse) {
    try {
      parse();
    } catch (const InputError& error) {
      complain(error.what());
    }
  };
  attempt([&] {
    source.map.split(message, [&](const MessageMap::Record& record) {
      attempt([&] {
        if (const std::optional<Event> event = reader.read(record.text, kNoTime))
          judge(source, reader, *event, record, message);
      });
    });
  });
}

void LiveInput::complain(const std::string& diagnostic) {
  std::string line = diagnostic.substr(0, diagnostic.find('\n'));
  if (const std::size_t word = line.find(" error:"); word != std::string::npos) line.erase(word, 7);
  malformed_.make("skipped a record: " + line);
  room_.refuse(Refusal::malformed);
}

void LiveInput::judge(Source& source, const RecordReader& reader, Event event, const MessageMap::Record& record,
                      const Message& message) {
  const core::Time floor =
      std::max({promised_, room_.released(), machine_.fragment() != nullptr ? machine_.start_time() : promised_});
  const bool is_stamped = event.time == kNoTime || is_arrival(source.options.time);
  if (is_stamped) event.time = std::max(time_of_day(steady_now()), floor);
  Origin origin{device_of(source, event), record.sequence ? *record.sequence + 1 : 0};
  if (!is_stamped) origin.mark = std::max(event.time, kNoTime + source.options.lateness) - source.options.lateness;
  if (room_.is_repeat(event, origin)) return room_.refuse(Refusal::repeated);
  const bool is_ahead = event.time - source.settings.timing.max_skew > std::max(wall_now(), floor);
  const core::Time earliest = desk_ != nullptr ? desk_->earliest(floor) : floor;
  if (is_ahead || event.time < earliest) {
    set_aside_.make(source.settings.endpoint.text + ": a row at " + std::to_string(event.time) +
                    (is_ahead ? " lies beyond max_skew"
                              : " is late by " + std::to_string(earliest - event.time) + " ms more than the " +
                                    (desk_ != nullptr ? "history" : "lateness")));
    return room_.refuse(is_ahead ? Refusal::ahead : Refusal::late, event, origin,
                        message.text.size() < 4096 ? message.text : record.text);
  }
  if (source.disorder && !is_stamped) {
    source.disorder->observe(event.time);
    origin.mark += source.options.lateness - source.disorder->lateness();
  }
  if (desk_ != nullptr) hold(desk_->take(reader, event, floor), std::max(event.time, floor), origin);
  const bool is_timely = event.time >= floor && revision::line_of(reader.row()).edit == revision::Edit::insert;
  if (desk_ == nullptr || (is_timely && event.input == kClockOnly)) room_.hold(event, origin);
  if (is_stamped || !is_timely) return;
  watermarks_.hear(origin.device, origin.mark, source.settings.timing.idle,
                   listened_ + (is_listening_ ? steady_now() - listened_at_ : 0));
  promised_ = std::max(promised_, watermarks_.watermark(listened_));
}

/// The events of one record. Only the first counts as that number of its device.
void LiveInput::hold(const std::vector<Event>& events, core::Time time, Origin origin) {
  for (const Event& event : events) {
    const bool is_row = !revision::is_span(machine_.inputs()[event.input]);
    room_.hold({time, event.input, event.fields},
               {origin.device, is_row ? std::exchange(origin.sequence, 0) : 0, origin.mark});
  }
}

void LiveInput::finish() {
  const core::Time last = std::max(room_.last(), room_.released());
  if (desk_ != nullptr && last != Watermarks::kUnknown) hold(desk_->end(room_.released()), last, {0, 0, last});
  room_.finish(options_.drain);
}

/// Without a key, all that comes through one broker or endpoint is of one device.
std::uint64_t LiveInput::device_of(const Source& source, const Event& event) const {
  const Endpoint& endpoint = source.settings.endpoint;
  for (const core::FieldInfo& field :
       event.input == kClockOnly ? Fields{} : fields_of(machine_.descriptor().inputs[event.input])) {
    if (field.name != source.settings.device_key || field.parent >= 0 || !is_scalar(field) ||
        load<bool>(event.fields, field.null_offset))
      continue;
    const char* value = static_cast<const char*>(event.fields) + field.offset;
    if (!is_text(field.type)) return hash_of({value, value_size(field.type)});
    return hash_of({load<core::Text>(value).data, load<core::Text>(value).size});
  }
  return hash_of(endpoint.kind == Endpoint::Kind::mqtt ? endpoint.place : endpoint.text);
}

core::Time LiveInput::work(core::Time now) {
  const bool is_open = machine_.takes_local_input();
  if (is_open && !std::exchange(has_begun_, true)) resume(now);
  core::Time deadline = core::kNever;
  for (const auto& [name, feed] : feeds_) deadline = core::earliest(deadline, feed->tend(now, !is_open));
  if (is_listening_) listened_ += now - listened_at_;
  listened_at_ = now;
  is_listening_ =
      is_open && std::none_of(feeds_.begin(), feeds_.end(), [](const auto& feed) { return feed.second->is_cut_off(); });
  if (!is_open) return deadline;
  if (std::all_of(feeds_.begin(), feeds_.end(), [](const auto& feed) { return feed.second->is_exhausted(); })) {
    finish();
    return core::kNever;
  }
  return core::earliest(deadline, move_clock(now));
}

/// Each device that was ahead when the node stopped is waited for again.
void LiveInput::resume(core::Time now) {
  const core::Time idle = sources_.front().settings.timing.idle;
  clock_.start(wall_now(), now, room_.is_stamping() ? room_.released() : Watermarks::kUnknown);
  room_.each_device_ahead(
      [&](std::uint64_t device, core::Time mark) { watermarks_.hear(device, mark, idle, listened_); });
  if (stamps_all_) room_.release_up_to(std::max(time_of_day(now), room_.released()));
}

/// Silence moves the fragment's clock only to fire a timer, so that a row is late only if it has missed one.
core::Time LiveInput::move_clock(core::Time now) {
  const bool stamps = stamps_all_ || room_.is_stamping();
  if (machine_.fragment() != nullptr && watermarks_.watermark(listened_) == Watermarks::kUnknown && !stamps)
    watermarks_.presume_from(std::max(machine_.start_time(), room_.released()),
                             listened_ + sources_.front().settings.timing.idle);
  const core::Time mark = watermarks_.presumed(listened_);
  const core::Time reached = !stamps                 ? mark
                             : watermarks_.is_idle() ? time_of_day(now)
                                                     : std::min(mark, time_of_day(now));
  for (;;) {
    if (machine_.threshold().is_reached()) return core::kNever;
    const core::Time timer = machine_.next_deadline();
    const core::Time next = core::earliest(room_.first(), timer > room_.released() ? timer : core::kNever);
    if (next <= reached || room_.bytes() > kMostWaiting) {
      room_.release_up_to(next <= promised_ && !machine_.takes_short_turns ? promised_ : next);
      if (steady_now() - now > 4) return now;
      continue;
    }
    if (next == core::kNever) return core::kNever;
    if (stamps && watermarks_.is_idle()) return now + core::earliest(next - reached, 1000);
    return is_listening_ ? now + std::clamp<core::Time>(
                                     core::earliest(watermarks_.reaches(next), listened_ + 1000) - listened_, 1, 1000)
                         : core::kNever;
  }
}

core::Time LiveInput::release(core::Time /*now*/, bool durable) {
  for (const auto& [name, feed] : feeds_) {
    if (durable) feed->acknowledge();
  }
  return core::kNever;
}

/// With nowhere to keep them, waiting rows run now.
void LiveInput::wind_down() {
  while (station_.ledger.folder() == nullptr && room_.first() != core::kNever) room_.release_up_to(room_.first());
}

void LiveInput::measure(Metrics& metrics) const {
  for (const Source& source : sources_) {
    if (source.heard_at != 0)
      metrics.add("last_seen_seconds", {{"from", source.settings.endpoint.text}},
                  static_cast<double>(steady_now() - source.heard_at) / 1000);
  }
}

}  // namespace eplc::host
