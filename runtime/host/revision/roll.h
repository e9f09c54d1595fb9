#pragma once

#include <map>
#include <set>
#include <vector>

#include "runtime/host/revision/message.h"
#include "runtime/host/revision/revising.h"

namespace eplc::host::revision {

/// What a node's senders have last said, and so how far it may run. Its own events count as one more sender.
class Roll {
 public:
  Roll(const core::Descriptor& inner, const Terms& terms, core::Time start);

  bool has_links() const { return !links_.empty(); }
  /// The link of a sender; nothing if there is no such sender.
  std::optional<std::uint32_t> link_of(std::uint32_t sender) const;
  const Report& report(std::uint32_t sender) const;

  void hear(std::uint32_t sender, const Report& report);
  /// Gives how many more devices now report to the node.
  std::int64_t expect(std::uint32_t link, std::uint32_t senders);
  void set_wall_clock(core::Time now) { wall_ = now; }

  /// All senders have come this far, but for those that are past their deadline.
  Place limit() const;
  /// The node runs up to `limit`. Gives from where it does so without all senders, its own or theirs; or `kEnd`.
  Place run_to(const Place& limit);
  std::uint32_t silent() const;
  /// A later step of that link is from a clock that is far ahead.
  core::Time latest_credible(std::uint32_t link) const;

  bool has_ended() const;
  /// Once it has ended: what they say together of the end.
  Report ending() const;
  /// The earliest start that a revision has moved.
  std::optional<core::Time> start() const;

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  using Ranking = std::set<std::pair<Place, std::uint32_t>>;

  struct Link {
    core::DownlinkInfo info;
    LinkTerms terms;
    std::uint32_t heard = 0;
    /// The senders whose input has not ended, by how far they have come.
    Ranking reached;

    std::uint32_t unheard() const { return terms.expected - std::min(heard, terms.expected); }
  };

  void count(std::uint32_t sender, const Report& report, bool counts);
  Place slowest(const Link& link) const;
  /// Up to then, all that the link's senders have to say has come.
  core::Time horizon(const Link& link) const;

  const Report unheard_;
  std::vector<Link> links_;
  std::map<std::uint32_t, Report> reports_;
  Ranking doubts_;
  std::multiset<core::Time> starts_;
  std::uint32_t silent_behind_ = 0;
  core::Time wall_ = INT64_MIN;
  /// It has run this far with all senders. One that joins later does not change that.
  Place firm_;
};

}  // namespace eplc::host::revision
