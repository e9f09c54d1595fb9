#include "targets/wearable/mps2/harness.h"

#include <cstring>

#include "runtime/core/link/slip.h"
#include "runtime/core/memory.h"
#include "runtime/host/link/script.h"
#include "targets/wearable/mps2/board.h"

namespace eplc::board {
namespace {

namespace script = host::script;
namespace slip = core::link::slip;

class Reporter {
 public:
  static constexpr bool kWrites = true;

  void bytes(const void* from, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) {
      slip::encode(static_cast<const std::uint8_t*>(from)[i], [this](std::uint8_t byte) { put(byte); });
    }
  }

  void end_frame() {
    put(slip::kEnd);
    flush();
  }

 private:
  void put(std::uint8_t byte) {
    if (size_ == sizeof buffer_) flush();
    buffer_[size_++] = byte;
  }

  void flush() {
    write_output(buffer_, size_);
    size_ = 0;
  }

  std::size_t size_ = 0;
  std::uint8_t buffer_[32] = {};
};

class ScriptReader {
 public:
  static constexpr bool kWrites = false;

  script::Cue next_cue() {
    script::Cue cue;
    script::transfer(*this, cue);
    if (cue.version != script::kVersion) halt(false);
    free_ = eplc_spare;
    return cue;
  }

  void bytes(void* to, std::size_t size) {
    for (std::size_t i = 0; i < size;) {
      if (at_ == size_) refill();
      slip_.decode(buffer_[at_++], [&](std::uint8_t byte) { static_cast<std::uint8_t*>(to)[i++] = byte; });
    }
  }

  char* room(std::size_t size) {
    if (size > static_cast<std::size_t>(eplc_spare_end - free_)) halt(false);
    char* begin = free_;
    free_ += core::align_to_8(size);
    return begin;
  }

 private:
  void refill() {
    size_ = read_input(buffer_, sizeof buffer_);
    at_ = 0;
    if (size_ == 0) halt(false);
  }

  slip::Decoder slip_;
  char* free_ = nullptr;
  std::size_t at_ = 0;
  std::size_t size_ = 0;
  std::uint8_t buffer_[128] = {};
};

class Harness {
 public:
  void run(const core::Descriptor& fragment, void* memory) {
    fragment_ = &fragment;
    memory_ = memory;
    eplc_status status = start(script_.next_cue().time);
    const bool has_sender = fragment.links != nullptr && fragment.links->downlink_count > 0;
    if (status == EPLC_OK) status = has_sender ? follow_link() : follow_script();
    conclude(status);
  }

 private:
  eplc_status start(core::Time time) {
    uplink().enable_sending();
    uplink().put(slip::kEnd);
    Stopwatch::enable();
    eplc_config config{};
    config.start = time;
    config.on_results = on_results;
    config.user = this;
    config.uplink = {on_frame, this};
    return timed(fragment_->init, &config);
  }

  template <class Call, class... Arguments>
  eplc_status timed(Call call, Arguments... arguments) {
    void* memory = memory_;
    stopwatch_.start();
    const eplc_status status = call(memory, arguments...);
    stopwatch_.stop();
    return status == EPLC_LATE ? EPLC_OK : status;
  }

  eplc_status follow_script() {
    for (;;) {
      const script::Cue cue = script_.next_cue();
      if (cue.call >= script::Call::finish) return timed(fragment_->finish, cue.call == script::Call::drain);
      const eplc_status status = cue.call == script::Call::event ? push(cue) : timed(fragment_->advance, cue.time);
      if (status != EPLC_OK) return status;
    }
  }

  eplc_status push(const script::Cue& cue) {
    if (cue.input >= fragment_->input_count) halt(false);
    const core::InputInfo& input = fragment_->inputs[cue.input];
    void* event = std::memset(script_.room(input.event_size), 0, input.event_size);
    script::transfer_fields(script_, host::fields_of(input), event);
    const core::LinkInfo* links = fragment_->links;
    if (links != nullptr && links->set_order != nullptr) links->set_order(memory_, cue.order);
    return timed(input.push, cue.time, event);
  }

  eplc_status follow_link() {
    downlink().enable_receiving();
    auto* frame = reinterpret_cast<std::uint8_t*>(eplc_spare);
    slip::Decoder decoder;
    while (!fragment_->links->ended(memory_)) {
      std::size_t size = 0;
      while (!decoder.decode(downlink().get(), [&](std::uint8_t byte) { frame[size++ & 0xFFFF] = byte; })) {
      }
      if (size == 0) continue;
      if (const eplc_status status = timed(fragment_->links->receive, 0, frame, size & 0xFFFF)) return status;
    }
    return EPLC_OK;
  }

  static void on_frame(void* user, const std::uint8_t* frame, std::size_t size) {
    auto& self = *static_cast<Harness*>(user);
    self.stopwatch_.stop();
    for (std::size_t i = 0; i < size; ++i) slip::encode(frame[i], [](std::uint8_t byte) { uplink().put(byte); });
    uplink().put(slip::kEnd);
    ++self.frames_;
    self.bytes_ += size;
    self.stopwatch_.start();
  }

  static void on_results(void* user, const eplc_result* first, std::size_t count) {
    auto& self = *static_cast<Harness*>(user);
    self.stopwatch_.stop();
    script::report_results(self.reporter_, host::outputs_of(*self.fragment_), first, count);
    self.stopwatch_.start();
  }

  void conclude(eplc_status status) {
    for (std::size_t n = 0; const char* window = fragment_->open_window(memory_, n); ++n) {
      script::report(reporter_, script::Report::open_window, window, std::strlen(window));
    }
    const script::Totals totals{*fragment_->stats(memory_), frames_,       bytes_,
                                stopwatch_.instructions(),  stack_bytes(), status};
    script::report(reporter_, script::Report::totals, &totals, sizeof totals);
  }

  const core::Descriptor* fragment_ = nullptr;
  void* memory_ = nullptr;
  Stopwatch stopwatch_;
  std::uint64_t frames_ = 0;
  std::uint64_t bytes_ = 0;
  Reporter reporter_;
  ScriptReader script_;
};

Harness harness;

}  // namespace

void run_harness(const core::Descriptor& fragment, void* memory) { harness.run(fragment, memory); }

}  // namespace eplc::board
