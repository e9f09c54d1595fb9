#include "driver/placed/fed_sources.h"

#include <filesystem>

#include "driver/placed/boundary.h"
#include "placement/system/deployment.h"
#include "runtime/host/error.h"
#include "runtime/host/input.h"
#include "runtime/host/text/times.h"

namespace eplc::driver {
namespace {

/// False at a bad row. The run stops at the same one, and says why.
bool mark_streams_of_log(const std::string& path, host::Inputs inputs, const host::InputOptions& options,
                         std::vector<bool>& fed) try {
  const auto log = host::open_text(inputs, "", host::TextFile::open(path), options);
  for (host::Events events = log->read(); events.size > 0; events = log->read()) {
    for (const host::Event& event : events) {
      if (event.input < fed.size()) fed[event.input] = true;
    }
  }
  return true;
} catch (const host::Error&) {
  return false;
}

std::vector<bool> fed_inputs(host::Inputs inputs, const host::InputOptions& options) {
  std::vector<bool> fed(inputs.size);
  for (const host::InputFile& file : options.files) {
    std::error_code unreadable;
    if (!file.stream.empty()) {
      if (const auto input = host::find_input(inputs, file.stream)) fed[*input] = true;
    } else if (file.path != "-" && std::filesystem::is_regular_file(file.path, unreadable)) {
      // The bad row may be a revision, for which the system file gives a history.
      const host::revision::EnvelopedInputs revisable(inputs, host::kFarthestTime);
      if (!mark_streams_of_log(file.path, inputs, options, fed))
        mark_streams_of_log(file.path, host::view_of(revisable.inputs), options, fed);
    }
  }
  return fed;
}

}  // namespace

void refuse_homeless_events(std::string_view stream) {
  throw host::Error("the input has events of " + std::string(stream) +
                    ", which no node takes in; name it under the system's \"sources\"");
}

void require_fed_sources(ir::Graph& graph, const host::InputOptions& options) {
  std::vector<ir::Source*> doubtful;
  for (const ir::NodeId id : placement::sources_in_use(graph)) {
    if (auto& source = std::get<ir::Source>(graph.nodes[id].op); source.optional) doubtful.push_back(&source);
  }
  if (doubtful.empty()) return;
  const Boundary boundary(graph);
  const std::vector<bool> fed = fed_inputs(boundary.inputs(), options);
  for (ir::Source* source : doubtful)
    source->optional = !fed[host::find_input(boundary.inputs(), source->name).value()];
}

}  // namespace eplc::driver
