#pragma once

#include "runtime/core/control/orders.h"
#include "runtime/host/store/coding.h"

namespace eplc::host {

/// The time of an order that a node took before its clock had started.
inline constexpr core::Time kFromTheStart = INT64_MIN + 2;

/// Stands in for a fragment that has not started, as none has before its first row: it keeps orders, passes them on
/// and confirms them, with a clock that lies before all time.
struct EarlyOrders {
  EarlyOrders();
  EarlyOrders(const EarlyOrders&) = delete;
  EarlyOrders& operator=(const EarlyOrders&) = delete;
  ~EarlyOrders() { core::dispose(env, orders); }

  /// The calls to make on this in place of the fragment that has `lines`.
  core::ControlInfo in_place_of(const core::ControlInfo& lines);
  /// From within the step that starts the fragment.
  void hand_over(const core::ControlInfo& lines, void* fragment);

  void save(Encoder& state);
  void restore(Decoder& state);

  // What `Orders` asks of a fragment.
  core::control::Fit take_value(std::uint32_t variable, ByteView value, bool trial) const;
  static bool leads_to(std::uint32_t /*sender*/, std::uint32_t /*variable*/) { return false; }

  core::Env env;
  core::control::Orders<core::kGrowing, core::kGrowing, core::kGrowing> orders;
  core::View<core::VariableInfo> variables{};
};

}  // namespace eplc::host
