#pragma once

#include <map>
#include <string>
#include <vector>

#include "placement/fleet/splicer.h"

namespace eplc::placement {

/// Whether partial results give exactly what the rows would. `first` and `last` need rows that come `one_by_one`.
bool can_merge(const ir::AggregateCall& call, bool one_by_one);

/// The partial row of an aggregate: how an input row becomes one, and how two are folded.
class Partials {
 public:
  explicit Partials(Splicer& splicer) : s_(splicer) {}

  ir::Project lift;
  ir::Schema columns;
  ir::Combine combine;
  /// The keys that are there only because their distinct values are aggregated.
  std::vector<ir::ExprId> counted;

  /// Rows are folded only if they agree in this value. Gives what reads it afterwards.
  ir::ExprId add_key(const std::string& name, ir::ExprId value);
  /// Adds the parts that the call needs, and gives the call that finishes them.
  ir::AggregateCall add_call(const ir::AggregateCall& call);
  /// Groups are to reach the aggregate in the order of their first rows.
  void keep_order();
  /// The call that tells when a group last began, if each of its rows stays that long.
  ir::AggregateCall add_beginning(std::int64_t stay_ms);

 private:
  using Kind = ir::Combine::Part::Kind;
  using Values = std::vector<std::pair<std::string, ir::ExprId>>;

  /// What reads its columns. Calls that need the same part share it.
  std::vector<ir::ExprId> add_part(Kind kind, const Values& values);
  ir::ExprId add_count(ir::ExprId counts);
  void add_sum(const std::string& name, ir::ExprId value, std::vector<ir::ExprId>& arguments);
  ir::ExprId is_present(ir::ExprId value);

  Splicer& s_;
  std::map<std::string, std::vector<ir::ExprId>> known_;
};

}  // namespace eplc::placement
