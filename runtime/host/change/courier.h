#pragma once

#include <map>
#include <optional>

#include "runtime/host/change/change.h"
#include "runtime/host/node/senders.h"

namespace eplc::host {

/// Takes a change across a node's links: barriers downstream, and the state of statements that move either way.
class Courier {
 public:
  Courier(Machine& machine, Senders& senders) : machine_(machine), senders_(senders) {}

  /// Whether every sender that takes part has cut its link.
  bool has_all_barriers(const Change& change) const;
  /// The numbers of those senders.
  std::vector<std::uint32_t> senders_in(const Change& change) const;

  /// Puts the state that moves downstream into the links, and then the barrier.
  void send_barriers(const Change& change, const Barrier& barrier);
  /// The links of the change greet with their ids in that fragment.
  void rename_links(const Change& change, const core::Descriptor& next);

  // State that moves upstream is asked for, a piece at a time. None of that is saved: it is asked for again.

  /// A receiver whose parcel is not whole yet, as the number of its uplink.
  std::optional<std::uint32_t> missing_parcel(const Change& change) const;
  void ask(const Change& change, std::uint32_t uplink);
  /// True if it was the piece that was missing.
  bool take_piece(const Change& change, std::uint32_t uplink, Decoder advice);

  /// All that the next fragment may inherit; nothing if this one has not started and no state has come.
  std::optional<Estate> gather(const Change& change);
  /// Keeps what moves upstream for its senders, and forgets the rest.
  void conclude(const Change& change, const std::optional<Estate>& estate);

 private:
  struct Fetched {
    Bytes bytes;
    bool is_whole = false;
  };

  std::uint32_t uplink_to(const std::string& node) const;

  Machine& machine_;
  Senders& senders_;
  std::map<std::uint32_t, Fetched> fetched_;
};

}  // namespace eplc::host
