#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/delivery/packet.h"
#include "runtime/core/descriptor.h"
#include "runtime/core/sketch/hash.h"

namespace eplc::port {

/// Runs a fragment on generated events and digests all that comes out. eplc does so as it compiles, and the device can
/// do it again: another digest means that its compiler or flags have changed what the code computes.
class SelfTest {
 public:
  static constexpr std::uint32_t kLargestEvent = 512;
  static constexpr std::uint32_t kMostUplinks = 4;

  /// Also sees each frame, with the number of its uplink.
  struct Tap {
    void (*on_frame)(void* user, std::uint32_t uplink, const std::uint8_t* frame, std::size_t size) = nullptr;
    void* user = nullptr;
  };

  SelfTest(const core::Descriptor& descriptor, void* fragment, Tap tap)
      : descriptor_(descriptor), fragment_(fragment), tap_(tap) {}

  /// `received` has frames from the tests of its senders, each after the sender's number and its own length.
  /// Of `config`, only the allocator and the services are used.
  std::uint64_t run(const eplc_config& config, core::delivery::ByteView received) {
    start(config);
    for (std::uint32_t n = 0; n < kEvents && descriptor_.input_count > 0; ++n) push();
    core::delivery::ByteView frame{};
    for (std::uint64_t sender = 0;
         core::delivery::take_varint(received, sender) && core::delivery::take_frame(received, frame);) {
      note(descriptor_.links->receive(fragment_, static_cast<std::uint32_t>(sender), frame.data, frame.size));
    }
    note(descriptor_.finish(fragment_, true));
    for (const std::uint32_t lost : descriptor_.stats(fragment_)->lost) note(lost);
    if (descriptor_.destroy != nullptr) descriptor_.destroy(fragment_);
    return digest_;
  }

 private:
  using FieldType = core::FieldType;
  static constexpr std::uint32_t kEvents = 400;

  struct Uplink {
    SelfTest* test;
    std::uint32_t number;
  };

  void start(const eplc_config& given) {
    for (std::uint32_t n = 0; n < kMostUplinks; ++n) {
      uplinks_[n] = {this, n};
      callbacks_[n] = {on_frame, &uplinks_[n], nullptr};
    }
    eplc_config config{};
    config.start = now_;
    config.on_results = on_results;
    config.user = this;
    config.allocator = given.allocator;
    config.services = given.services;
    config.uplink = callbacks_[0];
    config.more_uplinks = callbacks_ + 1;
    note(descriptor_.init(fragment_, &config));
  }

  std::uint32_t random(std::uint32_t below) { return static_cast<std::uint32_t>(core::scramble(++draws_)) % below; }

  void push() {
    const core::InputInfo& input = descriptor_.inputs[random(descriptor_.input_count)];
    alignas(8) std::uint8_t event[kLargestEvent] = {};
    for (std::uint32_t i = 0; i < input.field_count; ++i) {
      const core::FieldInfo& field = input.fields[i];
      event[field.null_offset] = field.type == FieldType::dynamic || random(32) == 0 ? 1 : 0;
      if (!field.is_list) generate(field, event + field.offset);
    }
    now_ += random(random(4) == 0 ? 4000 : 128);
    note(input.push(fragment_, now_, event));
  }

  template <class T>
  static void put(std::uint8_t* at, T value) {
    __builtin_memcpy(at, &value, sizeof value);
  }

  template <class T>
  static T get(const std::uint8_t* at) {
    T value;
    __builtin_memcpy(&value, at, sizeof value);
    return value;
  }

  /// Numbers of several sizes, so that keys repeat and thresholds are crossed. Tenths have to be rounded.
  void generate(const core::FieldInfo& field, std::uint8_t* at) {
    constexpr std::uint32_t kSizes[] = {4, 100, 2000, 16000};
    const auto size = static_cast<std::int32_t>(random(kSizes[random(4)]));
    const std::int32_t number = random(4) == 0 ? -size : size;
    switch (field.type) {
        // clang-format off
      case FieldType::boolean: return put(at, field.is_struct || size % 2 == 0);
      case FieldType::int8: return put(at, static_cast<std::int8_t>(number % 128));
      case FieldType::int16: return put(at, static_cast<std::int16_t>(number));
      case FieldType::int32: return put(at, number);
      case FieldType::int64: return put(at, std::int64_t{number});
      case FieldType::float32: return put(at, static_cast<float>(number) / 10);
      case FieldType::float64: return put(at, static_cast<double>(number) / 10);
      case FieldType::string: return put(at, eplc_text{&"abcd"[size % 4], 1});
      case FieldType::dynamic: return;
        // clang-format on
    }
  }

  void note(std::uint64_t value) { digest_ = core::scramble(digest_ ^ value); }

  void note(const core::FieldInfo& field, const std::uint8_t* at) {
    if (field.is_list) return note(get<eplc_list>(at).size);
    switch (field.type) {
        // clang-format off
      case FieldType::boolean: case FieldType::int8: return note(*at);
      case FieldType::int16: return note(get<std::uint16_t>(at));
      case FieldType::int32: return note(get<std::uint32_t>(at));
      case FieldType::int64: return note(get<std::uint64_t>(at));
      case FieldType::float32: return note(core::sketch_hash(get<float>(at)));
      case FieldType::float64: return note(core::sketch_hash(get<double>(at)));
      case FieldType::string: case FieldType::dynamic:
        return note(core::sketch_hash(core::Text{get<eplc_text>(at).data, get<eplc_text>(at).size}));
        // clang-format on
    }
  }

  static void on_results(void* user, const eplc_result* result, std::size_t count) {
    SelfTest& test = *static_cast<SelfTest*>(user);
    for (; count > 0; --count, result = eplc_next_result(result)) {
      const core::OutputInfo& output = test.descriptor_.outputs[result->output];
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(result);
      test.note(static_cast<std::uint64_t>(result->time));
      test.note((2U * result->output) + (result->removed ? 1 : 0));
      for (std::uint32_t i = 0; i < output.field_count; ++i) {
        const core::FieldInfo& field = output.fields[i];
        bytes[field.null_offset] != 0 ? test.note(0) : test.note(field, bytes + field.offset);
      }
    }
  }

  static void on_frame(void* user, const std::uint8_t* frame, std::size_t size) {
    const auto [test, number] = *static_cast<const Uplink*>(user);
    test->note(core::sketch_hash(core::Text{reinterpret_cast<const char*>(frame), static_cast<std::uint32_t>(size)}));
    if (test->tap_.on_frame != nullptr) test->tap_.on_frame(test->tap_.user, number, frame, size);
  }

  const core::Descriptor& descriptor_;
  void* fragment_;
  Tap tap_;
  Uplink uplinks_[kMostUplinks] = {};
  eplc_uplink callbacks_[kMostUplinks] = {};
  core::Time now_ = 1'700'000'000'000;
  std::uint64_t draws_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace eplc::port
