#pragma once

#include "runtime/host/load/model.h"

namespace eplc::host::test {

/// Borealis's example at 100 Hz: nodes A and B, two streams with a drop each, and outputs that may take 1 s.
inline LoadModel borealis() {
  LoadModel model;
  model.nodes = {{"A"}, {"B"}};
  model.sources = {{}, {"S1", 0, 100}, {"S2", 0, 100}};
  model.drops = {{"app1", 0, -1, 0, 1, {{1, 1}}}, {"app2", 0, -1, 0, 1, {{2, 1}}}};
  model.resources = {{0, 0, 1, true, {}, {{0, 0.01}, {1, 0.0025}}}, {1, 1, 1, true, {}, {{0, 0.005}, {1, 0.015}}}};
  model.outputs = {{"app1", 1, 250, 1000, 0, 0, {0}, {0, 1}, {{1, 1}}},
                   {"app2", 1, 250, 1000, 0, 0, {1}, {0, 1}, {{1, 1}}}};
  return model;
}

}  // namespace eplc::host::test
