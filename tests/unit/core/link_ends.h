#pragma once

#include <cstdlib>
#include <deque>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/core/archive.h"
#include "runtime/core/link/inbox.h"
#include "runtime/core/link/plain_column.h"
#include "runtime/core/link/sender.h"
#include "runtime/core/link/strong_channel.h"

// The two ends of a link that carries every type, and traffic for it.
namespace eplc::core::link::test {

using Frame = std::vector<std::uint8_t>;
using Log = std::vector<std::string>;

template <class T>
using AsItIs = T;

template <template <class> class As>
struct Scalars {
  As<Boolean> flag;
  As<Byte> tiny;
  As<Short> small;
  As<Int> medium;
  As<Long> large;
  As<Float> single;
  As<Double> precise;
  As<String> name;
  template <class F, class... R>
  static void fields(F&& f, R&... r) {
    (f(r.flag...), f(r.tiny...), f(r.small...), f(r.medium...), f(r.large...), f(r.single...), f(r.precise...));
    f(r.name...);
  }
};

template <template <class> class As>
struct Everything : Scalars<As> {
  As<List<Int>> numbers;
  As<List<String>> names;
  template <class F, class... R>
  static void fields(F&& f, R&... r) {
    Scalars<As>::fields(f, r...);
    (f(r.numbers...), f(r.names...));
  }
};
using Row = Everything<AsItIs>;

/// Exact to the bit, unlike `identical`, to which all NaNs are one.
template <class T>
std::string show(T value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return std::to_string(bits);
}
inline std::string show(Text value) { return "'" + std::string(value.begin(), value.end()) + "'"; }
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
inline std::string describe(Time time, std::uint32_t channel, Change change, const Row& row) {
  std::string text = std::to_string(time) + (change == Change::insert ? " +" : " -") + std::to_string(channel);
  Row::fields([&](const auto& field) { text += " " + show(field); }, row);
  return text;
}
inline std::string describe(Time time, std::uint32_t channel, End end) {
  return std::to_string(time) + " end " + std::to_string(channel) + " " + std::to_string(static_cast<int>(end));
}

struct Plain {
  static constexpr Codec kCodec = Codec::plain;
  template <class Field>
  using Coder = PlainColumn<Field>;
  using Coders = Channel<Everything<Coder>>;
};
struct Light {
  static constexpr Codec kCodec = Codec::light;
  template <class Field>
  using Coder = Column<Field>;
  using Coders = Channel<Everything<Coder>>;
};
/// It carries no lists.
struct Strong {
  static constexpr Codec kCodec = Codec::strong;
  template <class Field>
  using Coder = StrongColumn<Field>;
  using Coders = StrongChannel<Scalars<Coder>>;
};

inline constexpr Terms kTerms{0x1234'5678'9ABC'DEF0, 0, 3, true, Codec::light, 2, false, false, 0};

template <class Ends>
Terms resuming(std::uint32_t restart_frames) {
  return {kTerms.plan, 0, 3, true, Ends::kCodec, 2, true, false, restart_frames};
}

inline constexpr eplc_allocator kHeap{[](void*, std::size_t size) { return std::malloc(size); },
                                      [](void*, void* memory, std::size_t) { std::free(memory); }};

/// A sending node. It notes in `sent` what a receiver should note.
template <class Ends>
struct SourceOf {
  explicit SourceOf(Batching batching = {1000}, Terms terms = kTerms, Time start = 0) {
    const auto keep = [](void* user, const std::uint8_t* frame, std::size_t size) {
      static_cast<SourceOf*>(user)->frames.emplace_back(frame, frame + size);
    };
    const auto keep_urgent = [](void* user, const std::uint8_t* frame, std::size_t size) {
      auto& self = *static_cast<SourceOf*>(user);
      self.urgent.push_back(self.frames.size());
      self.frames.emplace_back(frame, frame + size);
    };
    env.allocator = kHeap;
    sender.start(terms, batching, start, {keep, this, keep_urgent}, &env);
  }
  ~SourceOf() { dispose(env, channels); }

  void row(Time time, std::uint32_t channel, Row value, Change change = Change::insert) {
    if (Ends::kCodec == Codec::strong) value = {static_cast<const Scalars<AsItIs>&>(value)};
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

  Env env;
  Sender<244, Ends::kCodec> sender;
  typename Ends::Coders channels[3];
  std::vector<Frame> frames;
  /// Positions in `frames`.
  std::vector<std::size_t> urgent;
  Log sent;
};
using Source = SourceOf<Light>;

/// A receiving node, whose channel `c` ends at place `10 * c + 10`.
template <std::uint32_t Lanes = 1, class Ends = Light>
struct Sink {
  explicit Sink(Terms terms = kTerms, Time start = 0) {
    env.allocator = kHeap;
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
  void receive_all(const SourceOf<Ends>& source, std::uint32_t lane = 0) {
    for (const Frame& frame : source.frames) {
      if (receive(frame, lane) != EPLC_OK) throw std::runtime_error("a frame was refused");
    }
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
  Decoders<typename Ends::Coders, 1> channels[Lanes][3];
  Log got;
  Log calls;
};

/// Rows whose columns go through spells of being constant, smooth, noisy, extreme and null.
class Traffic {
 public:
  explicit Traffic(unsigned seed) : random_(seed) {}

  template <class From>
  void step(From& source) {
    if (below(60) == 0) mood_ = random_();
    time_ += (mood_ & 1) != 0 ? 10 : static_cast<Time>(below(3) == 0 ? 0 : below(3000));
    source.sender.begin_step(Phase::event);
    for (std::uint64_t records = (mood_ & 2) != 0 ? 1 : below(4); records > 0; --records) record(source);
    source.sender.flush_if_due(time_);
  }

  template <class From>
  void finish(From& source) const {
    source.sender.finish(time_);
  }
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

 private:
  template <class From>
  void record(From& source) {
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
    return {{maybe((number(0) & 1) != 0), maybe(static_cast<std::int8_t>(number(1))),
             maybe(static_cast<std::int16_t>(number(2))), maybe(static_cast<std::int32_t>(number(3))),
             maybe(static_cast<std::int64_t>(number(4))), maybe(bits_as<float>(static_cast<std::uint32_t>(number(5)))),
             maybe(bits_as<double>(number(6))), maybe(text())},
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

template <class From>
void send_traffic(From& source, unsigned seed, int steps) {
  Traffic traffic(seed);
  while (steps-- > 0) traffic.step(source);
  traffic.finish(source);
}

}  // namespace eplc::core::link::test
