#include "driver/placed/collector.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "driver/exit.h"
#include "driver/placed/boundary.h"
#include "runtime/host/instance.h"
#include "runtime/host/node/scripted.h"

namespace eplc::driver {

Collector::Collector(host::Station& station, host::Outputs outputs, std::vector<NodeProcess>& nodes,
                     host::ResultSink& results, const host::Faults& faults, VirtualLoad* load)
    : outputs_(outputs), results_(results), load_(load) {
  std::vector<host::SenderClass> classes;
  std::vector<host::Gangway> gangways;
  for (NodeProcess& node : nodes) {
    const std::string& name = node.device->name;
    classes.push_back({name, static_cast<std::uint32_t>(streams_.size())});
    gangways.push_back({host::script_carrier(host::parse_endpoint(fmt::format("fd:{}", node.report.release())), name,
                                             host::Direction::in, faults),
                        {name}});
    gangways.back().carrier.packets_only = !node.image;
    streams_.push_back({&node});
    const Boundary boundary(node.device->graph);
    for (const core::OutputInfo& output : boundary.outputs())
      streams_.back().outputs.push_back(position_of(outputs, output.name).value());
  }
  station.add<host::Downlinks>("reports", classes, gangways, static_cast<host::FrameTaker&>(*this));
}

void Collector::take(std::uint32_t sender, host::ByteView frame) {
  using host::script::Report;
  Stream& stream = streams_[sender];
  const host::ByteView body = core::delivery::drop_front(frame, sizeof(Report));
  switch (static_cast<Report>(frame[0])) {
    case Report::result:
      stream.frames.emplace_back(body.begin(), body.end());
      if (stream.next != nullptr) return;
      stream.reader.begin(host::bytes_of(stream.frames.front()));
      return advance(stream);
    case Report::open_window:
      return void(stream.report.open_windows.emplace_back(host::text_in(body)));
    case Report::error:
      work(0);
      throw Failure(Exit::fault, fmt::format("node {}: {}", stream.node->device->name, host::text_in(body)));
    case Report::totals:
      if (body.size != sizeof(host::script::Totals)) break;
      stream.report.totals = host::load<host::script::Totals>(body.data);
      return host::require_ok(static_cast<eplc_status>(stream.report.totals->status));
  }
  throw ir::Bug("a node's report makes no sense");
}

void Collector::advance(Stream& stream) {
  stream.next = nullptr;
  if (stream.reader.at_end()) {
    stream.frames.pop_front();
    if (stream.frames.empty()) return;
    stream.reader.begin(host::bytes_of(stream.frames.front()));
  }
  stream.next = stream.reader.take_result(outputs_, stream.outputs);
}

bool Collector::ended() const {
  return std::ranges::all_of(streams_,
                             [](const Stream& stream) { return stream.report.totals && stream.next == nullptr; });
}

void Collector::lose(std::uint32_t sender, const std::string& name) {
  if (streams_[sender].report.totals) return;
  const int status = streams_[sender].node->process->wait();
  if (status < 0)
    throw Failure(Exit::fault, fmt::format("node {} was ended by a signal: {}", name, strsignal(-status)));
  const Exit exit = status == static_cast<int>(Exit::bug) ? Exit::bug : Exit::fault;
  throw Failure(exit, fmt::format("node {} stopped before its input had ended", name));
}

core::Time Collector::work(core::Time /*now*/) {
  while (Stream* stream = next_in_order()) {
    if (load_ != nullptr && !load_->is_settled(stream->next->time)) break;
    if (load_ != nullptr) load_->mark(const_cast<eplc_result&>(*stream->next), stream->next->output);
    results_.take(stream->next, 1);
    advance(*stream);
  }
  results_.flush();
  return core::kNever;
}

/// Null while a node that has outputs may yet bring an earlier result.
Collector::Stream* Collector::next_in_order() {
  const auto key = [](const Stream& stream) { return std::pair(stream.next->time, stream.next->output); };
  Stream* first = nullptr;
  for (Stream& stream : streams_) {
    if (stream.next == nullptr && !stream.report.totals && !stream.outputs.empty()) return nullptr;
    if (stream.next != nullptr && (first == nullptr || key(stream) < key(*first))) first = &stream;
  }
  return first;
}

}  // namespace eplc::driver
