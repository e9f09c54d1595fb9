#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "driver/cli/commands.h"
#include "driver/control/client.h"
#include "driver/exit.h"
#include "placement/system/record.h"
#include "runtime/host/control/early_orders.h"
#include "runtime/host/control/set_requests.h"
#include "runtime/host/live/live_clock.h"
#include "runtime/host/net/loop.h"
#include "runtime/host/options.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

using core::control::Tally;

constexpr int kSetPatienceS = 30;

struct SetOptions {
  /// Assignments and places, told apart by the `=`.
  std::vector<std::string> words;
  ReachOptions reach;
  core::Time at = core::control::kAtOnce;
  std::string device;
  core::Time wait_ms = 30'000;
};

/// A node that can pass an order on to where the variable is read.
struct Doorway {
  RemoteNode node;
  host::Settable variable;
};

bool is_device(const RemoteNode& node) { return node.name.find('/') != std::string::npos; }

/// What the nodes that answer say they can set.
class Canvass {
 public:
  explicit Canvass(std::vector<RemoteNode> nodes) : unasked_(std::move(nodes)) {}

  /// The nearest single node that has the variable's readers behind it; without one, the nearest devices of a class.
  std::vector<Doorway> doorways_to(const std::string& variable) {
    for (const bool of_class : {false, true}) {
      ask_all(of_class);
      std::vector<Doorway> found = doorways_;
      std::erase_if(
          found, [&](const Doorway& one) { return one.variable.name != variable || is_device(one.node) != of_class; });
      if (found.empty()) continue;
      const auto distance = [](const Doorway& one) { return std::pair(~one.variable.devices, one.variable.hops); };
      const auto least = distance(std::ranges::min(found, {}, distance));
      std::erase_if(found, [&](const Doorway& one) { return distance(one) != least; });
      if (!of_class) found.resize(1);
      return found;
    }
    throw Failure(Exit::fault, why_not(variable));
  }

 private:
  void ask_all(bool of_class) {
    const auto later =
        std::ranges::stable_partition(unasked_, [&](const RemoteNode& node) { return is_device(node) != of_class; });
    for (const RemoteNode& node : later) ask(node);
    unasked_.erase(later.begin(), later.end());
  }

  void ask(RemoteNode node) try {
    const std::string answer = node.ask(host::kVariablesRequest, {}, kSetPatienceS);
    host::Decoder in(host::bytes_of(answer));
    node.name = in.text();
    while (!in.at_end()) doorways_.push_back({node, host::Settable::read(in)});
    has_answer_ = true;
  } catch (const Failure& failure) {
    silences_.emplace_back(failure.what());
  }

  std::string why_not(const std::string& variable) const {
    if (!has_answer_) return fmt::format("{}", fmt::join(silences_, "\n"));
    std::vector<std::string> names;
    for (const Doorway& one : doorways_) {
      if (std::ranges::count(names, one.variable.name) == 0) names.push_back(one.variable.name);
    }
    std::string why = fmt::format(
        "no node that answers can set {}; {}", host::quote(variable),
        names.empty() ? "only a variable that a query reads, and that is neither constant nor of a context, can be set"
                      : placement::suggest(variable, names));
    for (const std::string& silence : silences_) why += "\n" + silence;
    return why;
  }

  std::vector<RemoteNode> unasked_;
  std::vector<Doorway> doorways_;
  std::vector<std::string> silences_;
  bool has_answer_ = false;
};

/// One assignment, on its way.
class Dispatch {
 public:
  Dispatch(const SetOptions& options, host::Assignment assignment, Canvass& canvass)
      : request_{static_cast<std::uint64_t>(host::wall_now()), options.at, options.device, std::move(assignment)} {
    std::vector<Doorway> doorways = canvass.doorways_to(request_.assignment.name);
    variable_ = doorways.front().variable;
    if (!request_.device.empty() && request_.device.find('/') == std::string::npos)
      request_.device = variable_.node + "/" + request_.device;
    const auto is_named = [&](const Doorway& one) { return one.node.name == request_.device; };
    if (std::ranges::any_of(doorways, is_named)) std::erase_if(doorways, std::not_fn(is_named));
    for (const Doorway& one : doorways) ways_.push_back({one.node});
    for (const Way& way : ways_) way.node.ask(host::kCheckSetRequest, body(), kSetPatienceS);
  }

  void send() {
    for (Way& way : ways_) way.id = way.node.ask(host::kSetRequest, body(), kSetPatienceS);
  }

  /// Whether there is nothing more to wait for. A node that does not answer may be starting again.
  bool poll() {
    for (Way& way : ways_) try {
        const std::string answer = way.node.ask(host::kReceiptsRequest, way.id, kSetPatienceS);
        is_replaced_ |= answer.empty();
        if (!answer.empty()) host::Decoder(host::bytes_of(answer))(way.tally.devices, way.tally.first, way.tally.last);
      } catch (const Failure&) {
        continue;
      }
    return is_replaced_ || is_confirmed();
  }

  bool is_confirmed() const { return tally().devices >= wanted(); }

