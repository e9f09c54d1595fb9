#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/descriptor.h"
#include "runtime/host/event.h"

// How `eplc run --system` drives a node: it sends a script of calls, and the node reports its results and counters.
// Nothing here needs a heap, since the image of a microcontroller speaks it too.
//
// One function describes each message for both directions. An `Io` has `kWrites` and `bytes(void*, size)`, which
// writes or fills them; one that reads also has `room(size)`, which lasts until the next message and is aligned to 8.
namespace eplc::host::script {

inline constexpr std::uint8_t kVersion = 2;

/// A script is `start`, any events and clock readings, and `finish` or `drain`. A node that has no input but its links
/// is sent only `start`. A microcontroller is sent no `batch`. Calls travel in frames, whole ones in each.
enum class Call : std::uint8_t { start, event, batch, clock, finish, drain, keep };

/// The fields of an event follow its cue. With `keep`, which a microcontroller is not sent either, the drop `input`
/// keeps the share whose `float` is in `order`, from `time` on.
struct Cue {
  core::Time time = 0;
  std::uint32_t order = 0;
  std::uint16_t input = 0;
  Call call = Call::start;
  std::uint8_t version = kVersion;
};

/// A report is a frame that begins with its kind.
enum class Report : std::uint8_t {
  /// One or more of: an `eplc_result`, and its fields.
  result,
  /// The rest is text: where a window was left open.
  open_window,
  /// The rest is text: why the node stopped.
  error,
  /// `Totals`, and the last report.
  totals,
};

struct Totals {
  eplc_stats stats{};
  /// What the node has sent on its link, without SLIP's bytes.
  std::uint64_t frames = 0;
  std::uint64_t bytes = 0;
  /// Of an emulated microcontroller: instructions inside the fragment's calls, and the deepest stack.
  std::uint64_t instructions = 0;
  std::uint32_t stack_bytes = 0;
  /// The `eplc_status` that stopped the node, if any did.
  std::uint32_t status = EPLC_OK;
};

template <class Io, class T>
void transfer(Io& io, T& plain) {
  io.bytes(&plain, sizeof plain);
}

/// The size of a string or list, and room for its elements.
template <class Io>
core::View<char> transfer_extent(Io& io, char* value, std::size_t element_bytes) {
  auto view = load<core::View<char>>(value);
  transfer(io, view.size);
  if constexpr (!Io::kWrites) {
    view.data = io.room(view.size * element_bytes);
    store(value, 0, view);
  }
  return view;
}

template <class Io>
void transfer_scalar(Io& io, core::FieldType type, char* value) {
  if (!is_text(type)) return io.bytes(value, value_size(type));
  const core::Text text = transfer_extent(io, value, 1);
  io.bytes(const_cast<char*>(text.data), text.size);
}

template <class Io>
void transfer_list(Io& io, core::FieldType type, char* value) {
  const core::View<char> list = transfer_extent(io, value, element_size(type));
  for (std::uint32_t i = 0; i < list.size; ++i) {
    char* element = const_cast<char*>(list.data) + (i * element_size(type));
    char& present = element[value_size(type)];
    if constexpr (!Io::kWrites) std::memset(element, 0, element_size(type));
    transfer(io, present);
    if (present != 0) transfer_scalar(io, type, element);
  }
}

/// The fields of an event's or a result's C struct, which a reader has zeroed. One that is not `used` goes as null.
template <class Io>
void transfer_fields(Io& io, Fields fields, void* c_struct) {
  char* bytes = static_cast<char*>(c_struct);
  for (const core::FieldInfo& field : fields) {
    char is_null = field.used ? bytes[field.null_offset] : 1;
    transfer(io, is_null);
    if constexpr (!Io::kWrites) bytes[field.null_offset] = is_null;
    if (is_null != 0) continue;
    if (field.is_list) {
      transfer_list(io, field.type, bytes + field.offset);
    } else {
      transfer_scalar(io, field.type, bytes + field.offset);
    }
  }
}

/// `out` is an `Io` that writes, and has `end_frame()`.
template <class Out>
void report(Out& out, Report kind, const void* bytes, std::size_t size) {
  transfer(out, kind);
  out.bytes(bytes, size);
  out.end_frame();
}

template <class Out>
void put_results(Out& out, Outputs outputs, const eplc_result* result, std::size_t count) {
  for (; count > 0; --count, result = eplc_next_result(result)) {
    transfer(out, *result);
    transfer_fields(out, fields_of(outputs[result->output]), const_cast<eplc_result*>(result));
  }
}

template <class Out>
void report_results(Out& out, Outputs outputs, const eplc_result* first, std::size_t count) {
  const Report kind = Report::result;
  transfer(out, kind);
  put_results(out, outputs, first, count);
  out.end_frame();
}

}  // namespace eplc::host::script
