#include <algorithm>

#include "codegen/lookup.h"
#include "codegen/operators/join_sides.h"
#include "codegen/operators/printers.h"
#include "ir/diagnostics.h"

namespace eplc::codegen {
namespace {

using Kind = ir::Join::Kind;

struct Side {
  const ir::Join::Side& spec;
  Searchable rows;
  /// Its input, unless it is a table.
  std::optional<std::size_t> port;
  /// Its rows cause output.
  bool triggers = false;
  /// What the search calls its row.
  std::string row;
};

/// One step of an outer join's search: from a side that has a row, or nulls, to its neighbour.
struct Step {
  std::size_t from;
  std::size_t to;
  std::optional<ir::ExprId> on;
  bool optional;
};

bool keeps_earlier(Kind kind) { return kind == Kind::left || kind == Kind::full; }
bool keeps_later(Kind kind) { return kind == Kind::right || kind == Kind::full; }

class JoinPrinter {
 public:
  JoinPrinter(const Site& site, const ir::Join& join) : site_(site), program_(site.program), join_(join) {
    const bool one_way = std::ranges::any_of(join.sides, &ir::Join::Side::unidirectional);
    std::size_t port = 0;
    for (const ir::Join::Side& spec : join.sides) {
      const std::string row = fmt::format("side{}", sides_.size() + 1);
      if (spec.table) {
        sides_.push_back(
            {spec,
             {program_.names[*spec.table], site.graph[*spec.table].context, program_.stored_row_of(*spec.table)},
             {},
             false,
             row});
      } else {
        sides_.push_back({spec,
                          {site.name() + '_' + row, site.node.context, site.in_row(port)},
                          port,
                          !one_way || spec.unidirectional,
                          row});
        ++port;
      }
    }
  }

  void print() const {
    program_.include("operators/join");
    for (std::size_t start = 0; start < sides_.size(); ++start) {
      if (!sides_[start].triggers) continue;
      site_.define(sides_.size() == 2 && !site_.out().removes ? "EPLC_INLINE void" : "void",
                   "from_" + sides_[start].row,
                   {"Change change", fmt::format("const {}& {}", sides_[start].rows.row.name, sides_[start].row)},
                   search_from(start));
    }
    for (const Side& side : sides_) {
      if (side.port) print_input(side);
    }
    const std::string held = site_.declare_transient("std::uint8_t", "held");
    site_.define("void", "settle", {},
                 lines({fmt::format("if ({} > 0) return;", held), settle(), site_.emit_end(kDelivery)}));
  }

 private:
  std::string state(const Side& side) const { return program_.reach(side.rows.scope, side.rows.name); }
  bool removes(const Side& side) const {
    return side.port && site_.in(*side.port).removes && !side.spec.unidirectional;
  }

  void print_input(const Side& side) const {
    if (removes(side) && !side.spec.serial) throw ir::Bug("a side of a join removes rows, but has no serial");
    const ir::Capacity& capacity = site_.node.capacity;
    const std::string room = side.spec.unidirectional ? "1" : program_.room(capacity.rows, 1);
    site_.declare(fmt::format("JoinSide<{}, {}, {}, {}>", side.rows.row.name, room, program_.room(capacity.delivery, 1),
                              removes(side)),
                  side.row);
    declare_indexes(program_, side.rows, site_.node.statement, room);
    site_.handle(lines({removes(side) ? "" : site_.skip_removed(*side.port), take_row(side)}),
                 site_.call("settle") + ';', *side.port);
  }

  Upkeep upkeep(const Side& side) const { return upkeep_of(program_, site_.id, side.port.value()); }

  std::string index_updater(const Side& side) const {
    return block("[&](Change kind, Slot slot)",
                 update_indexes(site_.exprs(), side.rows, "kind", state(side) + "[slot]"));
  }

