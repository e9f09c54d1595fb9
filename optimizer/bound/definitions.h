#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ir/graph.h"
#include "optimizer/bound/limit.h"

namespace eplc::optimizer::bounds {

/// One of the places where a column or a variable gets its value.
struct Definition {
  /// A field of a source, as the system file names it: `Accel.id`.
  struct Field {
    std::string name;
  };
  /// The value of an expression, or with `or_null` also null.
  struct Copy {
    ir::ExprId value;
    bool or_null = true;
  };
  /// Over the rows that `node` holds for one group.
  struct Aggregated {
    ir::AggregateCall call;
  };

  /// A list that starts empty, and gets this element so many times at most.
  struct Appended {
    ir::ExprId element;
    Limit times;
  };

  ir::NodeId node{};
  std::variant<Field, Copy, Aggregated, Appended> how;
};

/// Serials, counters and positions are not listed: they can be any number.
struct Definitions {
  std::map<ir::ColumnId, std::vector<Definition>> columns;
  std::map<ir::VariableId, std::vector<Definition>> variables;
};

Definitions definitions_of(const ir::Graph& graph);

}  // namespace eplc::optimizer::bounds
