#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/batch.h"
#include "runtime/host/link/file.h"
#include "runtime/host/link/script.h"

// The `Io`s of `script.h` on a machine with an operating system.
namespace eplc::host::script {

class Writer {
 public:
  static constexpr bool kWrites = true;

  EPLC_INLINE void bytes(const void* from, std::size_t size) {
    if (EPLC_UNLIKELY(size >= bytes_.size() - size_)) bytes_.resize((2 * size_) + size + 64);
    if (size > 0) std::memcpy(bytes_.data() + size_, from, size);
    size_ += size;
  }

  ByteView written() const { return {bytes_.data(), static_cast<std::uint32_t>(size_)}; }
  void clear() { size_ = 0; }

  /// An event or a clock reading.
  void put_event(const Event& event, std::uint32_t order, Inputs inputs);

  /// Events or clock readings, as columns where that is allowed and pays. `cue` has the reader's number for their
  /// input, and the first one's order.
  void put_batch(Cue cue, Inputs inputs, const Batch& batch, bool as_columns = true);

 private:
  void put_column(const core::FieldInfo& field, const eplc_column& column, const Batch& batch);

  Bytes bytes_;
  std::size_t size_ = 0;
  std::vector<EventLayout> layouts_;
  std::vector<std::uint64_t> event_;
};

/// Reads one frame. What it gives lasts until the next `begin`. Throws `Error` if the frame ends too soon.
class Reader {
 public:
  static constexpr bool kWrites = false;

  void begin(ByteView frame) {
    memory_.reset();
    rest_ = frame;
  }
  /// Turns to other bytes, and keeps what it has given.
  void go_on(ByteView more) { rest_ = more; }
  bool at_end() const { return rest_.size == 0; }

  EPLC_INLINE void bytes(void* to, std::size_t size) {
    if (EPLC_UNLIKELY(size > rest_.size)) throw Error("a script or report has ended too soon");
    if (size > 0) std::memcpy(to, rest_.data, size);
    rest_ = {rest_.data + size, static_cast<std::uint32_t>(rest_.size - size)};
  }
  char* room(std::size_t size) { return memory_.take(size); }

  template <class T>
  T take() {
    T plain{};
    transfer(*this, plain);
    return plain;
  }

  const void* take_event(const core::InputInfo& input);
  /// What follows the cue of a `batch`.
  Batch take_batch(const Cue& cue, const core::InputInfo& input);
  /// `positions` gives, for each output of the writer, its place in `outputs`; if it is empty they are the same.
  const eplc_result* take_result(Outputs outputs, const std::vector<std::uint16_t>& positions = {});

 private:
  char* filled(std::size_t size, int byte);
  char* copied(std::size_t size);
  eplc_column take_column(const core::FieldInfo& field, std::uint32_t rows);

  ByteView rest_;
  Arena memory_;
};

/// A script of single events for the inputs `from`, as one for the inputs of the same names among `to`.
Bytes renumber(ByteView script, Inputs from, Inputs to);

/// The order of an event within its millisecond, given that of the one before.
inline std::uint32_t next_order(std::uint32_t order, core::Time before, core::Time time) {
  return time > before ? 0 : order + 1;
}

}  // namespace eplc::host::script
