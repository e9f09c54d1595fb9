#include "codegen/operators/dispatch.h"

#include <algorithm>
#include <span>

#include "codegen/constants.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

constexpr std::size_t kFewestCases = 8;

struct Reader {
  std::string call;
  /// What its filter requires, by the text of the subject.
  std::map<std::string, ConstantTest> tests;
};

std::map<std::string, ConstantTest> tests_of(const Exprs& exprs, const ir::Op& op) {
  const ir::Graph& graph = exprs.program().graph;
  const auto* filter = std::get_if<ir::Filter>(&op);
  const ir::Effects effects = ir::effects_of(graph, op);
  std::map<std::string, ConstantTest> tests;
  if (filter == nullptr || effects.can_fail || effects.impure) return tests;
  for (const ir::ExprId condition : ir::conjuncts(graph, filter->keep)) {
    if (const auto test = constant_test(graph, condition, ir::Function::equal))
      tests.emplace(exprs(test->subject), *test);
  }
  return tests;
}

/// Nothing if a reader needs more than a call.
std::vector<Reader> readers_of(const Site& site, const Exprs& exprs) {
  std::vector<Reader> readers;
  for (const ir::NodeId id : site.program.consumers[site.id]) {
    const auto is_join = [&](ir::NodeId reached) { return ir::is_one_of<ir::Join>(site.graph[reached].op); };
    if (site.graph[id].inputs.size() > 1 || std::ranges::any_of(reached_at_once(site.program, id), is_join)) return {};
    readers.push_back({fmt::format("on_{}(row);", site.program.names[id]), tests_of(exprs, site.graph[id].op)});
  }
  return readers;
}

/// The subject that tells the readers from `first` on apart best, and where their run ends.
std::pair<std::string, std::size_t> best_subject(const std::vector<Reader>& readers, std::size_t first) {
  std::pair<std::string, std::size_t> best{"", first};
  std::size_t most = 1;
  for (const auto& [subject, test] : readers[first].tests) {
    std::set<ir::Value> constants;
    std::size_t end = first;
    for (; end < readers.size() && readers[end].tests.contains(subject); ++end)
      constants.insert(readers[end].tests.at(subject).constant);
    if (constants.size() <= most) continue;
    most = constants.size();
    best = {subject, end};
  }
  return best;
}

std::string print_switch(Program& program, std::span<const Reader> readers, const std::string& subject) {
  std::map<ir::Value, Lines> calls;
  for (const Reader& reader : readers) calls[reader.tests.at(subject).constant].push_back(reader.call);
  const ir::Type type = program.graph[readers.front().tests.at(subject).subject].type;
  std::set<ir::Value> constants;
  Lines cases;
  for (const auto& [constant, called] : calls) {
    const std::string label = type == ir::kString ? std::to_string(cases.size()) : literal(constant, type) + ".value";
    cases.push_back(fmt::format("case {}:\n{}\nbreak;", label, lines(called)));
    constants.insert(constant);
  }
  // A null has some value, and then the readers' own filters reject it.
  const std::string chosen =
      type == ir::kString ? fmt::format("position_among({}, {})", subject, declare_constants(program, constants, type))
                          : fmt::format("({}).value", subject);
  return block(fmt::format("switch ({})", chosen), lines(cases));
}

}  // namespace

std::string dispatch_row(const Site& site) {
  const Exprs exprs = site.exprs().with(site.program.row_of(site.id), "row");
  const bool many = site.program.consumers[site.id].size() >= kFewestCases;
  const std::vector<Reader> readers = many ? readers_of(site, exprs) : std::vector<Reader>();
  if (readers.empty()) return site.emit(kInsert, exprs);
  Lines body;
  for (std::size_t at = 0; at < readers.size();) {
    const auto [subject, end] = best_subject(readers, at);
    const bool switches = end - at >= kFewestCases;
    body.push_back(switches ? print_switch(site.program, std::span(readers).subspan(at, end - at), subject)
                            : readers[at].call);
    at = switches ? end : at + 1;
  }
  return lines(body);
}

}  // namespace eplc::codegen
