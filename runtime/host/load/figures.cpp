#include "runtime/host/load/figures.h"

#include <algorithm>

#include "runtime/host/load/losses.h"

namespace eplc::host {

void Figures::complete(const Figures& other) {
  const auto fill = [](auto& ours, const auto& theirs) {
    for (std::size_t i = 0; i < ours.size(); ++i) ours[i] = ours[i] ? ours[i] : theirs[i];
  };
  fill(rates, other.rates);
  fill(strains, other.strains);
  if (!cut) cut = other.cut;
  wants_keeps |= other.wants_keeps;
  if (keeps.empty()) keeps = other.keeps;
}

void Figures::pool(const Figures& other, double weight) {
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (other.rates[i]) rates[i] = rates[i].value_or(0) + (weight * *other.rates[i]);
  }
  for (std::size_t i = 0; i < strains.size(); ++i) {
    if (!strains[i] || !other.strains[i]) continue;
    const Strain& theirs = *other.strains[i];
    strains[i] = {std::max(strains[i]->factor, theirs.factor), std::max(strains[i]->own_factor, theirs.own_factor),
                  std::max(strains[i]->backlog, theirs.backlog)};
  }
  complete(other);
}

void Figures::write(Encoder& out) const {
  for (const std::optional<double>& rate : rates) rate ? out(true, bits_of_amount(*rate)) : out(false);
  for (const std::optional<Strain>& strain : strains) {
    out(strain.has_value());
    if (strain)
      out(bits_of_amount(strain->factor), bits_of_amount(strain->own_factor), bits_of_amount(strain->backlog));
  }
  out(cut ? *cut + 1 : 0, wants_keeps, !keeps.empty());
  for (const double keep : keeps) out(bits_of_amount(keep));
}

void Figures::read(Decoder& in, const LoadModel& model) {
  for (std::optional<double>& rate : rates) {
    if (in.number<bool>()) rate = take_amount(in);
  }
  for (std::optional<Strain>& strain : strains) {
    if (in.number<bool>()) strain = Strain{take_amount(in), take_amount(in), take_amount(in)};
  }
  if (const auto number = in.number<std::uint32_t>(); number > 0) cut = number - 1;
  in(wants_keeps);
  keeps.resize(in.number<bool>() ? model.drops.size() : 0);
  for (double& keep : keeps) keep = std::min(take_amount(in), 1.0);
}

}  // namespace eplc::host
