#include <algorithm>

#include "codegen/constants.h"
#include "codegen/lookup.h"
#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

namespace term = ir::term;

/// What one term adds to the tables and rules; empty where it has nothing to say.
struct TermCode {
  std::string kind;
  std::string limits;
  std::string key;
  std::string passes;
  std::string distinct;
  std::string collect;
};

/// `every first -> second where timer:within(within)`.
struct PlainSequence {
  const term::Event& first;
  const term::Event& second;
  std::optional<ir::ExprId> within;
};

/// An event term's test, in two parts.
struct EventCode {
  /// A condition on the event alone.
  std::string gate;
  /// Statements that return false, or capture the event in `registers`.
  std::string take;
};

class PatternPrinter {
 public:
  PatternPrinter(const Site& site, const ir::Pattern& pattern)
      : site_(site),
        pattern_(pattern),
        registers_(site.program.rows.of(pattern.registers, site.type_name("Registers"))),
        exprs_(site.exprs().with(registers_, "registers")) {}

  void print() {
    Program& program = site_.program;
    program.include("operators/pattern");
    declare_keys();
    for (const ir::Term& each : pattern_.terms)
      code_.push_back(std::visit([&](const auto& kind) { return describe(kind); }, each.kind));
    const std::string room = program.room(site_.node.capacity.rows, pattern_.terms.size());
    const std::string sets = keys_.fields.empty() ? "1" : program.room(key_sets());
    state_ =
        site_.declare(fmt::format("Pattern<{}, {}, {}, {}, {}, {}>", declare_terms(), registers_.name, keys_.name, room,
                                  sets, keys_.fields.empty() ? "1" : program.room(site_.node.capacity.keys)));
    if (const auto sequence = plain_sequence()) return print_awaiting(*sequence);
    define_rules();
    for (std::size_t port = 0; port < site_.node.inputs.size(); ++port) print_input(port);
    site_.define("void", "start", {}, fmt::format("{}.start(env, {});", state_, site_.call("rules")));
    site_.hooks().begin = site_.call("start") + ';';
    if (ir::has_timers(site_.node.op))
      site_.on_timer(state_, fmt::format("{}.fire(env, {});", state_, site_.call("rules")));
  }

 private:
  /// One row serves every `every-distinct`: each has its own fields, and leaves the others null.
  void declare_keys() {
    std::vector<ir::ExprId> all;
    for (const ir::Term& each : pattern_.terms) {
      if (const auto* every = std::get_if<term::Every>(&each.kind))
        all.insert(all.end(), every->distinct.begin(), every->distinct.end());
    }
    keys_ = declare_row(site_.program, site_.type_name("Keys"), all);
  }

  /// With one `every`, nothing starts it twice.
  std::uint32_t key_sets() const {
    const auto count = std::ranges::count_if(
        pattern_.terms, [](const ir::Term& each) { return std::holds_alternative<term::Every>(each.kind); });
    return count == 1 ? 1 : site_.node.capacity.rows;
  }

  std::string limits(const std::string& due, std::optional<ir::ExprId> low = {},
                     std::optional<ir::ExprId> high = {}) const {
    if (due.empty() && !low && !high) return "";
    return fmt::format("return {{{}, {}, {}}};", due.empty() ? "Long()" : due, exprs_.parameter(low),
                       exprs_.parameter(high));
  }
  std::string due_in(std::optional<ir::ExprId> period) const {
    return period ? fmt::format("due_in(env, {})", exprs_.parameter(period)) : "";
  }

  Equalities equalities(const term::Event& event) const {
    return event.condition ? equalities_in(site_.graph, {*event.condition}, pattern_.registers) : Equalities{};
  }

  TermCode describe(const term::Event& event) const {
    const std::vector<ir::ExprId> waited_for = equalities(event).stored;
    return {.kind = "event", .key = waited_for.empty() ? "" : fmt::format("return {};", hash_of(exprs_, waited_for))};
  }
  TermCode describe(const term::Interval& interval) const { return {"timer", limits(due_in(interval.period))}; }
  TermCode describe(const term::At& at) const {
    return {"timer", limits(fmt::format("next_after({}, env.now)", crontab_literal(site_.program, at.when)))};
  }
  TermCode describe(const term::FollowedBy& sequence) const { return {"followed_by", limits("", {}, sequence.limit)}; }
  static TermCode describe(const term::And& /*all*/) { return {"all"}; }
  static TermCode describe(const term::Or& /*any*/) { return {"any"}; }
  static TermCode describe(const term::Not& /*none*/) { return {"none"}; }

  TermCode describe(const term::Every& every) {
    if (every.distinct.empty()) return {"every"};
    Lines values(keys_.fields.size(), "{}");
    for (const ir::ExprId key : every.distinct) values[next_key_++] = exprs_.parameter(key);
    return {.kind = "every_distinct",
            .limits = limits(due_in(every.expiry)),
            .distinct = fmt::format("return {};", keys_.make(values))};
  }

