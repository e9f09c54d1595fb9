#pragma once

#include "optimizer/bound/flows.h"

namespace eplc::optimizer::bounds {

/// The worst case of one operator, given that of its input.
struct Flows::Rules {
  Flows& flows;
  const ir::Graph& graph;
  const ir::Declarations& declarations;
  ir::NodeId id;
  const Flow& in;
  bool input_removes;

  WorstCase operator()(const ir::Sink&) const { return {.delivery = rows(in.removes.delivery)}; }
  WorstCase operator()(const ir::Open&) const { return {}; }
  WorstCase operator()(const ir::Filter&) const { return {in}; }
  WorstCase operator()(const ir::Project&) const { return {in}; }
  WorstCase operator()(const ir::WarmUp&) const { return {in}; }
  WorstCase operator()(const ir::SetVariables&) const { return {in}; }
  WorstCase operator()(const ir::Enter&) const { return {in}; }
  WorstCase operator()(const ir::Rank&) const { return {in}; }
  WorstCase operator()(const ir::Shed&) const { return {in}; }
  WorstCase operator()(const ir::Send&) const { return {in}; }
  WorstCase operator()(const ir::Start&) const { return {{Count::once(1)}}; }
  WorstCase operator()(const ir::Close&) const { return {{Count::once(1)}}; }
  WorstCase operator()(const ir::Receive&) const;
  WorstCase operator()(const ir::Source& source) const;
  WorstCase operator()(const ir::Stream&) const;
  WorstCase operator()(const ir::Combine& combine) const;
  WorstCase operator()(const ir::Pick& pick) const;
  WorstCase operator()(const ir::Apply&) const;
  WorstCase operator()(const ir::Prior& prior) const;
  WorstCase operator()(const ir::Aggregate& aggregate) const;
  WorstCase operator()(const ir::Join& join) const;
  WorstCase operator()(const ir::Pace& pace) const;
  WorstCase operator()(const ir::Hold& hold) const;
  WorstCase operator()(const ir::Throttle& throttle) const;
  WorstCase operator()(const ir::Snapshot&) const;
  WorstCase operator()(const ir::Arrange& arrange) const;
  WorstCase operator()(const ir::Modify& modify) const;
  WorstCase operator()(const ir::Window& window) const;
  WorstCase operator()(const ir::Match& match) const;
  WorstCase operator()(const ir::Pattern& pattern) const;

  Limit rows(const Limit& inferred) const { return or_declared(inferred, flows.declared(graph[id].statement).rows); }
  Limit keys(const Limit& inferred) const { return or_declared(inferred, flows.declared(graph[id].statement).keys); }
  Limit distinct(const std::vector<ir::ExprId>& exprs) const { return flows.values().keys(exprs, id); }
};

/// What an accumulator keeps of its group's rows.
enum class Keeps : std::uint8_t { summary, distinct_values, rows };

/// `removes`: rows may leave the group.
Keeps keeps_of(const ir::AggregateCall& call, bool removes);

}  // namespace eplc::optimizer::bounds
