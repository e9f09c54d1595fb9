#include "codegen/operators/printers.h"
#include "ir/diagnostics.h"

namespace eplc::codegen {

void print(const Site& /*site*/, const ir::Send& /*send*/) { throw ir::Bug("links are not printed yet"); }
void print(const Site& /*site*/, const ir::Receive& /*receive*/) { throw ir::Bug("links are not printed yet"); }

}  // namespace eplc::codegen
