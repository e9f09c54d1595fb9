#include <doctest/doctest.h>

#include <algorithm>

#include "runtime/core/link/frame.h"
#include "runtime/host/adaptive/profiler.h"
#include "runtime/host/bulk/codec.h"
#include "tests/unit/bulk/link_ends.h"

namespace eplc::test {
namespace {

using core::link::Phase;
using Lines = std::vector<std::string>;

/// Each is an event of its own. Gives what the receiver should see.
Lines send_events(Sending& sender, int first, int count, std::uint32_t channel = 0) {
  Lines expected;
  for (int i = first; i < first + count; ++i) {
    const std::string name = "room " + std::to_string(i % 7);
    Reading row{static_cast<std::int16_t>(i % 50), i / 8.0, host::bulk::view_of(name.data(), name.size())};
    if (i % 1000 == 999) row = {};
    sender.uplink.begin_step(Phase::event);
    sender.uplink.row(sender.env.now = i / 3, channel, core::Change::insert, row);
    expected.insert(expected.end(), {describe(i / 3, channel, "+", row), "end"});
  }
  return expected;
}

Lines received(const std::vector<Frame>& frames, std::uint32_t channels = 1) {
  Receiving receiver(channels);
  for (const Frame& frame : frames) REQUIRE(receiver.take(frame) == EPLC_OK);
  return receiver.seen;
}

void advise(Sending& sender, const host::adaptive::Profile& profile) {
  sender.uplink.advise(reinterpret_cast<const std::uint8_t*>(&profile), sizeof profile);
}

TEST_CASE("rows cross a link of columns under every codec, which may change from block to block") {
  Sending sender;
  Lines expected;
  int first = 0;
  for (const host::bulk::Codec* codec : host::bulk::standard_codecs()) {
    REQUIRE(sender.uplink.choose_codec(codec->name));
    const Lines more = send_events(sender, std::exchange(first, first + 1500), 1500);
    expected.insert(expected.end(), more.begin(), more.end());
    sender.uplink.flush(sender.env.now, sender.env.now);
  }
  CHECK(!sender.uplink.choose_codec("zstd"));
  sender.uplink.finish(sender.env.now);
  expected.emplace_back("finish");
  CHECK(received(sender.frames) == expected);
}

TEST_CASE("steps keep their channels, ends and order, also when one is larger than a batch and than a frame") {
  Sending sender(2);
  REQUIRE(sender.uplink.limit_frames(500));
  Lines expected = send_events(sender, 0, 10, 1);
  sender.uplink.begin_step(Phase::timers);
  for (int i = 0; i < 20000; ++i) {
    const Reading row{static_cast<std::int16_t>(i), {}, {}};
    sender.uplink.row(100, i % 2, i % 3 == 0 ? core::Change::remove : core::Change::insert, row);
    expected.push_back(describe(100, i % 2, i % 3 == 0 ? "-" : "+", row));
  }
  sender.uplink.end(100, 0, core::End::forced);
  sender.uplink.begin_draining(100);
  expected.insert(expected.end(), {"100 0 delivery 1", "end", "drain"});
  CHECK(received(sender.frames, 2) == expected);
  CHECK(std::ranges::max(sender.frames, {}, &Frame::size).size() == 500);
}

TEST_CASE("a damaged, cut, repeated or foreign frame is refused and changes nothing") {
  Sending sender;
  const Lines expected = send_events(sender, 0, 3000);
  sender.uplink.restart();
  Receiving receiver;
  Receiving stranger(1, kLinkId + 1);
  core::link::Greeting greeting;
  CHECK(core::link::peek_greeting(sender.frames[0].data(), sender.frames[0].size(), greeting));
  CHECK(greeting.plan == kLinkId);
  for (const Frame& frame : sender.frames) {
    for (std::size_t at = 0; at < frame.size(); at += 1 + (at / 8)) {
      Frame damaged = frame;
      damaged[at] ^= 1 << at % 8;
      CHECK(receiver.take(damaged) == EPLC_CORRUPT);
      CHECK(receiver.take({frame.begin(), frame.begin() + at}) == EPLC_CORRUPT);
    }
    CHECK(stranger.take(frame) == EPLC_CORRUPT);
    CHECK(receiver.take(frame) == EPLC_OK);
    CHECK(receiver.take(frame) == EPLC_OUT_OF_SEQUENCE);
  }
  CHECK(receiver.seen == expected);
}

TEST_CASE("a frame that is lost for good costs its block, whose rows are counted") {
  Sending sender;
  sender.uplink.restart();
  send_events(sender, 0, 3000);
  sender.uplink.restart();
  sender.frames.pop_back();
  const Lines expected = send_events(sender, 3000, 10);
  sender.uplink.restart();
  Receiving receiver;
  for (const Frame& frame : sender.frames) CHECK(receiver.take(frame) == EPLC_OK);
  CHECK(receiver.seen == expected);
  CHECK(receiver.env.stats.lost[EPLC_LOSS_LINK_FULL] == 3000);
}

TEST_CASE("a sender that begins afresh rejoins, and its rows from before the clock are counted as late") {
  Receiving receiver(2, kLinkId, 5);
  const auto run = [&](core::Time start, int first, int count) {
    Sending sender(2, {60000, false, "adaptive", 12e6}, start);
    const Lines sent = send_events(sender, first, count);
    sender.uplink.restart();
    receiver.seen.clear();
    for (const Frame& frame : sender.frames) CHECK(receiver.take(frame) == EPLC_OK);
    return sent;
  };
  for (const auto& [start, first] : {std::pair(0, 0), std::pair(0, 3000), std::pair(2000, 6000)}) {
    const Lines sent = run(start, first, 3000);
    CHECK(receiver.seen == sent);
  }
  run(1, 0, 10);
  CHECK(std::ranges::count(receiver.seen, "end") == std::ssize(receiver.seen));
  CHECK(receiver.env.stats.lost[EPLC_LOSS_LATE] == 10);
  CHECK(receiver.env.stats.lost[EPLC_LOSS_LINK_FULL] == 0);
}

template <class From, class To>
void hand_over(core::Env& env, From& from, To& to) {
  std::vector<std::uint8_t> bytes(1 << 20);
  core::Archive saving = core::Archive::saving(env, bytes.data(), bytes.size());
  saving(from);
  core::Archive loading = core::Archive::loading(env, bytes.data(), saving.position());
  loading(to);
  REQUIRE(loading.ok());
}

TEST_CASE("from a checkpoint, a sender writes the very same frames and a receiver goes on in mid-block") {
  Sending original;
  original.uplink.restart();
  advise(original, {1e6, 2, 30, 5e6});
  Lines expected = send_events(original, 0, 10000);
  Sending restored;
  hand_over(original.env, original.uplink, restored.uplink);
  restored.frames = original.frames;
  for (Sending* sender : {&original, &restored}) {
    const Lines more = send_events(*sender, 10000, 10000);
    if (sender == &original) expected.insert(expected.end(), more.begin(), more.end());
    sender->uplink.restart();
  }
  CHECK(restored.frames == original.frames);
  Receiving first;
  Receiving second;
  first.take(original.frames[0]);
  first.take(original.frames[1]);
  hand_over(first.env, first.inbox, second.inbox);
  for (std::size_t i = 2; i < original.frames.size(); ++i) second.take(original.frames[i]);
  CHECK(second.seen == expected);
}

TEST_CASE("a filter is asked once for each entry, and keeps the rows that it would keep one by one") {
  Sending sender;
  Lines expected = send_events(sender, 0, 2000);
  sender.uplink.restart();
  Receiving receiver;
  int asked = 0;
  receiver.keep_name = [&](core::String name) { return ++asked, !name.present || name.value[5] == '3'; };
  for (const Frame& frame : sender.frames) receiver.take(frame);
  const auto is_rejected = [](const std::string& line) { return !line.ends_with("room 3") && !line.ends_with("null"); };
  std::erase_if(expected, is_rejected);
  std::erase(receiver.seen, "end");
  CHECK(receiver.seen == expected);
  CHECK(asked < 40);
}

TEST_CASE("batches follow the forecast: none on an idle link, smaller ones under a tight limit") {
  const auto rows_of_a_block = [](float rows_per_s, core::Time period, bool may_hurry) {
    Sending sender(1, {period, false, "adaptive", 125e6, 1, may_hurry});
    advise(sender, {125e6, 1, 10, rows_per_s});
    send_events(sender, 0, 1);
    sender.uplink.flush(0, 0);
    sender.frames.clear();
    int rows = 0;
    for (; sender.frames.empty(); ++rows) {
      sender.uplink.begin_step(Phase::event);
      sender.uplink.row(0, 0, core::Change::insert, Reading{});
      sender.uplink.flush_if_due(0);
    }
    return rows;
  };
  CHECK(rows_of_a_block(100, 1000, true) == 1);
  CHECK(rows_of_a_block(1e5, 1000, false) > 8000);
  CHECK(rows_of_a_block(1e5, 1000, true) > 8000);
  CHECK(rows_of_a_block(1e5, 10, true) == doctest::Approx(1000).epsilon(0.1));
}

}  // namespace
}  // namespace eplc::test
