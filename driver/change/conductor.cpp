#include "driver/change/conductor.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <random>
#include <thread>

#include "driver/exit.h"
#include "runtime/host/control/protocol.h"
#include "runtime/host/net/loop.h"

namespace eplc::driver {
namespace {

using Phase = host::Standing::Phase;

constexpr std::size_t kMostAtOnce = 32;
constexpr int kAnswerPatienceS = 30;
constexpr std::chrono::milliseconds kLongestPoll(100);

template <class... Fields>
std::string tell(const RemoteNode& node, const char* request, const Fields&... fields) {
  const host::Bytes body = host::encoded(fields...);
  return node.ask(request, host::text_in(host::bytes_of(body)), kAnswerPatienceS);
}

host::Standing standing_of(const RemoteNode& node) {
  const std::string answer = tell(node, host::kStandingRequest);
  host::Decoder in(host::bytes_of(answer));
  return host::take_standing(in);
}

std::string node_of(const std::string& device) { return device.substr(0, device.find('/')); }

bool has_committed(const host::Standing& standing, std::uint64_t id) {
  return standing.completed == id || (standing.change == id && standing.phase == Phase::committed);
}

}  // namespace

/// A place that the user names comes before what the folder says of the same node.
Conductor::Conductor(const ReachOptions& reach, const std::set<std::string>& nodes) {
  for (RemoteNode& remote : find_nodes(reach)) {
    if (remote.name.empty()) remote.name = remote.ask(host::kNameRequest);
    const auto is_same = [&](const Party& party) {
      return party.remote.name == remote.name || party.node == remote.name;
    };
    if (nodes.contains(node_of(remote.name)) && std::ranges::none_of(parties_, is_same))
      parties_.push_back({node_of(remote.name), remote});
  }
  for (const std::string& node : nodes) {
    if (!devices_of(node).empty()) continue;
    throw Failure(Exit::fault,
                  fmt::format("nothing says where node {} runs: name its state folder or HOST:PORT with --at, "
                              "or give it \"state\", \"control\" or \"agent\" in the system file",
                              node));
  }
}

/// Throws the first failure, once all have had their turn.
template <class Action>
void Conductor::for_all(Action action) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> failures(parties_.size());
  const auto work = [&] {
    for (std::size_t i = next++; i < parties_.size(); i = next++) try {
        action(parties_[i]);
      } catch (...) {
        failures[i] = std::current_exception();
      }
  };
  for (std::vector<std::jthread> workers; workers.size() < std::min(kMostAtOnce, parties_.size());)
    workers.emplace_back(work);
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

std::vector<std::string> Conductor::devices_of(const std::string& node) const {
  std::vector<std::string> devices;
  for (const Party& party : parties_) {
    if (party.node == node) devices.push_back(party.remote.name);
  }
  return devices;
}

void Conductor::bring_home(const Recipe& recipe, core::Time patience_ms) {
  const core::Time deadline = host::steady_now() + patience_ms;
  for_all([&](const Party& party) { tell(party.remote, host::kHomeRequest); });
  for_all([&](const Party& party) {
    const auto is_home = [&](const host::Standing& standing) {
      return standing.program == recipe.parts.at(party.node).from && standing.phase != Phase::committed;
    };
    while (!is_home(standing_of(party.remote)) && host::steady_now() < deadline)
      std::this_thread::sleep_for(kLongestPoll);
  });
}

void Conductor::inspect(const Recipe& recipe, const Layout& running) {
  for_all([&](Party& party) {
    party.standing = standing_of(party.remote);
    if (party.standing.phase == Phase::committed)
      throw Failure(Exit::fault, fmt::format("{} is in the middle of another change", party.remote.name));
    if (party.standing.program != recipe.parts.at(party.node).from)
      throw Failure(Exit::fault, fmt::format("{} runs another program than the folder has for it", party.remote.name));
  });
  for (const auto& [node, part] : recipe.parts) {
    for (const std::string& sender : part.senders) check_devices(sender, node, running);
  }
  for_all([](Party& party) {
    if (party.standing.phase != Phase::idle) tell(party.remote, host::kAbortRequest, party.standing.change);
  });
}

/// A receiver waits for the barrier of each device that it knows, and of no other.
void Conductor::check_devices(const std::string& sender, const std::string& receiver, const Layout& running) const {
  if (running.nodes.at(sender).count == 1) return;
  std::vector<std::string> unheard = devices_of(sender);
  for (const Party& party : parties_) {
    for (const std::string& device : party.node == receiver ? party.standing.senders : std::vector<std::string>()) {
      if (node_of(device) != sender || std::erase(unheard, device) > 0) continue;
      throw Failure(Exit::fault,
                    fmt::format("{} has to change too, but nothing says where it runs; name it with --at", device));
    }
  }
  if (!unheard.empty()) throw Failure(Exit::fault, fmt::format("{} has not reached {} yet", unheard.front(), receiver));
}

Decision Conductor::prepare(const Recipe& recipe, const std::map<std::string, std::string>& fragments) {
  std::random_device random;
  Decision decision{(std::uint64_t{random()} << 32 | random()) | 1, core::kNever, {}, recipe.heads};
  for (const auto& [node, part] : recipe.parts) decision.nodes.insert(node);
  try {
    for_all([&](const Party& party) {
      host::Change change = recipe.parts.at(party.node);
      change.id = decision.id;
      for (const std::string& device : party.standing.senders) change.devices.push_back(device);
      host::Bytes body;
      host::Encoder out(body);
      put(out, change);
      out(fragments.at(party.node));
      party.remote.ask(host::kPrepareRequest, host::text_in(host::bytes_of(body)));
    });
  } catch (const Failure&) {
    abort(decision);
    throw;
  }
  // What they said before this must not pass for their having forgotten it.
  for (Party& party : parties_) party.standing = {};
  return decision;
}

void Conductor::agree(Decision& decision) {
  std::vector<core::Time> times(parties_.size(), INT64_MIN);
  for_all([&](const Party& party) {
    if (!decision.heads.contains(party.node)) return;
    const std::string answer = tell(party.remote, host::kPromiseRequest, decision.id);
    times[&party - parties_.data()] = host::Decoder(host::bytes_of(answer)).number<core::Time>();
  });
  decision.time = std::ranges::max(times);
}

/// What a node that is down has prepared does no harm, and the next change clears it away.
void Conductor::abort(const Decision& decision) {
  for_all([&](const Party& party) {
    try {
      tell(party.remote, host::kAbortRequest, decision.id);
    } catch (const Failure&) {
      return;
    }
  });
}

/// True once it has swapped.
bool Conductor::advance(Party& party, const Decision& decision) {
  if (party.standing.completed == decision.id) return true;
  if (decision.heads.contains(party.node) && !has_committed(party.standing, decision.id)) try {
      tell(party.remote, host::kCommitRequest, decision.id, decision.time);
    } catch (const Failure&) {
      party.standing = standing_of(party.remote);
      throw;
    }
  party.standing = standing_of(party.remote);
  return party.standing.completed == decision.id;
}

Conductor::Outcome Conductor::complete(const Decision& decision, core::Time patience_ms) {
  const core::Time deadline = host::steady_now() + patience_ms;
  for (std::chrono::milliseconds pause(2);; pause = std::min(2 * pause, kLongestPoll)) {
    try {
      for_all([&](Party& party) {
        if (!advance(party, decision))
          throw Failure(Exit::fault, fmt::format("{} has not come to the cut yet", party.remote.name));
      });
      return Outcome::completed;
    } catch (const Failure& failure) {
      delay_ = failure.what();
    }
    const auto has_forgotten = [&](const Party& party) {
      return !decision.heads.contains(party.node) ||
             (!party.standing.program.empty() && party.standing.change != decision.id &&
              party.standing.completed != decision.id);
    };
    if (std::ranges::all_of(parties_, has_forgotten)) return Outcome::given_up;
    if (host::steady_now() >= deadline) return Outcome::pending;
    std::this_thread::sleep_for(pause);
  }
}

std::uint64_t Conductor::pause_us() const {
  std::uint64_t longest = 0;
  for (const Party& party : parties_) longest = std::max(longest, party.standing.pause_us);
  return longest;
}

}  // namespace eplc::driver
