#include "runtime/host/revision/herald.h"

#include <algorithm>
#include <numeric>

#include "runtime/core/env.h"

namespace eplc::host::revision {
namespace {

constexpr std::size_t kResultsAtOnce = 1024;
/// A message of this size does not wait for its link's batch.
constexpr std::size_t kFullMessage = 16 << 10;

/// What makes two outputs the same. A result has its time in its bytes, and which step caused it does not matter.
auto identity_of(const Log& log, const Entry& entry) {
  const Place place = entry.port == kResultPort ? Place{entry.place.time} : entry.place;
  return std::tuple(place, entry.port, text_in(log[entry]));
}

/// The positions of the entries from `first` to `end`, by their identities.
std::vector<std::size_t> sorted_positions(const Log& log, std::size_t first, std::size_t end) {
  std::vector<std::size_t> positions(end - first);
  std::iota(positions.begin(), positions.end(), first);
  std::sort(positions.begin(), positions.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(identity_of(log, log.entries[a]), a) < std::pair(identity_of(log, log.entries[b]), b);
  });
  return positions;
}

/// Calls `match(i, j)` for as many pairs of equal entries as there are. Most lie in a common beginning or end.
template <class Match>
void pair_up(const Log& a, const Log& b, Match match) {
  const auto in_a = [&](std::size_t i) { return identity_of(a, a.entries[i]); };
  const auto in_b = [&](std::size_t j) { return identity_of(b, b.entries[j]); };
  std::size_t first = 0;
  std::size_t end_a = a.entries.size();
  std::size_t end_b = b.entries.size();
  for (; first < end_a && first < end_b && in_a(first) == in_b(first); ++first) match(first, first);
  while (first < end_a && first < end_b && in_a(end_a - 1) == in_b(end_b - 1)) match(--end_a, --end_b);
  const std::vector<std::size_t> rest_a = sorted_positions(a, first, end_a);
  const std::vector<std::size_t> rest_b = sorted_positions(b, first, end_b);
  for (auto i = rest_a.begin(), j = rest_b.begin(); i != rest_a.end() && j != rest_b.end();) {
    if (in_a(*i) == in_b(*j)) {
      match(*i++, *j++);
    } else {
      in_a(*i) < in_b(*j) ? ++i : ++j;
    }
  }
}

}  // namespace

Herald::Herald(Engine& engine, const eplc_config& config) : engine_(engine), config_(config) {
  coverage_.devices = engine.terms().devices;
  for (std::size_t n = 0; n < engine.urgent.size(); ++n) {
    const core::UplinkInfo& link = engine.inner().links->uplinks[n];
    const bool progress = engine.terms().uplinks[n].progress;
    outboxes_.push_back({{n == 0 ? config.uplink : config.more_uplinks[n - 1], config.start, link.id},
                         link.batch_ms,
                         progress,
                         progress ? core::Env::after(config.start, link.batch_ms) : core::kNever,
                         {}});
  }
}

void Herald::doubt(const Place& firm, std::uint32_t silent) {
  firm_ = firm;
  coverage_.silent = silent_ = std::min(silent, coverage_.devices);
}

void Herald::announce(Log& log, std::size_t first) {
  for (std::size_t i = first; i < log.entries.size(); ++i) announce(log, log.entries[i]);
}

void Herald::announce(const Log& log, Entry& entry) {
  if (entry.port != kResultPort) return outboxes_[entry.port].message.add({entry.place, log[entry]});
  entry.tentative = !(entry.place < firm_);
  entry.silent = entry.tentative ? silent_ : 0;
  queue_result(log[entry], entry, 0);
}

void Herald::retract(const Log& log, const Entry& entry) {
  if (entry.port != kResultPort) return outboxes_[entry.port].message.add({entry.place, {}});
  queue_result(log[entry], entry, EPLC_RETRACTED);
}

void Herald::correct(const Log& before, Log& now) {
  std::vector<bool> stands(before.entries.size());
  std::vector<bool> is_known(now.entries.size());
  pair_up(before, now, [&](std::size_t i, std::size_t j) {
    stands[i] = is_known[j] = true;
    now.entries[j].tentative = before.entries[i].tentative;
    now.entries[j].silent = before.entries[i].silent;
  });
  for (std::size_t i = 0; i < stands.size(); ++i) {
    if (!stands[i]) retract(before, before.entries[i]);
  }
  for (std::size_t j = 0; j < is_known.size(); ++j) {
    if (!is_known[j]) announce(now, now.entries[j]);
  }
}

