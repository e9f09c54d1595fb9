#include "runtime/host/load/model.h"

#include <algorithm>
#include <utility>

#include "runtime/host/error.h"
#include "runtime/host/text/number_in.h"

namespace eplc::host {
namespace {

/// Words with a space after each. A text or a list comes after its length.
class ModelReader {
 public:
  explicit ModelReader(std::string_view text) : rest_(text) {}

  LoadModel read() {
    take(model_.nodes, model_.sources, model_.drops, model_.resources, model_.outputs);
    require(rest_.empty() && !model_.sources.empty() && model_.resources.size() >= model_.nodes.size());
    return std::move(model_);
  }

 private:
  static void require(bool holds) {
    if (!holds) throw UsageError("the load model is damaged");
  }
  template <class Item>
  static void require_among(const std::vector<Item>& items, std::uint32_t position) {
    require(position < items.size());
  }

  std::string_view word(std::size_t size) {
    require(size < rest_.size());
    return std::exchange(rest_, rest_.substr(size + 1)).substr(0, size);
  }

  template <class... Fields>
  void take(Fields&... fields) {
    (take_one(fields), ...);
  }

  template <class Number>
  void take_one(Number& number) {
    const auto read = number_in<Number>(word(rest_.find(' ')));
    require(read.has_value());
    number = *read;
  }
  template <class Item>
  void take_one(std::vector<Item>& items) {
    std::size_t size = 0;
    for (take(size); size > 0; --size) take(items.emplace_back());
  }
  void take_one(bool& flag) { flag = word(1) == "1"; }
  void take_one(std::string& text) {
    std::size_t size = 0;
    take(size);
    text = word(size);
  }
  void take_one(LoadModel::Term& x) { take(x.of, x.amount); }
  void take_one(LoadModel::Step& x) { take(x.share, x.price); }
  void take_one(LoadModel::Node& x) { take(x.name, x.count, x.has_program); }
  void take_one(LoadModel::Source& x) {
    take(x.name, x.node, x.rate);
    require_among(model_.nodes, x.node);
  }
  void take_one(LoadModel::Drop& x) {
    take(x.name, x.node, x.parent, x.least, x.most, x.per_event);
    require(x.node < model_.nodes.size() && x.parent < static_cast<std::int32_t>(model_.drops.size()) - 1);
    for (const LoadModel::Term term : x.per_event) require_among(model_.sources, term.of);
  }
  void take_one(LoadModel::Resource& x) {
    take(x.node, x.to, x.capacity, x.stated, x.per_event, x.per_row);
    require_among(model_.nodes, std::max(x.node, x.to));
    for (const LoadModel::Term term : x.per_event) require_among(model_.sources, term.of);
    for (const LoadModel::Term term : x.per_row) require_among(model_.drops, term.of);
  }
  void take_one(LoadModel::Output& x) {
    take(x.name, x.node, x.latency_ms, x.limit_ms, x.memory_ms, x.memory_rows, x.drops, x.resources, x.steps);
    require_among(model_.nodes, x.node);
    for (const std::uint32_t drop : x.drops) require_among(model_.drops, drop);
    for (const std::uint32_t resource : x.resources) require_among(model_.resources, resource);
  }

  std::string_view rest_;
  LoadModel model_;
};

double sum_at(const LoadModel::Terms& per_event, const Rates& rates) {
  double sum = 0;
  for (const auto& [source, each] : per_event) sum += each * rates[source];
  return sum;
}

}  // namespace

std::uint32_t LoadModel::source_named(std::string_view name) const {
  const auto found = std::find_if(sources.begin(), sources.end(), [&](const Source& x) { return x.name == name; });
  return found != sources.end() ? static_cast<std::uint32_t>(found - sources.begin()) : kClock;
}

const LoadModel::Output* LoadModel::output_named(std::string_view name) const {
  const auto found = std::find_if(outputs.begin(), outputs.end(), [&](const Output& x) { return x.name == name; });
  return found != outputs.end() ? &*found : nullptr;
}

std::uint32_t LoadModel::node_named(std::string_view name) const {
  const auto found = std::find_if(nodes.begin(), nodes.end(), [&](const Node& x) { return x.name == name; });
  if (found == nodes.end()) throw UsageError("the load model has no node '" + std::string(name) + "'");
  return static_cast<std::uint32_t>(found - nodes.begin());
}

bool LoadModel::has_program(std::string_view node) const {
  return std::any_of(nodes.begin(), nodes.end(), [&](const Node& x) { return x.name == node && x.has_program; });
}

std::string LoadModel::name_of(std::uint32_t resource) const {
  const Resource& named = resources[resource];
  return nodes[named.node].name + (named.is_link() ? " -> " + nodes[named.to].name : "");
}

core::Time LoadModel::latency_at(std::uint32_t resource) const {
  core::Time longest = 0;
  for (const Output& output : outputs) {
    if (std::count(output.resources.begin(), output.resources.end(), resource) > 0)
      longest = std::max(longest, output.latency_ms);
  }
  return longest;
}

Rates LoadModel::planned_rates() const {
  Rates rates;
  for (const Source& source : sources) rates.push_back(source.rate);
  return rates;
}

Keeps LoadModel::most_keeps() const {
  Keeps keeps;
  for (const Drop& drop : drops) keeps.push_back(std::min(drop.most, drop.parent < 0 ? 1 : keeps[drop.parent]));
  return keeps;
}

double LoadModel::rows_at(std::uint32_t drop, const Rates& rates) const { return sum_at(drops[drop].per_event, rates); }

double LoadModel::usage(std::uint32_t resource, const Rates& rates, const Keeps& keeps) const {
  double used = sum_at(resources[resource].per_event, rates);
  for (const auto& [drop, each] : resources[resource].per_row) used += each * rows_at(drop, rates) * keeps[drop];
  return used;
}

double LoadModel::own_keep(std::uint32_t drop, const Keeps& keeps) const {
  const double left = drops[drop].parent < 0 ? 1 : keeps[drops[drop].parent];
  return left > 0 ? std::min(keeps[drop] / left, 1.0) : 1;
}

LoadModel parse_load_model(std::string_view text) { return ModelReader(text).read(); }

}  // namespace eplc::host