  std::string take_row(const Side& side) const {
    const std::string serial = removes(side) ? site_.input(*side.port).column(*side.spec.serial) + ".value" : "0";
    const std::string arguments = fmt::format("env, {}, row, {}", site_.change(*side.port), serial);
    if (upkeep(side) == Upkeep::gathered) return fmt::format("{}.note({});", state(side), arguments);
    std::string change = fmt::format("{}.change_at_once({}, {});", state(side), arguments, index_updater(side));
    if (upkeep(side) == Upkeep::at_once) return change;
    const std::vector<ir::ExprId> keys = program_.indexes.at(side.rows.name).at(0).keys;
    const Exprs in = site_.input(*side.port);
    Lines same;
    for (const ir::ExprId key : keys)
      same.push_back(fmt::format("identical({}, {})", in(key), in.with(side.rows.row, state(side) + "[slot]")(key)));
    return lines(
        {block(fmt::format("for (const Slot slot : {})", slots_matching(in, side.rows, {keys, keys})),
               only_if(join(same, " && "), fmt::format("return {}.replace_at_once(env, slot, row);", state(side)))),
         change});
  }

  std::string visitor(const Side& side, std::string_view change) const {
    const bool wanted = side.triggers && (change == kInsert || site_.out().removes);
    return block(fmt::format("[&](const {}& row)", side.rows.row.name),
                 wanted ? site_.call("from_" + side.row, {std::string(change), "row"}) + ';' : "");
  }

  /// The steps of `JoinSide`, each on all sides before the next.
  std::string settle() const {
    Lines steps[5];
    for (const Side& side : sides_) {
      if (!side.port) continue;
      const std::string rows = state(side);
      if (upkeep(side) != Upkeep::gathered) {
        if (side.triggers) steps[3].push_back(fmt::format("{}.visit_arrived({});", rows, visitor(side, kInsert)));
        steps[4].push_back(rows + ".finish_arrived();");
        continue;
      }
      if (side.triggers) steps[3].push_back(fmt::format("{}.each(Change::insert, {});", rows, visitor(side, kInsert)));
      if (side.spec.unidirectional) {
        steps[4].push_back(rows + ".forget(env);");
        continue;
      }
      steps[0].push_back(fmt::format("const auto {}_index = {};", side.row, index_updater(side)));
      if (removes(side)) steps[0].push_back(rows + ".find_leaving();");
      if (removes(side) && side.triggers && site_.out().removes)
        steps[1].push_back(fmt::format("{}.each(Change::remove, {});", rows, visitor(side, kRemove)));
      steps[2].push_back(fmt::format("{}.update(env, {}_index);", rows, side.row));
      steps[4].push_back(fmt::format("{}.finish(env, {}_index, {});", rows, side.row, visitor(side, kRemove)));
    }
    return lines({lines(steps[0]), lines(steps[1]), lines(steps[2]), lines(steps[3]), lines(steps[4])});
  }

  std::string search_from(std::size_t start) const {
    const Exprs exprs = site_.exprs().with(sides_[start].rows.row, sides_[start].row);
    if (!is_inner(join_)) {
      std::vector<Step> steps;
      walk(start, start, steps);
      return block("[&]", outer_search(start, steps, 0, exprs)) + "();";
    }
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      if (i != start) others.push_back(i);
    }
    return inner_search(start, others, conditions_of(site_.graph, join_), exprs);
  }

  /// A pair whose rows both come, or both go, is reported from the earlier side.
  bool reports_first(std::size_t other, std::size_t start) const { return other < start && sides_[other].triggers; }

  ir::ColumnSet columns_of(const std::vector<std::size_t>& sides) const {
    ir::ColumnSet columns;
    for (const std::size_t side : sides)
      columns.insert(sides_[side].rows.row.columns.begin(), sides_[side].rows.row.columns.end());
    return columns;
  }

  /// Tests each condition as soon as its sides are there, and takes next a side that an equality leads to.
  std::string inner_search(std::size_t start, std::vector<std::size_t> others, std::vector<ir::ExprId> conditions,
                           const Exprs& exprs) const {
    const ir::ColumnSet unknown = columns_of(others);
    const auto must_wait = [&](ir::ExprId condition) {
      const ir::Effects effects = ir::effects_of(site_.graph, {condition});
      if (effects.can_fail || effects.impure) return !others.empty();
      return std::ranges::any_of(ir::columns_read(site_.graph, condition),
                                 [&](ir::ColumnId column) { return unknown.contains(column); });
    };
    const auto ready = std::ranges::stable_partition(conditions, must_wait);
    const std::string test = exprs.all_hold({ready.begin(), ready.end()});
    conditions.erase(ready.begin(), ready.end());
    if (others.empty()) return only_if(test, site_.emit(site_.out().removes ? "change" : kInsert, exprs));

    const auto equalities = [&](std::size_t side) {
      return equalities_in(site_.graph, conditions, sides_[side].rows.row.columns, unknown);
    };
    const auto indexed =
        std::ranges::find_if(others, [&](std::size_t side) { return !equalities(side).stored.empty(); });
    const std::size_t next = indexed != others.end() ? *indexed : others.front();
    const Side& side = sides_[next];
    std::erase(others, next);
    const std::string loop =
        fmt::format("for (const Slot {}_slot : {})", side.row, slots_for(exprs, side.rows, conditions, unknown));
    return only_if(test,
                   block(loop, lines({reports_first(next, start)
                                          ? fmt::format("if ({}.moving({}_slot)) continue;", state(side), side.row)
                                          : "",
                                      fmt::format("const auto& {0} = {1}[{0}_slot];", side.row, state(side)),
                                      inner_search(start, others, conditions, exprs.with(side.rows.row, side.row))})));
  }

