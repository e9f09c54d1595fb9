#include "runtime/host/revision/roll.h"

#include <algorithm>

#include "runtime/core/link/inbox.h"

namespace eplc::host::revision {
namespace {

Report report_at(core::Time start) {
  Report report;
  report.reached = {start};
  return report;
}

}  // namespace

Roll::Roll(const core::Descriptor& inner, const Terms& terms, core::Time start) : unheard_(report_at(start)) {
  for (std::uint32_t n = 0; inner.links != nullptr && n < inner.links->downlink_count; ++n)
    links_.push_back({inner.links->downlinks[n], terms.downlinks[n], 0, {}});
  if (inner.input_count > 0 || links_.empty()) reports_[kOwnEvents] = unheard_;
}

std::optional<std::uint32_t> Roll::link_of(std::uint32_t sender) const {
  for (std::uint32_t n = 0; n < links_.size(); ++n) {
    if (sender - links_[n].info.first_sender < links_[n].info.count) return n;
  }
  return std::nullopt;
}

const Report& Roll::report(std::uint32_t sender) const {
  const auto known = reports_.find(sender);
  return known != reports_.end() ? known->second : unheard_;
}

void Roll::hear(std::uint32_t sender, const Report& report) {
  const auto [known, is_new] = reports_.try_emplace(sender);
  if (is_new && sender != kOwnEvents) ++links_[*link_of(sender)].heard;
  if (!is_new) count(sender, known->second, false);
  count(sender, known->second = report, true);
}

void Roll::count(std::uint32_t sender, const Report& report, bool counts) {
  if (report.start) counts ? void(starts_.insert(*report.start)) : void(starts_.erase(starts_.find(*report.start)));
  if (sender == kOwnEvents || report.has_ended) return;
  const auto rank = [&](Ranking& ranking, const Place& place) {
    counts ? void(ranking.emplace(place, sender)) : void(ranking.erase({place, sender}));
  };
  rank(links_[*link_of(sender)].reached, report.reached);
  if (report.firm < kEnd) rank(doubts_, report.firm);
  silent_behind_ += counts ? report.silent : 0 - report.silent;
}

std::int64_t Roll::expect(std::uint32_t link, std::uint32_t senders) {
  LinkTerms& terms = links_.at(link).terms;
  const std::int64_t more = std::int64_t{senders} - std::exchange(terms.expected, senders);
  return terms.devices_each == 1 ? more : 0;
}

Place Roll::slowest(const Link& link) const {
  const Place heard = link.reached.empty() ? kEnd : link.reached.begin()->first;
  return link.unheard() > 0 ? std::min(heard, unheard_.reached) : heard;
}

core::Time Roll::horizon(const Link& link) const {
  return link.info.patience_ms > 0 && wall_ != INT64_MIN ? wall_ - link.info.patience_ms : INT64_MIN;
}

core::Time Roll::latest_credible(std::uint32_t link) const {
  if (horizon(links_[link]) == INT64_MIN) return core::kNever;
  return core::Env::after(wall_, links_[link].info.patience_ms + core::link::kMostSkew);
}

Place Roll::limit() const {
  const auto own = reports_.find(kOwnEvents);
  Place least = own == reports_.end() || own->second.has_ended ? kEnd : own->second.reached;
  for (std::uint32_t n = 0; n < links_.size(); ++n) {
    const Place waited_for = slowest(links_[n]);
    if (!(waited_for < kEnd)) continue;
    least = std::min(
        {least, std::max(waited_for, Place::of_clock(horizon(links_[n]))), Place::of_clock(latest_credible(n))});
  }
  return least;
}

/// The silence of a link without progress tells nothing.
Place Roll::run_to(const Place& limit) {
  Place least = doubts_.empty() ? kEnd : doubts_.begin()->first;
  for (const Link& link : links_) least = link.terms.progress ? std::min(least, slowest(link)) : least;
  firm_ = std::min(std::max(firm_, least), limit);
  return firm_ < limit ? firm_ : kEnd;
}

std::uint32_t Roll::silent() const {
  std::uint32_t devices = silent_behind_;
  for (const Link& link : links_) {
    const std::uint32_t each = link.terms.devices_each;
    const Place deadline = Place::of_clock(horizon(link));
    if (unheard_.reached < deadline) devices += link.unheard() * each;
    for (auto at = link.reached.begin(); each > 0 && at != link.reached.end() && at->first < deadline; ++at)
      devices += each - std::min(each, report(at->second).silent);
  }
  return devices;
}

bool Roll::has_ended() const {
  const auto own = reports_.find(kOwnEvents);
  return !reports_.empty() && (own == reports_.end() || own->second.has_ended) &&
         std::all_of(links_.begin(), links_.end(),
                     [](const Link& link) { return link.unheard() == 0 && link.reached.empty(); });
}

/// A sender whose input has said where it ends knows better than an idle one, whose clock may have gone beyond that.
Report Roll::ending() const {
  Report all = unheard_;
  all.closed_at = INT64_MIN;
  for (const auto& [sender, report] : reports_) {
    all.reached = std::max(all.reached, report.reached);
    all.end = std::max(all.end, report.end);
    all.drains |= report.drains;
  }
  for (const auto& [sender, report] : reports_) {
    if (report.closed_at > report.reached.time) all.closed_at = std::max(all.closed_at, report.closed_at);
  }
  return all;
}

std::optional<core::Time> Roll::start() const {
  return starts_.empty() ? std::nullopt : std::optional(*starts_.begin());
}

void Roll::save(Encoder& out) const {
  firm_.save(out);
  out(wall_, reports_.size());
  for (const Link& link : links_) out(link.terms.expected);
  for (const auto& [sender, report] : reports_) {
    out(sender);
    report.save(out);
  }
}

void Roll::restore(Decoder& in) {
  std::uint64_t left = 0;
  firm_.restore(in);
  in(wall_, left);
  for (Link& link : links_) in(link.terms.expected);
  for (; left > 0; --left) {
    const auto sender = in.number<std::uint32_t>();
    Report report;
    report.restore(in);
    if (sender != kOwnEvents && !link_of(sender)) throw Error("the saved state is of other links");
    hear(sender, report);
  }
}

}  // namespace eplc::host::revision
