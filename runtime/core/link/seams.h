#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "runtime/core/checkpoint.h"
#include "runtime/core/descriptor.h"

namespace eplc::core::link {

/// Whether it keeps the orders of `eplc set`.
template <class Fragment, class = void>
inline constexpr bool kHasOrders = false;
template <class Fragment>
inline constexpr bool kHasOrders<Fragment, decltype(void(&Fragment::orders))> = true;

/// What a fragment with links needs to be replaced while it runs. Its `seams(f)` calls `f(id, members...)` for each
/// link by itself, where `links(f)` has all that come in as one.
template <class Fragment, bool Merges, bool HasLocalLane>
class Seams {
  static Fragment& self(void* fragment) { return *static_cast<Fragment*>(fragment); }

  static std::size_t hand_over(void* fragment, std::uint8_t* bytes, std::size_t capacity) {
    Fragment& old = self(fragment);
    old.hand_back();
    CheckpointWriter writer(old.env, bytes, capacity);
    old.statements(writer);
    old.seams(writer);
    if constexpr (kHasOrders<Fragment>) old.orders.save(writer);
    old.take_over();
    return writer.finish();
  }

  static eplc_status inherit(void* fragment, const std::uint8_t* bytes, std::size_t size) {
    Fragment& heir = self(fragment);
    heir.hand_back();
    CheckpointReader saved(heir.env, bytes, size);
    heir.seams(saved);
    const eplc_status status = saved.ok() ? restore(heir, bytes, size) : saved.status();
    if constexpr (kHasOrders<Fragment>) heir.orders.restore(heir.env, bytes, size);
    heir.take_over();
    if constexpr (HasLocalLane) heir.local.advance(heir.env.now);
    heir.leave();
    return status;
  }

  static Time clock(void* fragment) {
    if constexpr (HasLocalLane) {
      if (self(fragment).local.now() > self(fragment).env.now) return self(fragment).local.now();
    }
    return self(fragment).env.now;
  }

  static void stop_at(void* fragment, Time time, bool after_events) {
    if constexpr (Merges) self(fragment).inbox.stop_at(time, after_events);
  }

  static bool run_to_stop(void* fragment) {
    bool is_there = true;
    if constexpr (Merges) is_there = self(fragment).inbox.run_to_stop(self(fragment));
    self(fragment).leave();
    return is_there;
  }

  static bool is_drained(void* fragment, std::uint32_t sender) {
    if constexpr (Merges) return self(fragment).inbox.is_drained(sender);
    return true;
  }

 public:
  static constexpr SeamInfo kInfo{hand_over, inherit, clock, Merges ? stop_at : nullptr, run_to_stop, is_drained};
};

}  // namespace eplc::core::link