  /// The line begins as `eplc run --set` takes it.
  void report() const {
    const Tally all = tally();
    const std::string assignment = host::printable(request_.assignment.name + "=" + request_.assignment.value);
    if (all.devices > 0) fmt::print("{}{} on {}\n", assignment, describe_times(all), describe_devices(all));
    if (all.devices > 0 && request_.at != core::control::kAtOnce && all.last > request_.at)
      fmt::print(stderr, "eplc: warning: {} came too late for {}\n", assignment, request_.at);
    if (is_confirmed()) return;
    fmt::print(stderr, "eplc: note: {} {}\n", assignment,
               is_replaced_ ? "has given way to a later change"
                            : fmt::format("is not confirmed by {} yet; it stands, and is repeated until it is",
                                          all.devices > 0 ? "all" : where()));
  }

 private:
  struct Way {
    RemoteNode node;
    /// As the node has coded it.
    std::string id{};
    Tally tally{};
  };

  std::string body() const {
    host::Bytes bytes;
    host::Encoder out(bytes);
    request_.write(out);
    return {bytes.begin(), bytes.end()};
  }

  Tally tally() const {
    Tally all;
    for (const Way& way : ways_) all.add(way.tally);
    return all;
  }

  std::uint32_t wanted() const { return request_.device.empty() ? variable_.devices : 1; }
  std::string where() const { return host::printable(request_.device.empty() ? variable_.node : request_.device); }

  static std::string describe_times(const Tally& all) {
    if (all.last == host::kFromTheStart) return " from the start";
    if (all.first == all.last) return fmt::format("@{}", all.first);
    return fmt::format("@{}..{}", all.first == host::kFromTheStart ? "" : std::to_string(all.first), all.last);
  }

  std::string describe_devices(const Tally& all) const {
    return wanted() == 1 ? where()
                         : fmt::format("{} of {} devices of {}", std::min(all.devices, wanted()), wanted(), where());
  }

  host::SetRequest request_;
  host::Settable variable_;
  std::vector<Way> ways_;
  bool is_replaced_ = false;
};

void await_receipts(std::vector<Dispatch>& dispatches, core::Time wait_ms) {
  const core::Time until = host::steady_now() + wait_ms;
  for (Dispatch& dispatch : dispatches) {
    for (core::Time pause = 1; !dispatch.poll() && host::steady_now() < until; pause = core::earliest(2 * pause, 200))
      usleep(static_cast<useconds_t>(pause * 1000));
  }
}

/// Nothing is sent until every assignment has been checked.
void set_variables(SetOptions& options) {
  std::vector<host::Assignment> assignments;
  for (const std::string& word : options.words) {
    if (word.find('=') == std::string::npos) options.reach.places.push_back(word);
    if (word.find('=') != std::string::npos) assignments.push_back(host::parse_assignment(word));
  }
  if (assignments.empty()) throw Failure(Exit::usage, "say what to set, as NAME=VALUE");
  std::vector<RemoteNode> nodes = find_nodes(options.reach);
  if (nodes.empty()) {
    throw Failure(Exit::usage,
                  "name a state folder, HOST:PORT, or a system file or compiled folder whose nodes have "
                  "\"state\", \"control\" or \"agent\"");
  }
  Canvass canvass(std::move(nodes));
  std::vector<Dispatch> dispatches;
  for (host::Assignment& assignment : assignments) dispatches.emplace_back(options, std::move(assignment), canvass);
  for (Dispatch& dispatch : dispatches) dispatch.send();
  await_receipts(dispatches, options.wait_ms);
  for (const Dispatch& dispatch : dispatches) dispatch.report();
  if (options.wait_ms > 0 && !std::ranges::all_of(dispatches, &Dispatch::is_confirmed)) throw Failure(Exit::fault);
}

}  // namespace

Command set_command() {
  Command command{
      "set",
      "Change variables on running nodes",
      {"eplc set THRESHOLD=1.5 gateway.state", "eplc set LIMIT=40 --system plant.json --at 2030-01-01T06:00Z",
       "eplc set THRESHOLD=1.1 out --keys keys --device 17"}};
  auto& options = command.runs<SetOptions>(set_variables);
  command
      .texts("changes", "NAME=VALUE|PLACE", "The changes; and state folders, HOST:PORT, or what eplc compile wrote",
             options.words)
      .required();
  command.texts("--system", "FILE", "Find the nodes in this system file", options.reach.places);
  command.parsed("--at", "TIME", "The event time from which they hold; by default the first that can be", options.at,
                 host::parse_instant);
  command.text("--device", "[NODE/]KEY", "Only on this device of a class", options.device);
  command.parsed("--wait", "DURATION", "How long to wait until all have confirmed; by default 30 s", options.wait_ms,
                 host::parse_duration);
  command.text("--keys", "FOLDER", "The authority and your certificate, over IP", options.reach.keys);
  command.text("--as", "NAME", "Which operator you are; by default admin", options.reach.operator_name);
  return command;
}

}  // namespace eplc::driver