void Herald::confirm(Log& log) {
  for (Entry& entry : log.entries) {
    if (!entry.tentative || !(entry.place < firm_)) continue;
    retract(log, entry);
    announce(log, entry);
  }
}

void Herald::queue_result(ByteView result, const Entry& entry, std::uint8_t marks) {
  waiting_.add(entry.place, marks | (entry.tentative ? EPLC_TENTATIVE : 0), result);
  waiting_.entries.back().silent = entry.silent;
  if (waiting_.entries.size() >= kResultsAtOnce && !sorted_from_) hand_over();
}

/// The results of one call of `on_results` share their coverage.
void Herald::hand_over() {
  if (sorted_from_) {
    std::sort(waiting_.entries.begin() + static_cast<std::ptrdiff_t>(*sorted_from_), waiting_.entries.end(),
              [](const Entry& a, const Entry& b) {
                return std::tie(a.place.time, a.offset) < std::tie(b.place.time, b.offset);
              });
    sorted_from_.reset();
  }
  const std::vector<Entry>& entries = waiting_.entries;
  for (auto first = entries.begin(), end = first; first != entries.end(); first = end) {
    encoded_.clear();
    for (; end != entries.end() && end->silent == first->silent; ++end) encoded_ += text_in(waiting_[*end]);
    reader_.begin(bytes_of(encoded_));
    std::size_t words = 0;
    for (auto entry = first; entry != end; ++entry) {
      const eplc_result* result = reader_.take_result(outputs_of(engine_.inner()));
      const std::size_t at = std::exchange(words, words + (result->size / sizeof(std::uint64_t)));
      if (words > decoded_.size()) decoded_.resize(2 * words);
      store(std::memcpy(&decoded_[at], result, result->size), offsetof(eplc_result, mark),
            static_cast<std::uint8_t>(entry->port));
    }
    coverage_.silent = first->silent;
    if (config_.on_results != nullptr)
      config_.on_results(config_.user, reinterpret_cast<const eplc_result*>(decoded_.data()), end - first);
  }
  coverage_.silent = silent_;
  results_ += entries.size();
  waiting_.clear();
}

void Herald::send_due(const Report& report, core::Time now) {
  for (std::size_t n = 0; n < outboxes_.size(); ++n) {
    Outbox& outbox = outboxes_[n];
    if (outbox.message.size() > 0 || outbox.told_doubt)
      outbox.due = core::earliest(outbox.due, core::Env::after(now, outbox.period));
    if (now >= outbox.due || report.has_ended || engine_.urgent[n] || outbox.message.size() >= kFullMessage)
      send(n, report, now);
  }
}

void Herald::flush(const Report& report, core::Time now) {
  for (std::size_t n = 0; n < outboxes_.size(); ++n) send(n, report, now);
}

/// A link without progress hears only of steps, of the end of a doubt, and of the end.
void Herald::send(std::size_t uplink, const Report& report, core::Time now) {
  Outbox& outbox = outboxes_[uplink];
  Bytes told;
  Encoder out(told);
  report.save(out);
  const bool has_news = told != outbox.told && (outbox.progress || outbox.told_doubt || report.has_ended);
  if (outbox.message.size() > 0 || has_news) {
    outbox.message.send(report, engine_.urgent[uplink]);
    outbox.told = std::move(told);
    outbox.told_doubt = report.firm < kEnd;
  }
  engine_.urgent[uplink] = false;
  outbox.due = outbox.progress && !report.has_ended ? core::Env::after(now, outbox.period) : core::kNever;
}

core::Time Herald::deadline() const {
  core::Time due = core::kNever;
  for (const Outbox& outbox : outboxes_) due = outbox.period > 0 ? core::earliest(due, outbox.due) : due;
  return due;
}

void Herald::save(Encoder& out) const {
  firm_.save(out);
  out(silent_, results_, coverage_.devices, coverage_.ahead, coverage_.forged);
  for (const Outbox& outbox : outboxes_) {
    outbox.message.save(out);
    out(outbox.due, outbox.told_doubt, outbox.told);
  }
}

void Herald::restore(Decoder& in) {
  // What the fragment gave as it started has been given before.
  waiting_.clear();
  firm_.restore(in);
  in(silent_, results_, coverage_.devices, coverage_.ahead, coverage_.forged);
  coverage_.silent = silent_;
  for (Outbox& outbox : outboxes_) {
    outbox.message.restore(in);
    in(outbox.due, outbox.told_doubt);
    append(outbox.told, in.bytes());
  }
}

}  // namespace eplc::host::revision
