#include "driver/sample/measure.h"

#include <algorithm>

#include "driver/execution.h"
#include "driver/sample/probe.h"
#include "driver/sample/tally.h"
#include "runtime/host/input.h"
#include "runtime/host/services.h"

namespace eplc::driver {
namespace {

/// The far end of one of a probe's links.
struct ByteMeter {
  std::size_t header_bytes = 0;
  double bytes = 0;

  static void on_frame(void* meter, const std::uint8_t* /*frame*/, std::size_t size) {
    auto& self = *static_cast<ByteMeter*>(meter);
    self.bytes += static_cast<double>(size - self.header_bytes);
  }
};

/// Takes all that leaves a probe.
class Meters final : public host::ResultSink {
 public:
  Meters(const Probe& probe, host::Outputs outputs, const SampleSpans& spans) : probe_(probe), tallies_(outputs.size) {
    for (const Probe::Tap& tap : probe.taps) {
      const auto span = spans.operators.find(tap.node);
      if (span != spans.operators.end())
        tallies_[tap.output].emplace(host::fields_of(outputs[tap.output]), span->second);
    }
    for (const codegen::LinkEnd& link : probe.links.out) links_.push_back({1 + link.coding.check_bytes});
  }

  /// Never empty.
  std::vector<eplc_uplink> uplinks() {
    std::vector<eplc_uplink> all;
    for (ByteMeter& meter : links_) all.push_back({ByteMeter::on_frame, &meter});
    all.emplace_back();
    return all;
  }

  void take(const eplc_result* row, std::size_t count) override {
    for (; count-- > 0; row = eplc_next_result(row)) {
      if (auto& tally = tallies_[row->output]) tally->add(*row);
    }
  }

  /// A sample of some of a fleet's devices stands for all, but only where rows still name their device.
  ir::Measurements measurements() const {
    const double scale = fleet_scale();
    ir::Measurements all;
    for (const Probe::Tap& tap : probe_.taps) {
      const auto& tally = tallies_[tap.output];
      if (tally && (scale == 1 || tap.devices > 0)) all[tap.node] = tally->measured(scale, bytes_of(tap));
    }
    return all;
  }

 private:
  ir::RowBytes bytes_of(const Probe::Tap& tap) const {
    ir::RowBytes bytes{};
    for (const std::size_t link : tap.links)
      bytes.at(ir::index(probe_.links.out[link].coding.codec)) = links_[link].bytes;
    return bytes;
  }

  double fleet_scale() const {
    double declared = 0;
    double seen = 0;
    for (const Probe::Tap& tap : probe_.taps) {
      if (!tallies_[tap.output] || !std::holds_alternative<ir::Source>(probe_.graph[tap.node].op)) continue;
      declared += tap.devices;
      seen += static_cast<double>(tallies_[tap.output]->devices());
    }
    return seen > 0 ? declared / seen : 1;
  }

  const Probe& probe_;
  /// By output, and by link.
  std::vector<std::optional<Tally>> tallies_;
  std::vector<ByteMeter> links_;
};

/// Without a device key in the rows, nothing says how much of a fleet the sample holds.
bool is_of_unknown_share(const Probe& probe, const ir::Declarations& declarations) {
  return std::ranges::any_of(declarations.fields, [](const auto& field) { return field.second.devices > 1U; }) &&
         std::ranges::none_of(probe.taps, [](const Probe::Tap& tap) { return tap.devices > 0; });
}

void run_probe(const core::Descriptor& descriptor, const host::InputOptions& sample, Meters& meters) {
  const auto source = host::open_inputs(host::inputs_of(descriptor), sample);
  const std::vector<eplc_uplink> uplinks = meters.uplinks();
  host::Batches batches = source->read_batches();
  host::Instance instance(descriptor, batches[0].times[0], meters, host::services(), uplinks);
  host::Feeder feeder(descriptor, host::ReplayOptions().batch_size);
  for (; batches.size > 0; batches = source->read_batches()) {
    for (const host::Batch& batch : batches) feeder.feed(instance.fragment(), batch);
  }
  if (descriptor.links != nullptr) descriptor.links->flush(instance.fragment());
}

}  // namespace

ir::Measurements measure(const Program& program, const placement::Deployment& deployment,
                         const host::InputOptions& sample) {
  if (sample.files.empty()) return {};
  const ir::Graph& graph = deployment.graph;
  const SampleSpans spans = spans_of(graph, sample);
  const Probe probe = probe_of(deployment);
  if (is_of_unknown_share(probe, deployment.declarations)) return {};
  const std::string name = "eplc_probe";
  const core::Descriptor& descriptor =
      load_fragment(program, name, codegen::print_fragment(probe.graph, program.sources, {name, probe.links}));
  Meters meters(probe, host::outputs_of(descriptor), spans);
  run_probe(descriptor, sample, meters);
  ir::Measurements all = meters.measurements();
  for (const ir::NodeId id : graph.nodes.ids()) {
    if (repeats_its_input(graph[id]) && all.contains(graph[id].inputs[0])) all[id] = all[graph[id].inputs[0]];
  }
  return all;
}

}  // namespace eplc::driver
