#include "runtime/host/load/gauges.h"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace eplc::host {
namespace {

/// A share of a rate; and of a resource's capacity.
constexpr double kNotableRate = 0.05;
constexpr double kNotableUsage = 0.02;

double in_seconds(core::Time ms) { return static_cast<double>(ms) / 1000; }

double thread_cpu_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

}  // namespace

Gauges::Gauges(Machine& machine, const Loop& loop, const LoadModel& model, std::uint32_t node)
    : machine_(machine),
      loop_(loop),
      model_(model),
      node_(node),
      processor_(model.resources[node], machine.links().downlink_count > 0 ? in_seconds(model.latency_at(node)) : 0),
      figures_(model),
      headlines_(model) {
  for (std::uint32_t input = 0; input < machine.descriptor().input_count; ++input) {
    const std::uint32_t source = model.source_named(machine.descriptor().inputs[input].name);
    if (source != LoadModel::kClock) inputs_[input].source = source;
  }
  for (std::uint32_t resource = 0; resource < model.resources.size(); ++resource) {
    const LoadModel::Resource& link = model.resources[resource];
    for (std::uint32_t i = 0; link.node == node && link.is_link() && i < machine.uplinks().size(); ++i) {
      if (model.nodes[link.to].name != machine.links().uplinks[i].node) continue;
      const double patience = in_seconds(model.latency_at(resource) + review_period(model));
      links_.push_back({machine.uplinks()[i], resource, LinkMeter(link, patience)});
    }
  }
}

double Gauges::read(core::Time now, const Figures& known, const Rates& rates, const Keeps& keeps) {
  const Reading reading{now, loop_.idle(), thread_cpu_seconds(), machine_.now()};
  const std::optional<Reading> last = std::exchange(last_, reading);
  if (!last) {
    for (auto& [number, input] : inputs_) input.counted = machine_.arrivals(number);
    return 0;
  }
  const double wall = in_seconds(now - last->wall);
  const double usage = model_.usage(node_, rates, keeps);
  const double span = processor_.take({wall, in_seconds(reading.idle - last->idle), reading.cpu - last->cpu,
                                       std::max(in_seconds(reading.event_time) - in_seconds(last->event_time), 0.0)},
                                      usage);
  report(node_, processor_.strain(), usage);
  if (span > 0) read_inputs(span);
  for (auto& [uplink, resource, meter] : links_) {
    const double end_backlogs =
        known.strains[model_.resources[resource].to].value_or(Strain()).backlog + processor_.strain().backlog;
    const bool is_to_blame = uplink->is_connected() && end_backlogs < in_seconds(review_period(model_)) / 2;
    const double link_usage = model_.usage(resource, rates, keeps);
    meter.take({wall, span, uplink->delivered() + uplink->depth(), uplink->delivered(), is_to_blame}, link_usage);
    report(resource, meter.strain(), link_usage);
  }
  return span;
}

/// A device of a class speaks as if all were like it.
void Gauges::read_inputs(double span) {
  for (auto& [number, input] : inputs_) {
    const std::uint64_t count = machine_.arrivals(number);
    input.meter.count(static_cast<double>(count - std::exchange(input.counted, count)), span);
    const double rate = figures_.rates[input.source].emplace(input.meter.rate() * model_.nodes[node_].count);
    std::optional<double>& told = headlines_.rates[input.source];
    if (!told || std::abs(rate - *told) > kNotableRate * *told) told = rate;
  }
}

void Gauges::report(std::uint32_t resource, const Strain& strain, double modelled_usage) {
  figures_.strains[resource] = strain;
  std::optional<Strain>& told = headlines_.strains[resource];
  const bool is_notable = !told || std::abs(strain.factor - told->factor) * modelled_usage > kNotableUsage ||
                          std::abs(strain.backlog - told->backlog) > in_seconds(review_period(model_)) / 4 ||
                          (strain.backlog == 0 && told->backlog > 0);
  if (is_notable) told = strain;
}

}  // namespace eplc::host
