#include "driver/sample/probe.h"

#include <fmt/core.h>

#include <map>

#include "ir/analysis.h"
#include "placement/coding.h"
#include "placement/cost/prices.h"

namespace eplc::driver {
namespace {

/// Longer than any sample, so that every frame is full.
constexpr std::int64_t kEndlessBatchMs = std::int64_t{1} << 50;

/// Its rows belong to a batch that is not complete yet, which only its aggregate knows.
bool passes_through(const ir::Node& node) {
  const auto* window = std::get_if<ir::Window>(&node.op);
  return window != nullptr && window->pass_through;
}

class Tapper {
 public:
  explicit Tapper(const placement::Deployment& deployment)
      : deployment_(deployment), whole_(deployment.graph), shapes_(ir::shapes_of(whole_)), probe_{whole_} {
    const placement::System& system = deployment.system;
    for (const placement::SystemLink& link : system.links) {
      for (const placement::Codec codec : codecs_of(link.transport, system[link.from], system[link.to])) {
        transports_.try_emplace(codec, &link.transport);
      }
    }
  }

  Probe run() && {
    silence_host_sinks(probe_.graph);
    const ir::Consumers consumers = ir::consumers_of(whole_);
    for (const ir::Node& node : whole_.nodes) outputs_ += std::holds_alternative<ir::Sink>(node.op) ? 1 : 0;
    for (const ir::NodeId id : whole_.nodes.ids()) {
      if (!consumers[id].empty() && !passes_through(whole_[id]) && !repeats_its_input(whole_[id])) add_tap(id);
    }
    return std::move(probe_);
  }

 private:
  void add_tap(ir::NodeId id) {
    const ir::Node& node = whole_[id];
    const ir::StatementId statement = probe_.graph.statements.add({.where = node.where});
    const auto add = [&](ir::Op op, ir::NodeId input, const ir::Schema& output) {
      return probe_.graph.nodes.add(
          {std::move(op), {input}, output, node.where, statement, ir::output_context(whole_, id)});
    };
    Probe::Tap& tap = probe_.taps.emplace_back(id, outputs_++);
    ir::Sink sink{fmt::format("eplc_tap{}", ir::index(id))};
    for (const ir::ColumnId column : node.output) {
      const auto limits = deployment_.declarations.fields.find(column);
      if (limits == deployment_.declarations.fields.end() || limits->second.devices <= 1U) continue;
      sink.fields = {{"device", column}};
      tap.devices = *limits->second.devices;
    }
    // A sink asks for removed rows, which would change what the operators before it do.
    add(std::move(sink), shapes_[id].removes ? id : add(ir::Pick{}, id, node.output), {});
    for (const auto& [codec, transport] : transports_) {
      const auto link = static_cast<std::uint32_t>(tap.links.emplace_back(probe_.links.out.size()));
      add(ir::Send{.link = link, .shape = shapes_[id]}, id, node.output);
      probe_.links.out.push_back(
          {.peer = fmt::format("tap{}", link),
           .number = link,
           .channels = 1,
           .frame_bytes = transport->payload_bytes,
           .batch_ms = kEndlessBatchMs,
           .coding = coding_of(whole_, deployment_.declarations, *transport, codec, probe_.graph, link)});
    }
  }

  const placement::Deployment& deployment_;
  const ir::Graph& whole_;
  ir::Table<ir::NodeId, ir::Shape> shapes_;
  /// For each codec, the link nearest the sources that may use it.
  std::map<placement::Codec, const placement::Transport*> transports_;
  Probe probe_;
  std::size_t outputs_ = 0;
};

}  // namespace

bool repeats_its_input(const ir::Node& node) {
  const auto* stream = std::get_if<ir::Stream>(&node.op);
  return stream != nullptr && stream->lane == ir::Stream::Lane::events && node.inputs.size() == 1;
}

void silence_host_sinks(ir::Graph& graph) {
  for (ir::Expr& expr : graph.exprs) {
    const auto* call = std::get_if<ir::HostCall>(&expr.kind);
    if (call != nullptr && graph.host_functions[call->function].role == ir::HostFunction::Role::sink) {
      expr.kind = ir::Literal{true};
    }
  }
}

Probe probe_of(const placement::Deployment& deployment) { return Tapper(deployment).run(); }

}  // namespace eplc::driver
