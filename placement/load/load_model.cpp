#include "placement/load/load_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "placement/load/ancestors.h"
#include "placement/load/causes.h"
#include "placement/load/memory_span.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

class LoadModeller {
 public:
  LoadModeller(const Scheme& scheme, const Placement& placement, const Estimated& whole)
      : scheme_(scheme),
        problem_(scheme.space.problem),
        system_(problem_.system),
        drops_(problem_.deployment.drops),
        whole_(whole),
        layout_(layout_of(scheme, placement)),
        prices_(prices_of(scheme, placement)),
        causes_(problem_.graph, whole) {}

  LoadModel run() {
    add_sources();
    add_drops();
    add_processors();
    for (LinkId link = 0; link < system_.links.size(); ++link) add_link(link);
    for (std::size_t i = 0; i < problem_.outputs.size(); ++i) add_output(problem_.outputs[i], i);
    return std::move(model_);
  }

 private:
  DeviceId device_of(NodeId id) const { return layout_.placement[problem_.unit_of[id]]; }

  void add_sources() {
    for (const NodeId id : problem_.graph.nodes.ids()) {
      const auto* source = std::get_if<ir::Source>(&problem_.graph[id].op);
      if (source == nullptr || whole_[id].inserts == 0) continue;
      source_numbers_[{Cause::Kind::source, static_cast<std::uint32_t>(id)}] = model_.sources.size();
      model_.sources.push_back({source->name, device_of(id), whole_[id].inserts});
    }
  }

  /// The clock stands for a source that has no events.
  void add_per_event(LoadModel::Terms& terms, Cause cause, double amount) {
    const std::uint32_t source = source_numbers_[cause];
    terms[source] += amount / model_.sources[source].rate;
  }

  void add_drops() {
    const Causes origins(problem_.graph, whole_, true);
    for (const Drops::Drop& drop : drops_.all) {
      std::vector<std::string> outputs;
      for (const NodeId sink : drop.outputs) outputs.push_back(std::get<ir::Sink>(problem_.graph[sink].op).name);
      model_.drops.push_back({fmt::format("{}", fmt::join(outputs, ",")), device_of(drop.node), drop.parent});
      for (const auto& [cause, share] : origins.taken(drop.node))
        add_per_event(model_.drops.back().per_event, cause, share * whole_[drop.node].inserts);
    }
  }

  void charge(std::uint32_t resource, const Shares& shares, double usage) {
    LoadModel::Resource& charged = model_.resources[resource];
    for (const auto& [cause, share] : shares) {
      if (usage * share <= 0) continue;
      if (cause.kind == Cause::Kind::drop) {
        charged.per_row[cause.which] += usage * share / whole_[drops_.all[cause.which].node].inserts;
      } else {
        add_per_event(charged.per_event, cause, usage * share);
      }
    }
  }

  void charge_processor(DeviceId device, const Shares& shares, double instructions) {
    if (!system_[device].forward_only && !system_[device].scales_out())
      charge(device, shares, cpu_load(system_[device], instructions));
  }

  void add_processors() {
    for (DeviceId device = 0; device < system_.size(); ++device)
      model_.resources.push_back({device, device, system_[device].cpu.value_or(1)});
    for (const NodeId id : problem_.graph.nodes.ids()) {
      const SystemNode& node = system_[device_of(id)];
      model_.resources[device_of(id)].stated |= whole_[id].busy > 0;
      charge_processor(device_of(id), causes_.taken(id),
                       effort_of(whole_[id], node, ir::Outlook::mean).instructions / node.count);
    }
  }

  LinkPrice price_of(LinkId id, const Traffic& traffic) const {
    const SystemLink& link = system_.links[id];
    LinkUse use = layout_.links[id];
    for (LinkId earlier = 0; earlier < id; ++earlier) {
      if (system_.links[earlier].to == link.from && prices_.links[earlier])
        use.relayed_bursts_per_s += prices_.links[earlier]->bursts_per_s * senders_on(system_.links[earlier]);
    }
    return price_link(traffic, use, link.transport, system_[link.from], system_[link.to], ir::Outlook::mean);
  }

  double senders_on(const SystemLink& link) const {
    return static_cast<double>(system_[link.from].count) / system_[link.to].count;
  }

