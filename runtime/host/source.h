#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>

#include "runtime/core/host_call.h"

// The bridge from a host function that makes events to the readers: its structs are written as JSON Lines, and so meet
// the same rules on time as a file's rows. Generated code includes this header and links nothing.
namespace eplc::host {

template <class T, class = void>
inline constexpr bool kIsContainer = false;
template <class T>
inline constexpr bool kIsContainer<T, std::void_t<typename T::value_type, typename T::const_iterator>> = true;

class SourceWriter {
 public:
  virtual ~SourceWriter() = default;

  virtual void put(std::string_view json) = 0;
  virtual void put_integer(std::int64_t value) = 0;
  virtual void put_floating(double value) = 0;
  virtual void put_string(std::string_view text) = 0;

  /// `write_struct(writer, object)` writes each struct in `value`; it is null if there are none.
  template <class T, class WriteStruct>
  void put_value(const T& value, WriteStruct write_struct) {
    constexpr bool kIsLeaf = std::is_null_pointer_v<WriteStruct>;
    if constexpr (core::host_detail::kIsOptional<T>) {
      value.has_value() ? put_value(*value, write_struct) : put("null");
    } else if constexpr (std::is_same_v<T, bool>) {
      put(value ? "true" : "false");
    } else if constexpr (std::is_floating_point_v<T>) {
      put_floating(value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      put_integer(static_cast<std::int64_t>(value));
    } else if constexpr (std::is_pointer_v<T>) {
      value != nullptr ? put_string(value) : put("null");
    } else if constexpr (std::is_array_v<T> && std::is_same_v<std::remove_extent_t<T>, char>) {
      put_string({value, ::strnlen(value, sizeof value)});
    } else if constexpr (kIsLeaf && std::is_convertible_v<T, std::string_view>) {
      put_string(value);
    } else if constexpr (std::is_array_v<T> || kIsContainer<T>) {
      const char* before = "[";
      for (const auto& element : value) {
        put(std::exchange(before, ","));
        put_value(element, write_struct);
      }
      put(*before == '[' ? "[]" : "]");
    } else {
      write_struct(*this, value);
    }
  }
};

class Source {
 public:
  virtual ~Source() = default;

  /// Writes one or more events, a line each; nothing at the end. It throws what the host function throws.
  virtual void write_some(SourceWriter& writer) = 0;
};

/// Calls `Produce` once if it gives a `std::vector`, and until it is empty if it gives a `std::optional`.
template <class Produce, class WriteEvent>
class FunctionSource final : public Source {
 public:
  FunctionSource(Produce produce, WriteEvent write_event) : produce_(produce), write_event_(write_event) {}

  void write_some(SourceWriter& writer) override {
    if constexpr (core::host_detail::kIsOptional<Produced>) {
      if (const Produced event = produce_()) write_line(writer, *event);
    } else {
      if (!std::exchange(has_produced_, true)) events_ = produce_();
      for (int i = 0; i < 1024 && next_ < events_.size(); ++i) write_line(writer, events_[next_++]);
    }
  }

 private:
  using Produced = std::invoke_result_t<Produce>;

  template <class Event>
  void write_line(SourceWriter& writer, const Event& event) {
    write_event_(writer, event);
    writer.put("\n");
  }

  Produce produce_;
  WriteEvent write_event_;
  Produced events_;
  bool has_produced_ = false;
  std::size_t next_ = 0;
};

}  // namespace eplc::host
