#include <algorithm>
#include <array>

#include "codegen/operators/printers.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

bool drops_expired(const Site& site, const ir::Match& match) { return match.serial && site.in().removes; }

bool is_plain_sequence(const Site& site, const ir::Match& match) {
  constexpr std::size_t kLongest = 32;
  const std::size_t length = match.states.size();
  if (length < 2 || length > kLongest || match.starts != std::vector{0U} || match.interval ||
      drops_expired(site, match))
    return false;
  for (std::uint32_t i = 0; i + 1 < length; ++i) {
    if (match.states[i].final || match.states[i].next != std::vector{i + 1}) return false;
  }
  return match.states.back().final && match.states.back().next.empty();
}

/// Two partial matches in one state have the same future if no `define` looks back.
bool earliest_wins(const Site& site, const ir::Match& match) {
  const auto looks_back = [&](const ir::MatchVariable& variable) {
    if (!variable.define) return false;
    const ir::ColumnSet read = ir::columns_read(site.graph, *variable.define);
    return std::ranges::any_of(match.registers, [&](ir::ColumnId column) { return read.contains(column); });
  };
  return match.skip == ir::Match::Skip::past_last_row && !match.all_matches && !match.interval &&
         !drops_expired(site, match) && std::ranges::none_of(match.variables, looks_back);
}

std::string declare_automaton(const Site& site, const ir::Match& match) {
  static constexpr std::array kSkips{"past_last_row", "to_next_row", "to_current_row"};
  Lines states;
  Lines next;
  Lines starts;
  int greedy = 0;
  for (const ir::MatchState& state : match.states) {
    states.push_back(fmt::format("{{{}, {}, {}, {}, {}}},  // {}", state.variable, next.size(),
                                 next.size() + state.next.size(),
                                 state.appetite == ir::MatchState::Appetite::greedy ? greedy++ : -1, state.final,
                                 comment_text(match.variables[state.variable].name)));
    for (const std::uint32_t successor : state.next) next.push_back(std::to_string(successor));
  }
  for (const std::uint32_t start : match.starts) starts.push_back(std::to_string(start));
  std::string name = site.program.rows.claim(site.type_name("Automaton"));
  site.program.types.push_back(
      block(
          "struct " + name,
          lines(
              {block("static constexpr MatchState kStates[] =", lines(states)) + ';',
               fmt::format("static constexpr std::uint16_t kNext[] = {{{}}};", next.empty() ? "0" : join(next)),
               fmt::format("static constexpr std::uint16_t kStarts[] = {{{}}};", join(starts)),
               fmt::format("static constexpr std::uint32_t kGreedy = {};", greedy),
               fmt::format("static constexpr Skip kSkip = Skip::{};", kSkips.at(ir::index(match.skip))),
               fmt::format(
                   "static constexpr bool kAllMatches = {}, kInterval = {}, kOrTerminated = {}, kEarliestWins = {};",
                   match.all_matches, match.interval.has_value(), match.or_terminated, earliest_wins(site, match))})) +
      ';');
  return name;
}

/// The lambda that tries a row as one of `variables`.
std::string take(const Site& site, const RowType& registers, const std::vector<const ir::MatchVariable*>& variables) {
  const Exprs exprs = site.input().with(registers, "registers");
  Lines cases;
  for (const ir::MatchVariable* variable : variables) {
    Lines body{fmt::format("case {}:  // {}", cases.size(), comment_text(variable->name))};
    if (variable->define) body.push_back(fmt::format("if (!{}) return false;", exprs.holds(variable->define)));
    for (const auto& [column, value] : variable->captures)
      body.push_back(fmt::format("{} = {};", exprs.column(column), exprs(value)));
    cases.push_back(
        lines({lines(body), exprs.unless_failed(values_of(variable->captures), "return false;"), "break;"}));
  }
  return block(fmt::format("[&](std::uint32_t variable, {}& registers) EPLC_INLINE_LAMBDA", registers.name),
               lines({block("switch (variable)", lines(cases)), "return true;"}));
}

}  // namespace

void print(const Site& site, const ir::Match& match) {
  Program& program = site.program;
  const RowType& registers = program.rows.of(match.registers, site.type_name("Registers"));
  const RowType key = declare_row(program, site.type_name("Key"), match.partition_by);
  const Exprs in = site.input();
  const std::string prologue = lines(
      {fmt::format("const auto key = {};", key.make(in(match.partition_by))), in.unless_failed(match.partition_by)});
  const std::string emit = block(fmt::format("[&](const {}& match)", registers.name),
                                 site.emit(kInsert, site.exprs().with(registers, "match")));
  const std::string keys = program.room(site.node.capacity.keys);
  std::vector<const ir::MatchVariable*> variables;
  if (is_plain_sequence(site, match)) {
    program.include("operators/sequence_match");
    for (const ir::MatchState& state : match.states) variables.push_back(&match.variables[state.variable]);
    const std::string state =
        site.declare(fmt::format("SequenceMatcher<{}, {}, {}, /*Overlap=*/{}, {}>", registers.name, key.name,
                                 match.states.size(), match.skip != ir::Match::Skip::past_last_row, keys));
    return site.handle(
        lines({site.skip_removed(), prologue,
               fmt::format("{}.push(env, key, {}, {});", state, take(site, registers, variables), emit)}),
        site.emit_end(kDelivery));
  }
  program.include("operators/match");
  for (const ir::MatchVariable& variable : match.variables) variables.push_back(&variable);
  const std::string state =
      site.declare(fmt::format("Matcher<{}, {}, {}, {}, {}>", declare_automaton(site, match), registers.name, key.name,
                               program.room(site.node.capacity.rows, match.starts.size()), keys));
  const std::string serial = drops_expired(site, match) ? in.column(*match.serial) + ".value" : "0";
  const std::string removed =
      drops_expired(site, match)
          ? fmt::format("if (change == Change::remove) return {}.expire(env, key, {});", state, serial)
          : site.skip_removed();
  site.handle(lines({prologue, removed,
                     fmt::format("{}.push(env, key, {}, {}, {}, {});", state, serial, in.parameter(match.interval),
                                 take(site, registers, variables), emit)}),
              site.emit_end(kDelivery));
  if (match.interval)
    site.on_timer(state, lines({fmt::format("{}.fire(env, {});", state, emit), site.emit_end(kDelivery)}));
}

}  // namespace eplc::codegen
