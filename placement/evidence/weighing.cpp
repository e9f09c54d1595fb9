#include "placement/evidence/weighing.h"

#include <algorithm>

#include "placement/model/verdict.h"

namespace eplc::placement {
namespace {

/// Another recording takes a few instructions more or fewer.
constexpr Interval kRecountError{1, 0.9, 1.1};

double ratio(double counted, double estimated) { return estimated > 0 ? counted / estimated : 1; }

NodeEvidence::Sent estimate_sent(const System& system, const Prices& prices, DeviceId device) {
  NodeEvidence::Sent sent;
  for (LinkId id = 0; id < system.links.size(); ++id) {
    if (system.links[id].from != device || !prices.links[id]) continue;
    sent = {sent.bytes_per_s + prices.links[id]->bytes_per_s, sent.frames_per_s + prices.links[id]->frames_per_s};
  }
  return sent;
}

void replace(EndPrice& sum, const EndPrice& part, const EndPrice& other) { (sum += part * -1) += other; }

/// The frames of a protocol that is not ours are not those that were counted.
void count_frames(const Evidence& evidence, const Scheme& scheme, const Prices& estimated, ir::Outlook outlook,
                  Prices& prices) {
  const System& system = scheme.system();
  for (LinkId id = 0; id < system.links.size(); ++id) {
    const SystemLink& link = system.links[id];
    const auto node = evidence.find(link.from);
    if (!prices.links[id] || node == evidence.end() || !node->second.sent || link.transport.value_bytes) continue;
    const NodeEvidence::Sent usual = estimate_sent(system, estimated, link.from);
    const double more_frames = ratio(node->second.sent->frames_per_s, usual.frames_per_s);
    Frames frames = *prices.links[id];
    frames.bytes_per_s *= ratio(node->second.sent->bytes_per_s, usual.bytes_per_s);
    frames.frames_per_s *= more_frames;
    frames.bursts_per_s *= link.transport.bursts ? 1 : more_frames;
    const LinkPrice price =
        price_frames(frames, scheme.setting(id), link.transport, system[link.from], system[link.to], outlook);
    replace(prices.devices[link.from].links, prices.links[id]->sender, price.sender);
    replace(prices.devices[link.to].links, prices.links[id]->receiver, price.receiver);
    prices.links[id] = price;
  }
}

Prices with_frames(const Evidence& evidence, const Candidate& candidate, ir::Outlook outlook) {
  Prices prices = prices_of(*candidate.scheme, candidate.placement, outlook);
  if (evidence.empty()) return prices;
  count_frames(evidence, *candidate.scheme, prices_of(*candidate.scheme, candidate.placement), outlook, prices);
  return prices;
}

/// Energies that the profile gives for whole operations do not depend on instructions.
void scale_instructions(DevicePrice& price, double factor, const Profile& profile) {
  price.operators.instructions *= factor;
  price.links.instructions *= factor;
  if (!profile.operation_mj.empty()) return;
  price.operators.compute_mw *= factor;
  price.links.codec_mw *= factor;
}

/// Flash is mostly library code that some operator needs, so the operators take the blame for what is missing.
double flash_factor(const Candidate& candidate, DeviceId device, double missing) {
  double of_operators = 0;
  for (const Stop& stop : candidate.scheme->space.stops) {
    if (stop.device == device && candidate.placement[stop.unit] == device)
      of_operators += static_cast<double>(stop.footprint.flash_bytes);
  }
  return 1 + (std::max(missing, 0.0) / std::max(of_operators, 1.0));
}

Correction corrected(const Candidate& candidate, DeviceId device, const Prices& estimated, const Prices& counted) {
  const System& system = candidate.scheme->system();
  const auto bytes = [&](const Prices& prices) { return estimate_sent(system, prices, device).bytes_per_s; };
  const auto flash = [&](const Prices& prices) { return static_cast<double>(prices.memory[device].flash_bytes); };
  Correction correction = system[device].correction;
  correction.ram_bytes += counted.memory[device].ram_bytes - estimated.memory[device].ram_bytes;
  correction.flash *= flash_factor(candidate, device, flash(counted) - flash(estimated));
  correction.instructions *= std::max(
      ratio(counted.devices[device].instructions_per_s(), estimated.devices[device].instructions_per_s()), 1.0);
  correction.traffic *= std::max(ratio(bytes(counted), bytes(estimated)), 1.0);
  return correction;
}

}  // namespace

Prices prices_with(const Evidence& evidence, const Candidate& candidate, ir::Outlook outlook) {
  Prices prices = with_frames(evidence, candidate, outlook);
  if (evidence.empty()) return prices;
  const Prices mean = with_frames(evidence, candidate, ir::Outlook::mean);
  for (const auto& [device, node] : evidence) {
    if (node.image) {
      prices.memory[device] = {std::max(prices.memory[device].ram_bytes, node.image->ram_bytes),
                               node.image->flash_bytes};
    }
    if (!node.instructions_per_s) continue;
    const double factor = ratio(*node.instructions_per_s, mean.devices[device].instructions_per_s());
    scale_instructions(prices.devices[device], factor * kRecountError.under(outlook) / kTableError.under(outlook),
                       candidate.scheme->system()[device].profile);
  }
  return prices;
}

std::optional<Refuted> refute(const Evidence& evidence, const Candidate& candidate) {
  if (evidence.empty()) return std::nullopt;
  const Prices counted = prices_with(evidence, candidate, ir::Outlook::mean);
  Refuted refuted;
  for (const Objection& objection : excesses_of(*candidate.scheme, counted))
    refuted.reasons.push_back(objection.reason);
  const Prices estimated = prices_of(*candidate.scheme, candidate.placement);
  for (const auto& [device, node] : evidence) {
    if (!refuted.reasons.empty() || counted.memory[device].ram_bytes == estimated.memory[device].ram_bytes) continue;
    refuted.reasons.push_back(candidate.scheme->system()[device].name + ": takes more RAM than was estimated");
  }
  if (refuted.reasons.empty()) return std::nullopt;
  for (DeviceId device = 0; device < counted.devices.size(); ++device) {
    refuted.corrections.push_back(corrected(candidate, device, estimated, counted));
  }
  return refuted;
}

}  // namespace eplc::placement
