#include "runtime/host/node/program.h"

#include <sys/resource.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>

#include "runtime/host/live/live_input.h"
#include "runtime/host/live/results.h"
#include "runtime/host/node/assembly.h"
#include "runtime/host/node/file_feed.h"
#include "runtime/host/node/monitor.h"
#include "runtime/host/node/scripted.h"
#include "runtime/host/node/succession.h"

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

/// It stays in place until the process ends, since threads may still use its parts.
class Program {
 public:
  Program(const core::Descriptor& descriptor, const eplc_services* services, const NodeOptions& options)
      : options_(options),
        node_(descriptor, services, options),
        results_(node_.station, descriptor, {options.sinks, options.print, options.urgent, options.keys}) {
    Station& station = node_.station;
    if (!options.input.files.empty())
      files_ = &station.add<FileFeed>(kFilesPart, node_.machine, options.input, options.drain);
    if (!options.sources.empty()) {
      auto& room = station.add<WaitingRoom>(kLiveInputPart, node_.machine, results_);
      if (!options.retired)
        station.add<LiveInput>("sources", node_.machine, room,
                               LiveOptions{options.sources, options.input, options.keys, options.drain});
    }
    station.add<Monitor>("monitor", node_.machine, options);
    node_.connect(results_);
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

  const NodeOptions& options_;
  Assembly node_;
  Results results_;
  FileFeed* files_ = nullptr;
};

}  // namespace

void run_node_program(const core::Descriptor& descriptor, const eplc_services* services,
                      const std::vector<std::string>& defaults, int argc, char** argv) {
  const std::string path = argv[0];
  const std::string name = path.substr(path.rfind('/') + 1);
  set_log_name(name);
  NodeOptions options;
  std::optional<Program> program;
  try {
    options = parse_node_options(descriptor, defaults, {argv + 1, argv + argc});
    if (options.help) std::fputs(node_usage(descriptor, name).c_str(), stdout);
    if (options.link_ids) print_link_ids(descriptor);
    if (options.help || options.link_ids) end_process(0);
    if (options.script) run_scripted_node(descriptor, services, options);
    allow_many_descriptors();
    end_process(program.emplace(descriptor, services, options).run());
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
