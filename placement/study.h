#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "placement/load/load_model.h"
#include "placement/lock/lock.h"
#include "placement/search/catalog.h"

namespace eplc::placement {

/// The program after some of the optimizer's rewrites.
struct Rewriting {
  /// As reports and lock files name it.
  std::string name;
  ir::Graph graph;
  /// A stream may carry the operand of a function instead of its result, and so reveal more than the user released.
  bool changes_streams = false;
};

struct Workload {
  ir::Estimates estimates;
  ir::Bounds bounds;
};

/// What is to be planned, on whichever system.
struct Brief {
  /// The most rewritten first, which wins ties, and the graph as written last.
  std::vector<Rewriting> rewritings;
  const ir::Sources& sources;
  std::function<Workload(const Deployment&)> workload_of;
  ShedSolver solve_shedding;
};

/// One rewriting on one system.
struct Variant {
  const Rewriting& rewriting;
  Deployment deployment;
  /// With nothing shed; the share of that which each drop passes; and what is left.
  std::shared_ptr<const Workload> whole;
  std::vector<double> keeps;
  std::shared_ptr<const Workload> workload;
  std::optional<Problem> problem;
};

/// A brief on a system, with all that there is to choose from.
class Study {
 public:
  /// Null if the system does not suit the queries, which is reported. With a lock, what it records is no longer open.
  static std::unique_ptr<Study> make(const Brief& brief, System system, const Lock* lock, ir::Diagnostics& diagnostics,
                                     Budget budget = {});

  /// The same without a lock, after edits of the system that leave its rates and bounds alone; null if they break it.
  std::unique_ptr<Study> after(const std::vector<Change>& changes) const;

  /// The same with only that variant, whose drops pass those shares.
  std::unique_ptr<Study> shedding(const Variant& variant, std::vector<double> keeps) const;
  bool sheds() const { return sheds_; }

  const Variant& variant_of(const Scheme& scheme) const;

  const Brief& brief;
  const System system;
  std::deque<Variant> variants;
  Catalog catalog;
  bool locked = false;

 private:
  Study(const Brief& what, System where, Budget budget)
      : brief(what), system(std::move(where)), catalog(system, budget) {}

  bool add_variants(const Lock* lock, const Study* earlier, ir::Diagnostics& diagnostics);
  bool add_variant(const Rewriting& rewriting, const Lock* lock, const Study* earlier, ir::Diagnostics& diagnostics);
  bool add_problem(Variant& variant, const Lock* lock, ir::Diagnostics& diagnostics);
  std::vector<const Rewriting*> open_rewritings(const Lock* lock) const;

  std::optional<Lock> lock_;
  bool sheds_ = false;
};

}  // namespace eplc::placement
