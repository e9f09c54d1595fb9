#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>

#include "runtime/host/link/metrics.h"
#include "runtime/host/replica/claimant.h"
#include "runtime/host/replica/copy.h"
#include "runtime/host/replica/mandate.h"
#include "runtime/host/replica/options.h"
#include "runtime/host/replica/shipping.h"

namespace eplc::host {

struct PairOptions {
  ReplicaOptions replica;
  std::string folder;
  Keys keys;
  /// The ids of its links, which the two must share.
  std::string links;
  std::vector<CarrierOptions> witness_routes;
  /// While this says no, it takes no standby.
  std::function<bool()> may_pair;
  /// It has led and may not go on, so what it has in memory is void. It must not return.
  std::function<void()> on_deposed;
  bool is_quiet = false;
};

/// One of a node's two programs. The *leader* runs the node, and lets nothing out before the *standby* has the steps
/// that made it. When they lose each other both claim the next term, and the witness grants it to one.
/// docs/failover.md tells why that is safe.
class Pair final : PeerListener {
 public:
  explicit Pair(PairOptions options);

  /// Serves what is ready, after waiting until `deadline` at most.
  void turn(core::Time deadline = core::kNever);

  bool leads() const { return leads_; }
  /// As a standby, it has been told that the node's work is done.
  bool is_done() const { return is_done_; }
  bool is_in_step() const { return is_in_step_; }

  // Any thread may call these.

  /// A change has given the running fragment those links, so a program that was compiled with them will do too.
  void accept_links(std::string links);
  void measure(Metrics& metrics) const;

  Loop loop;
  Shipping shipping{loop.bell()};

 private:
  /// Of two that meet, the one with the higher leads.
  using Rank = std::tuple<std::uint64_t, bool, bool, bool>;
  enum class Role : std::uint8_t { unknown, outranks, leader, standby };

  void on_open(Peer& peer) override;
  void on_packet(Peer& peer, const Packet& packet) override;
  void on_close(Peer& peer) override;

  Rank rank() const;
  void open_places();
  void meet(Peer& peer);
  void hear(ByteView piece);
  void hear_message(Decoder& message);
  bool shares_links(Decoder& hello);
  void hear_hello(Decoder& message);
  void hear_change(TwinSays kind, Decoder& message);
  void take_standby(std::uint64_t its_term);
  void lose_twin(const std::string& why);
  core::Time tend_twin(core::Time now);
  void ship();

  std::optional<Claim> question(core::Time now) const;
  void hear_witness(Claim::Kind answer);
  void lead(std::uint64_t term);
  void record(Mandate mandate);
  void note(const std::string& message) const;

  const PairOptions options_;
  /// Null once it leads, and the ledger has the folder.
  std::unique_ptr<FolderCopy> copy_;
  const StateFolder own_folder_;
  Mandate mandate_;
  const core::Time began_ = steady_now();
  std::uint64_t noted_term_ = 0;

  /// Of the present connection: what this one has said of itself, what it has become, and the changes that it has made.
  std::optional<Twin> twin_;
  Rank announced_;
  Role role_ = Role::unknown;
  std::uint64_t changes_ = 0;
  core::Time beat_at_ = 0;

  std::mutex mutex_;
  std::string changed_links_;
  bool is_done_ = false;
  std::atomic<bool> leads_ = false;
  std::atomic<bool> is_in_step_ = false;
  std::atomic<bool> has_witness_ = false;
  Complaint complaint_;
  Claimant claimant_;
  std::vector<std::unique_ptr<Carrier>> carriers_;
};

}  // namespace eplc::host
