#include "codegen/operators/window_condition.h"

#include <array>

#include "codegen/accumulator.h"

namespace eplc::codegen {
namespace {

std::string tally_name(std::size_t n) { return fmt::format("tally{}", n + 1); }

/// Each tally's arguments, and then its filter.
std::vector<ir::ExprId> tally_inputs(const ir::KeepWhile& keep) {
  std::vector<ir::ExprId> inputs;
  for (const auto& [column, call] : keep.tallies) {
    inputs.insert(inputs.end(), call.arguments.begin(), call.arguments.end());
    if (call.filter) inputs.push_back(*call.filter);
  }
  return inputs;
}

std::string declare_tallies(const Site& site, const ir::KeepWhile& keep, const RowType& values) {
  Lines members;
  Lines names;
  Lines updates;
  auto field = values.fields.begin();
  for (const auto& [column, call] : keep.tallies) {
    names.push_back(tally_name(names.size()));
    const Accumulator accumulator =
        choose_accumulator(site.program, call, site.graph[column].type, Removal::out_of_turn, site.node.capacity);
    members.push_back(fmt::format("{} {};", accumulator.type, names.back()));
    Lines arguments{"env", "change"};
    for (std::size_t i = 0; i < call.arguments.size(); ++i) arguments.push_back("values." + *field++);
    if (accumulator.identity) arguments.emplace_back("Unit{}");
    updates.push_back(only_if(call.filter ? fmt::format("holds(values.{})", *field++) : "",
                              fmt::format("{}.apply({});", names.back(), join(arguments))));
  }
  members.push_back(
      block(fmt::format("void apply(Env& env, Change change, const {}& values)", values.name), lines(updates)));
  std::string name = site.program.rows.claim(site.type_name("Tallies"));
  site.program.types.push_back(state_struct(name, members, names));
  return name;
}

std::string test_of(const Site& site, const ir::KeepWhile& keep) {
  static constexpr std::array kExtent{"oldest_time", "newest_time", "count", "expired"};
  const auto at = [&](std::string_view end) {
    return site.exprs().with(site.program.stored_row_of(site.id),
                             fmt::format("{}[extent.{}]", site.program.state(site.id), end));
  };
  Exprs exprs = at(keep.mode == ir::KeepWhile::Mode::slide ? "oldest" : "newest");
  for (const auto& [column, value] : keep.oldest) exprs.bind(column, at("oldest")(value));
  for (const auto& [column, value] : keep.newest) exprs.bind(column, at("newest")(value));
  for (std::size_t i = 0; i < keep.extent.size(); ++i)
    exprs.bind(keep.extent[i], fmt::format("extent.{}", kExtent.at(i)));
  for (std::size_t i = 0; i < keep.tallies.size(); ++i)
    exprs.bind(keep.tallies[i].column, fmt::format("tallies.{}.result(env)", tally_name(i)));
  return exprs.holds(keep.condition);
}

}  // namespace

WindowCondition print_window_condition(const Site& site, const ir::KeepWhile& keep, const Exprs& row) {
  using Mode = ir::KeepWhile::Mode;
  site.program.include("window/expression");
  const std::vector<ir::ExprId> inputs = tally_inputs(keep);
  const RowType values = declare_row(site.program, site.type_name("Values"), inputs);
  const std::string tallies = declare_tallies(site, keep, values);
  const std::string name = snake_case(tallies) + "_test";
  return {keep.mode == Mode::slide ? fmt::format("KeepWhile<{}, {}>", values.name, tallies)
                                   : fmt::format("KeepBatchUntil<{}, {}, /*WithRow=*/{}>", values.name, tallies,
                                                 keep.mode == Mode::batch_with_row),
          values.make(row(inputs)), name,
          fmt::format("const auto {} = [&]({}& tallies, const Extent& extent) {{ return {}; }};", name, tallies,
                      test_of(site, keep))};
}

}  // namespace eplc::codegen