  /// What it costs without rows goes to the clock, and the rest to its channels, by their bytes.
  void add_link(LinkId id) {
    const SystemLink& link = system_.links[id];
    Traffic traffic;
    Shares shares;
    for (const Crossing& crossing : layout_.crossings) {
      if (crossing.link != id) continue;
      const NodeId producer = problem_.wires[crossing.wire].producer;
      const Traffic sent = traffic_of(sent_by_one(whole_[producer], system_[link.from].count), link.transport,
                                      scheme_.setting(id), crossing.urgent);
      traffic += sent;
      for (const auto& [cause, share] : causes_.delivered(producer)) shares[cause] += share * sent.bytes;
    }
    if (traffic.bytes == 0) return;
    for (auto& [cause, share] : shares) share /= traffic.bytes;
    const auto resource = static_cast<std::uint32_t>(model_.resources.size());
    link_resources_[id] = resource;
    model_.resources.push_back({link.from, link.to, link.transport.bytes_per_s});
    const auto charge_step = [&](const Shares& by, const LinkPrice& from, const LinkPrice& to) {
      charge(resource, by, to.load - from.load);
      charge_processor(link.from, by, to.sender.instructions - from.sender.instructions);
      charge_processor(link.to, by, (to.receiver.instructions - from.receiver.instructions) * senders_on(link));
    };
    const LinkPrice empty = price_of(id, {});
    charge_step({{Cause{}, 1}}, {}, empty);
    charge_step(shares, empty, price_of(id, traffic));
  }

  void add_output(const Output& output, std::size_t position) {
    const DropSet& drops = drops_.nearest[output.sink];
    std::set<std::uint32_t> resources{output.to};
    for (const auto& [link, resource] : link_resources_) {
      if (scheme_.space.routing.tracks[problem_.unit_of[output.sink]].links[link])
        resources.insert({system_.links[link].from, resource});
    }
    const MemorySpan span = memory_span_of(problem_.graph, whole_, drops_, output.sink);
    model_.outputs.push_back({output.name,
                              output.to,
                              scheme_.schedule.latency_ms[position],
                              output.limit_ms,
                              span.ms,
                              span.rows,
                              {drops.begin(), drops.end()},
                              {resources.begin(), resources.end()},
                              drops.empty() ? std::vector<LossStep>()
                                            : loss_steps(quality_of(problem_.graph, system_, output.sink).value())});
  }

  const Scheme& scheme_;
  const Problem& problem_;
  const System& system_;
  const Drops& drops_;
  const Estimated& whole_;
  const Layout layout_;
  const Prices prices_;
  const Causes causes_;
  LoadModel model_{&system_};
  std::map<Cause, std::uint32_t> source_numbers_;
  std::map<LinkId, std::uint32_t> link_resources_;
};

/// Words with a space after each. A text or a list comes after its length.
class ModelWriter {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }

  std::string text;

 private:
  template <class T>
  void put(const T& field) {
    if constexpr (std::is_arithmetic_v<T>) {
      text += fmt::format("{} ", +field);
    } else {
      put(field.size());
      for (const auto& item : field) put(item);
    }
  }
  void put(const std::string& name) { text += fmt::format("{} {} ", name.size(), name); }
  void put(const LoadModel::Terms::value_type& term) { (*this)(term.first, term.second); }
  void put(const LossStep& x) { (*this)(x.share, x.price); }
  void put(const SystemNode& x) { (*this)(x.name, x.count, runs_program(x)); }
  void put(const LoadModel::Source& x) { (*this)(x.name, x.node, x.rate); }
  void put(const LoadModel::Drop& x) {
    (*this)(x.name, x.node, x.parent ? static_cast<int>(*x.parent) : -1, x.least, x.most, x.per_event);
  }
  void put(const LoadModel::Resource& x) { (*this)(x.node, x.to, x.capacity, x.stated, x.per_event, x.per_row); }
  void put(const LoadModel::Output& x) {
    (*this)(x.name, x.node, x.latency_ms, x.limit_ms, x.memory_ms, x.memory_rows, x.drops, x.resources, x.steps);
  }
};

}  // namespace

bool runs_program(const SystemNode& node) {
  return !is_microcontroller(node.profile) && !node.forward_only && node.engine != Engine::flink;
}

double LoadModel::rows_at(std::uint32_t drop) const {
  double rows = 0;
  for (const auto& [source, each] : drops[drop].per_event) rows += each * sources[source].rate;
  return rows;
}

double LoadModel::usage(const Resource& resource, const std::vector<double>& keeps) const {
  double used = 0;
  for (const auto& [source, each] : resource.per_event) used += each * sources[source].rate;
  for (const auto& [drop, each] : resource.per_row) used += each * rows_at(drop) * keeps[drop];
  return used;
}

std::string LoadModel::text() const {
  ModelWriter write;
  write(system->nodes, sources, drops, resources, outputs);
  return std::move(write.text);
}

LoadModel load_model_of(const Scheme& scheme, const Placement& placement, const ir::Estimates& whole) {
  return LoadModeller(scheme, placement, whole.at(ir::index(ir::Outlook::mean))).run();
}

}  // namespace eplc::placement