  TermCode describe(const term::Until& until) const {
    Exprs exprs = site_.exprs().with(registers_, "match");
    for (const ir::Assignment& step : until.collect) exprs.bind(step.column, exprs_.column(step.column));
    Lines body;
    for (const auto& [column, value] : until.collect)
      body.push_back(fmt::format("{} = {};", exprs.column(column), exprs.parameter(value)));
    return {.kind = "until",
            .limits = limits("", until.low, until.high),
            .collect = body.empty() ? "" : lines({lines(body), "return;"})};
  }

  TermCode describe(const term::Guard& guard) const {
    return {.kind = "guard",
            .limits = limits(due_in(guard.within), {}, guard.max_matches),
            .passes = guard.condition ? fmt::format("return {};", exprs_.parameter(guard.condition)) : ""};
  }

  std::string declare_terms() const {
    Lines terms;
    Lines children;
    for (std::size_t i = 0; i < pattern_.terms.size(); ++i) {
      terms.push_back(fmt::format("{{TermKind::{}, {}, {}}},  // {}", code_[i].kind, children.size(),
                                  pattern_.terms[i].children.size(), i));
      for (const std::uint32_t child : pattern_.terms[i].children) children.push_back(std::to_string(child));
    }
    std::string name = site_.program.rows.claim(site_.type_name("Terms"));
    site_.program.types.push_back(
        block("struct " + name, lines({block("static constexpr Term kTerms[] =", lines(terms)) + ';',
                                       fmt::format("static constexpr std::uint16_t kChildren[] = {{{}}};",
                                                   children.empty() ? "0" : join(children))})) +
        ';');
    return name;
  }

