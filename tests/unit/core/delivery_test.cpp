#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <random>
#include <vector>

#include "runtime/core/delivery/intake.h"
#include "runtime/core/delivery/outbox.h"

namespace eplc::core::delivery {
namespace {

using Octets = std::vector<std::uint8_t>;

ByteView octets(const Octets& bytes) { return {bytes.data(), static_cast<std::uint32_t>(bytes.size())}; }

/// An outbox whose spool lies in flash, an intake, and the air between them.
struct Radio {
  explicit Radio(std::uint32_t spool_size, std::uint32_t reserve = 0) : flash(spool_size) {
    spool = {nullptr,
             spool_size,
             0,
             reserve,
             [](void* user, std::uint32_t at, const std::uint8_t* bytes, std::size_t size) {
               std::copy_n(bytes, size, &static_cast<Radio*>(user)->flash.at(at));
             },
             [](void* user, std::uint32_t at, std::uint8_t* bytes, std::size_t size) {
               std::copy_n(&static_cast<Radio*>(user)->flash.at(at), size, bytes);
             },
             [](void* user, const eplc_spool_marks* marks) { static_cast<Radio*>(user)->spool.marks = *marks; },
             this};
    reset_sender();
    reset_receiver();
  }

  void reset_sender() { outbox.start(spool, {10, 1000}); }
  void reset_receiver() { intake.start(buffer, sizeof buffer, intake.position()); }

  Octets take(std::size_t capacity) {
    Octets packet(capacity);
    packet.resize(outbox.take(now, packet.data(), capacity));
    return packet;
  }

  Octets deliver(const Octets& packet) {
    intake.hear(octets(packet), [&](ByteView frame) { frames.emplace_back(frame.begin(), frame.end()); });
    Octets reply(kLongestHead);
    reply.resize(intake.reply(reply.data()));
    return reply;
  }

  void settle(std::size_t capacity = 244) {
    for (int turn = 0; turn < 10'000 && outbox.depth() > 0; ++turn, ++now)
      outbox.hear(now, octets(deliver(take(capacity))));
  }

  Octets flash;
  eplc_spool spool{};
  Outbox outbox;
  Intake intake;
  std::uint8_t buffer[246] = {};
  std::vector<Octets> frames;
  Time now = 0;
};

TEST_CASE("a lost acknowledgement neither loses nor repeats a frame") {
  Radio radio(64);
  for (std::uint8_t value = 1; value <= 5; ++value) {
    radio.outbox.put(octets({value}), false, false);
    if (value == 3) {
      CHECK_FALSE(radio.deliver(radio.take(20)).empty());
      radio.outbox.reconnect();
    }
    radio.settle();
  }
  CHECK(radio.frames == std::vector<Octets>{{1}, {2}, {3}, {4}, {5}});
}

TEST_CASE("a link that shrinks cuts no frame that already waits") {
  Radio radio(1024);
  const std::vector<Octets> sent{Octets(244, 1), Octets(244, 2), Octets(100, 3)};
  for (const Octets& frame : sent) radio.outbox.put(octets(frame), false, false);
  for (int turn = 0; turn < 3; ++turn) radio.outbox.hear(0, octets(radio.deliver(radio.take(244))));
  CHECK(radio.frames.empty());
  radio.settle(20);
  CHECK(radio.frames == sent);
}

TEST_CASE("a spool for two frames drops two readings and keeps the alarm") {
  Radio radio(4, 2);
  for (const std::uint8_t reading : {1, 2, 3}) radio.outbox.put(octets({reading}), false, true);
  CHECK(radio.outbox.needs_restart_point());
  CHECK(radio.outbox.put(octets({9}), true, true));
  radio.settle();
  CHECK(radio.frames == std::vector<Octets>{{1}, {9}});
  CHECK(radio.outbox.dropped() == 2);
}

TEST_CASE("after a drop, frames wait for a restart point") {
  Radio radio(4);
  CHECK_FALSE(radio.outbox.put(octets(Octets(9)), false, true));
  CHECK_FALSE(radio.outbox.put(octets({1}), false, false));
  CHECK(radio.outbox.put(octets({2}), false, true));
}

TEST_CASE("a sender that has forgotten everything is not taken for a repeat") {
  Radio radio(64);
  for (std::uint8_t boot = 1; boot <= 3; ++boot) {
    radio.spool.marks = {};
    radio.reset_sender();
    radio.outbox.put(octets({boot}), false, true);
    radio.settle();
  }
  CHECK(radio.frames == std::vector<Octets>{{1}, {2}, {3}});
}

TEST_CASE("frames arrive once and in order through loss, repeats, reordering and resets") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 dice(seed);
    const auto chance = [&](unsigned percent) { return dice() % 100 < percent; };
    const auto carry = [&](std::deque<Octets>& air, const Octets& packet) {
      for (int copies = chance(10) ? 2 : 1; copies > 0 && !packet.empty(); --copies) {
        if (!chance(20)) air.insert(air.end() - (chance(10) && !air.empty() ? 1 : 0), packet);
      }
    };
    Radio radio(2000);
    std::deque<Octets> up;
    std::deque<Octets> down;
    std::vector<Octets> sent;
    for (; radio.now < 20'000; ++radio.now) {
      if (radio.outbox.room() > 246) {
        sent.emplace_back(1 + (dice() % 244), static_cast<std::uint8_t>(dice()));
        REQUIRE(radio.outbox.put(octets(sent.back()), false, false));
      }
      carry(up, radio.take(20 + (dice() % 225)));
      for (; !up.empty() && chance(70); up.pop_front()) carry(down, radio.deliver(up.front()));
      for (; !down.empty() && chance(70); down.pop_front()) radio.outbox.hear(radio.now, octets(down.front()));
      if (dice() % 500 == 0) chance(50) ? radio.reset_sender() : radio.reset_receiver();
    }
    radio.settle();
    CHECK(radio.spool.marks.end > 2 * kNarrowMask);
    CHECK(radio.frames == sent);
  }
}

}  // namespace
}  // namespace eplc::core::delivery
