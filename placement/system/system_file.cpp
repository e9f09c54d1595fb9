#include "placement/system/system_file.h"

#include "placement/stages/engine_keys.h"
#include "placement/system/reader.h"

namespace eplc::placement {

std::optional<System> read_system(ir::FileId id, ir::Sources& sources, ir::Diagnostics& diagnostics) {
  const auto json = parse_json(sources, id, diagnostics);
  if (!json) return std::nullopt;
  const Record file(*json, "a system file", {"nodes", "sources", "outputs"},
                    {"links", "capacities", "estimates", "costs", "private", "pins", "objective", "per_device",
                     "catalogue", "history", "format"},
                    diagnostics);
  file.check_format();
  Reader reader{sources, diagnostics};
  if (!read_nodes(reader, file)) return std::nullopt;
  reader.system.per_device = file.flag("per_device").value_or(false);
  reader.system.history_s = file.positive("history", Dimension::duration);
  read_links(reader, file);
  check_engines(reader.system, diagnostics);
  reader.system.catalogue = reader.node(file, "catalogue");
  read_sources(reader, file);
  read_outputs(reader, file);
  read_requirements(reader, file);
  read_costs(reader, file);
  return diagnostics.has_errors() ? std::nullopt : std::optional(std::move(reader.system));
}

}  // namespace eplc::placement
