// Runs the two fragments of a plan, `near` and `far`, over a loopback TCP connection that is throttled to a rate.
//
//   link TABLE MBIT_PER_S SECONDS CODEC...
//
// For each codec it prints the rows a second, a batch's latency in ms, the cost model's forecast as a share of that,
// the bytes of a row, and a hash of the first results.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <thread>

#include "bench/bulk/table.h"
#include "runtime/host/adaptive/forecast.h"

extern "C" {
const eplc::core::Descriptor* near_descriptor();
const eplc::core::Descriptor* far_descriptor();
bool near_choose_codec(void* fragment, std::uint32_t uplink, const char* name);
double near_row_cost(void* fragment, std::uint32_t uplink);
}

namespace eplc::bench {
namespace {

using host::adaptive::seconds_now;

constexpr std::uint32_t kBatchRows = 8192;

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

void wait_until(double time) {
  constexpr double kOversleep = 150e-6;
  for (double left = time - seconds_now(); left > 0; left = time - seconds_now()) {
    if (left > 2 * kOversleep) usleep(static_cast<useconds_t>((left - kOversleep) * 1e6));
  }
}

/// Each frame is held back at the receiver until a wire of the given rate would have brought its last byte, so there
/// are no bursts. The sender may be 2 ms ahead of the wire.
class ThrottledLink {
 public:
  explicit ThrottledLink(double bytes_per_s) : bytes_per_s_(bytes_per_s) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    auto* named = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    require(bind(listener, named, size) == 0 && listen(listener, 1) == 0 && getsockname(listener, named, &size) == 0 &&
                connect(near_, named, size) == 0,
            "cannot connect on loopback");
    far_ = accept(listener, nullptr, nullptr);
    close(listener);
    const int on = 1;
    for (const int end : {near_, far_}) setsockopt(end, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  ThrottledLink(const ThrottledLink&) = delete;
  ~ThrottledLink() {
    close(near_);
    close(far_);
  }

  void send_frame(const std::uint8_t* frame, std::size_t size) {
    wait_until(free_at_ - 2e-3);
    bytes_ += sizeof(std::uint32_t) + size;
    free_at_ = std::max(free_at_, seconds_now()) + ((sizeof(std::uint32_t) + size) / bytes_per_s_);
    Head head{free_at_, size};
    iovec parts[] = {{&head, sizeof head}, {const_cast<std::uint8_t*>(frame), size}};
    const msghdr message{nullptr, 0, parts, 2, nullptr, 0, 0};
    require(sendmsg(near_, &message, 0) == static_cast<ssize_t>(sizeof head + size), "cannot send");
  }

  void receive_frame(std::vector<std::uint8_t>& frame) const {
    Head head{};
    require(recv(far_, &head, sizeof head, MSG_WAITALL) == sizeof head, "cannot receive");
    frame.resize(head.size);
    require(recv(far_, frame.data(), head.size, MSG_WAITALL) == static_cast<ssize_t>(head.size), "cannot receive");
    wait_until(head.due);
  }

  /// Advice has one size.
  using Advice = std::array<std::uint8_t, 16>;
  void send_advice(const Advice& advice) const { send(far_, advice.data(), advice.size(), 0); }
  bool receive_advice(Advice& advice) const { return recv(near_, advice.data(), advice.size(), MSG_DONTWAIT) > 0; }

  double bytes() const { return bytes_; }

 private:
  struct Head {
    double due;
    std::size_t size;
  };

  double bytes_per_s_;
  int near_ = socket(AF_INET, SOCK_STREAM, 0);
  int far_ = -1;
  double free_at_ = 0;
  double bytes_ = 0;
};

class Node {
 public:
  Node(const core::Descriptor& descriptor, eplc_config config)
      : descriptor_(descriptor), memory_((descriptor.size / 8) + 1), results_(8192) {
    config.results = results_.data();
    config.results_size = 8 * results_.size();
    config.allocator = {[](void*, std::size_t size) { return std::malloc(size); },
                        [](void*, void* memory, std::size_t) { std::free(memory); }, nullptr};
    descriptor.init(fragment(), &config);
  }
  Node(const Node&) = delete;
  ~Node() { descriptor_.destroy(fragment()); }

  void* fragment() { return memory_.data(); }
  const core::Descriptor* operator->() const { return &descriptor_; }

 private:
  const core::Descriptor& descriptor_;
  std::vector<std::uint64_t> memory_;
  std::vector<std::uint64_t> results_;
};

/// Runs on a thread of its own until the input ends.
class Receiver {
 public:
  explicit Receiver(ThrottledLink& link) : link_(link), node_(*far_descriptor(), {0, on_results, this}) {}

  void run() {
    for (std::vector<std::uint8_t> frame; !node_->links->ended(node_.fragment());) {
      link_.receive_frame(frame);
      require(node_->links->receive(node_.fragment(), 0, frame.data(), frame.size()) == EPLC_OK, "a frame is refused");
      ran_at = seconds_now();
      ++frames;
      ThrottledLink::Advice advice;
      if (node_->links->advice_for(node_.fragment(), 0, 0, advice.data(), advice.size()) > 0) link_.send_advice(advice);
    }
  }

