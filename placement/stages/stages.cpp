#include "placement/stages/stages.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "ir/hash.h"
#include "ir/printer.h"
#include "ir/verifier.h"
#include "placement/fleet/links.h"
#include "placement/fleet/splicer.h"
#include "placement/stages/severing.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

/// Each is a shuffle, and tries every key again.
constexpr int kMostKeyedStages = 8;

/// Floats that are equal may differ in their bytes, and a boolean fills two shards.
bool can_choose_shard(ir::Type type) { return ir::is_integer(type) || type == ir::kString; }

auto merit(const Peeled& peeled) { return std::tuple(peeled.stateful, peeled.folding_whole_groups); }

class Stager {
 public:
  Stager(Plan& plan, std::uint32_t device, const StageTerms& terms)
      : plan_(plan),
        device_(device),
        shards_(terms.shards),
        terms_{terms.in_order, plan.per_device, plan.anchors},
        rest_(open_ports(plan, device, ports_)) {}

  Job run() {
    for (std::uint32_t link = 0; link < plan_.links.size(); ++link) {
      if (plan_.links[link].to == device_ && !plan_.links[link].channels.empty()) add_entry(link);
    }
    if (job_.stages.empty() || ir::has_sources(plan_.devices[device_].graph)) add_ingress();
    for (int round = 0; round < kMostKeyedStages && add_keyed(/*is_first=*/round == 0); ++round) {
    }
    if (!rest_.nodes.empty()) add_stage({Stage::Role::single, rest_}, {});
    job_.anchors = terms_.anchors;
    join_stages(job_, ports_, keys_, static_cast<std::uint32_t>(plan_.links.size()));
    seal();
    return std::move(job_);
  }

 private:
  /// The ports of the rest, with their columns.
  std::map<PortId, ir::Schema> open() const {
    std::map<PortId, ir::Schema> all;
    for (const ir::Node& node : rest_.nodes) {
      if (const ir::Receive* port = as_port(node)) all[port->channel] = node.output;
    }
    return all;
  }

  template <class Test>
  std::set<PortId> origins(Test is_wanted) const {
    std::set<PortId> found;
    for (PortId port = 0; port < ports_.size(); ++port) {
      if (ports_[port].origin && is_wanted(*ports_[port].origin)) found.insert(port);
    }
    return found;
  }

  /// It takes nothing, and keeps the ports that nothing reads.
  Peeled bare() const { return {rest_, ir::Table<NodeId, bool>(rest_.nodes.size())}; }

  std::pair<Peeled, Offer> best_of(const std::vector<Offer>& offers) const {
    std::optional<std::pair<Peeled, Offer>> best;
    for (const Offer& offer : offers) {
      Peeled peeled = peel(rest_, ports_, offer, terms_);
      if (!best || merit(peeled) > merit(best->first)) best.emplace(std::move(peeled), offer);
    }
    return std::move(best.value());
  }

  void add_stage(Stage stage, const Offer& offer) {
    std::set<std::string> names;
    for (const auto& [port, column] : offer.keys) names.insert(rest_[column].name);
    stage.key = fmt::format("{}", fmt::join(names, ", "));
    job_.stages.push_back(std::move(stage));
    keys_.push_back(offer.keys);
  }

  void take(Stage stage, const Peeled& peeled, const Offer& offer) {
    Severed parts = sever(peeled, stage.role == Stage::Role::keyed ? std::set<PortId>() : offer.ports, ports_);
    stage.graph = std::move(parts.stage);
    rest_ = std::move(parts.rest);
    terms_.anchors = std::max(terms_.anchors, anchors_of(peeled.graph));
    add_stage(std::move(stage), offer);
  }

  void add_ingress() {
    const auto is_source = [](const ir::Op& op) { return std::holds_alternative<ir::Source>(op); };
    take({Stage::Role::ingress}, bare(), {origins(is_source)});
  }

  void add_entry(std::uint32_t link) {
    const auto is_of_link = [&](const ir::Op& op) {
      return std::holds_alternative<ir::Receive>(op) && std::get<ir::Receive>(op).link == link;
    };
    const Offer offer{origins(is_of_link), {}, true};
    const std::uint32_t senders = plan_.devices[plan_.links[link].from].count;
    const Stage stage{Stage::Role::entry, {}, std::min(shards_, senders), link};
    if (senders == 1) return take(stage, bare(), offer);
    fold_partials_again(offer.ports);
    const auto [peeled, chosen] = best_of(by_sender_keys(offer));
    take(stage, peeled, chosen);
  }

  std::vector<Offer> by_sender_keys(const Offer& keyless) const {
    std::map<std::size_t, Offer> by_keying;
    for (const PortId port : keyless.ports) {
      for (const auto& [keying, column] : ports_[port].rows.sender_keys)
        by_keying.try_emplace(keying, keyless).first->second.keys[port] = column;
    }
    std::vector<Offer> offers{keyless};
    for (const auto& [keying, offer] : by_keying) offers.push_back(offer);
    return offers;
  }

