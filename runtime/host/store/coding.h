#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "runtime/core/delivery/packet.h"
#include "runtime/host/link/file.h"

// The fields of journal steps and checkpoints: numbers as varints, and bytes after their length.
namespace eplc::host {

class Encoder {
 public:
  explicit Encoder(Bytes& bytes) : bytes_(bytes) {}

  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }

 private:
  template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, bool> = true>
  void put(T number) {
    std::uint8_t digits[core::delivery::kLongestVarint];
    bytes_.insert(bytes_.end(), digits, core::delivery::put_varint(digits, static_cast<std::uint64_t>(number)));
  }
  void put(ByteView bytes) {
    put(bytes.size);
    append(bytes_, bytes);
  }
  void put(const Bytes& bytes) { put(bytes_of(bytes)); }
  void put(std::string_view text) { put(bytes_of(text)); }

  Bytes& bytes_;
};

template <class... Fields>
Bytes encoded(const Fields&... fields) {
  Bytes bytes;
  Encoder{bytes}(fields...);
  return bytes;
}

/// Throws `Error` if the bytes end too soon.
class Decoder {
 public:
  explicit Decoder(ByteView bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.size == 0; }

  template <class T = std::uint64_t>
  T number() {
    std::uint64_t value = 0;
    require(core::delivery::take_varint(rest_, value));
    return static_cast<T>(value);
  }

  ByteView bytes() {
    ByteView value;
    require(core::delivery::take_frame(rest_, value));
    return value;
  }

  std::string text() { return std::string(text_in(bytes())); }

  template <class... Numbers>
  void operator()(Numbers&... numbers) {
    ((numbers = number<Numbers>()), ...);
  }

 private:
  static void require(bool whole) {
    if (!whole) throw Error("a stored record is cut short");
  }

  ByteView rest_;
};

}  // namespace eplc::host
