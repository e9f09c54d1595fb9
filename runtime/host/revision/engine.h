#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/link/script_io.h"
#include "runtime/host/revision/log.h"
#include "runtime/host/revision/revising.h"

namespace eplc::host::revision {

/// Rows that were lost, by `eplc_loss`. A loss may be undone by a revision.
struct Losses : std::array<std::int64_t, EPLC_LOSS_KINDS> {
  Losses& operator+=(const Losses& more) {
    for (std::size_t kind = 0; kind < size(); ++kind) (*this)[kind] += more[kind];
    return *this;
  }
  Losses operator-(const Losses& less) const {
    Losses rest = *this;
    for (std::size_t kind = 0; kind < size(); ++kind) rest[kind] -= less[kind];
    return rest;
  }

  void save(Encoder& out) const {
    for (const std::int64_t count : *this) out(count);
  }
  void restore(Decoder& in) {
    for (std::int64_t& count : *this) in(count);
  }
};

/// Runs copies of the inner fragment, and writes down what they give.
class Engine {
 public:
  struct Destroy {
    const core::Descriptor* descriptor;
    void operator()(std::uint64_t* memory) const;
  };
  using Memory = std::unique_ptr<std::uint64_t[], Destroy>;

  /// One copy of the fragment.
  struct Copy {
    Memory memory;
    std::uint32_t shard = 0;
    /// The last step that it has run, while more of that round may follow.
    std::optional<Place> round;

    void* fragment() const { return memory.get(); }
  };

  /// `config` gives the memory, the services and the buffer for results.
  Engine(const core::Descriptor& inner, const Terms& terms, const eplc_config& config);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const core::Descriptor& inner() const { return inner_; }
  const Terms& terms() const { return terms_; }

  // Each of these adds the results and steps that it causes to `out`.

  Copy start(std::uint32_t shard, core::Time time, Log& out);
  /// `event` is the C struct that `bytes` stand for, if it is at hand.
  void run(Copy& copy, const Entry& entry, ByteView bytes, const void* event, Log& out);
  void advance(Copy& copy, core::Time time, Log& out);
  /// Of a node with senders, before their last steps.
  void start_draining(Copy& copy, core::Time time, Log& out);
  void finish(Copy& copy, core::Time time, bool drain, Log& out);

  Bytes save(const Copy& copy);
  /// Statements that have changed start afresh. Throws `Error` if the state is damaged.
  Copy load(std::uint32_t shard, ByteView state);
  /// Whether the copy will do what one with that state would.
  bool agrees(const Copy& copy, ByteView state);

  core::Time deadline(const Copy& copy) const {
    return copy.round ? copy.round->time : inner_.next_deadline(copy.fragment());
  }
  Losses losses(const Copy& copy) const;
  /// An event's bytes, until the next call.
  ByteView encode(std::uint32_t input, const void* event);

  /// The first status other than `EPLC_OK` since the last call.
  eplc_status take_status() { return std::exchange(status_, EPLC_OK); }

  /// By sender, the device key that its link has vouched for.
  std::map<std::uint32_t, std::string> identities;
  /// Rows that were refused for their device key, on every run of their step.
  std::uint64_t forged = 0;
  /// The events and steps that have run for a change to the past.
  std::uint64_t reruns = 0;
  /// By uplink, whether a row of an urgent output has been written.
  std::vector<bool> urgent;
  /// The latest clock of a copy that has finished.
  core::Time closed_at = INT64_MIN;

 private:
  class Tap final : public core::link::StepTap {
   public:
    Tap(Engine& engine, std::uint32_t uplink) : engine_(engine), uplink_(uplink) {}
    void begin(const core::link::Head& head) override;
    void write(const std::uint8_t* bytes, std::size_t size) override;
    void hurry() override { engine_.urgent[uplink_] = true; }
    void end_step();

   private:
    Engine& engine_;
    std::uint32_t uplink_;
    /// The step under way. Other links and results may be written before it ends.
    Place place_;
    std::string step_;
  };

  void aim(const Copy& copy, const Place& place, Log& out);
  void close_round(Copy& copy, Log& out);
  void run_step(Copy& copy, const Entry& entry, ByteView bytes);
  void take_results(const eplc_result* result, std::size_t count);
  /// After each call of the fragment.
  void conclude(eplc_status status);

  const core::Descriptor& inner_;
  const Terms& terms_;
  std::deque<Tap> taps_;
  std::vector<eplc_uplink> uplinks_;
  eplc_config config_;
  /// Where the call under way stands, and where what it gives goes.
  Place cursor_;
  Log* out_ = nullptr;
  script::Writer writer_;
  script::Writer event_;
  script::Reader reader_;
  Bytes saved_;
  eplc_status status_ = EPLC_OK;
};

}  // namespace eplc::host::revision
