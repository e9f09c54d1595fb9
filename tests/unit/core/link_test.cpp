#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <deque>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "runtime/core/archive.h"
#include "runtime/core/link/inbox.h"
#include "runtime/core/link/sender.h"
#include "runtime/core/link/slip.h"

namespace eplc::core::link {
namespace {

using Frame = std::vector<std::uint8_t>;
using Log = std::vector<std::string>;

template <class T>
using Plain = T;

template <template <class> class As>
struct Everything {
  As<Boolean> flag;
  As<Byte> tiny;
  As<Short> small;
  As<Int> medium;
  As<Long> large;
  As<Float> single;
  As<Double> precise;
  As<String> name;
  As<List<Int>> numbers;
  As<List<String>> names;
  template <class F, class... R>
  static void fields(F&& f, R&... r) {
    (f(r.flag...), f(r.tiny...), f(r.small...), f(r.medium...), f(r.large...), f(r.single...), f(r.precise...));
    (f(r.name...), f(r.numbers...), f(r.names...));
  }
};
using Row = Everything<Plain>;

/// Exact to the bit, unlike `identical`, to which all NaNs are one.
template <class T>
std::string show(T value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return std::to_string(bits);
}
std::string show(Text value) { return "'" + std::string(value.begin(), value.end()) + "'"; }
template <class T>
std::string show(View<Nullable<T>> list);
template <class T>
std::string show(Nullable<T> field) {
  return field.present ? show(field.value) : "null";
}
template <class T>
std::string show(View<Nullable<T>> list) {
  std::string text = "[";
  for (const auto& element : list) text += show(element) + ",";
  return text + "]";
}
std::string describe(Time time, std::uint32_t channel, Change change, const Row& row) {
  std::string text = std::to_string(time) + (change == Change::insert ? " +" : " -") + std::to_string(channel);
  Row::fields([&](const auto& field) { text += " " + show(field); }, row);
  return text;
}
std::string describe(Time time, std::uint32_t channel, End end) {
  return std::to_string(time) + " end " + std::to_string(channel) + " " + std::to_string(static_cast<int>(end));
}

template <class Field>
using Light = Column<Field>;

constexpr Terms kTerms{0x1234'5678'9ABC'DEF0, 0, 3, true, Codec::light, 2, false, false, 0};

/// A sending node. It notes in `sent` what a receiver should note.
struct Source {
  explicit Source(Batching batching = {1000}, Terms terms = kTerms, Time start = 0) {
    const auto keep = [](void* user, const std::uint8_t* frame, std::size_t size) {
      static_cast<Source*>(user)->frames.emplace_back(frame, frame + size);
    };
    sender.start(terms, batching, start, {keep, this});
  }

  void row(Time time, std::uint32_t channel, const Row& value, Change change = Change::insert) {
    sender.row(time, channel, channels[channel], change, value);
    sent.push_back(describe(time, channel, change, value));
  }

  void event(Time time, const Row& value = {}, std::uint32_t order = 0) {
    sender.set_order(order);
    sender.begin_step(Phase::event);
    row(time, 0, value);
    sender.flush_if_due(time);
  }

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const Frame& frame : frames) total += frame.size();
    return total;
  }

  template <class A>
  void archive(A& a) {
    a(sender, channels);
  }

  Sender<244> sender;
  Channel<Everything<Light>> channels[3];
  std::vector<Frame> frames;
  Log sent;
};

/// A receiving node, whose channel `c` ends at place `10 * c + 10`.
template <std::uint32_t Lanes = 1>
struct Sink {
  explicit Sink(Terms terms = kTerms, Time start = 0) {
    env.allocator = {[](void*, std::size_t size) { return std::malloc(size); },
                     [](void*, void* memory, std::size_t) { std::free(memory); }};
    env.now = start;
    for (std::uint32_t lane = 0; lane < Lanes; ++lane, ++terms.link) inbox.senders().connect(env, lane, {terms, lane});
  }
  ~Sink() {
    inbox.clear(env);
    dispose(env, channels);
    env.scratch.clear(env.allocator);
  }

  eplc_status receive(const Frame& frame, std::uint32_t lane = 0) {
    inbox.receive(*this, lane, frame.data(), frame.size());
    return env.take_status();
  }
  void receive_all(const Source& source, std::uint32_t lane = 0) {
    for (const Frame& frame : source.frames) REQUIRE(receive(frame, lane) == EPLC_OK);
  }

  void advance(Time time) { env.now = time; }
  void open_step(const Head& head) {
    calls.push_back((head.phase == Phase::timers ? "timers " : "event ") + std::to_string(env.now));
  }
  void run_cascade() { calls.emplace_back("cascade"); }
  static constexpr bool kSends = false;
  void begin_step() {}
  void close_round(const Head& /*head*/) {}
  void start_draining() { calls.emplace_back("drain"); }
  std::uint32_t place_of(std::uint32_t /*lane*/, std::uint32_t channel) const { return (10 * channel) + 10; }
  void end_input() { calls.emplace_back("end"); }
  void deliver(std::uint32_t lane, std::uint32_t channel) {
    calls.push_back("take " + std::to_string(lane) + "/" + std::to_string(channel));
    inbox.template take<Row>(
        env, channels[lane][channel], false,
        [&](Change change, const Row& row) { got.push_back(describe(env.now, channel, change, row)); },
        [&](End end) { got.push_back(describe(env.now, channel, end)); });
  }

  template <class A>
  void archive(A& a) {
    a(inbox, channels, env.now);
  }

