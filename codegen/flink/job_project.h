#pragma once

#include <string>
#include <vector>

#include "codegen/flink/installation.h"
#include "codegen/flink/stages.h"
#include "codegen/project/project.h"

// The two halves of a job's jar: a shared library with JNI and the stages, and Java that knows no query.
namespace eplc::codegen {

/// Without stages, it loads them from libraries of their own.
Project make_job_library(const std::vector<StageText>& stages, const Files& host_files, placement::Processor processor,
                         bool needs_regexp);

/// A CMake project that builds `NAME.jar`, with the library's sources.
Files job_sources(const Project& library, const std::string& name, const std::string& properties);

/// Each works in `folder`, which it makes, and gives the path of its product.
std::string build_job_library(Project library, const FlinkInstallation& flink, const std::string& folder);
std::string build_job_classes(const FlinkInstallation& flink, const std::string& folder);
std::string build_job_jar(const Project& library, const std::string& properties, const FlinkInstallation& flink,
                          const std::string& folder);

/// A digest of what the library, or the classes, are built from.
std::string digest_of_library(const Project& library);
std::string digest_of_classes(const FlinkInstallation& flink);

/// Throws `ProjectError` with what the tool has printed.
void run_tool(const Words& command, const std::string& folder);

}  // namespace eplc::codegen
