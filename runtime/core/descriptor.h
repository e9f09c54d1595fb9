#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/eplc.h"
#include "runtime/core/link/turn.h"

// A fragment's C interface as a table, for programs that are built before the query is known.
namespace eplc::core {

/// `dynamic` is JSON text.
enum class FieldType : std::uint8_t { boolean, int8, int16, int32, int64, float32, float64, string, dynamic };

struct FieldInfo {
  const char* name;
  FieldType type;
  bool is_list;
  /// Its value says whether the struct is there; in an array of structs, it and its members are lists.
  bool is_struct;
  /// If not, the fragment never reads its column.
  bool used;
  /// The position of the struct that holds it, or -1.
  std::int32_t parent;
  /// Where its value and its `bool` null flag are in the C struct of the event or result.
  std::uint32_t offset;
  std::uint32_t null_offset;
  /// Its strings are the bytes of files.
  bool is_file = false;
};

struct InputInfo {
  const char* name;
  const FieldInfo* fields;
  std::uint32_t field_count;
  std::uint32_t event_size;
  eplc_status (*push)(void* fragment, std::int64_t time, const void* event);
  /// One column for each field, in order.
  eplc_status (*push_batch)(void* fragment, std::size_t count, const std::int64_t* times, const eplc_column* columns);
};

struct OutputInfo {
  const char* name;
  const FieldInfo* fields;
  std::uint32_t field_count;
  std::uint32_t result_size;
};

/// A link on which a fragment receives. Each device at its other end is a sender of its own.
struct DownlinkInfo {
  const char* node;
  /// Its devices are the senders from `first_sender` on. Any device of this node may be given any of them.
  std::uint32_t first_sender;
  std::uint32_t count;
  /// How far behind the wall clock a sender may be before it counts as silent; 0 if it is always waited for.
  std::int64_t patience_ms;
  /// The hash of what its two ends agree on. Frames carry the low half.
  std::uint64_t id;
};

struct UplinkInfo {
  const char* node;
  /// The longest that it holds a record back.
  std::int64_t batch_ms;
  std::uint64_t id;
};

/// How a fragment with links stops at a cut, and leaves its state to another.
struct SeamInfo {
  /// As `save` and `restore`, but each link's state stands by itself, so it is kept if only other links change.
  std::size_t (*hand_over)(void* fragment, std::uint8_t* bytes, std::size_t capacity);
  eplc_status (*inherit)(void* fragment, const std::uint8_t* bytes, std::size_t size);
  /// The latest event time that it has run or been pushed.
  std::int64_t (*clock)(void* fragment);
  /// What its links bring runs only up to that time's timers, or also its events. Null if frames run as they come.
  void (*stop_at)(void* fragment, std::int64_t time, bool after_events);
  /// Runs what may run. If nothing more can come before the stop, it moves the clock there and gives true.
  bool (*run_to_stop)(void* fragment);
  /// Whether nothing of that sender waits. The node's own events are of the sender after the last.
  bool (*is_drained)(void* fragment, std::uint32_t sender);
};

/// The links of a placed fragment. A function that it has no use for is null.
struct LinkInfo {
  /// Takes a frame from one of the senders that `downlinks` numbers.
  eplc_status (*receive)(void* fragment, std::uint32_t sender, const std::uint8_t* frame, std::size_t size);
  /// Whether everything that has come from that sender has run, and its input has not ended.
  bool (*awaits)(void* fragment, std::uint32_t sender);
  /// Whether the input of every sender has ended, and all of it has run.
  bool (*ended)(const void* fragment);
  /// Sends what it holds back.
  void (*flush)(void* fragment);
  /// Numbers the next events among all those of their millisecond, for a node that merges them.
  void (*set_order)(void* fragment, std::uint32_t order);
  /// Sends what it holds back, and makes the next frame a restart point.
  void (*restart)(void* fragment) = nullptr;

