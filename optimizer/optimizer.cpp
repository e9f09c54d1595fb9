#include "optimizer/optimizer.h"

namespace eplc::optimizer {

ir::Graph optimize(const ir::Graph& graph) { return graph; }

}  // namespace eplc::optimizer
