#include "placement/search/branch_and_bound.h"

#include <algorithm>
#include <cmath>

#include "placement/model/memory.h"
#include "placement/search/min_cut.h"

namespace eplc::placement {
namespace {

constexpr std::size_t kMovesCompared = 3;
constexpr int kBisections = 20;
/// Ranks this close are the same but for rounding.
constexpr double kRounding = 1e-12;

struct Branch {
  Region region;
  Relaxed relaxed;
};

class Explorer {
 public:
  Explorer(const Problem& problem, Judge& judge)
      : problem_(problem), judge_(judge), cost_(judge.linear_rank()), remainder_(judge.least_remainder()) {}

  double run(std::size_t budget) {
    judge_.consider(problem_.raw());
    std::vector<Branch> open{solve(problem_.reach)};
    retreat(open.front());
    double floor = 0;
    for (DeviceId device = 0; device < problem_.system.size(); ++device) {
      if (open.front().relaxed.cost != kInfinite && overflows(open.front().relaxed, device))
        floor = std::max(floor, price_ram(device));
    }
    for (spent_ = 0; !open.empty() && spent_ < budget;) {
      Branch branch = std::move(open.back());
      open.pop_back();
      if (is_promising(branch)) explore(std::move(branch), open);
    }
    double bound = judge_.best_rank();
    for (const Branch& branch : open) {
      if (is_promising(branch)) bound = std::min(bound, branch.relaxed.cost + remainder_);
    }
    bound = std::max(bound, floor);
    return bound >= judge_.best_rank() ? 0 : 1 - (bound / judge_.best_rank());
  }

 private:
  Branch solve(Region region) {
    spent_ += region.size();
    Relaxed relaxed = relax(problem_, region, cost_);
    return {std::move(region), std::move(relaxed)};
  }

  bool is_promising(const Branch& branch) const {
    return branch.relaxed.cost + remainder_ < judge_.best_rank() * (1 - kRounding);
  }

  static bool is_onwards(const Branch& branch, Move move) { return branch.relaxed.placement[move.unit] <= move.link; }

  /// The half of the region in which the unit is beyond the link, or is not.
  Region half(Region region, Move move, bool beyond) const {
    if (beyond) {
      region[move.unit].first = problem_.system.next(move.link);
    } else {
      region[move.unit].last = move.link;
    }
    return region;
  }

  /// The moves that answer the objection to the branch's placement and that its region leaves open.
  std::vector<Move> open_moves(const Branch& branch) {
    const auto& objection = judge_.consider(branch.relaxed.placement).objection;
    std::vector<Move> moves = objection ? objection->moves : std::vector<Move>{};
    std::erase_if(moves, [&](Move move) {
      const Reach reach = branch.region[move.unit];
      return move.link >= reach.last || !problem_.system.reaches(reach.first, move.link);
    });
    return moves;
  }

  /// Finds a first feasible plan by only ever moving units onwards, where raw rows are in order and take no RAM.
  void retreat(Branch branch) {
    while (branch.relaxed.cost != kInfinite) {
      const std::vector<Move> moves = open_moves(branch);
      const auto move = std::ranges::find_if(moves, [&](Move one) { return is_onwards(branch, one); });
      if (move == moves.end()) return;
      branch = solve(half(branch.region, *move, true));
    }
  }

  bool overflows(const Relaxed& relaxed, DeviceId device) const {
    return ram_of(problem_, relaxed.placement)[device] > problem_.system[device].ram_bytes;
  }

  /// Lagrangian relaxation of one device's RAM: bisects for the price of a byte at which the cheapest placement just
  /// fits. That keeps the units which save most for their size, and each price proves a bound. Returns the best.
  double price_ram(DeviceId device) {
    double bound = 0;
    double low = 1e-12;
    double high = 1e12;
    for (int i = 0; i < kBisections; ++i) {
      const double price = std::sqrt(low * high);
      const auto rent = [&](DeviceId at, std::uint64_t bytes) {
        return at == device ? price * static_cast<double>(bytes) : 0;
      };
      const Relaxed relaxed =
          relax(problem_, problem_.reach,
                {[&](UnitId unit, DeviceId at) { return cost_.unit(unit, at) + rent(at, ram_of(problem_, unit, at)); },
                 [&](const Wire& wire, DeviceId link) {
                   return cost_.wire(wire, link) + rent(link, codec_bytes(problem_.graph, wire));
                 }});
      judge_.consider(relaxed.placement);
      bound = std::max(bound,
                       (relaxed.cost * (1 - kRounding)) - rent(device, problem_.system[device].ram_bytes) + remainder_);
      (overflows(relaxed, device) ? low : high) = price;
    }
    return bound;
  }

  /// Without an objection to answer, it splits at the earliest link that has a choice, next to where it cuts now.
  std::vector<Move> any_move(const Branch& branch) const {
    std::vector<Move> best;
    for (UnitId unit = 0; unit < branch.region.size(); ++unit) {
      const auto [first, last] = branch.region[unit];
      if (first == last) continue;
      const bool is_sent = branch.relaxed.placement[unit] != first;
      if (best.empty() || first < best[0].link || (first == best[0].link && !is_sent)) best = {{unit, first}};
    }
    return best;
  }

  void explore(Branch branch, std::vector<Branch>& open) {
    std::vector<Move> moves = open_moves(branch);
    if (!is_promising(branch)) return;
    if (moves.empty()) moves = any_move(branch);
    moves.resize(std::min(moves.size(), kMovesCompared));
    std::optional<std::pair<Move, Branch>> best;
    for (const Move move : moves) {
      Branch moved = solve(half(branch.region, move, is_onwards(branch, move)));
      if (!best || moved.relaxed.cost < best->second.relaxed.cost) best = {move, std::move(moved)};
    }
    if (!best) return;
    // The half without the move still holds the branch's placement, which stays its least.
    branch.region = half(std::move(branch.region), best->first, !is_onwards(branch, best->first));
    open.push_back(std::move(branch));
    open.push_back(std::move(best->second));
  }

  const Problem& problem_;
  Judge& judge_;
  LinearCost cost_;
  double remainder_;
  std::size_t spent_ = 0;
};

}  // namespace

double branch_and_bound(const Problem& problem, Judge& judge, std::size_t relaxed_units) {
  return Explorer(problem, judge).run(relaxed_units);
}

}  // namespace eplc::placement
