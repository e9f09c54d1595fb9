#include "codegen/shedding.h"

#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

/// A `case` for each drop, in which `{}` stands for its state.
Lines drop_cases(const Program& program, std::string_view statement) {
  Lines cases;
  for (const ir::NodeId id : program.graph.nodes.ids()) {
    if (const auto* shed = std::get_if<ir::Shed>(&program.graph[id].op))
      cases.push_back(
          fmt::format("case {}:\n{}", shed->number, fmt::format(fmt::runtime(statement), program.state(id))));
  }
  return cases;
}

std::string worth_table(const ir::Shed& shed) {
  Lines points;
  for (const auto& [at, quality] : shed.worth) points.push_back(fmt::format("{{{:#}, {:#}}}", at, quality));
  return fmt::format("static constexpr WorthPoint curve[] = {{{}}};", join(points));
}

}  // namespace

void print(const Site& site, const ir::Shed& shed) {
  site.program.include("operators/shed");
  const Exprs exprs = site.input();
  const std::string state = site.declare(shed.value ? "SemanticShedder" : "Shedder");
  const std::string quota = site.declare(fmt::format("Quota<{}>", site.program.room(1)), "quota");
  const Lines arguments{fmt::format("{}.at(env.now, /*planned=*/{:#}F)", quota, static_cast<float>(shed.keep)),
                        fmt::format("/*seed=*/{:#x}U", shed.seed),
                        shed.value ? fmt::format("worth_of({}, curve)", exprs(*shed.value)) : ""};
  site.handle(lines({shed.value ? worth_table(shed) : "",
                     fmt::format("if (!{}.keeps({})) return;", state, join(arguments)), site.emit(kInsert, exprs)}),
              "");
}

std::vector<CFunction> print_shedding_interface(const Program& program) {
  const Lines setters = drop_cases(program, "return self.{}_quota.set(self.env, keep, from);");
  if (setters.empty()) return {};
  const std::string& name = program.options.name;
  return {
      c_function(program, "That drop of plan.json is to keep this share of its rows, 0 to 1, from that event time on.",
                 "void", name + "_set_keep", {"uint32_t drop", "double keep", "int64_t from"},
                 block("switch (drop)", lines(setters)), false),
      c_function(
          program, "What that drop has done; NULL if it is on another node.", "const eplc_drops*", name + "_drops",
          {"uint32_t drop"},
          lines({block("switch (drop)", lines(drop_cases(program, "return &self.{}.counts();"))), "return nullptr;"}),
          true)};
}

std::string print_shedding_info(const Program& program) {
  if (drop_cases(program, "").empty()) return "";
  return fmt::format(
      "static constexpr SheddingInfo shedding = {{Erased<{0}_set_keep>::call, Erased<{0}_drops>::call}};",
      program.options.name);
}

}  // namespace eplc::codegen
