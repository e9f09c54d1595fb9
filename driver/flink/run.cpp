#include "driver/flink/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <filesystem>

#include "codegen/project/workshop.h"
#include "driver/build_choice.h"
#include "driver/execution.h"
#include "driver/exit.h"
#include "driver/flink/local_cluster.h"
#include "driver/history/stored_run.h"
#include "driver/placed/fed_sources.h"
#include "driver/plan.h"
#include "driver/simulation/simulate.h"
#include "placement/stages/scale_out.h"
#include "placement/stages/stages.h"
#include "runtime/host/flink/ingress.h"
#include "runtime/host/flink/parcel.h"

namespace eplc::driver {
namespace {

constexpr std::uint32_t kUsualParallelism = 2;
/// Each task of a local cluster is a thread, with buffers for each task of the next stage.
constexpr std::uint64_t kMostLocalParallelism = 64;

RunEngine parse_engine(const std::string& text) {
  if (text != "native" && text != "flink") throw host::UsageError(fmt::format("'{}' is not native or flink", text));
  return text == "flink" ? RunEngine::flink : RunEngine::native;
}

std::uint32_t parse_parallelism(const std::string& text) {
  const std::uint64_t parallelism = parse_count(text);
  if (parallelism > kMostLocalParallelism)
    throw host::UsageError(fmt::format("a local Flink runs {} shards at most", kMostLocalParallelism));
  return static_cast<std::uint32_t>(parallelism);
}

/// Writes the results of the ingress as the sink of its program would.
class SpoolWriter final : public host::ResultSink {
 public:
  SpoolWriter(std::string folder, const core::Descriptor& ingress)
      : folder_(std::move(folder)), offset_(ingress.outputs->fields->offset) {
    std::filesystem::create_directory(folder_);
  }

  void take(const eplc_result* first, std::size_t /*count*/) override {
    const auto parcel = host::load<host::ByteView>(first, offset_);
    const host::flink::Address address = bag_.add(parcel);
    shards_[address.stage] = std::max<std::uint32_t>(shards_[address.stage], address.shard + 1);
    end_ += parcel.size;
    if (end_ - written_ >= kFileBytes) flush();
  }
  void flush() override { bag_.write(folder_, 1, std::exchange(written_, end_), end_); }

  bool is_empty() const { return end_ == 0; }
  /// How many shards of that stage have got anything.
  std::uint32_t shards_in_use(std::size_t stage) { return std::max(shards_[stage], 1U); }

 private:
  static constexpr std::uint64_t kFileBytes = 1 << 20;

  std::string folder_;
  std::uint32_t offset_;
  host::flink::Mailbag bag_;
  std::map<std::size_t, std::uint32_t> shards_;
  std::uint64_t written_ = 0;
  std::uint64_t end_ = 0;
};

placement::Plan plan_for_flink(Program& program, const RunOptions& options) {
  if (options.system.file.empty()) return {.devices = {{"cloud", "cloud", {}, program.graph}}};
  require_fed_sources(program.graph, options.input);
  placement::Plan plan = plan_program(program, options.system, {.reports = false});
  // The simulation sends rows on every link.
  for (placement::Link& link : plan.links) link.coding.columns.reset();
  return plan;
}

/// The one that the plan has on Flink, or else the last that could be.
std::optional<std::uint32_t> node_for_flink(const placement::Plan& plan) {
  std::optional<std::uint32_t> last;
  for (std::uint32_t device = 0; device < plan.devices.size(); ++device) {
    if (plan.devices[device].job) return device;
    if (placement::can_be_job(plan, device)) last = device;
  }
  return last;
}

class FlinkRun {
 public:
  FlinkRun(const Program& program, placement::Plan& plan, std::uint32_t node, const RunOptions& options)
      : program_(program), plan_(plan), node_(node), options_(options) {
    const std::uint32_t shards = options.parallelism.value_or(kUsualParallelism);
    plan.devices[node].job = placement::cut_into_stages(plan, node, {shards, /*in_order=*/!options.any_order});
    local_ = {std::filesystem::absolute(workshop_.path()).string(),
              {},
              {},
              shards,
              codegen::uses_regexp(plan.devices[node].graph)};
  }

  /// As on one machine, the results of the rows before a bad one are printed.
  void run(const codegen::FlinkInstallation& flink) {
    for (const std::string& sentence : placement::describe_stages(job(), program_.sources))
      fmt::print(stderr, "eplc: note: {}\n", sentence);
    const std::exception_ptr bad_input = write_spool();
    write_stages();
    const Counters counters = run_on_local_cluster(flink, local_);
    if (bad_input) std::rethrow_exception(bad_input);
    report(counters);
  }

 private:
  placement::Job& job() { return plan_.devices[node_].job.value(); }

