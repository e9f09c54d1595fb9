#include "placement/stages/engine_keys.h"

#include <fmt/core.h>

#include <array>

#include "placement/stages/job.h"

namespace eplc::placement {

void read_engine(const Record& record, SystemNode& node, ir::Diagnostics& diagnostics) {
  node.engine = record.choice<Engine>("engine", std::array{"auto", "server", "flink"}).value_or(Engine::automatic);
  if (node.engine == Engine::flink && (node.count > 1 || node.forward_only || is_microcontroller(node.profile))) {
    diagnostics.error(record.where("engine"), "only a Linux node without a 'count' can run on Flink",
                      "Flink's parallelism takes the place of a count");
  }
  node.shards = record.count("shards");
  if (node.shards > kMostShards)
    diagnostics.error(record.where("shards"), fmt::format("a job may have {} shards at most", kMostShards));
}

void check_engines(const System& system, ir::Diagnostics& diagnostics) {
  for (const SystemLink& link : system.links) {
    if (system[link.from].engine != Engine::flink) continue;
    diagnostics.error(link.where, fmt::format("'{}' runs on Flink, and so sends on no link", system[link.from].name),
                      "deliver the outputs to it, and read them from its results");
  }
}

}  // namespace eplc::placement
