#include <doctest/doctest.h>

#include <memory>

#include "runtime/core/link/slip.h"
#include "tests/unit/core/link_ends.h"

namespace eplc::core::link::test {
namespace {

template <class State>
void move_state(Env& env, State& from, State& to) {
  std::vector<std::uint8_t> bytes(1 << 22);
  Archive saving = Archive::saving(env, bytes.data(), bytes.size());
  saving(from);
  Archive loading = Archive::loading(env, bytes.data(), saving.position());
  loading(to);
  REQUIRE(loading.ok());
}

template <class Make>
double bits_per_row(Make make) {
  constexpr int kRows = 12000;
  Source source({kNever}, {1, 0, 1, false});
  for (int i = 0; i < kRows; ++i) source.event(20 * i, make(20 * i));
  source.sender.finish(20 * kRows);
  return 8.0 * static_cast<double>(source.bytes()) / kRows;
}

TEST_CASE("the checksum is CRC-32C") {
  CHECK(crc32c(0, reinterpret_cast<const std::uint8_t*>("123456789"), 9) == 0xE3069283);
}

TEST_CASE_TEMPLATE("records cross a link exactly, whatever size of frame it allows from moment to moment", Ends, Plain,
                   Light, Strong) {
  for (unsigned seed = 0; seed < (Ends::kCodec == Codec::strong ? 4 : 12); ++seed) {
    CAPTURE(seed);
    Terms terms = resuming<Ends>(seed % 4 == 3 ? 9 : 500);
    terms.check_bytes = Ends::kCodec == Codec::plain && seed == 1 ? 0 : 1 << seed % 3;
    SourceOf<Ends> source({seed % 3 * 5000L, seed % 2 == 0}, terms);
    Traffic traffic(seed);
    std::size_t limit = 244;
    for (int step = 0; step < 600; ++step) {
      if (traffic.below(20) == 0)
        REQUIRE(source.sender.limit_frames(limit = kSmallestFrame + traffic.below(seed % 4 * 79 + 2)));
      const std::size_t before = source.frames.size();
      traffic.step(source);
      for (std::size_t i = before; i < source.frames.size(); ++i) REQUIRE(source.frames[i].size() <= limit);
    }
    traffic.finish(source);
    Sink<1, Ends> sink(terms);
    sink.receive_all(source);
    CHECK(sink.got == source.sent);
    CHECK(sink.inbox.ended());
  }
}

TEST_CASE("a reader's fixed buffer is enough for its largest step, and refuses a larger one") {
  constexpr std::uint32_t kLargestStep = 640;
  const std::string long_text(2000, 'x');
  const auto statuses = [&](std::uint32_t from, std::uint32_t to) {
    Source source;
    Row row;
    for (std::uint32_t size = from; size <= to; ++size)
      source.event(size, (row.name = Text{long_text.data(), size}, row));
    source.sender.finish(to);
    Frame buffer(FrameReader::buffer_bytes(244, kLargestStep));
    Sink sink;
    sink.inbox.senders().use(buffer.data(), buffer.size());
    for (const Frame& frame : source.frames) {
      if (const eplc_status status = sink.receive(frame)) return status;
    }
    CHECK(sink.got == source.sent);
    return EPLC_OK;
  };
  CHECK(statuses(0, 620) == EPLC_OK);
  CHECK(statuses(2000, 2000) == EPLC_NO_ROOM);
}

TEST_CASE("a damaged, cut, repeated or early frame is refused, and the right one may still follow") {
  Source source;
  send_traffic(source, 1, 260);
  REQUIRE(source.frames.size() > 70);
  Sink sink;
  for (std::size_t i = 0; i < source.frames.size(); ++i) {
    const Frame& frame = source.frames[i];
    const std::size_t rows = sink.got.size();
    for (std::size_t at = 0; at < frame.size(); ++at) {
      Frame damaged = frame;
      damaged[at] ^= 1U << (at + i) % 8;
      REQUIRE(sink.receive(damaged) != EPLC_OK);
      REQUIRE(sink.receive({frame.data(), frame.data() + at}) != EPLC_OK);
    }
    for (std::size_t other = 0; other < source.frames.size(); ++other) {
      if (other != i) REQUIRE(sink.receive(source.frames[other]) != EPLC_OK);
    }
    if (i > 0) CHECK(sink.receive(source.frames[i - 1]) == EPLC_OUT_OF_SEQUENCE);
    REQUIRE(sink.got.size() == rows);
    REQUIRE(sink.receive(frame) == EPLC_OK);
  }
  CHECK(sink.got == source.sent);
  CHECK(sink.env.stats.lost[EPLC_LOSS_BAD_FRAME] > 0);
}

TEST_CASE("frames of another plan, link or start give no rows") {
  Source source;
  send_traffic(source, 2, 20);
  const auto refuses = [&](Terms terms, Time start) {
    Sink sink(terms, start);
    for (const Frame& frame : source.frames) CHECK(sink.receive(frame) != EPLC_OK);
    CHECK(sink.got.empty());
  };
  refuses({kTerms.plan ^ 1ULL << 60, 0, 3, true}, 0);
  refuses({kTerms.plan, 1, 3, true}, 0);
  refuses(kTerms, -5);
}

TEST_CASE("nonsense under a right checksum ends in a refusal") {
  Source source;
  send_traffic(source, 3, 100);
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    Sink sink;
    Chain chain;
    chain.start(kTerms);
    eplc_status status = EPLC_OK;
    for (std::size_t i = 0; i < source.frames.size() && status == EPLC_OK; ++i) {
      Frame frame = source.frames[i];
      const std::size_t size = frame.size() - kTerms.check_bytes;
      if (i > 0) frame[1 + (random() % (size - 1))] = random();
      const std::uint32_t checksum = chain.checksum_of(frame.data(), size);
      store<std::uint16_t>(&frame[size], checksum);
      chain.pass(frame[0], checksum);
      status = sink.receive(frame);
    }
    CHECK((status != EPLC_OK || sink.inbox.ended()));
  }
}

TEST_CASE_TEMPLATE("both ends go on from saved state", Ends, Plain, Light, Strong) {
  constexpr int kRounds = Ends::kCodec == Codec::strong ? 4 : 100;
  const Terms terms = resuming<Ends>(40);
  auto source = std::make_unique<SourceOf<Ends>>(Batching{1000}, terms);
  auto sink = std::make_unique<Sink<1, Ends>>(terms);
  Traffic traffic(4);
  Log sent;
  Log got;
  for (int round = 0; round < kRounds; ++round) {
    for (int step = 0; step < 500 / kRounds; ++step) traffic.step(*source);
    if (round == kRounds - 1) traffic.finish(*source);
    for (const Frame& frame : source->frames) {
      REQUIRE(sink->receive(frame) == EPLC_OK);
      got.insert(got.end(), sink->got.begin(), sink->got.end());
      sink->got.clear();
      if (Ends::kCodec == Codec::strong && &frame != &source->frames.back()) continue;
      auto next = std::make_unique<Sink<1, Ends>>(terms);
      move_state(next->env, *sink, *next);
      sink = std::move(next);
    }
    sent.insert(sent.end(), source->sent.begin(), source->sent.end());
    auto next = std::make_unique<SourceOf<Ends>>(Batching{1000}, terms);
    move_state(sink->env, *source, *next);
    source = std::move(next);
  }
  CHECK(got == sent);
}

TEST_CASE("what can be predicted is cheap, and noise costs little more than its raw bits") {
  std::mt19937_64 random(5);
  const auto noise = [&](int range) { return static_cast<std::int16_t>(random() % range); };
  CHECK(bits_per_row([](Time time) { return Row{{true, 1, 2, time / 20, time, 0.5F, -0.0}}; }) < 1.3);
  CHECK(bits_per_row([&](Time) {
          return Row{{{},
                      {},
                      noise(65536),
                      random(),
                      random(),
                      bits_as<float>(static_cast<int>(random())),
                      bits_as<double>(random())}};
        }) < 208 * 1.08);
  const double alone = bits_per_row([&](Time) { return Row{{{}, {}, noise(1000), noise(1000)}}; });
  const double together = bits_per_row([&](Time) {
    const std::int16_t value = noise(1000);
    return Row{{{}, {}, value, value + noise(4)}};
  });
  CHECK(together < alone - 4);
}

TEST_CASE("a record waits one period at most, and a jump of the clock costs one frame") {
  Source quiet({1000, false});
  CHECK(quiet.sender.deadline() == kNever);
  quiet.event(100);
  quiet.event(1099);
  CHECK(quiet.sender.deadline() == 1100);
  CHECK(quiet.frames.empty());
  quiet.event(5000);
  Sink sink;
  sink.receive_all(quiet);
  CHECK(sink.got.size() == 2);
  CHECK(sink.env.now == 1100);
  CHECK(quiet.sender.deadline() == 6000);

  Source beating({1000, true});
  CHECK(beating.sender.deadline() == 1000);
  beating.sender.flush_if_due(1'000'000'000);
  CHECK(beating.frames.size() == 1);
  CHECK(beating.sender.deadline() == 1'000'001'000);
}

TEST_CASE("links merge by time, phase and order, and wait for one that is behind") {
  Source first({1000}, kTerms);
  Terms other = kTerms;
  other.link = 1;
  Source second({1000}, other);
  first.event(10);
  first.sender.begin_step(Phase::timers);
  first.row(20, 1, {});
  first.row(20, 2, {});
  first.event(20, {}, 1);
  first.sender.begin_draining(20);
  first.sender.finish(30);
  second.sender.begin_step(Phase::timers);
  second.row(20, 0, {});
  second.event(20, {}, 0);
  second.event(20, {}, 2);
  second.sender.begin_draining(20);
  second.sender.finish(20);
  Sink<2> sink;
  sink.receive_all(first, 0);
  CHECK(sink.calls.empty());
  CHECK(sink.inbox.awaits(1));
  sink.receive_all(second, 1);
  std::string calls;
  for (const std::string& call : sink.calls) calls += call == "cascade" ? "; " : call + " ";
  CHECK(calls ==
        "event 10 take 0/0 ; timers 20 take 1/0 ; timers 20 take 0/1 take 0/2 ; "
        "event 20 take 1/0 ; event 20 take 0/0 ; event 20 take 1/0 ; drain end ");
}

TEST_CASE("SLIP carries every byte") {
  Frame frame(256);
  Frame stream;
  Frame decoded;
  for (std::size_t i = 0; i < frame.size(); ++i)
    slip::encode(frame[i] = i, [&](std::uint8_t byte) { stream.push_back(byte); });
  slip::Decoder decoder;
  for (const std::uint8_t byte : stream)
    CHECK_FALSE(decoder.decode(byte, [&](std::uint8_t plain) { decoded.push_back(plain); }));
  CHECK(decoder.decode(slip::kEnd, [](std::uint8_t) {}));
  CHECK(decoded == frame);
}

}  // namespace
}  // namespace eplc::core::link::test
