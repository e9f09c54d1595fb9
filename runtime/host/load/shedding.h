#pragma once

#include "runtime/host/load/model.h"

// Borealis's distributed load shedding: one choice for all drops, processors and links.
namespace eplc::host {

struct Shedding {
  Keeps keeps;
  /// The quality that is lost each second.
  double loss = 0;
  /// If not, the curves do not allow enough to be shed, and it sheds what helps.
  bool fits = true;
};

/// Loses the least quality that keeps each resource's usage within its `room`. It needs CLP only if they are not.
Shedding least_loss(const LoadModel& model, const Rates& rates, const std::vector<double>& room);

/// For a machine without CLP: each drop is cut by the factor that the fullest of its resources needs.
Keeps even_keeps(const LoadModel& model, const Rates& rates, const std::vector<double>& room);

}  // namespace eplc::host
