#include "runtime/host/change/fitness.h"

#include <algorithm>
#include <cstring>

#include "runtime/host/node/senders.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

struct NoResults final : ResultSink {
  void take(const eplc_result* /*first*/, std::size_t /*count*/) override {}
};

const core::InputInfo* same_stream(const core::InputInfo& input, const core::Descriptor& next) {
  const std::optional<std::uint32_t> position = find_input(inputs_of(next), input.name);
  return position ? &next.inputs[*position] : nullptr;
}

bool has_same_fields(const core::InputInfo& before, const core::InputInfo& after) {
  const auto same = [](const core::FieldInfo& one, const core::FieldInfo& other) {
    return std::strcmp(one.name, other.name) == 0 && one.type == other.type && one.is_list == other.is_list;
  };
  return std::equal(before.fields, before.fields + before.field_count, after.fields, after.fields + after.field_count,
                    same);
}

std::string wiring_of(const core::Descriptor& fragment, const NodeOptions& options) {
  std::string text = options.ledger.folder + "\n" + options.keys.folder + "\n";
  for (const SenderClass& senders : sender_classes(fragment))
    text += senders.node + " " + std::to_string(senders.count) + "\n";
  for (const auto* links : {&options.from, &options.to}) {
    for (const Attachment& link : *links) text += link.name + "=" + link.endpoint.text + "\n";
  }
  return text;
}

void check_barriers(const std::vector<Attachment>& links, const std::vector<std::string>& neighbours) {
  for (const std::string& neighbour : neighbours) {
    const auto is_its = [&](const Attachment& link) { return is_of_node(link.name, neighbour); };
    const auto link = std::find_if(links.begin(), links.end(), is_its);
    if (link == links.end()) throw Error("it has no link with " + quote(neighbour));
    if (!link->acknowledged || link->endpoint.kind == Endpoint::Kind::file)
      throw Error("the link with " + neighbour + " is not acknowledged, so it cannot be changed while it runs");
  }
}

void try_state(Machine& machine, const Edition& next) {
  NoResults nowhere;
  Instance heir(*next.descriptor, machine.start_time(), nowhere, next.services,
                std::vector<eplc_uplink>(machine.uplinks().size(), {[](void*, const std::uint8_t*, std::size_t) {}}));
  Estate(machine.descriptor(), machine.fragment()).bequeath(*next.descriptor, heir.fragment());
}

}  // namespace

void check_fitness(Machine& machine, const NodeOptions& options, const Change& change, const Edition& next,
                   const NodeOptions& next_options) {
  if (wiring_of(machine.descriptor(), options) != wiring_of(*next.descriptor, next_options))
    throw Error("its links, state folder and keys cannot change while it runs");
  check_barriers(options.from, change.senders);
  check_barriers(options.to, change.receivers);
  for (const core::InputInfo& input : machine.inputs()) {
    const core::InputInfo* same = same_stream(input, *next.descriptor);
    if (same == nullptr || !has_same_fields(input, *same))
      throw Error("the fields of " + quote(input.name) + " cannot change while it is read");
  }
  if (machine.fragment() != nullptr) try_state(machine, next);
}

bool reads_more(Inputs inputs, const core::Descriptor& next) {
  return std::any_of(inputs.begin(), inputs.end(), [&](const core::InputInfo& input) {
    const auto is_covered = [](const core::FieldInfo& now, const core::FieldInfo& then) {
      return now.used || !then.used;
    };
    return !std::equal(input.fields, input.fields + input.field_count, same_stream(input, next)->fields, is_covered);
  });
}

Inputs InputTables::widen(Inputs inputs, const core::Descriptor& next) {
  std::vector<core::InputInfo>& wide = inputs_.emplace_back(inputs.begin(), inputs.end());
  for (core::InputInfo& input : wide) {
    std::vector<core::FieldInfo>& fields = fields_.emplace_back(input.fields, input.fields + input.field_count);
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i].used |= same_stream(input, next)->fields[i].used;
    input.fields = fields.data();
  }
  return view_of(wide);
}

}  // namespace eplc::host
