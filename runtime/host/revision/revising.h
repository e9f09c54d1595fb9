#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/core/descriptor.h"
#include "runtime/core/link/steps.h"

// What the generated code of a fragment with history includes. Its descriptor is that of a second fragment around it,
// which takes revisions, so whoever runs fragments runs this one like any other.
namespace eplc::host::revision {

/// What a link is beside its `DownlinkInfo` or `UplinkInfo`.
struct LinkTerms {
  /// For each channel, the place of its receiving end in the graph. It orders the steps of timers.
  const std::uint32_t* places = nullptr;
  /// Its sender says how far it has come even when it has no rows.
  bool progress = false;
  /// It carries the frames of firmware, and not steps.
  bool from_firmware = false;
  /// As in `link::Port`.
  std::uint32_t expected = 1;
  std::uint32_t devices_each = 0;
};

/// What the compiler knows of the inner fragment. A function that it has no use for is null.
struct Terms {
  std::int64_t history_ms = 0;
  /// Hashes of its code, of how its events are divided by key, and of its links.
  std::uint64_t code_id = 0;
  std::uint64_t keys_id = 0;
  std::uint64_t links_id = 0;
  /// For each input, the position of the field whose values never affect each other, or -1.
  const std::int32_t* keys = nullptr;
  const LinkTerms* downlinks = nullptr;
  const LinkTerms* uplinks = nullptr;
  /// The devices of classes that report to it.
  std::uint32_t devices = 0;

  /// Equal for states that give the same results from here on; see `core::Gist`.
  std::uint64_t (*gist)(void* fragment) = nullptr;
  void (*set_order)(void* fragment, std::uint32_t order) = nullptr;
  eplc_status (*run_step)(void* fragment, const core::link::Step& step, std::uint32_t& forged) = nullptr;
  eplc_status (*close_round)(void* fragment, const core::link::Head& head) = nullptr;
  eplc_status (*start_draining)(void* fragment) = nullptr;
  eplc_status (*transcribe)(void* fragment, std::uint32_t sender, core::View<std::uint8_t> frame,
                            core::link::StepTap& tap) = nullptr;
};

/// The outer descriptor, with all that it points at.
struct Blueprint;

/// The functions of one input. Those of a descriptor have no argument that could say which input they are of.
struct Door {
  decltype(core::InputInfo::push) push;
  decltype(core::InputInfo::push_batch) push_batch;
};

/// There is a door for each input, and one more. The blueprint lasts as long as the process.
const Blueprint* draw(const core::Descriptor& inner, const Terms& terms, const Door* doors,
                      decltype(core::Descriptor::init) init);
const core::Descriptor* descriptor_of(const Blueprint& blueprint);
eplc_status init(const Blueprint& blueprint, void* memory, const eplc_config& config);
eplc_status push(void* fragment, std::uint32_t input, std::int64_t time, const void* event);
eplc_status push_batch(void* fragment, std::uint32_t input, std::size_t count, const std::int64_t* times,
                       const eplc_column* columns);

/// How many events and steps it has run for changes to the past, since it was made or restored.
std::uint64_t reruns(const void* fragment);

template <std::uint32_t Input>
constexpr Door door() {
  return {[](void* fragment, std::int64_t time, const void* event) { return push(fragment, Input, time, event); },
          [](void* fragment, std::size_t count, const std::int64_t* times, const eplc_column* columns) {
            return push_batch(fragment, Input, count, times, columns);
          }};
}

template <const core::Descriptor& Inner, const Terms& Known, std::uint32_t... Inputs>
const core::Descriptor* revising(std::integer_sequence<std::uint32_t, Inputs...> /*inputs*/) {
  static constexpr Door kDoors[] = {door<Inputs>()...};
  static const Blueprint* const kBlueprint = draw(
      Inner, Known, kDoors, [](void* memory, const eplc_config* config) { return init(*kBlueprint, memory, *config); });
  return descriptor_of(*kBlueprint);
}

template <const core::Descriptor& Inner, const Terms& Known>
const core::Descriptor* revising() {
  return revising<Inner, Known>(std::make_integer_sequence<std::uint32_t, Inner.input_count + 1>());
}

}  // namespace eplc::host::revision
