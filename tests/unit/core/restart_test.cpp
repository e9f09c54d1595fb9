// What a link does about frames that never come.
#include <doctest/doctest.h>

#include <algorithm>

#include "tests/unit/core/link_ends.h"

namespace eplc::core::link::test {
namespace {

template <class From>
void send_readings(From& source, int count, Time start = 0) {
  std::mt19937 random(count);
  for (int i = 1; i <= count; ++i) source.event(start + (10 * i), {{{}, {}, random() % 1000, i}});
  source.sender.finish(start + (10 * count));
}

bool is_restart(const Frame& frame) { return is_restart_point(frame.data(), frame.size()); }

bool is_part_of(const Log& part, const Log& whole) {
  auto next = whole.begin();
  return std::all_of(part.begin(), part.end(), [&](const std::string& row) {
    next = std::find(next, whole.end(), row);
    if (next == whole.end()) return false;
    ++next;
    return true;
  });
}

TEST_CASE_TEMPLATE("a lost frame spoils its span at most, and every row is either right or counted", Ends, Plain, Light,
                   Strong) {
  for (const std::size_t frame_bytes : {11, 51}) {
    const Terms terms = resuming<Ends>(frame_bytes == 11 ? 40 : 8);
    SourceOf<Ends> source({kNever}, terms);
    source.sender.limit_frames(frame_bytes);
    send_readings(source, 600);
    const std::size_t count = source.frames.size();
    for (std::size_t lost = 0; lost + 3 < count; lost += 1 + (count / (Ends::kCodec == Codec::strong ? 3 : 40))) {
      CAPTURE(lost);
      Sink<1, Ends> sink(terms);
      std::size_t refused = 0;
      for (std::size_t i = 0; i < count; ++i) refused += i != lost && sink.receive(source.frames[i]) != EPLC_OK;
      CHECK(refused <= terms.restart_frames + 1);
      CHECK(is_part_of(sink.got, source.sent));
      CHECK(sink.got.size() + sink.env.stats.lost[EPLC_LOSS_LINK_FULL] == source.sent.size());
      CHECK(sink.got.size() > source.sent.size() / 2);
      CHECK(sink.inbox.ended());
    }
  }
}

TEST_CASE_TEMPLATE("frames that are dropped, repeated and swapped never give a wrong row", Ends, Plain, Light) {
  const Terms terms = resuming<Ends>(6);
  SourceOf<Ends> source({kNever}, terms);
  source.sender.limit_frames(24);
  send_readings(source, 1500);
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    Sink<1, Ends> sink(terms);
    for (std::size_t i = 0; i < source.frames.size(); i += random() % 50 == 0 ? 1 + (random() % 70) : 1) {
      if (random() % 30 == 0) sink.receive(source.frames[random() % std::min(i + 3, source.frames.size())]);
      sink.receive(source.frames[i]);
    }
    CHECK(is_part_of(sink.got, source.sent));
    CHECK(sink.got.size() > source.sent.size() / 10);
  }
}

TEST_CASE("a plain frame is read whatever was lost before it") {
  const Terms terms = resuming<Plain>(1000);
  SourceOf<Plain> source({1}, terms);
  send_readings(source, 30);
  Sink<1, Plain> sink(terms);
  for (std::size_t i = 0; i < source.frames.size(); i += 2) CHECK(sink.receive(source.frames[i]) == EPLC_OK);
  CHECK(sink.got.size() == 15);
}

TEST_CASE("a link that removes rows does not go on after a gap") {
  Source source({10});
  source.event(10);
  source.event(30);
  source.sender.restart();
  source.event(50);
  source.sender.finish(50);
  Sink sink;
  REQUIRE(sink.receive(source.frames[0]) == EPLC_OK);
  for (std::size_t i = 2; i < source.frames.size(); ++i) CHECK(sink.receive(source.frames[i]) == EPLC_OUT_OF_SEQUENCE);
  CHECK(sink.got.size() == 1);
}

TEST_CASE("a restart point comes on request, and tells a receiver the start even in 11 bytes") {
  constexpr Time kStart = 1'800'000'000'000;
  for (const std::size_t frame_bytes : {11, 244}) {
    const Terms terms = resuming<Light>(64);
    Source source({kNever}, terms, kStart);
    source.sender.limit_frames(frame_bytes);
    source.event(kStart);
    source.sender.restart();
    const std::size_t first = source.frames.size();
    send_readings(source, 5, kStart);
    Greeting greeting;
    REQUIRE(peek_greeting(source.frames[first].data(), source.frames[first].size(), greeting));
    CHECK(greeting.plan == (frame_bytes == 11 ? 0 : static_cast<std::uint32_t>(terms.plan)));
    Sink sink(terms, greeting.start);
    for (std::size_t i = first; i < source.frames.size(); ++i) CHECK(sink.receive(source.frames[i]) == EPLC_OK);
    CHECK(sink.got == Log(source.sent.begin() + 1, source.sent.end()));
  }
}

TEST_CASE("restart points come at the stated distance, and frames stay full") {
  Source source({kNever}, resuming<Light>(10));
  send_readings(source, 20000);
  const auto restarts = static_cast<std::size_t>(std::count_if(source.frames.begin(), source.frames.end(), is_restart));
  CHECK(restarts >= source.frames.size() / 11);
  CHECK(restarts <= (source.frames.size() / 10) + 2);
  CHECK(source.bytes() > 230 * (source.frames.size() - 2));
}

TEST_CASE("a receiver that lets senders rejoin takes one that has begun afresh, but not a repetition") {
  Terms terms = resuming<Light>(64);
  terms.rejoins = true;
  Source before({kNever}, terms, 1000);
  before.event(1010);
  before.sender.flush(1010, 1010);
  Source after({kNever}, terms, 5000);
  send_readings(after, 3, 5000);
  Sink sink(terms);
  sink.receive_all(before);
  CHECK(sink.receive(before.frames[0]) == EPLC_OUT_OF_SEQUENCE);
  sink.receive_all(after);
  CHECK(sink.got.size() == 4);
}

TEST_CASE("an urgent row takes what waits with it, at once") {
  Source source({60000});
  source.event(10);
  CHECK(source.frames.empty());
  source.sender.begin_step(Phase::event);
  source.sender.hurry(20);
  source.row(20, 1, {});
  source.sender.flush_if_due(20);
  CHECK(source.urgent == std::vector<std::size_t>{0});
  Sink sink;
  sink.receive_all(source);
  CHECK(sink.got == source.sent);
  source.event(30);
  source.sender.finish(30);
  CHECK(source.urgent.size() == 1);
}

TEST_CASE("a check of two bytes notices every wrong bit of a small frame") {
  Frame frame(255);
  const std::uint32_t right = crc32c(0, frame.data(), frame.size());
  for (std::size_t bit = 0; bit < 8 * frame.size(); ++bit) {
    frame[bit / 8] = 1U << bit % 8;
    REQUIRE(((crc32c(0, frame.data(), frame.size()) ^ right) & 0xFFFF) != 0);
    frame[bit / 8] = 0;
  }
}

}  // namespace
}  // namespace eplc::core::link::test
