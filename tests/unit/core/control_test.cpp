#include <doctest/doctest.h>

#include <random>
#include <vector>

#include "runtime/core/control/line_ends.h"
#include "runtime/core/control/orders.h"

namespace eplc::core::control {
namespace {

constexpr std::uint32_t kKey = 77;

/// A fragment with the room that firmware has for one variable, which it either reads or passes on to three senders.
template <bool Reads>
struct Box {
  Fit take_value(std::uint32_t variable, ByteView bytes, bool trial) {
    return Reads && variable == kKey ? load_value(env, value, bytes, trial) : Fit::not_here;
  }
  static bool leads_to(std::uint32_t /*sender*/, std::uint32_t /*variable*/) { return !Reads; }

  bool order(std::uint64_t id, Time at, std::uint8_t number) {
    const std::uint8_t bytes[] = {2, static_cast<std::uint8_t>(2 * number)};
    return orders.hear(*this, 0, {Message::Kind::order, {id, kKey, at, {}, {bytes, 2}}, {}});
  }

  void advance(Time time) {
    while (orders.deadline(env) <= time) {
      env.now = orders.deadline(env);
      orders.fire(*this);
    }
    env.now = time;
  }

  Env env;
  Int value{};
  Orders<1 + kMostAhead, 12, 3> orders;
};

/// Writes it and reads it again, unless it is lost.
struct Line {
  Message carry(const Message& message) {
    const bool is_lost = message.kind == Message::Kind::unknown || dice() % 3 == 0;
    return is_lost ? Message{}
                   : read_message({bytes, static_cast<std::uint32_t>(write_message(message, bytes, sizeof bytes))});
  }

  std::mt19937 dice;
  std::uint8_t bytes[52] = {};
};

template <class Receiver, class Sender>
void exchange(Receiver& receiver, Ordering& down, std::uint32_t number, Sender& sender, Confirming& up, Line& line,
              Time now) {
  constexpr ControlInfo kAbove = control_info<Receiver>(nullptr, 0);
  constexpr ControlInfo kBelow = control_info<Sender>(nullptr, 0);
  for (const Message& sent : {down.take_echo(), down.next_order(kAbove, &receiver)}) {
    const Message heard = line.carry(sent);
    if (heard.kind != Message::Kind::unknown && kBelow.hear(&sender, 0, heard)) up.heard(heard);
  }
  const Message receipt = up.owed(kBelow, &sender);
  if (now < up.deadline(receipt)) return;
  up.sent(receipt, now);
  const Message heard = line.carry(receipt);
  if (heard.kind != Message::Kind::unknown && kAbove.hear(&receiver, number, heard)) down.heard(heard);
}

TEST_CASE("an order that is repeated after another has taken its place changes nothing") {
  Box<true> box;
  REQUIRE(box.order(1, 100, 10));
  REQUIRE(box.order(2, kAtOnce, 20));
  box.advance(99);
  CHECK(box.value.value == 20);
  box.advance(100);
  CHECK(box.value.value == 10);
  CHECK(box.orders.count() == 1);
  REQUIRE(box.order(2, kAtOnce, 20));
  box.advance(200);
  CHECK(box.value.value == 10);
}

TEST_CASE("orders for a time to come leave room for one that is for now") {
  Box<true> box;
  for (std::uint8_t n = 1; n <= kMostAhead; ++n) REQUIRE(box.order(n, 1000 * n, n));
  for (std::uint8_t n = 10; n < 40; ++n) {
    REQUIRE(box.order(n, kAtOnce, n));
    box.advance(n / 2);
  }
  CHECK_FALSE(box.order(50, 9000, 50));
  box.advance(999);
  CHECK(box.value.value == 39);
  box.advance(9000);
  CHECK(box.value.value == kMostAhead);
}

TEST_CASE("a message that is cut short, or a value of another type, is not taken") {
  const std::uint8_t text[] = {2, 4, 'h', 'i'};
  const Message order{Message::Kind::order, {1U << 30, kKey, -5, {text + 2, 2}, {text, 4}}, {}};
  std::uint8_t bytes[52];
  const auto size = static_cast<std::uint32_t>(write_message(order, bytes, sizeof bytes));
  CHECK(read_message({bytes, size}).order.at == -5);
  for (std::uint32_t cut = 0; cut < size - sizeof text; ++cut)
    CHECK(read_message({bytes, cut}).kind == Message::Kind::unknown);
  Box<true> box;
  CHECK_FALSE(box.orders.hear(box, 0, {Message::Kind::order, {1, kKey, kAtOnce, {}, {text, 4}}, {}}));
  CHECK(box.orders.count() == 0);
}

TEST_CASE(
    "over lossy lines every device behind a relay takes each order and is counted once, and then all fall silent") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Line line{std::mt19937(seed)};
    Box<false> root;
    Box<false> relay;
    Box<true> devices[3];
    std::vector<Ordering> down{Ordering(0), Ordering(1), Ordering(2), Ordering(0)};
    std::vector<Confirming> up(4, Confirming(0, 1));
    for (Time now = 0; now < 3000; ++now) {
      if (now == 0 || now == 1000) REQUIRE(root.order(1 + now, now == 0 ? 5000 : kAtOnce, now == 0 ? 7 : 8));
      if (now < 2000 && line.dice() % 100 == 0) down[line.dice() % 4].greeted();
      exchange(root, down[3], 0, relay, up[3], line, now);
      for (std::uint32_t n = 0; n < 3; ++n) {
        devices[n].advance(now);
        exchange(relay, down[n], n, devices[n], up[n], line, now);
      }
    }
    REQUIRE(root.orders.count() == 2);
    for (std::uint32_t n = 0; n < 2; ++n) CHECK(root.orders.standing(n).tally.devices == 3);
    CHECK(root.orders.standing(0).tally.last == 5000);
    CHECK(up[3].owed(control_info<Box<false>>(nullptr, 0), &relay).kind == Message::Kind::unknown);
    for (Box<true>& device : devices) {
      CHECK(device.value.value == 8);
      device.advance(5000);
      CHECK(device.value.value == 7);
    }
  }
}

}  // namespace
}  // namespace eplc::core::control
