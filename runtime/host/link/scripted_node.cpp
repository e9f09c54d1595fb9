#include "runtime/host/link/scripted_node.h"

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "runtime/host/link/script_io.h"

namespace eplc::host {
namespace {

using script::Call;
using script::Cue;
using script::Report;

class Reporter final : public ResultSink {
 public:
  Reporter(Outputs outputs, File file) : outputs_(outputs), out_(std::move(file)) {}

  void take(const eplc_result* first, std::size_t count) override {
    script::report_results(out_, outputs_, first, count);
  }
  void flush() override { out_.flush(); }

  void say(Report kind, std::string_view text) { script::report(out_, kind, text.data(), text.size()); }
  void conclude(const script::Totals& totals) { script::report(out_, Report::totals, &totals, sizeof totals); }

 private:
  Outputs outputs_;
  FrameOutput out_;
};

Cue read_cue(script::Reader& in) {
  Cue cue;
  in.begin_message();
  script::transfer(in, cue);
  if (cue.version != script::kVersion) throw Error("the script is from another version of eplc");
  return cue;
}

eplc_status push(const core::Descriptor& descriptor, void* fragment, const Cue& cue, const void* event) {
  if (descriptor.links != nullptr && descriptor.links->set_order != nullptr)
    descriptor.links->set_order(fragment, cue.order);
  return descriptor.inputs[cue.input].push(fragment, cue.time, event);
}

/// False after the script's last call.
bool perform_next(const core::Descriptor& descriptor, void* fragment, script::Reader& in) {
  const Cue cue = read_cue(in);
  if (cue.call == Call::event) {
    if (cue.input >= descriptor.input_count) throw Error("the script is for another program");
    char* event = in.zeroed(descriptor.inputs[cue.input].event_size);
    script::transfer_fields(in, fields_of(descriptor.inputs[cue.input]), event);
    require_ok(push(descriptor, fragment, cue, event));
  } else if (cue.call == Call::clock) {
    require_ok(descriptor.advance(fragment, cue.time));
  } else {
    require_ok(descriptor.finish(fragment, cue.call == Call::drain));
    return false;
  }
  return true;
}

void follow_script(const core::Descriptor& descriptor, Node& node, script::Reader& in) {
  for (bool more = true; more;) {
    in.await_bytes();
    node.use([&](void* fragment) {
      while (more && in.available() > 0) more = perform_next(descriptor, fragment, in);
    });
  }
}

}  // namespace

void run_scripted_node(const core::Descriptor& descriptor, const eplc_services* services, NodeLinks links, File script,
                       File report) {
  Reporter reporter(outputs_of(descriptor), std::move(report));
  script::Reader in(std::move(script));
  std::optional<Node> node;
  try {
    node.emplace(descriptor, services, reporter, std::move(links));
    node->start(read_cue(in).time);
    node->run([&] { follow_script(descriptor, *node, in); });
    for (std::size_t n = 0; const char* window = descriptor.open_window(node->instance().fragment(), n); ++n) {
      reporter.say(Report::open_window, window);
    }
    reporter.conclude(node->totals());
  } catch (const Disconnected& error) {
    reporter.say(Report::disconnected, error.what());
  } catch (const Error& error) {
    reporter.say(Report::error, error.what());
  }
  try {
    reporter.flush();
  } catch (const Error&) {
    end_process(1);
  }
  end_process(0);
}

void end_process(int status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace eplc::host
