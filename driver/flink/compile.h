#pragma once

#include <string>
#include <vector>

#include "codegen/project/project.h"
#include "driver/program.h"

// What `eplc compile` writes for a node that runs on Flink.
namespace eplc::driver {

/// Its program takes the node's links and sources, and writes the spool.
codegen::Project ingress_project(const Program& program, const placement::Plan& plan, std::size_t device);

/// Adds the folder `NODE/flink` of each such node, and gives the paths of the jars that it has built in `workshop`.
std::vector<std::string> add_jobs(const Program& program, const placement::Plan& plan, bool sources_only,
                                  const std::string& workshop, codegen::Files& files);

}  // namespace eplc::driver
