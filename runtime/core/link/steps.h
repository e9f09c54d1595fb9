#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "runtime/core/link/lanes.h"

// The links of a fragment that keeps history. A step's bytes depend on no other step, so one can be taken back or run
// again by itself. The host orders, frames and sends them.
//
//   step    phase:1 record...
//   record  number(channel * 8 + kind) field...
//   number  0 for null; else a 1 bit and the lowest 6 bits, then 7 bits a byte; the top bit says that more follow
namespace eplc::core::link {

/// Where steps go: `eplc_uplink::user` points at one.
class StepTap {
 public:
  /// The head of a step's first record, or a mark.
  virtual void begin(const Head& head) = 0;
  virtual void write(const std::uint8_t* bytes, std::size_t size) = 0;
  virtual void hurry() {}

 protected:
  ~StepTap() = default;
};

/// Writes one record.
class RecordWriter {
 public:
  RecordWriter(StepTap& tap, std::uint32_t channel, Kind kind) : tap_(tap) {
    number((std::uint64_t{channel} << 3) | static_cast<unsigned>(kind));
  }

  template <class Row>
  void row(Row row) {
    Row::fields([this](const auto& field) { put(field); }, row);
    flush();
  }
  void flush() {
    tap_.write(buffer_, size_);
    size_ = 0;
  }

 private:
  static constexpr std::uint32_t kLongestValue = 10;

  template <class T>
  void put(const Nullable<T>& field) {
    if (size_ + kLongestValue > sizeof buffer_) flush();
    if (field.present) return put_value(field.value);
    buffer_[size_++] = 0;
  }

  template <class T>
  void put_value(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      number(0);
      __builtin_memcpy(buffer_ + size_, &value, sizeof value);
      size_ += sizeof value;
    } else {
      number(codec::zigzag(static_cast<std::uint64_t>(static_cast<std::int64_t>(value))));
    }
  }
  template <class T>
  void put_value(View<T> list) {
    number(list.size);
    for (const T& element : list) put(element);
  }
  void put_value(Text text) {
    number(text.size);
    flush();
    tap_.write(reinterpret_cast<const std::uint8_t*>(text.data), text.size);
  }

  void number(std::uint64_t value) {
    buffer_[size_++] = static_cast<std::uint8_t>(1 | (value & 0x3F) << 1 | (value > 0x3F ? 0x80 : 0));
    for (value >>= 6; value > 0; value >>= 7)
      buffer_[size_++] = static_cast<std::uint8_t>((value & 0x7F) | (value > 0x7F ? 0x80 : 0));
  }

  StepTap& tap_;
  std::uint8_t buffer_[128];
  std::uint32_t size_ = 0;
};

/// Reads the records of a step. Strings stay where they are. Past the end, everything is null.
class RecordReader {
 public:
  RecordReader() = default;
  explicit RecordReader(View<std::uint8_t> bytes) : at_(bytes.begin()), end_(bytes.end()) {}

  bool at_end() const { return at_ == end_; }

  Nullable<std::uint64_t> number() {
    std::uint8_t byte = at_end() ? 0 : *at_++;
    Nullable<std::uint64_t> result(byte >> 1 & 0x3F, byte != 0);
    for (int shift = 6; byte >= 0x80 && shift < 64 && !at_end(); shift += 7) {
      byte = *at_++;
      result.value |= std::uint64_t{byte & 0x7FU} << shift;
    }
    return result;
  }

  template <class T>
  void get(Env& env, Nullable<T>& field) {
    const Nullable<std::uint64_t> lead = number();
    field = {};
    field.present = lead.present && get_value(env, lead.value, field.value);
  }

 private:
  bool has(std::uint64_t bytes) const { return bytes <= static_cast<std::uint64_t>(end_ - at_); }

