// A node with many senders: their order, their silence, their clocks, and its saved state.
#include "runtime/core/link/inbox.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

#include "runtime/core/link/gather.h"
#include "runtime/core/link/sender.h"
#include "tests/unit/core/counting_env.h"

namespace eplc::core::link {
namespace {

using Reading = Single<Int>;
using ReadingCoder = Channel<Single<Column<Int>>>;
/// Time and value.
using Readings = std::vector<std::pair<Time, int>>;

constexpr Time kPatience = 1000;

Terms fleet_terms() {
  Terms terms{7, 0, 2, true};
  terms.rejoins = true;
  return terms;
}

/// Channel 1 leads to no state.
struct Gateway {
  static constexpr bool kSends = false;

  explicit Gateway(std::uint32_t devices) {
    inbox.senders().connect(env, 0, {fleet_terms(), 0, devices, devices, 1, kPatience});
    inbox.coverage().devices = devices;
  }
  Gateway(const Gateway&) = delete;
  ~Gateway() {
    parts([&](auto&... state) { (dispose(env, state), ...); });
    CHECK(env.taken == 0);
  }

  template <class F>
  void parts(F&& f) {
    f(inbox, decoders, env.now);
  }

  void advance(Time time) { env.now = time; }
  void deliver(std::uint32_t /*port*/, std::uint32_t channel) {
    const auto keep = [&](Change /*change*/, const Reading& row) {
      if (inbox.vouches(row.value)) got.emplace_back(env.now, row.value.value);
    };
    inbox.take<Reading>(env, decoders[channel], channel == 1, keep, [](End /*end*/) {});
  }
  void cover(std::uint32_t silent) { silences.emplace_back(env.now, silent); }
  static std::uint32_t place_of(std::uint32_t /*port*/, std::uint32_t channel) { return channel; }
  void begin_step() {}
  void open_step(const Head& /*head*/) {}
  void run_cascade() {}
  void close_round(const Head& /*head*/) {}
  void start_draining() {}
  void end_input() {}

  CountingEnv env;
  Inbox<1, kGrowing> inbox;
  Decoders<ReadingCoder, kGrowing> decoders[2];
  Readings got;
  Readings silences;
};

/// Its frames wait until `deliver`.
class Sensor {
 public:
  explicit Sensor(std::uint32_t number, Time start = 0) : number_(number) {
    const auto spool = [](void* self, const std::uint8_t* frame, std::size_t size) {
      static_cast<Sensor*>(self)->frames_.emplace_back(frame, frame + size);
    };
    sender_.start(fleet_terms(), {kNever, false}, start, {spool, this});
  }

  Sensor& read(Time time, int value, std::uint32_t order = 0, std::uint32_t channel = 0) {
    sender_.set_order(order);
    sender_.begin_step(Phase::event);
    sender_.row(time, channel, coders_[channel], Change::insert, Reading{value});
    return *this;
  }

  void deliver(Gateway& gateway, Time progress) {
    sender_.flush(progress, progress);
    for (const auto& frame : std::exchange(frames_, {}))
      gateway.inbox.receive(gateway, number_, frame.data(), frame.size());
    REQUIRE(gateway.env.take_status() == EPLC_OK);
  }

