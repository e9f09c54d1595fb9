// Operators and devices. Links are in link_prices.cpp.
#include "placement/cost/prices.h"

namespace eplc::placement {
namespace {

const Figure* own_energy(const Profile& profile, const Operation& operation) {
  if (profile.operation_mj.empty()) return nullptr;
  auto figure = profile.operation_mj.find(operation.name);
  if (figure == profile.operation_mj.end()) figure = profile.operation_mj.find(operation.family);
  return figure != profile.operation_mj.end() ? &figure->second : nullptr;
}

}  // namespace

Effort& Effort::operator+=(const Effort& more) {
  *this = {instructions + more.instructions, events + more.events, compute_mw + more.compute_mw,
           sensing_mw + more.sensing_mw};
  return *this;
}

Effort operator*(const Effort& effort, double times) {
  return {effort.instructions * times, effort.events * times, effort.compute_mw * times, effort.sensing_mw * times};
}

Effort effort_of(const Operation& operation, double per_s, const SystemNode& node, ir::Outlook outlook) {
  const Profile& profile = node.profile;
  const double instructions = per_s * operation.instructions[ir::index(profile.processor)] *
                              kTableError.under(outlook) * node.correction.instructions;
  const Figure* own = own_energy(profile, operation);
  return {.instructions = instructions,
          .compute_mw = own != nullptr ? per_s * own->value.under(outlook)
                                       : instructions * profile.instruction_mj.value.under(outlook)};
}

Effort effort_of(const ir::Estimate& estimate, const SystemNode& node, ir::Outlook outlook) {
  Effort effort;
  for (const auto& [name, per_s] : estimate.work.counts)
    effort += effort_of(operation_named(name), per_s, node, outlook);
  const double stated = estimate.busy * node.profile.instructions_per_s.value.mean;
  effort += {.instructions = stated, .compute_mw = stated * node.profile.instruction_mj.value.under(outlook)};
  effort.events = estimate.events;
  effort.sensing_mw = estimate.events * node.profile.event_mj.value.under(outlook);
  return effort;
}

double idle_mw(const SystemNode& node, ir::Outlook outlook) { return node.profile.idle_mw.value.under(outlook); }

double cpu_load(const SystemNode& node, double instructions_per_s) {
  return instructions_per_s / (node.profile.instructions_per_s.value.mean * node.cpu.value_or(1));
}

double money_per_month(const SystemNode& node, double instructions_per_s) {
  return cpu_load(node, instructions_per_s) * node.cpu.value_or(1) * node.profile.money_per_hour * kSecondsPerMonth /
         3600;
}

std::array<std::pair<const char*, double>, 9> DevicePrice::parts_mw() const {
  return {{{"idle", idle_mw},
           {"sensing", operators.sensing_mw},
           {"compute", operators.compute_mw},
           {"codec", links.codec_mw},
           {"wake", links.wake_mw},
           {"bytes", links.bytes_mw},
           {"tail", links.tail_mw},
           {"acks", links.ack_mw},
           {"retries", links.retry_mw}}};
}

}  // namespace eplc::placement
