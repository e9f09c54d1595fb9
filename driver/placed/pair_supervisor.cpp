#include "driver/placed/pair_supervisor.h"

#include <poll.h>

#include <csignal>
#include <filesystem>
#include <optional>

#include "codegen/project/process.h"
#include "runtime/host/net/socket.h"
#include "runtime/host/replica/replica.h"

namespace eplc::driver {
namespace {

class PairSupervisor {
 public:
  PairSupervisor(const host::File& orders, const std::array<PairMember, 2>& members)
      : orders_(orders), members_(members) {}

  int run() {
    start_missing();
    for (bool is_ordered = false;;) {
      pollfd any[] = {
          {ended_[0].descriptor(), POLLIN, 0}, {ended_[1].descriptor(), POLLIN, 0}, {orders_.descriptor(), POLLIN, 0}};
      if (poll(any, 3, is_ordered ? 1 : -1) < 0) continue;
      for (const std::size_t n : {0, 1}) {
        if (const std::optional<int> status = any[n].revents != 0 ? reap(n) : std::nullopt) return *status;
      }
      if (std::uint8_t order = 0; any[2].revents != 0) {
        if (orders_.read(&order, 1) == 0) return 1;
        is_ordered = true;
        start_missing();
      }
      if (is_ordered && are_in_step()) {
        kill_one();
        is_ordered = false;
        orders_.write(host::Bytes{0});
      }
    }
  }

 private:
  /// The pipe closes with the child, also if that has become another program.
  void start(std::size_t n) {
    host::File alive;
    std::tie(ended_[n], alive) = host::open_pipe("a node's process");
    processes_[n].emplace([&] {
      host::inherit(alive.descriptor());
      return members_[n].body();
    });
  }

  void start_missing() {
    for (const std::size_t n : {0, 1}) {
      if (!processes_[n]) start(n);
    }
  }

  /// Nothing if it was deposed, and has been started again.
  std::optional<int> reap(std::size_t n) {
    const int status = processes_[n]->wait();
    if (status < 0) std::raise(-status);
    if (status != host::kDeposedStatus) return status;
    start(n);
    return std::nullopt;
  }

  bool are_in_step() const {
    const host::Mandate first = host::load_mandate(members_[0].state).value_or(host::Mandate());
    const host::Mandate second = host::load_mandate(members_[1].state).value_or(host::Mandate());
    return first.right == host::Mandate::Right::shared && second.right == first.right && second.term == first.term;
  }

  /// Two times in three it is the leader, since that is the harder case. The survivor leads either way.
  void kill_one() {
    const std::size_t victim = ++kills_ % 3 == 2 ? 1 - leader_ : leader_;
    processes_[victim].reset();
    ended_[victim] = {};
    std::filesystem::remove_all(members_[victim].state);
    leader_ = 1 - victim;
  }

  const host::File& orders_;
  const std::array<PairMember, 2>& members_;
  std::array<std::optional<codegen::Process>, 2> processes_;
  std::array<host::File, 2> ended_;
  std::size_t leader_ = 0;
  std::uint32_t kills_ = 0;
};

}  // namespace

int supervise_pair(const host::File& orders, const std::array<PairMember, 2>& members) {
  return PairSupervisor(orders, members).run();
}

}  // namespace eplc::driver
