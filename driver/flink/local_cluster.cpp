#include "driver/flink/local_cluster.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "codegen/toolchain/cache.h"
#include "driver/exit.h"

namespace eplc::driver {
namespace {

namespace fs = std::filesystem;

#ifdef __aarch64__
constexpr placement::Processor kThisProcessor = placement::Processor::aarch64;
#else
constexpr placement::Processor kThisProcessor = placement::Processor::x86_64;
#endif

void keep_in_cache(const codegen::Cache& cache, const std::string& product, const std::string& entry) {
  const codegen::TemporaryFile copy = cache.temporary_file();
  fs::copy_file(product, copy.path(), fs::copy_options::overwrite_existing);
  // Another run may have been quicker, and what the JVM has archived holds only for that one's file.
  std::ignore = link(copy.path().c_str(), entry.c_str());
}

template <class Build>
std::string cached(const codegen::Cache& cache, const std::string& name, Build build) {
  const std::string entry = cache.entry(name);
  if (!fs::exists(entry)) keep_in_cache(cache, build(), entry);
  return fs::absolute(entry).string();
}

/// A line of a .properties file.
std::string property(std::string_view key, std::string_view value) {
  std::string line = std::string(key) + '=';
  for (const char c : value) {
    const bool is_plain = c != '\\' && static_cast<unsigned char>(c) > ' ';
    line += is_plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<int>(c));
  }
  return line + '\n';
}

/// They are named `part-WRITER-N`, so those of each writer are printed in their order.
void print_results(const fs::path& folder) {
  std::map<std::pair<std::size_t, std::string>, fs::path> parts;
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, none)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("part-")) parts[{name.size(), name}] = entry.path();
  }
  for (const auto& [order, path] : parts) std::cout << std::ifstream(path, std::ios::binary).rdbuf();
  if (!std::cout.flush()) throw Failure(Exit::fault, "cannot write the results");
}

Counters read_counters(const std::string& path) {
  Counters counters;
  std::ifstream file(path);
  std::string name;
  for (std::uint64_t count = 0; file >> count && std::getline(file.ignore(), name);) counters[name] = count;
  return counters;
}

}  // namespace

Counters run_on_local_cluster(const codegen::FlinkInstallation& flink, const LocalJob& job) {
  const std::string& folder = job.folder;
  const codegen::Cache cache;
  const codegen::Project host = codegen::make_job_library({}, {}, kThisProcessor, job.needs_regexp);
  const std::string library = cached(cache, codegen::digest_of_library(host) + ".so",
                                     [&] { return codegen::build_job_library(host, flink, folder); });
  const std::string java = codegen::digest_of_classes(flink);
  const std::string classes = cached(cache, java + ".jar", [&] { return codegen::build_job_classes(flink, folder); });
  std::string properties = job.description + property("library", library);
  for (const auto& [key, value] : job.settings) properties += property(key, value);
  codegen::write_files(folder, {{"job.properties", properties}});

  // The first run archives the classes that it has loaded, which shortens each later start.
  const auto written = fs::last_write_time(classes).time_since_epoch().count();
  const std::string archive = fs::absolute(cache.entry(fmt::format("{}{}.jsa", java, written))).string();
  const bool is_archived = fs::exists(archive);
  // The work on rows is native, so the optimizing compiler would not pay.
  codegen::run_tool(
      {flink.tool("java"), is_archived ? "-XX:SharedArchiveFile=" + archive : "-XX:ArchiveClassesAtExit=classes.jsa",
       "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms256m", "-Djava.io.tmpdir=" + folder,
       "-cp", flink.class_path() + ':' + classes, "eplc.flink.Local", folder, std::to_string(job.parallelism)},
      folder);
  if (!is_archived && fs::exists(folder + "/classes.jsa")) keep_in_cache(cache, folder + "/classes.jsa", archive);
  print_results(folder + "/results");
  return read_counters(folder + "/counters");
}

}  // namespace eplc::driver