  Env env;
  Inbox<Lanes, Lanes> inbox;
  Decoders<Channel<Everything<Light>>, 1> channels[Lanes][3];
  Log got;
  Log calls;
};

/// Rows whose columns go through spells of being constant, smooth, noisy, extreme and null.
class Traffic {
 public:
  explicit Traffic(unsigned seed) : random_(seed) {}

  void step(Source& source) {
    if (below(60) == 0) mood_ = random_();
    time_ += (mood_ & 1) != 0 ? 10 : static_cast<Time>(below(3) == 0 ? 0 : below(3000));
    source.sender.begin_step(Phase::event);
    for (std::uint64_t records = (mood_ & 2) != 0 ? 1 : below(4); records > 0; --records) record(source);
    source.sender.flush_if_due(time_);
  }

  void finish(Source& source) const { source.sender.finish(time_); }
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

 private:
  void record(Source& source) {
    const auto channel = static_cast<std::uint32_t>((mood_ & 4) != 0 ? 0 : below(3));
    if (below(10) > 0) return source.row(time_, channel, row(), below(9) == 0 ? Change::remove : Change::insert);
    const auto end = static_cast<End>(below(3));
    source.sender.end(time_, channel, end);
    source.sent.push_back(describe(time_, channel, end));
  }

  std::uint64_t number(unsigned column) {
    static constexpr std::uint64_t kExtremes[] = {0,      ~0ULL,      1ULL << 63,        ~0ULL >> 1,
                                                  0x8000, 0x80000000, 0x7FF8000000000001};
    const std::uint64_t choices[] = {7, static_cast<std::uint64_t>(time_), (time_ / 8) + below(5), random_(),
                                     kExtremes[below(7)]};
    return choices[(mood_ >> (8 + (4 * column)) & 15) % 5];
  }

  template <class T>
  Nullable<T> maybe(T value) {
    return {value, (mood_ & 8) != 0 || below(4) > 0};
  }

  Text text() {
    std::string& bytes = texts_.emplace_back(below(50) == 0 ? below(1500) : below(3) * 12, 'a');
    if (!bytes.empty()) bytes[below(2)] = static_cast<char>(below(4) * 0x40);
    return {bytes.data(), static_cast<std::uint32_t>(bytes.size())};
  }

  Row row() {
    numbers_.resize(below(4));
    names_.resize(below(3));
    for (Int& element : numbers_) element = maybe(static_cast<std::int32_t>(number(7)));
    for (String& element : names_) element = maybe(text());
    return {maybe((number(0) & 1) != 0),
            maybe(static_cast<std::int8_t>(number(1))),
            maybe(static_cast<std::int16_t>(number(2))),
            maybe(static_cast<std::int32_t>(number(3))),
            maybe(static_cast<std::int64_t>(number(4))),
            maybe(bits_as<float>(static_cast<std::uint32_t>(number(5)))),
            maybe(bits_as<double>(number(6))),
            maybe(text()),
            maybe(View<Int>{numbers_.data(), static_cast<std::uint32_t>(numbers_.size())}),
            maybe(View<String>{names_.data(), static_cast<std::uint32_t>(names_.size())})};
  }

  std::mt19937_64 random_;
  std::uint64_t mood_ = 0;
  Time time_ = 0;
  std::deque<std::string> texts_;
  std::vector<Int> numbers_;
  std::vector<String> names_;
};

void send_traffic(Source& source, unsigned seed, int steps) {
  Traffic traffic(seed);
  while (steps-- > 0) traffic.step(source);
  traffic.finish(source);
}

template <class State>
void move_state(Env& env, State& from, State& to) {
  std::vector<std::uint8_t> bytes(1 << 16);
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

TEST_CASE("records cross a link exactly, whatever size of frame it allows from moment to moment") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Source source({seed % 3 * 5000L, seed % 2 == 0});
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
    Sink sink;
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

TEST_CASE("both ends go on from saved state") {
  auto source = std::make_unique<Source>();
  auto sink = std::make_unique<Sink<>>();
  Traffic traffic(4);
  Log sent;
  Log got;
  for (int round = 0; round < 100; ++round) {
    for (int step = 0; step < 5; ++step) traffic.step(*source);
    if (round == 99) traffic.finish(*source);
    for (const Frame& frame : source->frames) {
      REQUIRE(sink->receive(frame) == EPLC_OK);
      got.insert(got.end(), sink->got.begin(), sink->got.end());
      auto next = std::make_unique<Sink<>>();
      move_state(next->env, *sink, *next);
      sink = std::move(next);
    }
    sent.insert(sent.end(), source->sent.begin(), source->sent.end());
    auto next = std::make_unique<Source>();
    move_state(sink->env, *source, *next);
    source = std::move(next);
  }
  CHECK(got == sent);
}

TEST_CASE("what can be predicted is cheap, and noise costs little more than its raw bits") {
  std::mt19937_64 random(5);
  const auto noise = [&](int range) { return static_cast<std::int16_t>(random() % range); };
  CHECK(bits_per_row([](Time time) { return Row{true, 1, 2, time / 20, time, 0.5F, -0.0}; }) < 1.3);
  CHECK(bits_per_row([&](Time) {
          return Row{{},
                     {},
                     noise(65536),
                     random(),
                     random(),
                     bits_as<float>(static_cast<int>(random())),
                     bits_as<double>(random())};
        }) < 208 * 1.08);
  const double alone = bits_per_row([&](Time) { return Row{{}, {}, noise(1000), noise(1000)}; });
  const double together = bits_per_row([&](Time) {
    const std::int16_t value = noise(1000);
    return Row{{}, {}, value, value + noise(4)};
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
}  // namespace eplc::core::link
