#include "runtime/host/link/node_program.h"

#include <unistd.h>

#include <cstdio>

#include "runtime/host/input.h"
#include "runtime/host/link/node_options.h"
#include "runtime/host/link/scripted_node.h"
#include "runtime/host/replay.h"

namespace eplc::host {
namespace {

class Program {
 public:
  Program(const core::Descriptor& descriptor, const eplc_services* services, std::string name)
      : descriptor_(descriptor), services_(services), name_(std::move(name)) {}

  void run(const std::vector<std::string>& arguments) {
    options_ = parse_node_options(descriptor_, arguments);
    if (options_.help) {
      std::fputs(node_usage(descriptor_, name_).c_str(), stdout);
    } else if (options_.script) {
      run_scripted_node(descriptor_, services_, options_.links, open_endpoint(*options_.script, Direction::in),
                        open_endpoint(*options_.report, Direction::out));
    } else {
      run_alone();
    }
  }

  void say(const char* severity, const std::string& message) const {
    std::fprintf(stderr, "%s: %s: %s\n", name_.c_str(), severity, message.c_str());
  }

 private:
  void run_alone() {
    printer_ = make_printer(outputs_of(descriptor_), options_.print, STDOUT_FILENO);
    if (has_local_input(descriptor_)) input_ = open_inputs(inputs_of(descriptor_), options_.input);
    node_.emplace(descriptor_, services_, *printer_, options_.links);
    if (options_.input.start) node_->start(*options_.input.start);
    node_->run([this] { feed(); });
    for (const std::string& loss : node_->instance().losses()) say("warning", loss);
    for (const std::string& window : node_->instance().open_windows()) say("note", window);
  }

  void feed() {
    Feeder feeder(descriptor_, ReplayOptions().batch_size);
    for (Events events = read(); events.size > 0; events = read()) {
      node_->start(events[0].time);
      node_->use([&](void* fragment) { feeder.feed(fragment, events); });
    }
    node_->start(0);
    node_->use([&](void* fragment) { require_ok(descriptor_.finish(fragment, options_.drain)); });
  }

  /// After a bad row, what the rows before it caused still goes out; the end of input does not.
  Events read() {
    try {
      return input_->read();
    } catch (const InputError&) {
      node_->start(0);
      if (options_.links.to) node_->use(descriptor_.links->flush);
      throw;
    }
  }

  const core::Descriptor& descriptor_;
  const eplc_services* services_;
  std::string name_;
  NodeOptions options_;
  std::unique_ptr<ResultSink> printer_;
  std::unique_ptr<EventSource> input_;
  std::optional<Node> node_;
};

}  // namespace

void run_node_program(const core::Descriptor& descriptor, const eplc_services* services, int argc, char** argv) {
  const std::string path = argv[0];
  Program program(descriptor, services, path.substr(path.rfind('/') + 1));
  try {
    program.run({argv + 1, argv + argc});
    end_process(0);
  } catch (const UsageError& error) {
    program.say("error", error.what() + std::string("; see --help"));
    end_process(2);
  } catch (const InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (const Error& error) {
    program.say("error", error.what());
  }
  end_process(1);
}

}  // namespace eplc::host