 private:
  std::uint32_t number_;
  Sender<51> sender_;
  ReadingCoder coders_[2];
  std::vector<std::vector<std::uint8_t>> frames_;
};

TEST_CASE("ten thousand senders merge in the order of their events, in a kilobyte or two each") {
  constexpr std::uint32_t kDevices = 10'000;
  Gateway gateway(kDevices);
  std::deque<Sensor> sensors;
  for (std::uint32_t n = 0; n < kDevices; ++n) sensors.emplace_back(n);
  std::vector<std::uint32_t> turns(kDevices);
  std::iota(turns.begin(), turns.end(), 0);
  std::mt19937 dice(1);
  Readings sent;
  for (const Time time : {5, 9}) {
    std::shuffle(turns.begin(), turns.end(), dice);
    for (std::uint32_t order = 0; order < kDevices; ++order) {
      sensors[turns[order]].read(time, static_cast<int>(turns[order]), order);
      sent.emplace_back(time, turns[order]);
    }
  }
  for (std::uint32_t n = 1; n < kDevices; ++n) sensors[n].deliver(gateway, 10);
  CHECK(gateway.got.empty());
  CHECK(gateway.env.taken < 2000 * kDevices);
  sensors[0].deliver(gateway, 10);
  CHECK((gateway.got == sent));
}

TEST_CASE("a silent sender holds the others up until its deadline, and its rows are then late") {
  Gateway gateway(2);
  Sensor steady(0);
  Sensor silent(1);
  silent.read(100, 1).deliver(gateway, 200);
  steady.read(300, 2).deliver(gateway, 5000);
  gateway.inbox.set_wall_clock(gateway, 199 + kPatience);
  CHECK(gateway.got == Readings{{100, 1}});
  gateway.inbox.set_wall_clock(gateway, 2000);
  CHECK(gateway.got == Readings{{100, 1}, {300, 2}});
  CHECK(gateway.env.now == 2000 - kPatience);
  CHECK(gateway.inbox.coverage().silent == 1);

  silent.read(400, 3).read(500, 4, 0, 1).read(1500, 5).deliver(gateway, 5000);
  CHECK(gateway.got == Readings{{100, 1}, {300, 2}, {500, 4}, {1500, 5}});
  CHECK(gateway.env.stats.lost[EPLC_LOSS_LATE] == 1);
  CHECK(gateway.silences == Readings{{200, 1}, {1000, 0}});
}

TEST_CASE("a sender that was never heard counts as silent, and may join with a start of its own") {
  Gateway gateway(2);
  Sensor first(0);
  first.read(100, 1).deliver(gateway, 9000);
  gateway.inbox.set_wall_clock(gateway, 3000);
  CHECK(gateway.inbox.coverage().silent == 1);
  Sensor(1, 2500).read(2600, 2).deliver(gateway, 2700);
  // It reboots.
  Sensor(1, 2800).read(2900, 3).deliver(gateway, 3000);
  CHECK(gateway.got == Readings{{100, 1}, {2600, 2}, {2900, 3}});
  CHECK(gateway.inbox.coverage().silent == 0);
}

TEST_CASE("a clock that is absurdly ahead makes no other sender late") {
  Gateway gateway(2);
  Sensor sane(0);
  Sensor wild(1);
  gateway.inbox.set_wall_clock(gateway, 0);
  sane.read(1000, 1).read(2000, 2).deliver(gateway, 2000);
  wild.read(4'000'000'000'000, 9).deliver(gateway, 4'000'000'000'000);
  gateway.inbox.set_wall_clock(gateway, 3500);
  sane.read(3000, 3).deliver(gateway, 4000);
  gateway.inbox.set_wall_clock(gateway, 4500);
  CHECK(gateway.got == Readings{{1000, 1}, {2000, 2}, {3000, 3}});
  CHECK(gateway.inbox.coverage().ahead == 1);
  CHECK(gateway.env.stats.lost[EPLC_LOSS_LATE] == 0);
}

TEST_CASE("a sender cannot speak for another device") {
  Gateway gateway(1);
  REQUIRE(gateway.inbox.identify(gateway.env, 0, text("-17").value));
  Sensor(0).read(1, -17).read(2, 17).read(3, -117).read(4, -7).deliver(gateway, 5);
  CHECK(gateway.got == Readings{{1, -17}});
  CHECK(gateway.inbox.coverage().forged == 3);
}

TEST_CASE("lanes are saved with what waits in them, and with who is silent") {
  Gateway before(3);
  Sensor a(2);
  Sensor b(0);
  a.read(100, 1).read(3000, 3).deliver(before, 3000);
  b.read(2500, 2).deliver(before, 2600);
  before.inbox.set_wall_clock(before, 2000);
  std::vector<std::uint8_t> bytes(1 << 16);
  Archive saving = Archive::saving(before.env, bytes.data(), bytes.size());
  saving(before);
  Gateway after(3);
  Archive loading = Archive::loading(after.env, bytes.data(), saving.position());
  loading(after);
  REQUIRE(loading.ok());
  CHECK(after.inbox.coverage().silent == 1);
  b.read(3100, 4).deliver(after, 9000);
  a.deliver(after, 9000);
  after.inbox.set_wall_clock(after, 5000);
  CHECK(after.got == Readings{{2500, 2}, {3000, 3}, {3100, 4}});
}

TEST_CASE("gathered rows go on by rank, as one delivery or as their own") {
  CountingEnv env;
  Gather<Reading> gather;
  const auto release = [&](bool together) {
    for (const auto& [value, rank, ends] : {std::tuple(1, 7, false), {2, 7, true}, {3, 4, true}}) {
      gather.add(env, Change::insert, {value}, rank);
      if (ends) gather.end();
    }
    std::vector<int> seen;
    gather.release(
        env, together, [&](Change /*change*/, const Reading& row) { seen.push_back(row.value.value); },
        [&](End /*end*/) { seen.push_back(0); });
    return seen;
  };
  CHECK(release(true) == std::vector{3, 1, 2, 0});
  CHECK(release(false) == std::vector{3, 0, 1, 2, 0});
  gather.clear(env);
}

}  // namespace
}  // namespace eplc::core::link
