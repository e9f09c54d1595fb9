#include "placement/profile.h"

#include "ir/ids.h"
#include "placement/system/spellings.h"

namespace eplc::placement {

const char* to_string(Target target) { return kTargets.at(ir::index(target)); }
const char* to_string(Processor processor) { return kProcessors.at(ir::index(processor)); }
const char* to_string(LinkType type) { return kLinkTypes.at(ir::index(type)); }
const char* to_string(Basis basis) { return kBases.at(ir::index(basis)); }

}  // namespace eplc::placement