  std::atomic<std::uint64_t> frames = 0;
  std::atomic<double> ran_at = 0;
  std::atomic<bool> hashes = true;
  std::uint64_t hash = 0;

 private:
  static void on_results(void* user, const eplc_result* result, std::size_t count) {
    auto& self = *static_cast<Receiver*>(user);
    for (; self.hashes && count > 0; --count, result = eplc_next_result(result)) {
      for (const core::FieldInfo& field : host::fields_of(self.node_->outputs[0])) {
        std::uint64_t value = 0;
        std::memcpy(&value, reinterpret_cast<const char*>(result) + field.offset, host::value_size(field.type));
        self.hash = (self.hash + value + result->time) * 0x9E3779B97F4A7C15 >> 1;
      }
    }
  }

  ThrottledLink& link_;
  Node node_;
};

/// Sends a table over and over, later each time. Its first column is the time.
class Trial {
 public:
  Trial(Table table, double bytes_per_s, const char* codec)
      : period_(table.rows),
        table_(std::move(table)),
        link_(bytes_per_s),
        receiver_(link_),
        node_(*near_descriptor(), {.uplink = {on_frame, this}}) {
    const auto time_of = [&](std::size_t row) { return host::load<std::int64_t>(table_.values[0].data(), 8 * row); };
    span_ = time_of(period_ - 1) - time_of(0) + 1000;
    table_.stretch(period_ + kBatchRows);
    for (std::size_t row = period_; row < table_.rows; ++row)
      host::store(table_.values[0].data(), 8 * row, time_of(row - period_) + span_);
    require(near_choose_codec(node_.fragment(), 0, codec), "there is no such codec");
  }

  void run(double seconds) {
    std::thread receiving([&] { receiver_.run(); });
    for (int batch = 0; batch < 2; ++batch) round_trip();
    receiver_.hashes = false;
    stream(seconds / 4);
    const auto [latency, forecast] = median_latency(seconds / 4);
    const double start = seconds_now();
    const double rows_before = rows_;
    const double bytes_before = link_.bytes();
    stream(seconds / 2);
    const double rows = rows_ - rows_before;
    std::printf("%g %g %g %g %lu\n", rows / (receiver_.ran_at - start), latency * 1e3, forecast,
                (link_.bytes() - bytes_before) / rows, receiver_.hash);
    node_->finish(node_.fragment(), false);
    receiving.join();
  }

 private:
  static void on_frame(void* user, const std::uint8_t* frame, std::size_t size) {
    ++static_cast<Trial*>(user)->frames_;
    static_cast<Trial*>(user)->link_.send_frame(frame, size);
  }

  /// Gives the time at which the rows were there to be pushed.
  double push() {
    for (ThrottledLink::Advice advice; link_.receive_advice(advice);)
      node_->links->advise(node_.fragment(), 0, advice.data(), advice.size());
    std::vector<eplc_column> columns = table_.columns(rows_ % period_);
    const std::int64_t later = rows_ / period_ * span_;
    for (std::size_t i = 0; i < kBatchRows; ++i) times_[i] = host::load<std::int64_t>(columns[0].values, 8 * i) + later;
    columns[0].values = times_.data();
    const double start = seconds_now();
    node_->inputs[0].push_batch(node_.fragment(), kBatchRows, times_.data(), columns.data());
    rows_ += kBatchRows;
    return start;
  }

  void drain() {
    node_->links->flush(node_.fragment());
    while (receiver_.frames < frames_) std::this_thread::yield();
  }

  /// Whole passes over the table, so that every codec meets the same data.
  void stream(double seconds) {
    for (const double end = seconds_now() + seconds; seconds_now() < end;) {
      for (const std::uint64_t until = rows_ + period_; rows_ < until;) push();
    }
    drain();
  }

  /// From the push of a batch on an idle link to its last result.
  double round_trip() {
    const double start = push();
    drain();
    return receiver_.ran_at - start;
  }

  std::pair<double, double> median_latency(double seconds) {
    std::vector<double> latencies;
    std::vector<double> forecasts;
    for (const double end = seconds_now() + seconds; seconds_now() < end || latencies.size() < 3;) {
      const double expected = near_row_cost(node_.fragment(), 0) * kBatchRows / 1e9;
      latencies.push_back(round_trip());
      forecasts.push_back(expected / latencies.back());
    }
    std::ranges::sort(latencies);
    std::ranges::sort(forecasts);
    return {latencies[latencies.size() / 2], forecasts[forecasts.size() / 2]};
  }

  std::uint64_t period_;
  Table table_;
  std::int64_t span_ = 0;
  std::vector<std::int64_t> times_ = std::vector<std::int64_t>(kBatchRows);
  ThrottledLink link_;
  Receiver receiver_;
  Node node_;
  std::uint64_t rows_ = 0;
  std::uint64_t frames_ = 0;
};

}  // namespace
}  // namespace eplc::bench

int main(int argc, char** argv) {
  for (int codec = 4; codec < argc; ++codec) {
    eplc::bench::Trial(eplc::bench::Table(argv[1]), std::stod(argv[2]) * 1e6 / 8, argv[codec]).run(std::stod(argv[3]));
  }
}
