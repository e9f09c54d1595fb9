#include "codegen/operators/light_window.h"

#include <set>
#include <vector>

#include "codegen/constants.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

/// The class, and what its `push` takes between the serial and `emit`.
std::pair<std::string, std::string> light_class(const Site& site, const ir::Window& window) {
  const Exprs in = site.input();
  const std::string& row = site.in_row().name;
  if (const auto* recent = std::get_if<ir::KeepRecent>(&window.retention.front()))
    return {fmt::format("OwnTimeWindow<{}>", row), join({in(recent->period), in(recent->timestamp.value())})};
  if (const auto* best = std::get_if<ir::KeepBest>(&window.retention.front())) {
    const RowType order = declare_row(site.program, site.type_name("LightOrder"), values_of(best->order));
    return {fmt::format("SortWindow<{}, {}, {}>", row, order.name, descending_mask(best->order)),
            join({in(best->size), order.make(in(values_of(best->order)))})};
  }
  const auto* last = std::get_if<ir::KeepLast>(&window.retention.front());
  const auto& keys = last != nullptr ? window.group_by : std::get<ir::KeepUnique>(window.retention.front()).keys;
  const RowType key = declare_row(site.program, site.type_name("LightKey"), keys);
  return {fmt::format("{}Window<{}, {}>", last != nullptr ? "KeyedLength" : "Unique", row, key.name),
          join({key.make(in(keys)), last != nullptr ? in(last->size) : ""})};
}

/// Whether a row may reach the node as a statement starts, which after a `restore` is before `take_over`.
bool may_hear_a_start(const ir::Graph& graph, ir::NodeId id) {
  std::set<ir::NodeId> seen{id};
  for (std::vector<ir::NodeId> left{id}; !left.empty();) {
    const ir::Node& node = graph[left.back()];
    left.pop_back();
    if (ir::is_one_of<ir::Start, ir::Pattern>(node.op)) return true;
    for (const ir::NodeId input : node.inputs) {
      if (seen.insert(input).second) left.push_back(input);
    }
  }
  return false;
}

/// The node's window, if it has one policy with plain parameters, gets one row at a time, and nothing searches it.
const ir::Window* lone_window(const Program& program, ir::NodeId id) {
  const ir::Node& node = program.graph[id];
  const auto* window = std::get_if<ir::Window>(&node.op);
  if (window == nullptr || ir::is_table(node) || window->retention.size() != 1 || !window->peeks.empty())
    return nullptr;
  if (program.effects.nodes.contains(id) || node.inputs.empty() || !program.shapes[node.inputs.front()].single)
    return nullptr;
  if (may_hear_a_start(program.graph, id)) return nullptr;
  const ir::Effects effects = ir::effects_of(program.graph, node.op);
  return effects.deterministic() && !effects.can_fail && !effects.uses_scratch ? window : nullptr;
}

bool is_positive(const Program& program, ir::ExprId size) { return constant_of(program.graph, size).value_or(0) > 0; }

std::string emitter_of(const Site& site, const ir::Window& window) {
  Exprs out = site.exprs().with(site.in_row(), "held");
  if (window.serial) out.bind(*window.serial, "Long(serial)");
  return block(
      fmt::format("[&](Change kind, const {}& held, std::int64_t serial) EPLC_INLINE_LAMBDA", site.in_row().name),
      site.emit("kind", out));
}

void define_exchange(const Site& site, const std::string& hand_back, const std::string& take_over) {
  site.define("EPLC_COLD void", "hand_back", {}, hand_back);
  site.define("EPLC_COLD void", "take_over", {}, take_over);
  site.program.columns.hand_back.push_back(site.call("hand_back") + ';');
  site.program.columns.take_over.push_back(site.call("take_over") + ';');
}

}  // namespace

bool is_light(const Program& program, ir::NodeId id) {
  const ir::Window* window = lone_window(program, id);
  if (window == nullptr) return false;
  const ir::Retention& keep = window->retention.front();
  if (const auto* last = std::get_if<ir::KeepLast>(&keep))
    return !window->group_by.empty() && is_positive(program, last->size);
  if (!window->group_by.empty()) return false;
  if (const auto* recent = std::get_if<ir::KeepRecent>(&keep))
    return recent->timestamp && is_positive(program, recent->period);
  const auto* unique = std::get_if<ir::KeepUnique>(&keep);
  return unique != nullptr && unique->clash == ir::KeepUnique::Clash::replace;
}

bool is_light_sort(const Program& program, ir::NodeId id) {
  const ir::Window* window = lone_window(program, id);
  const auto* best = window != nullptr ? std::get_if<ir::KeepBest>(&window->retention.front()) : nullptr;
  return best != nullptr && window->group_by.empty() && !best->unique && is_positive(program, best->size);
}

bool is_light_batch(const Program& program, ir::NodeId id) {
  const ir::Window* window = lone_window(program, id);
  const auto* batch = window != nullptr ? std::get_if<ir::KeepBatch>(&window->retention.front()) : nullptr;
  return batch != nullptr && window->group_by.empty() && !batch->start_eager;
}

void print_light(const Site& site, const ir::Window& window, const std::string& state) {
  site.program.include("window/light");
  const auto [type, rule] = light_class(site, window);
  const std::string light = site.declare_transient(type, "light");
  site.handle(fmt::format("{}.push(env, row, {}.take_serial(), {}, {});", light, state, rule, emitter_of(site, window)),
              site.emit_end(kDelivery));
  const std::string visitor = fmt::format("[&](const {}& row, std::int64_t serial)", site.in_row().name);
  const std::string adopt = fmt::format("{}.adopt(env, serial, [&] {{ {}; }});", state, site.call("add", {"row"}));
  const std::string push = fmt::format("{}.push(env, row, serial, {}, [](auto&&...) {{}});", light, rule);
  define_exchange(site, fmt::format("{0}.each({1});\nreset(env, {0});", light, block(visitor, adopt)),
                  fmt::format("{}.give_up(env, {});", state, block(visitor, push)));
}

void print_light_batch(const Site& site, const ir::Window& window, const std::string& state, const std::string& rule) {
  site.program.include("window/light");
  const std::string light = site.declare_transient(fmt::format("BatchWindow<{}>", site.in_row().name), "light");
  site.define("EPLC_APART void", "close", {},
              fmt::format("{}.release(env, {}, {});", light, emitter_of(site, window),
                          block("[&](End end)", site.emit_end("end"))));
  const std::string close = site.call("close") + ';';
  site.handle(lines({fmt::format("const auto rule = {};", rule), only_if(light + ".ends_before(rule)", close),
                     only_if(fmt::format("{}.hold(env, row, {}.take_serial(), rule)", light, state), close)}),
              "");
  close_batches_by(site, light, close);
  define_exchange(site, fmt::format("{}.hand_back(env, {});", light, state),
                  fmt::format("{}.take_over(env, {});", light, state));
}

void close_batches_by(const Site& site, const std::string& clock, const std::string& close) {
  site.hooks().waiting = clock + ".waiting()";
  site.hooks().drain = only_if(fmt::format("{0}.waiting() && {0}.deadline() == kNever", clock), close);
  if (ir::has_timers(site.node.op)) site.on_timer(clock, close);
}

}  // namespace eplc::codegen
