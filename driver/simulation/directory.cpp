#include "driver/simulation/directory.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/placed/boundary.h"
#include "runtime/host/error.h"

namespace eplc::driver::simulation {
namespace {

/// No value of a field is spelled so.
const std::string kNullKey("null\0", 5);

std::string text_of(const core::FieldInfo& field, const void* event) {
  if (host::load<bool>(event, field.null_offset)) return kNullKey;
  return host::with_type(field.type, [&](auto zero) {
    const auto value = host::load<decltype(zero)>(event, field.offset);
    if constexpr (std::is_same_v<decltype(zero), core::Text>) {
      return std::string(value.begin(), value.end());
    } else {
      return fmt::format("{}", +value);
    }
  });
}

const ir::Source& source_named(const ir::Graph& graph, std::string_view name) {
  const auto is_it = [&](const ir::Node& node) {
    const auto* source = std::get_if<ir::Source>(&node.op);
    return source != nullptr && source->name == name;
  };
  return std::get<ir::Source>(std::ranges::find_if(graph.nodes, is_it)->op);
}

/// The device of that node which its frames pass, if there is one.
const Device* ancestor_of(const Device& device, std::uint32_t node) {
  for (const Route& route : device.routes) {
    if (const Device* found = route.to->node == node ? route.to : ancestor_of(*route.to, node)) return found;
  }
  return nullptr;
}

}  // namespace

Directory::Directory(const placement::Plan& plan, const std::vector<const core::Descriptor*>& code, host::Inputs whole)
    : plan_(plan), inputs_(whole.begin(), whole.end()), streams_(whole.size), classes_(code.size()) {
  for (std::uint32_t node = 0; node < code.size(); ++node) {
    for (std::uint32_t input = 0; code[node] != nullptr && input < code[node]->input_count; ++input)
      if (!host::revision::is_span(code[node]->inputs[input])) take_in(node, *code[node], input);
  }
}

void Directory::take_in(std::uint32_t node, const core::Descriptor& code, std::uint32_t input) {
  const core::InputInfo& own = code.inputs[input];
  const std::uint32_t position = position_of(inputs(), own.name).value();
  std::vector<core::FieldInfo>& fields = fields_.emplace_back(own.fields, own.fields + own.field_count);
  inputs_[position] = own;
  inputs_[position].fields = fields.data();
  const placement::Device& device = plan_.devices[node];
  const ir::Source& source = source_named(device.graph, own.name);
  const auto read = [&](ir::ColumnId column) {
    const auto at = std::ranges::find(source.fields, column, &ir::Field::column) - source.fields.begin();
    fields.at(at).used = true;
    return &fields[at];
  };
  Stream& stream = streams_[position] = {node, input};
  if (const auto key = device.device_keys.find(own.name); key != device.device_keys.end())
    stream.key = read(key->second);
  for (const placement::Area& area : plan_.areas) {
    if (area.source == own.name) stream.areas[area.device] = read(area.field);
  }
}

void Directory::push(Network& network, const host::Event& event) {
  Stream& stream = streams_[event.input];
  stream.lacked_key = stream.key == nullptr && plan_.devices[stream.home.value()].count > 1;
  Device& device = find(network, stream, event);
  if (!stream.areas.empty()) check_areas(device, device, stream, event);
  network.push(device, stream.input, event.fields);
}

Device& Directory::find(Network& network, const Stream& stream, const host::Event& event) {
  const std::uint32_t node = stream.home.value();
  if (stream.key == nullptr) return network.device(node, 0);
  const Class& kind = classes_[node];
  const std::string key = text_of(*stream.key, event.fields);
  if (const auto known = kind.numbers.find(key); known != kind.numbers.end())
    return network.device(node, known->second);
  const placement::Device& planned = plan_.devices[node];
  if (kind.keys.size() >= planned.count) {
    throw host::Error(fmt::format(
        "at time {}, {}.{} is {}, which makes {} devices; raise the 'count' of '{}', which is {}", event.time,
        inputs_[event.input].name, stream.key->name, key.c_str(), kind.keys.size() + 1, planned.name, planned.count));
  }
  Areas areas;
  for (const auto& [gateway, field] : stream.areas) areas[gateway] = text_of(*field, event.fields);
  return enrol(network, node, key, std::move(areas), nullptr);
}

Device& Directory::enrol(Network& network, std::uint32_t node, const std::string& key, Areas areas,
                         const Device* former) {
  Class& kind = classes_[node];
  const auto number = static_cast<std::uint32_t>(kind.keys.size());
  kind.keys.push_back(&kind.numbers.emplace(key, number).first->first);
  const Areas& own = kind.whereabouts.emplace_back(std::move(areas));
  Device& device = network.device(node, number, [&](std::uint32_t parent) {
    if (const Device* same = former != nullptr ? ancestor_of(*former, parent) : nullptr) return same->number;
    return leads_to_area(parent, own) ? choose(parent, own) : number % plan_.devices[parent].count;
  });
  for (const Route& route : device.routes) {
    const auto identify = route.to->links().identify;
    if (identify != nullptr && key != kNullKey) identify(route.to->fragment(), route.sender, key.data(), key.size());
  }
  claim_areas(device, own);
  return device;
}

void Directory::claim_areas(const Device& device, const Areas& areas) {
  if (const auto area = areas.find(device.node); area != areas.end())
    classes_[device.node].areas.try_emplace(area->second, device.number);
  for (const Route& route : device.routes) claim_areas(*route.to, areas);
}

void Directory::inherit(const Directory& earlier, const Network& old, Network& network) {
  for (std::uint32_t node = 0; node < classes_.size(); ++node) {
    classes_[node].given = earlier.classes_[node].given;
    classes_[node].areas = earlier.classes_[node].areas;
  }
  for (std::uint32_t node = 0; node < classes_.size(); ++node) {
    if (plan_.devices[node].graph.nodes.empty()) continue;
    const Class& kind = earlier.classes_[node];
    std::vector<const Device*> formers(plan_.devices[node].count);
    for (const Device* device : old.devices_of(node)) formers.at(device->number) = device;
    for (std::size_t i = 0; i < kind.keys.size(); ++i)
      enrol(network, node, *kind.keys[i], kind.whereabouts[i], formers[i]);
  }
}

bool Directory::leads_to_area(std::uint32_t node, const Areas& areas) const {
  return areas.contains(node) || std::ranges::any_of(plan_.links, [&](const placement::Link& link) {
           return link.from == node && !link.channels.empty() && leads_to_area(link.to, areas);
         });
}

/// Device n of a gateway class reports to device n modulo the count of the next, so a later area narrows the choice.
std::uint32_t Directory::choose(std::uint32_t node, const Areas& areas) {
  Class& kind = classes_[node];
  if (const auto area = areas.find(node); area != areas.end()) {
    if (const auto known = kind.areas.find(area->second); known != kind.areas.end()) return known->second;
  }
  const auto onward = std::ranges::find_if(plan_.links, [&](const placement::Link& link) {
    return link.from == node && !link.channels.empty() && leads_to_area(link.to, areas);
  });
  const std::uint32_t count = plan_.devices[node].count;
  const std::uint32_t stride = onward != plan_.links.end() ? plan_.devices[onward->to].count : 1;
  const std::uint32_t first = onward != plan_.links.end() ? choose(onward->to, areas) % count : 0;
  const std::uint32_t choices = (count - first + stride - 1) / stride;
  return first + (stride * (kind.given[first]++ % choices));
}

void Directory::check_areas(const Device& device, const Device& origin, const Stream& stream,
                            const host::Event& event) {
  if (const auto area = stream.areas.find(device.node); area != stream.areas.end()) {
    const auto entry =
        classes_[device.node].areas.try_emplace(text_of(*area->second, event.fields), device.number).first;
    if (entry->second != device.number) {
      const std::string* key = key_of(origin);
      throw host::Error(fmt::format(
          "at time {}, {}.{} of device {} is {}, an area of another device of '{}' than the one that it reports to; "
          "leave out 'areas' if devices move",
          event.time, inputs_[event.input].name, area->second->name,
          key != nullptr ? key->c_str() : plan_.devices[origin.node].name.c_str(), entry->first.c_str(),
          plan_.devices[device.node].name));
    }
  }
  for (const Route& route : device.routes) check_areas(*route.to, origin, stream, event);
}

const std::string* Directory::key_of(const Device& device) const {
  const std::vector<const std::string*>& keys = classes_[device.node].keys;
  return device.number < keys.size() ? keys[device.number] : nullptr;
}

std::vector<std::string> Directory::warnings() const {
  std::vector<std::string> all;
  for (std::size_t input = 0; input < streams_.size(); ++input) {
    if (!streams_[input].lacked_key) continue;
    all.push_back(fmt::format("{} has no 'device_key', so all its events arose on one device of '{}'",
                              inputs_[input].name, plan_.devices[streams_[input].home.value()].name));
  }
  return all;
}

}  // namespace eplc::driver::simulation
