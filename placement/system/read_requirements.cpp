#include "placement/system/reader.h"

namespace eplc::placement {
namespace {

Secret read_secret(Reader& reader, const Json& json) {
  const Record record(json, "a private field", {}, {"stays_on", "release"}, reader.diagnostics);
  return {reader.node(record, "stays_on"), reader.words(record, "release")};
}

}  // namespace

void read_requirements(Reader& reader, const Record& file) {
  reader.system.secrets = reader.named(file, "private", read_secret);
  reader.system.pins = reader.named(file, "pins", read_node_name);
  reader.system.objective = file.choice<Objective>("objective", kObjectives).value_or(Objective::battery);
}

}  // namespace eplc::placement
