#include "codegen/operators/light_window.h"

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
  const auto* last = std::get_if<ir::KeepLast>(&window.retention.front());
  const auto& keys = last != nullptr ? window.group_by : std::get<ir::KeepUnique>(window.retention.front()).keys;
  const RowType key = declare_row(site.program, site.type_name("LightKey"), keys);
  return {fmt::format("{}Window<{}, {}>", last != nullptr ? "KeyedLength" : "Unique", row, key.name),
          join({key.make(in(keys)), last != nullptr ? in(last->size) : ""})};
}

}  // namespace

bool is_light(const Program& program, ir::NodeId id) {
  const ir::Node& node = program.graph[id];
  const auto* window = std::get_if<ir::Window>(&node.op);
  if (window == nullptr || ir::is_table(node) || window->retention.size() != 1 || !window->peeks.empty()) return false;
  const ir::Effects effects = ir::effects_of(program.graph, node.op);
  if (program.effects.nodes.contains(id) || !program.shapes[node.inputs.front()].single || !effects.deterministic() ||
      effects.can_fail || effects.uses_scratch) {
    return false;
  }
  const auto is_positive = [&](ir::ExprId size) { return constant_of(program.graph, size).value_or(0) > 0; };
  const ir::Retention& keep = window->retention.front();
  if (const auto* last = std::get_if<ir::KeepLast>(&keep)) return !window->group_by.empty() && is_positive(last->size);
  if (!window->group_by.empty()) return false;
  if (const auto* recent = std::get_if<ir::KeepRecent>(&keep)) return recent->timestamp && is_positive(recent->period);
  const auto* unique = std::get_if<ir::KeepUnique>(&keep);
  return unique != nullptr && unique->clash == ir::KeepUnique::Clash::replace;
}

void print_light(const Site& site, const ir::Window& window, const std::string& state) {
  Program& program = site.program;
  program.include("window/light");
  const auto [type, rule] = light_class(site, window);
  const std::string light = site.declare_transient(type, "light");
  const std::string& row = site.in_row().name;
  Exprs out = site.exprs().with(site.in_row(), "held");
  if (window.serial) out.bind(*window.serial, "Long(serial)");
  const std::string emit =
      block(fmt::format("[&](Change kind, const {}& held, std::int64_t serial) EPLC_INLINE_LAMBDA", row),
            site.emit("kind", out));
  site.handle(fmt::format("{}.push(env, row, {}.take_serial(), {}, {});", light, state, rule, emit),
              site.emit_end(kDelivery));
  const std::string visitor = fmt::format("[&](const {}& row, std::int64_t serial)", row);
  site.define("EPLC_COLD void", "hand_back", {},
              fmt::format("{0}.each({1});\nreset(env, {0});", light,
                          block(visitor, fmt::format("{}.adopt(env, serial, [&] {{ {}; }});", state,
                                                     site.call("add", {"row"})))));
  site.define(
      "EPLC_COLD void", "take_over", {},
      fmt::format("{}.give_up(env, {});", state,
                  block(visitor, fmt::format("{}.push(env, row, serial, {}, [](auto&&...) {{}});", light, rule))));
  program.columns.hand_back.push_back(site.call("hand_back") + ';');
  program.columns.take_over.push_back(site.call("take_over") + ';');
}

}  // namespace eplc::codegen
