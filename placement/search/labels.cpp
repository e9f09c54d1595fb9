#include "placement/search/labels.h"

#include <algorithm>
#include <unordered_map>

namespace eplc::placement {
namespace {

constexpr std::size_t kNarrowest = 4;

/// A partial placement.
struct Label {
  std::uint32_t state = 0;
  /// The position of its parent in the layer before, and how it came from there.
  std::uint32_t parent = 0;
  std::uint32_t move = 0;
  /// So far, of `Trial::direct` and of `Relaxation::penalised`.
  double direct = 0;
  double penalised = 0;
  /// On the axes that are tracked, with the least that the rest will add; and what the links then cost.
  Amounts load;
  double of_links = 0;
  double bound = 0;
};

/// A linear cost on the lattice.
struct Course {
  std::vector<double> moves;
  std::vector<double> to_go;

  Course(const Lattice& lattice, const std::vector<double>& costs)
      : moves(lattice.costs_of_moves(costs)), to_go(lattice.least_to_go(moves)) {}
};

bool dominates(const Label& a, const Label& b) {
  const auto is_no_more = [](double x, double y) { return x <= y * (1 + 1e-13); };
  return is_no_more(a.direct, b.direct) && std::ranges::equal(a.load, b.load, is_no_more);
}

class Labeller {
 public:
  Labeller(Trial& trial, const Relaxation& relaxation)
      : trial_(trial),
        contest_(trial.contest),
        lattice_(*trial.solver.lattice()),
        constant_(relaxation.penalised.constant),
        penalised_(lattice_, relaxation.penalised.costs),
        direct_(lattice_, among(relaxation, trial.direct.costs)),
        axes_(trial.link_axes),
        whole_(trial.least.size()) {
    for (const std::size_t limit : trial.threatened_limits()) {
      std::ranges::copy(contest_.measures.device_axes(limit), std::back_inserter(axes_));
    }
    for (const std::uint32_t axis : axes_) {
      Amounts slopes(whole_.size());
      slopes[axis] = 1;
      along_.emplace_back(lattice_, among(relaxation, trial.costs_along(slopes)));
      contest_.work += 3 * lattice_.arcs.size();
    }
  }

  double run(std::size_t width, Work until) {
    std::vector<Label> labels(1);
    for (const Course& course : along_) labels[0].load.push_back(course.to_go.front());
    if (!appraise(labels[0])) return kInfinite;
    for (std::size_t layer = 0; layer < lattice_.layers.size(); ++layer) {
      labels = select(extend(labels), contest_.work < until ? width : kNarrowest);
      std::vector<Step>& steps = history_.emplace_back();
      for (const Label& label : labels) steps.push_back({label.parent, label.move});
    }
    if (!labels.empty()) trial_.offer(placement_of(0));
    return dropped_;
  }

 private:
  struct Step {
    std::uint32_t parent = 0;
    std::uint32_t move = 0;
  };

  /// Without the items that the relaxation has ruled out.
  static std::vector<double> among(const Relaxation& relaxation, std::vector<double> costs) {
    Form form{0, std::move(costs)};
    form.add(relaxation.penalised, 0);
    return std::move(form.costs);
  }

  std::vector<Label> extend(const std::vector<Label>& labels) {
    std::vector<Label> children;
    for (std::uint32_t position = 0; position < labels.size(); ++position) {
      for (const Lattice::Arc& arc : lattice_.leaving(labels[position].state)) {
        if (auto child = child_of(labels[position], arc)) {
          child->parent = position;
          children.push_back(std::move(*child));
        }
      }
    }
    return children;
  }

  std::optional<Label> child_of(const Label& parent, const Lattice::Arc& arc) {
    Label child{arc.to, 0, arc.move, parent.direct + direct_.moves[arc.move],
                parent.penalised + penalised_.moves[arc.move]};
    child.bound = constant_ + child.penalised + penalised_.to_go[arc.to];
    contest_.work += 10;
    if (child.bound >= contest_.ceiling()) return std::nullopt;
    contest_.work += 150 + (10 * axes_.size());
    child.load = parent.load;
    child.of_links = parent.of_links;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      // It is exactly zero along the way that set the least.
      child.load[i] += (along_[i].moves[arc.move] + along_[i].to_go[arc.to]) - along_[i].to_go[parent.state];
    }
    if (child.load != parent.load && !appraise(child)) return std::nullopt;
    child.bound = std::max(child.bound, child.direct + direct_.to_go[arc.to] + child.of_links);
    return child.bound < contest_.ceiling() ? std::optional(std::move(child)) : std::nullopt;
  }

  /// Prices its load. False if that breaks a limit.
  bool appraise(Label& label) {
    double of_devices = 0;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (Load::is_flag(trial_.scheme.system(), axes_[i])) label.load[i] = std::min(label.load[i], 1.0);
      whole_[axes_[i]] = label.load[i];
      of_devices += contest_.device_slopes[axes_[i]] * label.load[i];
    }
    const std::vector<double> measures = trial_.measure(whole_);
    label.of_links = contest_.aim.weigh(measures) - of_devices;
    return contest_.aim.is_within_limits(measures);
  }

  std::vector<Label> select(std::vector<Label> labels, std::size_t width) {
    std::ranges::stable_sort(labels, {}, &Label::bound);
    std::vector<Label> kept;
    std::unordered_map<std::uint32_t, std::vector<std::size_t>> in_state;
    for (Label& label : labels) {
      std::vector<std::size_t>& rivals = in_state[label.state];
      contest_.work += 100 + (5 * rivals.size());
      if (std::ranges::any_of(rivals, [&](std::size_t rival) { return dominates(kept[rival], label); })) continue;
      if (kept.size() == width) {
        dropped_ = std::min(dropped_, label.bound);
        break;
      }
      rivals.push_back(kept.size());
      kept.push_back(std::move(label));
    }
    return kept;
  }

  Placement placement_of(std::uint32_t label) const {
    Placement placement(history_.size());
    for (std::size_t layer = history_.size(); layer-- > 0; label = history_[layer][label].parent) {
      placement[lattice_.layers[layer]] = lattice_.moves[history_[layer][label].move].device;
    }
    return placement;
  }

  Trial& trial_;
  Contest& contest_;
  const Lattice& lattice_;
  double constant_;
  Course penalised_;
  Course direct_;
  /// Those of the links, and those of the devices that a limit depends on; and the course of each.
  std::vector<std::uint32_t> axes_;
  std::vector<Course> along_;
  Amounts whole_;
  std::vector<std::vector<Step>> history_;
  double dropped_ = kInfinite;
};

}  // namespace

double follow_labels(Trial& trial, const Relaxation& relaxation, std::size_t width, Work until) {
  return Labeller(trial, relaxation).run(width, until);
}

}  // namespace eplc::placement
