#include "runtime/host/load/shedding.h"

#include <algorithm>

#include "runtime/host/load/linear_program.h"

namespace eplc::host {
namespace {

/// Against a loss of all quality, which costs at most 1: a resource that is over by all its capacity, and losing all
/// the rows that are worth nothing.
constexpr double kOverloadPrice = 1e5;
constexpr double kLeastPrice = 1e-6;
constexpr double kRounding = 1e-9;

double rows_for(const LoadModel& model, const LoadModel::Output& output, const Rates& rates) {
  double rows = 0;
  for (const std::uint32_t drop : output.drops) rows += model.rows_at(drop, rates);
  return rows;
}

/// Its first variables are the share that each drop loses. Each output pays for the share that it loses in the steps of
/// its curve, and each resource for what it is still over.
class ShedProgram {
 public:
  ShedProgram(const LoadModel& model, const Rates& rates, const std::vector<double>& room)
      : model_(model), rates_(rates) {
    for (const LoadModel::Drop& drop : model.drops) add_drop(drop);
    for (std::uint32_t resource = 0; resource < room.size(); ++resource) add_resource(resource, room[resource]);
    for (const LoadModel::Output& output : model.outputs) {
      if (!output.steps.empty()) worth_ += rows_for(model, output, rates) * output.steps.back().price;
    }
    for (const LoadModel::Output& output : model.outputs) add_output(output);
  }

  std::optional<Shedding> solve() const {
    const auto values = program_.solve();
    if (!values) return std::nullopt;
    Shedding shedding;
    for (std::size_t drop = 0; drop < model_.drops.size(); ++drop) {
      const double lost = (*values)[drop];
      shedding.keeps.push_back(lost < kRounding ? 1 : lost > 1 - kRounding ? 0 : 1 - lost);
    }
    for (const auto& [variable, price] : prices_) shedding.loss += price * (*values)[variable];
    for (const int variable : overloads_) shedding.fits &= (*values)[variable] < kRounding;
    return shedding;
  }

 private:
  void add_drop(const LoadModel::Drop& drop) {
    const int lost = program_.add_variable(0, 1 - drop.most, 1 - drop.least);
    if (drop.parent < 0) return;
    const int row = program_.add_row(0);
    program_.add_term(row, lost, 1);
    program_.add_term(row, drop.parent, -1);
  }

  void add_resource(std::uint32_t resource, double room) {
    const double excess = model_.usage(resource, rates_, Keeps(model_.drops.size(), 1)) - room;
    if (excess <= 0) return;
    const int row = program_.add_row(excess);
    for (const auto& [drop, each] : model_.resources[resource].per_row)
      program_.add_term(row, static_cast<int>(drop), each * model_.rows_at(drop, rates_));
    program_.add_term(row, overloads_.emplace_back(program_.add_variable(kOverloadPrice, 0, LinearProgram::kUnbounded)),
                      1);
  }

  void add_output(const LoadModel::Output& output) {
    const double rows = rows_for(model_, output, rates_);
    if (rows <= 0) return;
    const int row = program_.add_row(0);
    for (const std::uint32_t drop : output.drops)
      program_.add_term(row, static_cast<int>(drop), -model_.rows_at(drop, rates_) / rows);
    for (const auto& [share, price] : output.steps) {
      const int taken = program_.add_variable(kLeastPrice + (worth_ > 0 ? rows * price / worth_ : 0), 0, share);
      program_.add_term(row, taken, 1);
      prices_.emplace_back(taken, rows * price);
    }
  }

  const LoadModel& model_;
  const Rates& rates_;
  LinearProgram program_;
  double worth_ = 0;
  std::vector<int> overloads_;
  std::vector<std::pair<int, double>> prices_;
};

/// Each output keeps what its curve demands, and each drop what those after it keep.
void raise_to_curves(const LoadModel& model, Keeps& keeps) {
  for (const LoadModel::Output& output : model.outputs) {
    double least = 1;
    for (const LoadModel::Step step : output.steps) least -= step.share;
    for (const std::uint32_t drop : output.drops) keeps[drop] = std::max(keeps[drop], least);
  }
  for (std::size_t drop = keeps.size(); drop-- > 0;) {
    keeps[drop] = std::clamp(keeps[drop], model.drops[drop].least, model.drops[drop].most);
    const std::int32_t parent = model.drops[drop].parent;
    if (parent >= 0) keeps[parent] = std::max(keeps[parent], keeps[drop]);
  }
}

}  // namespace

Shedding least_loss(const LoadModel& model, const Rates& rates, const std::vector<double>& room) {
  const Keeps most = model.most_keeps();
  bool fits = true;
  for (std::uint32_t resource = 0; resource < room.size(); ++resource)
    fits &= model.usage(resource, rates, most) <= room[resource];
  if (fits || most.empty()) return {most, 0, fits};
  if (auto solved = ShedProgram(model, rates, room).solve()) return std::move(*solved);
  return {even_keeps(model, rates, room), 0, false};
}

Keeps even_keeps(const LoadModel& model, const Rates& rates, const std::vector<double>& room) {
  const Keeps most = model.most_keeps();
  Keeps keeps = most;
  for (std::uint32_t resource = 0; resource < room.size(); ++resource) {
    const double all = model.usage(resource, rates, most);
    const double fixed = model.usage(resource, rates, Keeps(most.size(), 0));
    if (all <= room[resource] || all <= fixed) continue;
    const double factor = std::max(room[resource] - fixed, 0.0) / (all - fixed);
    for (const LoadModel::Term term : model.resources[resource].per_row)
      keeps[term.of] = std::min(keeps[term.of], factor * most[term.of]);
  }
  for (std::size_t drop = 0; drop < keeps.size(); ++drop) {
    if (model.drops[drop].parent >= 0) keeps[drop] = std::min(keeps[drop], keeps[model.drops[drop].parent]);
  }
  raise_to_curves(model, keeps);
  return keeps;
}

}  // namespace eplc::host
