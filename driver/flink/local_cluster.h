#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codegen/flink/job_project.h"

namespace eplc::driver {

/// The values of a job's counters, by name.
using Counters = std::map<std::string, std::uint64_t>;

struct LocalJob {
  /// An absolute path. It has the spool and the libraries of the stages.
  std::string folder;
  /// job.properties, and more entries for it.
  std::string description;
  std::map<std::string, std::string> settings;
  std::uint32_t parallelism = 1;
  bool needs_regexp = false;
};

/// Runs it on a Flink inside one JVM, and writes its results to standard output. What no query changes is built once,
/// and kept in the user's cache.
Counters run_on_local_cluster(const codegen::FlinkInstallation& flink, const LocalJob& job);

}  // namespace eplc::driver