  template <class T>
  bool get_value(Env& /*env*/, std::uint64_t lead, T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      if (!has(sizeof value)) return false;
      __builtin_memcpy(&value, at_, sizeof value);
      at_ += sizeof value;
    } else {
      value = static_cast<T>(codec::unzigzag(lead));
    }
    return true;
  }
  template <class T>
  bool get_value(Env& env, std::uint64_t size, View<T>& list) {
    T* elements = size > 0 && has(size) ? env.temporary<T>(size) : nullptr;
    if (elements == nullptr) return size == 0;
    for (std::uint64_t i = 0; i < size; ++i) get(env, elements[i]);
    list = {elements, static_cast<std::uint32_t>(size)};
    return true;
  }
  bool get_value(Env& /*env*/, std::uint64_t size, Text& text) {
    if (!has(size)) return false;
    text = {reinterpret_cast<const char*>(at_), static_cast<std::uint32_t>(size)};
    at_ += size;
    return true;
  }

  const std::uint8_t* at_ = nullptr;
  const std::uint8_t* end_ = nullptr;
};

/// Stands where a `Sender` would. It holds nothing back, so it has nothing to flush or to save.
class StepSender {
 public:
  void start(const eplc_uplink& out) { tap_ = static_cast<StepTap*>(out.user); }

  void begin_step(Phase phase) {
    phase_ = phase;
    step_time_ = kNever;
  }

  template <class Row>
  void row(Time now, std::uint32_t channel, Change change, const Row& row) {
    open_record(now, channel, change == Change::insert ? Kind::insert : Kind::remove).row(row);
  }
  void end(Time now, std::uint32_t channel, End end) {
    open_record(now, channel, static_cast<Kind>(static_cast<int>(Kind::delivery) + static_cast<int>(end))).flush();
  }
  void hurry(Time /*now*/) { tap_->hurry(); }
  void begin_draining(Time now) { tap_->begin({now, 0, 0, Kind::drain}); }
  void finish(Time now) { tap_->begin({now, 0, 0, Kind::finish}); }

  static void set_order(std::uint32_t /*order*/) {}
  static void flush(Time /*progress*/, Time /*now*/) {}
  static void flush_if_due(Time /*now*/) {}
  template <class F>
  void parts(F&& /*f*/) {}

 private:
  RecordWriter open_record(Time now, std::uint32_t channel, Kind kind) {
    if (step_time_ != now) tap_->begin({now, 0, channel, kind, phase_});
    step_time_ = now;
    return {*tap_, channel, kind};
  }

  StepTap* tap_ = nullptr;
  Phase phase_ = Phase::event;
  /// Never, while the step has no record.
  Time step_time_ = kNever;
};

/// A step whose turn has come.
struct Step {
  Head head;
  std::uint32_t link = 0;
  /// As `Position::is_of_round`.
  bool is_of_round = false;
  /// As `Lane::identity`.
  Nullable<Text> identity;
  View<std::uint8_t> records;
};

/// Stands where an `Inbox` would, for steps that the host has merged.
class StepInbox {
 public:
  /// Gives how many of its rows were refused for their device key.
  template <class Node>
  std::uint32_t run(Node& node, const Step& step) {
    step_ = &step;
    sender_.identity = step.identity;
    forged_ = 0;
    node.advance(step.head.time);
    node.open_step(step.head);
    for (reader_ = RecordReader(step.records); !reader_.at_end();) {
      const std::uint64_t tag = reader_.number().value;
      kind_ = static_cast<Kind>(tag & 7);
      if (is_of_channel(kind_)) node.deliver(step.link, static_cast<std::uint32_t>(tag >> 3));
    }
    node.run_cascade();
    return forged_;
  }

  template <class Row, class OnRow, class OnEnd>
  void take(Env& env, OnRow&& on_row, OnEnd&& on_end) {
    if (kind_ >= Kind::delivery)
      return on_end(static_cast<End>(static_cast<int>(kind_) - static_cast<int>(Kind::delivery)));
    Row row{};
    Row::fields([&](auto& field) { reader_.get(env, field); }, row);
    if (!env.take_failure()) on_row(kind_ == Kind::insert ? Change::insert : Change::remove, row);
  }

  template <class Key>
  bool vouches(Key key) {
    const bool own = sender_.may_send(key);
    forged_ += own ? 0 : 1;
    return own;
  }
  bool is_in_round() const { return step_->is_of_round; }

  template <class F>
  void parts(F&& /*f*/) {}

 private:
  const Step* step_ = nullptr;
  Lane sender_;
  RecordReader reader_;
  Kind kind_ = Kind::insert;
  std::uint32_t forged_ = 0;
};

}  // namespace eplc::core::link
