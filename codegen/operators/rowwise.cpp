// The operators that turn one row into at most one.
#include <algorithm>

#include "codegen/operators/printers.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

/// Removed rows are not worked on if nothing after this operator needs them.
std::string skip_unneeded(const Site& site) { return site.out().removes ? "" : site.skip_removed(); }
std::string_view passed_change(const Site& site) { return site.out().removes ? "change" : kInsert; }

}  // namespace

void print(const Site& site, const ir::Filter& filter) {
  const Exprs exprs = site.input();
  // An empty batch has no row that could pass.
  const std::string end = site.out().single ? "" : site.emit_end("end == End::forced ? End::delivery : end");
  site.handle(lines({skip_unneeded(site), fmt::format("if (!{}) return;", exprs.holds(filter.keep)),
                     site.emit(passed_change(site), exprs)}),
              end);
}

void print(const Site& site, const ir::Project& project) {
  const Exprs in = site.input();
  Exprs out = in;
  Lines body{skip_unneeded(site)};
  const ir::Effects effects = ir::effects_of(site.graph, values_of(project.columns));
  Namer locals;
  for (const auto& [column, value] : project.columns) {
    const bool is_copy = std::holds_alternative<ir::ColumnRef>(site.graph[value].kind);
    if (is_copy || (!effects.can_fail && !effects.impure)) {
      out.bind(column, in(value));
      continue;
    }
    out.bind(column, locals.claim("new_" + snake_case(site.graph[column].name)));
    body.push_back(
        fmt::format("const {} {} = {};", value_type(site.graph[column].type), out.column(column), in(value)));
  }
  body.push_back(in.unless_failed(values_of(project.columns)));
  body.push_back(site.emit(passed_change(site), out));
  site.handle(lines(body), site.emit_end(site.end()));
}

void print(const Site& site, const ir::Pick& pick) {
  const std::string row = site.emit(kInsert, site.input());
  const std::string removed = site.in().removes ? only_if("change == Change::remove", row) : "";
  const std::string skip = pick.rows == ir::Pick::Rows::inserted ? site.skip_removed() : "";
  site.handle(pick.rows == ir::Pick::Rows::removed ? removed : lines({skip, row}), site.emit_end(site.end()));
}

void print(const Site& site, const ir::Prior& prior) {
  site.program.include("operators/prior");
  std::vector<ir::ExprId> values;
  std::uint32_t depth = 0;
  for (const ir::Prior::Lag& lag : prior.lags) {
    values.push_back(lag.value);
    depth = std::max(depth, lag.distance);
  }
  const RowType key = declare_row(site.program, site.type_name("Key"), prior.partition_by);
  const RowType history = declare_row(site.program, site.type_name("Values"), values);
  const std::string state = site.declare(
      fmt::format("Prior<{}, {}, {}, {}>", key.name, history.name, depth, site.program.room(site.node.capacity.keys)));
  const Exprs in = site.input();
  Exprs out = in;
  for (std::size_t i = 0; i < prior.lags.size(); ++i) {
    out.bind(prior.lags[i].column,
             fmt::format("{}.before(slot, {}).{}", state, prior.lags[i].distance, history.fields[i]));
  }
  site.handle(lines({fmt::format("const auto key = {};\nconst auto values = {};", key.make(in(prior.partition_by)),
                                 history.make(in(values))),
                     in.unless_failed(ir::exprs_of(site.node.op)),
                     fmt::format("const Slot slot = {}{}.push(env, key, values);",
                                 site.in().removes ? "change == Change::remove ? kNoSlot : " : "", state),
                     site.emit(site.change(), out)}),
              site.emit_end(site.end()));
}

std::string assign_variables(const Exprs& exprs,
                             const std::vector<std::pair<ir::VariableId, ir::ExprId>>& assignments) {
  Lines body;
  for (const auto& [variable, value] : assignments) {
    const std::string check = exprs.unless_failed({value});
    const std::string assign =
        fmt::format("assign(env, {}, {});", exprs.program().variable(variable), check.empty() ? exprs(value) : "value");
    body.push_back(check.empty()
                       ? assign
                       : block("", lines({fmt::format("const auto value = {};", exprs(value)), check, assign})));
  }
  return lines(body);
}

void print(const Site& site, const ir::SetVariables& set) {
  Lines body{site.skip_removed(), assign_variables(site.input(), set.assignments)};
  for (const auto& [variable, value] : set.assignments)
    body.push_back(recheck_outputs(site.program, variable, site.node.context));
  body.push_back(site.emit(kInsert, site.input()));
  site.handle(lines(body), site.emit_end(site.end()));
}

}  // namespace eplc::codegen