  const DownlinkInfo* downlinks = nullptr;
  std::uint32_t downlink_count = 0;
  /// The first goes to `eplc_config::uplink`, and the others to `more_uplinks`.
  const UplinkInfo* uplinks = nullptr;
  std::uint32_t uplink_count = 0;
  /// For each input, the position of the field that says which device this is, or -1. Null unless the node is a class.
  const std::int32_t* device_keys = nullptr;
  /// The wall clock is now `time`: stops waiting for senders that are further behind it than their link's patience.
  eplc_status (*wall_clock)(void* fragment, std::int64_t time) = nullptr;
  /// How many senders of `downlinks[link]` report to this device. By default it has an even share.
  void (*expect)(void* fragment, std::uint32_t link, std::uint32_t senders) = nullptr;
  /// From now on, refuses the rows of this sender whose device key, as text, is another.
  eplc_status (*identify)(void* fragment, std::uint32_t sender, const char* key, std::size_t size) = nullptr;
  /// The pointer stays valid, and in `on_results` tells of those results.
  const eplc_coverage* (*coverage)(const void* fragment) = nullptr;
  /// When each fleet-wide batch window began, or `EPLC_NEVER`. Receivers learn it first, and pass it to their senders
  /// by any means and at any time: until then a device sends every row, and from then on one for each batch.
  std::uint32_t anchor_count = 0;
  std::int64_t (*anchor)(const void* fragment, std::uint32_t n) = nullptr;
  void (*set_anchor)(void* fragment, std::uint32_t n, std::int64_t time) = nullptr;
  /// Of a class. By it, the results of its devices can be put in the order of one machine.
  const link::Turn* (*turn)(const void* fragment) = nullptr;
  /// What a receiver has to tell a sender about how to code its frames, and the sender's taking of it.
  std::size_t (*advice_for)(void* fragment, std::uint32_t sender, double link_bytes_per_s, std::uint8_t* out,
                            std::size_t capacity) = nullptr;
  void (*advise)(void* fragment, std::uint32_t uplink, const std::uint8_t* advice, std::size_t size) = nullptr;
  /// Null on a microcontroller.
  const SeamInfo* seams = nullptr;
};

/// The drops of a fragment, by their numbers in the plan.
struct SheddingInfo {
  void (*set_keep)(void* fragment, std::uint32_t drop, double keep, std::int64_t from);
  /// Null for a drop of another node.
  const eplc_drops* (*drops)(const void* fragment, std::uint32_t drop);
};

struct ControlInfo;

struct Descriptor {
  std::size_t size;
  const InputInfo* inputs;
  std::uint32_t input_count;
  /// Indexed by `eplc_result::output`.
  const OutputInfo* outputs;
  std::uint32_t output_count;

  /// `memory` has `size` bytes, aligned to 8, and is the `fragment` of the other calls.
  eplc_status (*init)(void* memory, const eplc_config* config);
  void (*destroy)(void* fragment);
  eplc_status (*advance)(void* fragment, std::int64_t now);
  std::int64_t (*next_deadline)(const void* fragment);
  /// Ends the input. With `drain`, open batches and held output are released first, each at its own time.
  eplc_status (*finish)(void* fragment, bool drain);
  /// The `n`th window or output clause that holds rows back, as `steps.epl:6`; null past the last.
  const char* (*open_window)(const void* fragment, std::size_t n);
  /// Returns the size of the state, and writes it if it fits.
  std::size_t (*save)(void* fragment, std::uint8_t* bytes, std::size_t capacity);
  eplc_status (*restore)(void* fragment, const std::uint8_t* bytes, std::size_t size);
  const eplc_stats* (*stats)(const void* fragment);
  /// Null if the fragment has none.
  const LinkInfo* links = nullptr;
  const SheddingInfo* shedding = nullptr;
  /// Null if it has no variable that can be set.
  const ControlInfo* (*control)() = nullptr;
  /// Its results may be tentative, and may be retracted.
  bool keeps_history = false;
};

}  // namespace eplc::core
