#include "placement/search/relaxation.h"

#include "placement/search/min_cut.h"

namespace eplc::placement {
namespace {

/// There is a variable for each unit and each link within its reach, true if the unit is beyond the link.
class Network {
 public:
  Network(const Problem& problem, const Region& region)
      : system_(problem.system), region_(region), variables_(region.size() * system_.size()) {}

  void add_unit(UnitId unit, const LinearCost& cost) {
    const auto [first, last] = region_[unit];
    MinCut::Variable arrived = MinCut::kTrue;
    for (DeviceId device = first; device != last; device = system_.next(device)) {
      const MinCut::Variable left = variables_[(unit * system_.size()) + device] = cut_.add_variable();
      cut_.penalise(arrived, left, cost.unit(unit, device));
      cut_.penalise(left, arrived, kInfinite);
      arrived = left;
    }
    cut_.penalise(arrived, MinCut::kFalse, cost.unit(unit, last));
  }

  void add_wire(const Wire& wire, DeviceId link, double cost) {
    const MinCut::Variable read_beyond = wire.to.size() == 1 ? beyond(wire.to[0], link) : cut_.add_variable();
    for (const UnitId reader : wire.to) {
      cut_.penalise(beyond(wire.from, link), beyond(reader, link), kInfinite);
      if (wire.to.size() > 1) cut_.penalise(beyond(reader, link), read_beyond, kInfinite);
    }
    cut_.penalise(read_beyond, beyond(wire.from, link), cost);
  }

  Relaxed solve() {
    Relaxed relaxed{cut_.solve()};
    for (UnitId unit = 0; unit < region_.size(); ++unit) {
      DeviceId device = region_[unit].first;
      while (device != region_[unit].last && cut_.value(beyond(unit, device))) device = system_.next(device);
      relaxed.placement.push_back(device);
    }
    return relaxed;
  }

 private:
  /// `link` is on the way to the unit's first device, or onwards from it.
  MinCut::Variable beyond(UnitId unit, DeviceId link) const {
    if (link < region_[unit].first) return MinCut::kTrue;
    return link >= region_[unit].last ? MinCut::kFalse : variables_[(unit * system_.size()) + link];
  }

  const System& system_;
  const Region& region_;
  MinCut cut_;
  std::vector<MinCut::Variable> variables_;
};

}  // namespace

Relaxed relax(const Problem& problem, const Region& region, const LinearCost& cost) {
  Network network(problem, region);
  for (UnitId unit = 0; unit < region.size(); ++unit) network.add_unit(unit, cost);
  const Placement raw = problem.raw();
  for (const Wire& wire : problem.wires) {
    const DeviceId end = problem.end_of(wire, raw);
    for (DeviceId link = problem.reach[wire.from].first; link != end; link = problem.system.next(link)) {
      network.add_wire(wire, link, cost.wire(wire, link));
    }
  }
  return network.solve();
}

}  // namespace eplc::placement
