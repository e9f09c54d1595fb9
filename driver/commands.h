#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "frontend/frontend.h"
#include "runtime/host/link/faults.h"
#include "runtime/host/options.h"

// What the command line asks for. A command returns when it is done, and otherwise throws `Failure`.
namespace eplc::driver {

struct QueryOptions {
  std::vector<std::string> files;
  std::vector<std::string> host_headers;
  std::vector<frontend::Define> defines;
  bool optimize = true;
  /// 0 leaves it to eplc.
  std::size_t threads = 0;
};

struct SystemOptions {
  enum class Place : std::uint8_t { cheapest, first, last, random };
  /// The system file.
  std::string file;
  Place place = Place::cheapest;
  /// Of `--place random:SEED`.
  std::uint64_t seed = 0;
  /// Of `--sample`; without files, nothing is measured.
  host::InputOptions sample;
};

struct CheckOptions {
  QueryOptions query;
  bool syntax_only = false;
  bool print_graph = false;
};

/// `--silent`: the device with this key sends nothing for a while.
struct Outage {
  std::string device;
  core::Time from = 0;
  core::Time until = core::kNever;
};

struct RunOptions {
  QueryOptions query;
  host::InputOptions input;
  host::ReplayOptions replay;
  host::PrintOptions print;
  bool print_code = false;
  std::optional<std::uint64_t> split_after;
  /// With a file, the run is placed.
  SystemOptions system;
  bool emulate = false;
  host::Faults faults;
  bool stats = false;
  std::vector<Outage> outages;
};

struct PlanOptions {
  QueryOptions query;
  SystemOptions system;
  /// Where to write the report; empty for nowhere.
  std::string report;
  bool all = false;
};

struct CompileOptions {
  QueryOptions query;
  SystemOptions system;
  std::string folder;
};

struct BenchOptions {
  QueryOptions query;
  host::InputOptions input;
  host::ReplayOptions replay;
  bool json = false;
};

void check(const CheckOptions& options);
void run(const RunOptions& options);
void run_placed(const RunOptions& options);
void plan(const PlanOptions& options);
void compile(const CompileOptions& options);
void bench(const BenchOptions& options);

/// Runs the command that the arguments name, or prints the help that they ask for.
void dispatch(int argc, char** argv);

}  // namespace eplc::driver
