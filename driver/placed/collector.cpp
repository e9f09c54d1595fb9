#include "driver/placed/collector.h"

#include <fmt/core.h>
#include <poll.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "driver/exit.h"
#include "driver/placed/boundary.h"
#include "runtime/host/instance.h"

namespace eplc::driver {
namespace {

namespace script = host::script;

constexpr std::size_t kAfterKind = sizeof(script::Report);

template <class T>
T payload_of(const host::Bytes& frame) {
  if (frame.size() < kAfterKind + sizeof(T)) throw ir::Bug("a node's report is cut short");
  return host::load<T>(frame.data(), kAfterKind);
}

std::string text_of(const host::Bytes& frame) { return {frame.begin() + kAfterKind, frame.end()}; }

}  // namespace

Collector::Collector(host::Outputs outputs, std::vector<NodeProcess>& nodes, host::ResultSink& results)
    : outputs_(outputs), results_(results) {
  for (NodeProcess& node : nodes) {
    streams_.push_back({&node, host::FrameInput(std::move(node.report), SIZE_MAX)});
    const Boundary boundary(node.device->graph);
    for (const core::OutputInfo& output : boundary.outputs())
      streams_.back().outputs.push_back(position_of(outputs, output.name).value());
  }
}

std::vector<NodeReport> Collector::run() {
  while (read_some()) {
    while (Stream* stream = next_in_order()) pass_on(*stream);
    results_.flush();
  }
  std::vector<NodeReport> reports;
  reports.reserve(streams_.size());
  for (Stream& stream : streams_) reports.push_back(std::move(stream.report));
  return reports;
}

/// False if every node has ended.
bool Collector::read_some() {
  std::vector<pollfd> pipes;
  bool any = false;
  for (const Stream& stream : streams_) {
    pipes.push_back({stream.ended ? -1 : stream.input.file().descriptor(), POLLIN, 0});
    any |= !stream.ended;
  }
  if (any && poll(pipes.data(), pipes.size(), -1) < 0 && errno != EINTR)
    host::throw_system_error("cannot wait for the nodes");
  std::vector<host::Bytes> frames;
  for (std::size_t i = 0; i < pipes.size(); ++i) {
    if (pipes[i].revents == 0) continue;
    if (!streams_[i].input.read(frames)) end(streams_[i]);
    for (host::Bytes& frame : frames) take(streams_[i], std::move(frame));
  }
  return any;
}

void Collector::take(Stream& stream, host::Bytes frame) {
  switch (static_cast<script::Report>(frame.front())) {
    case script::Report::result:
      return stream.results.push_back(std::move(frame));
    case script::Report::open_window:
      return stream.report.open_windows.push_back(text_of(frame));
    case script::Report::error:
      throw Failure(Exit::fault, fmt::format("node {}: {}", stream.node->device->name, text_of(frame)));
    case script::Report::disconnected:
      stream.report.disconnected = true;
      return;
    case script::Report::totals:
      stream.report.totals = payload_of<script::Totals>(frame);
      return host::require_ok(static_cast<eplc_status>(stream.report.totals->status));
  }
  throw ir::Bug("a node's report makes no sense");
}

void Collector::end(Stream& stream) {
  stream.ended = true;
  const int status = stream.node->process->wait();
  const std::string& name = stream.node->device->name;
  if (stream.report.totals || stream.report.disconnected) return;
  if (status < 0)
    throw Failure(Exit::fault, fmt::format("node {} was ended by a signal: {}", name, strsignal(-status)));
  const Exit exit = status == static_cast<int>(Exit::bug) ? Exit::bug : Exit::fault;
  throw Failure(exit, fmt::format("node {} stopped before its input had ended", name));
}

/// Null while a node that has outputs may yet bring an earlier result.
Collector::Stream* Collector::next_in_order() {
  const auto key = [](const Stream& stream) {
    const auto head = payload_of<eplc_result>(stream.results.front());
    return std::pair(head.time, stream.outputs.at(head.output));
  };
  Stream* first = nullptr;
  for (Stream& stream : streams_) {
    if (stream.results.empty() && !stream.ended && !stream.outputs.empty()) return nullptr;
    if (!stream.results.empty() && (first == nullptr || key(stream) < key(*first))) first = &stream;
  }
  return first;
}

void Collector::pass_on(Stream& stream) {
  reader_.begin_message(std::move(stream.results.front()));
  stream.results.pop_front();
  script::Report kind{};
  eplc_result head{};
  script::transfer(reader_, kind);
  script::transfer(reader_, head);
  head.output = stream.outputs.at(head.output);
  head.size = outputs_[head.output].result_size;
  char* result = reader_.zeroed(head.size);
  host::store(result, 0, head);
  script::transfer_fields(reader_, host::fields_of(outputs_[head.output]), result);
  results_.take(reinterpret_cast<const eplc_result*>(result), 1);
}

}  // namespace eplc::driver