  /// The merge step then gets a row from each shard, and not one from each sender.
  void fold_partials_again(const std::set<PortId>& of_entry) {
    Splicer splicer(rest_);
    for (const NodeId id : rest_.nodes.ids()) {
      const auto* merge = std::get_if<ir::Combine>(&rest_[id].op);
      for (std::size_t i = 0; merge != nullptr && merge->steps_after == 0 && i < rest_[id].inputs.size(); ++i) {
        const NodeId input = rest_[id].inputs[i];
        const ir::Receive* port = as_port(rest_[input]);
        if (port == nullptr || !of_entry.contains(port->channel)) continue;
        if (const Rows& rows = ports_[port->channel].rows; !rows.partial || !rows.sender_keys.empty()) continue;
        ir::Combine step = *merge;
        step.order.reset();
        step.steps_after = 1;
        const NodeId added = splicer.add_before(id, step, {input}, rest_[input].output);
        splicer.graph.nodes[id].inputs[i] = added;
        hastens_senders_ = true;
      }
    }
    rest_ = splicer.finish();
  }

  /// No key; each name, for the ports that have it; and for two ports, which may be joined, each pair of columns.
  std::vector<Offer> by_fields() const {
    const std::map<PortId, ir::Schema> ports = open();
    Offer keyless;
    std::vector<std::pair<PortId, ir::ColumnId>> fields;
    for (const auto& [port, columns] : ports) {
      keyless.ports.insert(port);
      for (const ir::ColumnId column : columns) {
        if (can_choose_shard(rest_[column].type)) fields.emplace_back(port, column);
      }
    }
    std::vector<Offer> offers{keyless};
    std::map<std::string, std::size_t> by_name;
    for (const auto& [port, column] : fields) {
      const auto [entry, is_new] = by_name.try_emplace(rest_[column].name, offers.size());
      if (is_new) offers.push_back(keyless);
      offers[entry->second].keys.emplace(port, column);
    }
    for (std::size_t i = 0; ports.size() == 2 && i < fields.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (fields[j].first != fields[i].first) offers.push_back({keyless.ports, {fields[j], fields[i]}});
      }
    }
    return offers;
  }

  /// Filters and projections alone are worth a stage only where no shards have had the rows yet.
  bool add_keyed(bool is_first) {
    if (rest_.nodes.empty()) return false;
    auto [peeled, offer] = best_of(by_fields());
    job_.hindrances = peeled.hindrances;
    const auto has_one_sender = [&](const Stage& stage) {
      return stage.role == Stage::Role::ingress || plan_.devices[plan_.links[stage.link].from].count == 1;
    };
    const bool spreads = is_first && peeled.stateless > 0 && std::ranges::all_of(job_.stages, has_one_sender);
    if (peeled.stateful == 0 && !spreads) return false;
    forget_unread_keys(peeled, offer);
    take({Stage::Role::keyed, {}, shards_}, peeled, offer);
    if (rest_.nodes.empty()) job_.hindrances.clear();
    return true;
  }

  static void forget_unread_keys(const Peeled& peeled, Offer& offer) {
    std::set<PortId> read;
    for (const NodeId id : peeled.graph.nodes.ids()) {
      for (const NodeId input : peeled.taken[id] ? peeled.graph[id].inputs : std::vector<NodeId>()) {
        if (const ir::Receive* port = as_port(peeled.graph[input])) read.insert(port->channel);
      }
    }
    std::erase_if(offer.keys, [&](const auto& key) { return !read.contains(key.first); });
  }

  void hasten_senders() {
    for (std::uint32_t device = 0; device < device_; ++device) {
      for (ir::Node& node : plan_.devices[device].graph.nodes) {
        if (is_partial_step(node.op)) ++std::get<ir::Combine>(node.op).steps_after;
      }
    }
  }

  bool numbers_events(const Stage& stage) const {
    if (stage.role == Stage::Role::ingress) return &stage == job_.stages.data();
    return stage.role == Stage::Role::entry && !plan_.links[stage.link].ordered;
  }

  void seal() {
    if (hastens_senders_) hasten_senders();
    std::string text;
    for (const Stage& stage : job_.stages) {
      ir::verify(stage.graph);
      const std::uint64_t link = stage.role == Stage::Role::entry ? plan_.links[stage.link].id : 0;
      text += fmt::format("{} {:x} {}\n{}", stage.shards, link, stage.key, ir::print(stage.graph));
    }
    job_.id = ir::stable_hash(text);
    for (Exchange& exchange : job_.exchanges) {
      exchange.numbers_events = numbers_events(job_.stages[exchange.from]);
      exchange.id = ir::stable_hash(fmt::format("{:x} {}", job_.id, exchange.link));
    }
  }

  Plan& plan_;
  const std::uint32_t device_;
  const std::uint32_t shards_;
  PeelTerms terms_;
  std::vector<Port> ports_;
  /// What no stage has taken yet.
  ir::Graph rest_;
  Job job_;
  /// For each stage.
  std::vector<std::map<PortId, ir::ColumnId>> keys_;
  bool hastens_senders_ = false;
};

}  // namespace

bool can_be_job(const Plan& plan, std::uint32_t device) {
  const Device& node = plan.devices[device];
  return node.count == 1 && !is_microcontroller(node.profile) && !node.graph.nodes.empty() &&
         std::ranges::none_of(plan.links,
                              [&](const Link& link) { return link.from == device && !link.channels.empty(); });
}

Job cut_into_stages(Plan& plan, std::uint32_t device, const StageTerms& terms) {
  return Stager(plan, device, terms).run();
}

}  // namespace eplc::placement