  /// The earlier side that the `on` of `side` relates it to.
  std::size_t parent_of(std::size_t side) const {
    const ir::ColumnSet read =
        sides_[side].spec.on ? ir::columns_read(site_.graph, *sides_[side].spec.on) : ir::ColumnSet{};
    for (std::size_t earlier = 0; earlier < side; ++earlier) {
      if (std::ranges::any_of(sides_[earlier].rows.row.columns,
                              [&](ir::ColumnId column) { return read.contains(column); }))
        return earlier;
    }
    return side - 1;
  }

  void walk(std::size_t at, std::size_t came_from, std::vector<Step>& steps) const {
    for (std::size_t next = 0; next < sides_.size(); ++next) {
      const bool down = next > at && parent_of(next) == at;
      if (next == came_from || (!down && (next >= at || parent_of(at) != next))) continue;
      const ir::Join::Side& later = sides_[std::max(at, next)].spec;
      steps.push_back({at, next, later.on, down ? keeps_earlier(later.kind) : keeps_later(later.kind)});
      walk(next, at, steps);
    }
  }

  /// Statements that return whether the rest of the steps found rows, or may do without.
  std::string outer_search(std::size_t start, const std::vector<Step>& steps, std::size_t n, const Exprs& exprs) const {
    if (n == steps.size()) return lines({outer_result(start, exprs), "return true;"});
    const Step& step = steps[n];
    const Side& side = sides_[step.to];
    const std::string rest = outer_search(start, steps, n + 1, exprs.with(side.rows.row, side.row + ".row"));
    const std::string from_present = step.from == start ? "" : sides_[step.from].row + ".present";
    const std::string slot = side.row + "_slot";
    const std::string row = fmt::format("{}[{}]", state(side), slot);
    const std::string moving =
        reports_first(step.to, start) ? fmt::format("{}.moving({})", state(side), slot) : "false";
    const std::string loop =
        block(fmt::format("for (const Slot {} : {})", slot, slots_for(exprs, side.rows, step.on)),
              only_if(exprs.with(side.rows.row, row).holds(step.on),
                      fmt::format("{0}_found |= with_{0}({{{1}, true, {2}}});", side.row, row, moving)));
    const std::string padded = step.optional          ? ""
                               : from_present.empty() ? "false && "
                                                      : fmt::format("!{} && ", from_present);
    return lines({fmt::format("const auto with_{} = {};", side.row,
                              block(fmt::format("[&](const Partner<{}>& {})", side.rows.row.name, side.row), rest)),
                  fmt::format("bool {}_found = false;", side.row), only_if(from_present, loop),
                  fmt::format("return {0}_found || ({1}with_{0}({{}}));", side.row, padded)});
  }

  /// As in Esper, a side that is joined inner must be there, whatever joins follow.
  std::string outer_result(std::size_t start, const Exprs& exprs) const {
    Lines tests;
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      if (i != start && i > 0 && sides_[i].spec.kind == Kind::inner) tests.push_back(sides_[i].row + ".present");
      if (reports_first(i, start)) tests.push_back('!' + sides_[i].row + ".moving");
    }
    tests.push_back(exprs.holds(join_.where));
    return only_if(join(tests, " && "), site_.emit(site_.out().removes ? "change" : kInsert, exprs));
  }

  const Site& site_;
  Program& program_;
  const ir::Join& join_;
  std::vector<Side> sides_;
};

}  // namespace

void print(const Site& site, const ir::Join& join) { JoinPrinter(site, join).print(); }

}  // namespace eplc::codegen
