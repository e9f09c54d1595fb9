#pragma once

#include <optional>

#include "runtime/host/live/results.h"
#include "runtime/host/load/losses.h"
#include "runtime/host/node/assembly.h"

namespace eplc::host {

/// The part of shedding that a replay must repeat: it sets the node's drops in steps, tells the next nodes by a note
/// among the link's frames, and marks the node's results by what it has set and been told.
class DropKeeper final : public Duty {
 public:
  DropKeeper(Station& station, Assembly& node, Results& results);

  /// Before the station runs, and when the fragment changes. With `is_other_plan`, the drops begin afresh.
  void use(const LoadModel* model, bool is_other_plan);

  /// What is in force, on this node and those before it.
  Keeps keeps() const;
  /// Takes a step for each of the node's drops that should change.
  void set(const Keeps& wanted, const Rates& rates);
  bool has_drops() const;

  void measure(Metrics& metrics) const override;

 private:
  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;

  /// Null unless the drop is in the running fragment.
  const eplc_drops* counts_of(std::uint32_t drop) const;
  bool has_greeted() const;
  void take(const DropSetting& setting);
  void impose();

  Station& station_;
  Machine& machine_;
  const LoadModel* model_ = nullptr;
  std::optional<Losses> losses_;
  /// By the fragment's output; null for one that nothing is shed for.
  std::vector<const LoadModel::Output*> outputs_;
};

}  // namespace eplc::host