  std::string rule(std::string TermCode::* part, const std::string& parameters, std::string_view result,
                   const std::string& otherwise) const {
    Lines cases;
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (!(code_[i].*part).empty()) cases.push_back(fmt::format("case {}:\n{}", i, code_[i].*part));
    }
    return block(fmt::format("[&](std::uint16_t term, {}) -> {}", parameters, result),
                 lines({cases.empty() ? "" : block("switch (term)", lines(cases)), otherwise}));
  }

  void define_rules() const {
    const std::string registers = fmt::format("const {}& registers", registers_.name);
    const Lines rules{
        rule(&TermCode::limits, registers, "TermLimits", "return {};"),
        rule(&TermCode::key, registers, "std::uint32_t", "return 0;"),
        rule(&TermCode::passes, registers, "Boolean", "return true;"),
        rule(&TermCode::distinct, registers, keys_.name, "return {};"),
        rule(&TermCode::collect, fmt::format("{0}& registers, const {0}& match", registers_.name), "void", ""),
        block(fmt::format("[&]({})", registers), site_.emit(kInsert, exprs_))};
    site_.define("auto", "rules", {}, fmt::format("return PatternRules{{\n{}}};", join(rules, ",\n")));
  }

  /// The event terms in the order in which they start: an event that ends an `until` is not collected by it.
  void events_under(std::uint32_t at, std::vector<std::uint32_t>& events) const {
    std::vector<std::uint32_t> children = pattern_.terms[at].children;
    if (std::holds_alternative<term::Until>(pattern_.terms[at].kind)) std::ranges::reverse(children);
    if (std::holds_alternative<term::Event>(pattern_.terms[at].kind)) events.push_back(at);
    for (const std::uint32_t child : children) events_under(child, events);
  }

  /// Conditions on the event alone are tested once, not for each term that waits.
  bool is_about_event_alone(ir::ExprId condition) const {
    const ir::ColumnSet read = ir::columns_read(site_.graph, condition);
    const ir::Effects effects = ir::effects_of(site_.graph, {condition});
    return !effects.can_fail && !effects.impure &&
           std::ranges::none_of(pattern_.registers, [&](ir::ColumnId column) { return read.contains(column); });
  }

  Exprs with_event(std::size_t port) const { return exprs_.with(site_.in_row(port), "row"); }

  EventCode code_of(const term::Event& event) const {
    const Exprs exprs = with_event(event.input);
    std::vector<ir::ExprId> gate =
        event.condition ? ir::conjuncts(site_.graph, *event.condition) : std::vector<ir::ExprId>{};
    const auto rest =
        std::ranges::stable_partition(gate, [&](ir::ExprId condition) { return is_about_event_alone(condition); });
    Lines body{rest.empty() ? "" : fmt::format("if (!({})) return false;", exprs.all_hold({rest.begin(), rest.end()}))};
    for (const auto& [column, value] : event.captures)
      body.push_back(fmt::format("{} = {};", exprs.column(column), exprs(value)));
    body.push_back(exprs.unless_failed(values_of(event.captures), "return false;"));
    return {exprs.all_hold({gate.begin(), rest.begin()}), lines(body)};
  }

  std::optional<PlainSequence> plain_sequence() const {
    const ir::Term& root = pattern_.terms.back();
    const auto* sequence = std::get_if<term::FollowedBy>(&root.kind);
    if (site_.graph.fixed || site_.node.context || sequence == nullptr || sequence->limit) return std::nullopt;
    const auto child = [&](const ir::Term& parent, std::size_t n) -> const ir::Term& {
      return pattern_.terms[parent.children[n]];
    };
    const auto* every = std::get_if<term::Every>(&child(root, 0).kind);
    if (every == nullptr || !every->distinct.empty()) return std::nullopt;
    const auto* guard = std::get_if<term::Guard>(&child(root, 1).kind);
    if (guard != nullptr && (guard->max_matches || guard->condition || !guard->within ||
                             constant_of(site_.graph, *guard->within).value_or(0) <= 0))
      return std::nullopt;
    const auto* first = std::get_if<term::Event>(&child(child(root, 0), 0).kind);
    const auto* second = std::get_if<term::Event>(&(guard != nullptr ? child(child(root, 1), 0) : child(root, 1)).kind);
    if (first == nullptr || second == nullptr || !equalities(*first).stored.empty()) return std::nullopt;
    return PlainSequence{*first, *second, guard != nullptr ? guard->within : std::nullopt};
  }

  /// An event ends waits before it begins one, which it must not end.
  void print_awaiting(const PlainSequence& sequence) const {
    Program& program = site_.program;
    program.include("operators/awaiting");
    const std::string awaiting = site_.declare_transient(fmt::format("Awaiting<{}>", registers_.name), "awaiting");
    const std::string parameter = registers_.name + "& registers";
    const auto take = [&](const EventCode& code) {
      return block(fmt::format("[&]({})", parameter), lines({code.take, "return true;"}));
    };
    const Equalities keys = equalities(sequence.second);
    const EventCode second = code_of(sequence.second);
    const std::string end_waits =
        fmt::format("{}.offer(env, {}, {}, {});", awaiting, hash_of(with_event(sequence.second.input), keys.wanted),
                    take(second), block(fmt::format("[&](const {})", parameter), site_.emit(kInsert, exprs_)));
    const EventCode first = code_of(sequence.first);
    const std::string due = sequence.within ? due_in(sequence.within) + ".value" : "kNever";
    const std::string begin_wait =
        lines({fmt::format("const auto take = {};", take(first)),
               only_if(fmt::format("{} match; take(match)", registers_.name),
                       fmt::format("{}.add(env, match, {}, {});", awaiting,
                                   hash_of(site_.exprs().with(registers_, "match"), keys.stored), due))});
    for (std::size_t port = 0; port < site_.node.inputs.size(); ++port) {
      site_.handle(
          lines({site_.skip_removed(port), port == sequence.second.input ? only_if(second.gate, end_waits) : "",
                 port == sequence.first.input ? only_if(first.gate, begin_wait) : ""}),
          "", port);
    }
    program.columns.hand_back.push_back(fmt::format("{}.hand_back(env, {});", awaiting, state_));
    program.columns.take_over.push_back(fmt::format("{}.take_over(env, {}, [&](const {}) {{ return {}; }});", awaiting,
                                                    state_, parameter, hash_of(exprs_, keys.stored)));
  }

  void print_input(std::size_t port) const {
    const Exprs exprs = with_event(port);
    std::vector<std::uint32_t> events;
    events_under(pattern_.terms.size() - 1, events);
    Lines offers;
    Lines cases;
    for (const std::uint32_t at : events) {
      const auto& event = std::get<term::Event>(pattern_.terms[at].kind);
      if (event.input != port) continue;
      const EventCode code = code_of(event);
      cases.push_back(lines({fmt::format("case {}:", at), code.take, "break;"}));
      offers.push_back(only_if(
          code.gate, fmt::format("{}.offer(env, {}, {});", state_, at, hash_of(exprs, equalities(event).wanted))));
    }
    const std::string take = block(fmt::format("[&](std::uint16_t term, {}& registers)", registers_.name),
                                   lines({block("switch (term)", lines(cases)), "return true;"}));
    site_.handle(lines({site_.skip_removed(port), lines(offers),
                        fmt::format("{}.push(env, {}, {});", state_, take, site_.call("rules"))}),
                 "", port);
  }

  const Site& site_;
  const ir::Pattern& pattern_;
  const RowType& registers_;
  const Exprs exprs_;
  RowType keys_;
  std::size_t next_key_ = 0;
  std::vector<TermCode> code_;
  std::string state_;
};

}  // namespace

void print(const Site& site, const ir::Pattern& pattern) { PatternPrinter(site, pattern).print(); }

}  // namespace eplc::codegen
