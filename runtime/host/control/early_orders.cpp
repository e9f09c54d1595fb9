#include "runtime/host/control/early_orders.h"

#include <algorithm>
#include <cstdlib>

namespace eplc::host {

EarlyOrders::EarlyOrders() {
  env.now = kFromTheStart - 1;
  env.allocator = {[](void* /*user*/, std::size_t size) { return std::malloc(size); },
                   [](void* /*user*/, void* memory, std::size_t /*size*/) { std::free(memory); }, nullptr};
}

core::ControlInfo EarlyOrders::in_place_of(const core::ControlInfo& lines) {
  variables = {lines.variables, lines.variable_count};
  core::ControlInfo info = core::control::control_info<EarlyOrders>(lines.variables, lines.variable_count);
  info.leads_to = lines.leads_to;
  return info;
}

void EarlyOrders::hand_over(const core::ControlInfo& lines, void* fragment) {
  for (std::uint32_t n = 0; n < orders.count(); ++n) lines.adopt(fragment, orders.standing(n));
  core::reset(env, orders);
}

core::control::Fit EarlyOrders::take_value(std::uint32_t variable, ByteView /*value*/, bool /*trial*/) const {
  const auto is_it = [&](const core::VariableInfo& one) { return one.key == variable && one.is_here; };
  return std::any_of(variables.begin(), variables.end(), is_it) ? core::control::Fit::fits
                                                                : core::control::Fit::not_here;
}

void EarlyOrders::save(Encoder& state) {
  if (orders.count() == 0) return;
  core::Archive sizer = core::Archive::saving(env, nullptr, 0);
  sizer(orders);
  Bytes bytes(sizer.position());
  core::Archive::saving(env, bytes.data(), bytes.size())(orders);
  state(bytes);
}

void EarlyOrders::restore(Decoder& state) {
  if (state.at_end()) return;
  const ByteView bytes = state.bytes();
  core::Archive::loading(env, bytes.data, bytes.size)(orders);
}

}  // namespace eplc::host
