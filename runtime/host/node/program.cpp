#include "runtime/host/node/program.h"

#include <sys/resource.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>

#include "runtime/host/change/requests.h"
#include "runtime/host/live/live_input.h"
#include "runtime/host/live/results.h"
#include "runtime/host/live/stores.h"
#include "runtime/host/node/assembly.h"
#include "runtime/host/node/file_feed.h"
#include "runtime/host/node/monitor.h"
#include "runtime/host/node/scripted.h"
#include "runtime/host/node/succession.h"
#include "runtime/host/replica/replica.h"

namespace eplc::host {
namespace {

void stop_on_signals(Station& station) {
  static Station* running = nullptr;
  running = &station;
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { running->stop(); };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
}

/// Each device of a fleet has a connection.
void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void print_link_ids(const core::Descriptor& descriptor) {
  const core::LinkInfo links = descriptor.links != nullptr ? *descriptor.links : core::LinkInfo{};
  for (std::uint32_t i = 0; i < links.downlink_count; ++i)
    std::printf("from %s %016" PRIx64 "\n", links.downlinks[i].node, links.downlinks[i].id);
  for (std::uint32_t i = 0; i < links.uplink_count; ++i)
    std::printf("to %s %016" PRIx64 "\n", links.uplinks[i].node, links.uplinks[i].id);
}

/// With what `stand_by` has settled.
NodeOptions as_leader(NodeOptions options, const NodeOptions& settled) {
  options.pair = settled.pair;
  options.ledger.mirror = settled.ledger.mirror;
  options.previous = settled.previous;
  return options;
}

/// It stays in place until the process ends, since threads may still use its parts.
class Program final : Outfit {
 public:
  Program(Editions& editions, const NodeOptions& options)
      : options_(options),
        node_(*editions.running().descriptor, editions.running().services, options_),
        results_(node_.station, node_.machine.descriptor(), result_options(options)),
        file_inputs_(node_.machine.inputs()) {
    Station& station = node_.station;
    if (!options.input.files.empty())
      files_ = &station.add<FileFeed>(kFilesPart, node_.machine, options.input, options.drain);
    if (!options.sources.empty()) add_live_input();
    add_tables(station, node_.machine, options.tables, options.sources.empty() && files_ == nullptr);
    station.add<Monitor>("monitor", node_.machine, options_);
    node_.connect(results_);
    Outfit& outfit = *this;
    auto& changes = station.add<Changes>(kChangesPart, node_.machine, node_.senders, editions, outfit);
    take_change_requests(node_.control, changes);
    if (add_load_duties != nullptr) add_load_duties({node_, results_, changes, options_});
  }

  /// Gives the exit status.
  int run() {
    stop_on_signals(node_.station);
    const bool is_done = node_.station.run();
    const bool has_lost = report(is_done);
    const std::string fault = node_.machine.fault();
    node_.machine.destroy();
    if (is_done && !fault.empty()) throw Error(fault);
    return has_lost ? 1 : 0;
  }

 private:
  ResultOptions result_options(const NodeOptions& options) {
    return {options.sinks, options.print, options.urgent,
            options.keys,  options.muted, [this] { return node_.machine.start_time(); }};
  }

  void add_live_input() {
    room_ = &node_.station.add<WaitingRoom>(kLiveInputPart, node_.machine, results_);
    if (options_.retired) return;
    live_ = &node_.station.add<LiveInput>("sources", node_.machine, *room_,
                                          LiveOptions{options_.sources, options_.input, options_.keys, options_.drain});
  }

  const NodeOptions& options() const override { return options_; }

  void check(const core::Descriptor& next, const NodeOptions& options) override {
    Results::check(next, result_options(options));
    check_tables(options_.tables, options.tables);
    if (files_ != nullptr && (next.input_count != file_inputs_.size || reads_more(file_inputs_, next)))
      throw Error("it replays --input, of which it cannot begin to read other streams or fields; use --read");
    if (files_ == nullptr && !options.input.files.empty()) throw Error("it cannot begin to replay a file");
    if (add_load_duties == nullptr && next.shedding != nullptr)
      throw Error("it was compiled without a quality curve, and cannot begin to shed; compile and deploy it again");
    if (live_ != nullptr) live_->check(options.sources);
    try_new_listeners(node_.station.loop, options_.sources, options.sources, options.keys);
  }

  void refit(const core::Descriptor& next, NodeOptions options) override {
    options_ = std::move(options);
    results_.refit(next, result_options(options_));
    if (live_ != nullptr) live_->extend(options_.sources);
    if (live_ == nullptr && !options_.sources.empty()) add_live_input();
  }

  std::pair<core::Time, core::Time> waiting_rows() const override {
    return room_ != nullptr ? std::pair(room_->first(), room_->last()) : std::pair(core::kNever, INT64_MIN);
  }

  /// Whether data was lost on the way in or out.
  bool report(bool is_done) {
    Machine& machine = node_.machine;
    if (machine.fragment() != nullptr) {
      for (const std::string& loss : describe_losses(*machine.descriptor().stats(machine.fragment())))
        say("warning", loss);
    }
    for (const std::string& warning : files_ != nullptr ? files_->warnings() : std::vector<std::string>())
      say("warning", warning);
    if (is_done && !options_.retired) {
      for (const std::string& window : describe_open_windows(machine.open_windows())) say("note", window);
    }
    const bool forgets = node_.station.has_backlog() && options_.ledger.folder.empty();
    if (forgets) say("error", "stopping with frames or results undelivered; --state FOLDER would keep them");
    return forgets || (is_done && node_.senders.refused() > 0);
  }

  NodeOptions options_;
  Assembly node_;
  Results results_;
  /// What files are read for.
  const Inputs file_inputs_;
  FileFeed* files_ = nullptr;
  WaitingRoom* room_ = nullptr;
  LiveInput* live_ = nullptr;
};

}  // namespace

void run_node_program(const core::Descriptor& own, const eplc_services* services,
                      const std::vector<std::string>& defaults, int argc, char** argv, Alternatives alternatives) {
  const std::string path = argv[0];
  const std::string name = path.substr(path.rfind('/') + 1);
  set_log_name(name);
  NodeOptions options;
  std::optional<Editions> editions;
  std::optional<Program> program;
  try {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    editions.emplace(Edition{&own, services, defaults}, alternatives, arguments);
    const core::Descriptor& descriptor = *editions->running().descriptor;
    options = editions->options_for(editions->running());
    if (options.help) std::fputs(node_usage(descriptor, name).c_str(), stdout);
    if (options.link_ids) print_link_ids(descriptor);
    if (options.help || options.link_ids) end_process(0);
    if (options.script) run_scripted_node(descriptor, services, options);
    allow_many_descriptors();
    stand_by(own, options, argv);
    if (options.pair != nullptr) {
      // The leader before it may have changed the queries.
      arguments.push_back("--state=" + options.ledger.folder);
      editions.emplace(Edition{&own, services, defaults}, alternatives, arguments);
      options = as_leader(editions->options_for(editions->running()), options);
    }
    if (editions->running().descriptor != &own) say("note", "going on with the queries as they were last changed");
    end_process(program.emplace(*editions, options).run());
  } catch (const UsageError& error) {
    say("error", error.what() + std::string("; see --help"));
    end_process(2);
  } catch (const InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (const Error& error) {
    say("error", error.what());
  }
  end_process(1);
}

}  // namespace eplc::host
