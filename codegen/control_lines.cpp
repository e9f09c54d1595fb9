#include "codegen/control_lines.h"

#include <algorithm>
#include <ranges>

#include "codegen/operators/printers.h"
#include "ir/hash.h"

namespace eplc::codegen {
namespace {

/// The most that a number takes as saved state, and that any value does in an order for firmware.
constexpr std::size_t kNumberValueBytes = 12;
constexpr std::size_t kNarrowValueBytes = 30;

std::map<ir::VariableId, ControlLine> lines_of(const Program& program) {
  std::map<ir::VariableId, ControlLine> all = program.options.links.lines;
  for (const ir::VariableId id : settable_variables(program.graph))
    all.try_emplace(id, ControlLine{program.options.name, 1});
  return all;
}

/// It stays the same when the queries change around the variable.
std::uint32_t key_of(const ir::Graph& graph, ir::VariableId id) {
  const auto hash = [&](ir::VariableId of) {
    return ir::stable_hash(graph.variables[of].name + " " + ir::to_string(graph.variables[of].type)) & 0xFFF'FFFF;
  };
  const std::uint64_t own = hash(id);
  std::uint64_t twins = 0;
  for (std::size_t before = 0; before < ir::index(id); ++before)
    twins += hash(static_cast<ir::VariableId>(before)) == own ? 1 : 0;
  return static_cast<std::uint32_t>(own + (twins << 28));
}

std::string orders_type(const Program& program) {
  if (!program.graph.fixed) return "control::Orders<kGrowing, kGrowing, kGrowing>";
  std::size_t orders = 0;
  std::size_t bytes = kNumberValueBytes;
  for (const auto& [id, line] : lines_of(program)) {
    const ir::Variable& variable = program.graph.variables[id];
    orders += 1 + variable.changes.size();
    if (ir::is_view(variable.type)) bytes = std::max(bytes, kNarrowValueBytes);
    for (const ir::Variable::Change& change : variable.changes) bytes = std::max(bytes, change.value.size());
  }
  return fmt::format("control::Orders<{} + control::kMostAhead, {}, {}>", orders, bytes,
                     std::max(program.options.links.senders(), 1U));
}

std::string take_value(const Program& program) {
  Lines cases;
  for (const ir::VariableId id : settable_variables(program.graph)) {
    const std::string load = fmt::format("control::load_value(env, {}, value, trial)", program.variable(id));
    const std::string recheck = only_if("!trial", recheck_outputs(program, id, {}));
    cases.push_back(
        fmt::format("case {:#x}U:\n{}", key_of(program.graph, id), lines({recheck, fmt::format("return {};", load)})));
  }
  return block(
      "control::Fit take_value(std::uint32_t variable, control::ByteView value, bool trial)",
      lines({cases.empty() ? "" : block("switch (variable)", lines(cases)), "return control::Fit::not_here;"}));
}

std::string leads_to(const Program& program) {
  Lines cases;
  for (const auto& [id, line] : program.options.links.lines) {
    Lines tests;
    for (const std::size_t n : line.links) {
      const LinkEnd& in = program.options.links.in[n];
      tests.push_back(fmt::format("sender - {}U < {}U", in.first_sender, in.senders));
    }
    if (!tests.empty())
      cases.push_back(fmt::format("case {:#x}U:\nreturn {};", key_of(program.graph, id), join(tests, " || ")));
  }
  return block("static bool leads_to(std::uint32_t sender, std::uint32_t variable)",
               lines({cases.empty() ? "" : block("switch (variable)", lines(cases)), "return false;"}));
}

/// The changes of a replay are orders that are there from the start.
Lines replayed_orders(const Program& program) {
  Lines orders;
  for (const ir::VariableId id : settable_variables(program.graph)) {
    for (const ir::Variable::Change& change : program.graph.variables[id].changes) {
      orders.push_back(fmt::format(
          "orders.add(*this, {{0, {:#x}U, {}, {{}}, {{reinterpret_cast<const std::uint8_t*>({}), {}}}}}, "
          "control::kOperator, env.now);",
          key_of(program.graph, id), change.time == INT64_MIN ? "control::kAtOnce" : std::to_string(change.time),
          quoted(change.value), change.value.size()));
    }
  }
  return orders;
}

}  // namespace

/// One of a context has a value in each partition, which no order can name. But that begins as its initial value says.
std::set<ir::VariableId> settable_variables(const ir::Graph& graph) {
  std::set<ir::VariableId> read;
  if (graph.variables.size() == 0) return read;
  for (const ir::Node& node : graph.nodes) read.merge(ir::effects_of(graph, node.op).variables);
  const std::vector<ir::VariableId> ids = graph.variables.ids();
  for (const ir::VariableId id : ids | std::views::reverse) {
    const ir::Variable& variable = graph.variables[id];
    if (variable.context && read.erase(id) > 0) read.merge(ir::effects_of(graph, {variable.initial}).variables);
  }
  return read;
}

bool has_control_lines(const Program& program) { return program.includes.contains("runtime/core/control/orders.h"); }

std::string with_orders(const Program& program, std::string statement) {
  return has_control_lines(program) ? std::move(statement) : "";
}

std::string print_control_lines(Program& program) {
  if (lines_of(program).empty()) return "";
  program.include("control/orders");
  program.members.push_back({orders_type(program), "orders", {}, {}, false});
  program.link.init.push_back(lines(replayed_orders(program)));
  return join({"// What `eplc set` can change here, and in the nodes that send here.\n" + take_value(program),
               leads_to(program)},
              "\n\n");
}

std::string print_control_info(const Program& program) {
  if (!has_control_lines(program)) return "";
  const std::set<ir::VariableId> here = settable_variables(program.graph);
  Lines rows;
  for (const auto& [id, line] :
       program.options.lean_descriptor ? std::map<ir::VariableId, ControlLine>() : lines_of(program)) {
    const ir::Variable& variable = program.graph.variables[id];
    rows.push_back(fmt::format("{{{}, {}, {}, {:#x}U, {}, {}, {}, {}, {}, {}, {}U}}", quoted(variable.name),
                               field_type(variable.type), variable.type.list, key_of(program.graph, id),
                               std::ranges::count(here, id) > 0, quoted(line.node), line.devices, line.hops,
                               quoted(" " + join(line.classes, " ") + " "), line.is_narrow, line.longest_text));
  }
  return block(fmt::format("const ControlInfo* {}_control()", program.options.name),
               lines({rows.empty() ? "" : block("static constexpr VariableInfo variables[] =", join(rows, ",\n")) + ';',
                      fmt::format("static constexpr ControlInfo info = control::control_info<Fragment>({}, {});",
                                  rows.empty() ? "nullptr" : "variables", rows.size()),
                      "return &info;"}));
}

}  // namespace eplc::codegen
