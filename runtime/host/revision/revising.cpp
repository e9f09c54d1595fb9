#include "runtime/host/revision/revising.h"

#include <algorithm>
#include <new>

#include "runtime/host/revision/reviser.h"

namespace eplc::host::revision {

struct Blueprint {
  Blueprint(const core::Descriptor& of, const Terms& known)
      : inner(of), terms(known), enveloped(inputs_of(of), known.history_ms) {}

  const core::Descriptor& inner;
  const Terms& terms;
  EnvelopedInputs enveloped;
  std::vector<EventLayout> layouts;
  std::vector<std::int32_t> device_keys;
  core::LinkInfo links{};
  core::Descriptor outer{};
};

namespace {

/// What the caller's memory holds.
struct Shell {
  Shell(const Blueprint& drawn, const eplc_config& config)
      : blueprint(drawn), reviser(drawn.inner, drawn.terms, inputs_of(drawn.outer), config) {}

  const Blueprint& blueprint;
  Reviser reviser;
  std::vector<std::uint64_t> event;
  /// Between the call of `save` that asks for the size and the one that has room.
  Bytes saved;
};

Shell& shell_of(const void* fragment) { return *static_cast<Shell*>(const_cast<void*>(fragment)); }

Reviser& reviser_of(const void* fragment) {
  shell_of(fragment).saved = {};
  return shell_of(fragment).reviser;
}

template <auto Call, class... Arguments>
eplc_status call_and_leave(void* fragment, Arguments... arguments) {
  Reviser& reviser = reviser_of(fragment);
  (reviser.*Call)(arguments...);
  return reviser.leave();
}

std::size_t save_state(void* fragment, std::uint8_t* bytes, std::size_t capacity) {
  Shell& shell = shell_of(fragment);
  if (shell.saved.empty()) shell.saved = shell.reviser.save();
  const std::size_t size = shell.saved.size();
  if (size <= capacity) std::copy_n(std::exchange(shell.saved, {}).data(), size, bytes);
  return size;
}

eplc_status restore_state(void* fragment, const std::uint8_t* bytes, std::size_t size) try {
  return reviser_of(fragment).restore({bytes, static_cast<std::uint32_t>(size)});
} catch (const Error&) {
  return EPLC_CORRUPT;
}

void draw_receiving(core::LinkInfo& links) {
  links.receive = [](void* fragment, std::uint32_t sender, const std::uint8_t* frame, std::size_t size) {
    return call_and_leave<&Reviser::receive>(fragment, sender, ByteView{frame, static_cast<std::uint32_t>(size)});
  };
  links.awaits = [](void* fragment, std::uint32_t sender) { return reviser_of(fragment).awaits(sender); };
  links.ended = [](const void* fragment) { return reviser_of(fragment).has_ended(); };
  const auto is_open_ended = [](const core::DownlinkInfo& link) { return link.count > 1 || link.patience_ms > 0; };
  if (std::any_of(links.downlinks, links.downlinks + links.downlink_count, is_open_ended))
    links.wall_clock = call_and_leave<&Reviser::set_wall_clock, std::int64_t>;
  if (links.wall_clock == nullptr) return;
  links.expect = [](void* fragment, std::uint32_t link, std::uint32_t senders) {
    reviser_of(fragment).expect(link, senders);
  };
  links.identify = [](void* fragment, std::uint32_t sender, const char* key, std::size_t size) {
    return reviser_of(fragment).identify(sender, {key, size}) ? EPLC_OK : EPLC_CORRUPT;
  };
  links.coverage = [](const void* fragment) { return &reviser_of(fragment).coverage(); };
}

/// Senders are told no anchors, since a revision could move them.
void draw_links(Blueprint& blueprint, const core::LinkInfo& inner) {
  core::LinkInfo& links = blueprint.links;
  links.downlinks = inner.downlinks;
  links.downlink_count = inner.downlink_count;
  links.uplinks = inner.uplinks;
  links.uplink_count = inner.uplink_count;
  if (inner.device_keys != nullptr) {
    blueprint.device_keys.assign(inner.device_keys, inner.device_keys + blueprint.inner.input_count);
    blueprint.device_keys.push_back(-1);
    links.device_keys = blueprint.device_keys.data();
  }
  if (links.downlink_count > 0) draw_receiving(links);
  if (links.uplink_count > 0) links.flush = links.restart = [](void* fragment) { reviser_of(fragment).flush(); };
  blueprint.outer.links = &links;
}

void draw_inputs(Blueprint& blueprint, const Door* doors) {
  std::vector<core::InputInfo>& inputs = blueprint.enveloped.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].push = doors[i].push;
    inputs[i].push_batch = doors[i].push_batch;
    blueprint.layouts.emplace_back(inputs[i]);
  }
  blueprint.outer.inputs = inputs.data();
  blueprint.outer.input_count = static_cast<std::uint32_t>(inputs.size());
}

}  // namespace

const Blueprint* draw(const core::Descriptor& inner, const Terms& terms, const Door* doors,
                      decltype(core::Descriptor::init) init) {
  auto* blueprint = new Blueprint(inner, terms);
  core::Descriptor& outer = blueprint->outer;
  outer.size = sizeof(Shell);
  if (inner.input_count > 0 || inner.links == nullptr || inner.links->downlink_count == 0)
    draw_inputs(*blueprint, doors);
  outer.outputs = inner.outputs;
  outer.output_count = inner.output_count;
  outer.keeps_history = true;
  outer.init = init;
  outer.destroy = [](void* fragment) { shell_of(fragment).~Shell(); };
  outer.advance = call_and_leave<&Reviser::advance, std::int64_t>;
  outer.next_deadline = [](const void* fragment) { return reviser_of(fragment).next_deadline(); };
  outer.finish = call_and_leave<&Reviser::finish, bool>;
  outer.open_window = [](const void* fragment, std::size_t n) { return reviser_of(fragment).open_window(n); };
  outer.save = save_state;
  outer.restore = restore_state;
  outer.stats = [](const void* fragment) { return &reviser_of(fragment).stats(); };
  if (inner.links != nullptr) draw_links(*blueprint, *inner.links);
  return blueprint;
}

const core::Descriptor* descriptor_of(const Blueprint& blueprint) { return &blueprint.outer; }

eplc_status init(const Blueprint& blueprint, void* memory, const eplc_config& config) {
  new (memory) Shell(blueprint, config);
  return EPLC_OK;
}

std::uint64_t reruns(const void* fragment) { return reviser_of(fragment).reruns(); }

eplc_status push(void* fragment, std::uint32_t input, std::int64_t time, const void* event) {
  return call_and_leave<&Reviser::push>(fragment, input, time, event);
}

eplc_status push_batch(void* fragment, std::uint32_t input, std::size_t count, const std::int64_t* times,
                       const eplc_column* columns) {
  Reviser& reviser = reviser_of(fragment);
  std::vector<std::uint64_t>& event = shell_of(fragment).event;
  const EventLayout& layout = shell_of(fragment).blueprint.layouts[input];
  const Batch batch{input, static_cast<std::uint32_t>(count), times, columns, 0};
  event = layout.blank();
  for (std::uint32_t row = 0; row < batch.size; ++row) {
    layout.copy_row(batch, row, event.data());
    reviser.push(input, times[row], event.data());
  }
  return reviser.leave();
}

}  // namespace eplc::host::revision