  /// The node's own fragment is not compiled.
  simulation::Stage with_ingress(const core::Descriptor& ingress, SpoolWriter& spool) {
    ir::Graph graph = std::exchange(plan_.devices[node_].graph, {});
    simulation::Stage devices(program_, plan_, 0);
    plan_.devices[node_].graph = std::move(graph);
    devices.code[devices.ingress = node_] = &ingress;
    devices.spool = &spool;
    return devices;
  }

  std::exception_ptr write_spool() {
    const codegen::NativeFragment tables(
        job_of(program_, plan_.devices[node_].symbol, codegen::print_ingress(plan_, node_, program_.sources, false)));
    const core::Descriptor& ingress =
        *host::flink::describe_ingress(*tables.function<const host::flink::IngressInfo*()>("_ingress")());
    SpoolWriter spool(local_.folder + "/spool", ingress);
    std::exception_ptr bad_input;
    try {
      simulate({with_ingress(ingress, spool)}, options_, {});
    } catch (const host::InputError&) {
      if (spool.is_empty()) throw;
      bad_input = std::current_exception();
    }
    spool.flush();
    // A shard whose senders never ran would be waited for in vain. Entries are the first stages.
    for (std::size_t stage = 0; stage < job().stages.size(); ++stage) {
      placement::Stage& entry = job().stages[stage];
      if (entry.role == placement::Stage::Role::entry) entry.shards = spool.shards_in_use(stage);
    }
    return bad_input;
  }

  void write_stages() {
    local_.description = codegen::print_job_properties(plan_, node_);
    std::size_t number = 0;
    for (auto& [name, text] : codegen::print_stages(plan_, node_, program_.sources)) {
      codegen::write_files(local_.folder,
                           {{name + ".so", codegen::library_of(job_of(program_, name, std::move(text)))}});
      local_.settings[fmt::format("{}.library", number++)] = fmt::format("{}/{}.so", local_.folder, name);
    }
    local_.settings["format"] = options_.print.format == host::PrintOptions::Format::csv ? "csv" : "jsonl";
    local_.settings["output"] = options_.print.output;
  }

  void report(Counters counters) const {
    eplc_stats stats{};
    for (int loss = 0; loss < EPLC_LOSS_KINDS; ++loss) {
      const std::uint64_t rows =
          counters[fmt::format("rows_lost.{}", host::describe(static_cast<eplc_loss>(loss)).name)];
      stats.lost[loss] = std::min<std::uint64_t>(rows, UINT32_MAX);
    }
    if (stats.lost[EPLC_LOSS_RUNAWAY] > 0) throw host::Error(host::kRunawayMessage);
    host::ReplayReport outcome{host::describe_losses(stats)};
    if (const std::uint64_t rows = counters["removed_rows_left_out"]; rows > 0)
      outcome.warnings.push_back(
          fmt::format("CSV cannot mark remove-stream rows, and left out {}; use --format jsonl", rows));
    constexpr std::string_view kOpen = "open_window.";
    std::vector<std::string> open;
    for (const auto& [name, count] : counters) {
      if (name.starts_with(kOpen) && !options_.replay.drain) open.push_back(name.substr(kOpen.size()));
    }
    outcome.notes = host::describe_open_windows(open);
    print_report(outcome);
  }

  const Program& program_;
  placement::Plan& plan_;
  const std::uint32_t node_;
  const RunOptions& options_;
  const codegen::Workshop workshop_;
  LocalJob local_;
};

}  // namespace

void add_engine(Command& command, RunOptions& options) {
  command.parsed("--engine", "native|flink", "Run the queries, or the last node of --system, on a local Flink",
                 options.engine, parse_engine);
  command.parsed("--parallelism", "N", "Flink's; by default 2", options.parallelism, parse_parallelism);
  command.flag("--any-order", "Keep only the order of each key's results, as a compiled job does", options.any_order)
      .needs("--engine");
}

bool runs_on_flink(const RunOptions& options) {
  const bool is_flink = options.engine == RunEngine::flink;
  if ((options.parallelism || options.any_order) && !is_flink)
    throw host::UsageError("--parallelism and --any-order need --engine flink");
  if (is_flink && (options.emulate || options.print_code || !options.changes.empty() || options.history_ms > 0))
    throw host::UsageError("--engine flink does not go with --emulate, --print-code, --history, --add or --remove");
  return is_flink;
}

void run_on_flink(const RunOptions& options) {
  Program program = load_program(options.query);
  StoredRun(program, options).refuse_if_needed("with --engine flink");
  const auto flink = codegen::find_flink();
  if (const auto* lack = std::get_if<std::string>(&flink)) throw Failure(Exit::fault, *lack);
  placement::Plan plan = plan_for_flink(program, options);
  program.is_brief = is_brief(program, plan, options);
  if (const auto node = node_for_flink(plan))
    return FlinkRun(program, plan, *node, options).run(std::get<codegen::FlinkInstallation>(flink));
  fmt::print(stderr, "eplc: note: no last Linux node has work, so nothing runs on Flink\n");
  simulate(program, plan, options);
}

}  // namespace eplc::driver
