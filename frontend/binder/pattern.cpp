// `pattern [...]`. A tag is a register for each field of its event, and under a repeat a list for each.
#include <algorithm>

#include "frontend/binder/input.h"
#include "frontend/binder/statements.h"
#include "frontend/input_limits.h"

namespace eplc::frontend {
namespace {

namespace term = ast::term;
using TermKind = decltype(ir::Term::kind);

class PatternBinder {
 public:
  PatternBinder(Binder& b, const Scope* outer, Input& input)
      : b_(b), outer_(outer), readers_(input.readers), pattern_(input.pattern.emplace()) {}

  /// Adds the term after its children, and returns its position.
  std::uint32_t add(const ast::Pattern& syntax) {
    const Override at(b_.here, syntax.where);
    const std::size_t first_tag = tags_.size();
    std::vector<std::uint32_t> children;
    TermKind kind = std::visit(
        [&](const auto& written) { return bind_term(written, {syntax.children, children, first_tag}); }, syntax.kind);
    return push(std::move(kind), std::move(children));
  }

  /// The tags so far. One that several terms set is whichever of them matched last.
  std::vector<Member> tags() const {
    std::vector<Member> merged;
    for (const Member& tag : tags_) {
      const auto known = std::ranges::find(merged, tag.name, &Member::name);
      if (known == merged.end()) {
        merged.push_back(tag);
        continue;
      }
      if (!same_shape(known->value, tag.value)) {
        refuse(tag.where, fmt::format("the tag '{}' is already used for another type of event", tag.name),
               "choose another name");
      }
      const ExprId matched = b_.is_present(tag.value.id);
      known->value = zip(b_, tag.value, known->value, [&](ExprId x, ExprId y) { return b_.choose(matched, x, y); });
    }
    return merged;
  }

 private:
  struct Parts {
    const std::vector<ast::Pattern>& syntax;
    std::vector<std::uint32_t>& added;
    /// Tags from this position on are set inside the term.
    std::size_t first_tag;
  };

  std::uint32_t push(TermKind kind, std::vector<std::uint32_t> children) {
    pattern_.terms.push_back({std::move(kind), std::move(children)});
    return static_cast<std::uint32_t>(pattern_.terms.size() - 1);
  }

  void add_children(const Parts& parts) {
    for (const ast::Pattern& child : parts.syntax) parts.added.push_back(add(child));
  }

  Scope scope() const {
    Scope tagged{.outer = outer_};
    for (Member& tag : tags()) tagged.rows.push_back({tag.name, std::move(tag.value)});
    return tagged;
  }

  std::optional<ExprId> count(const std::optional<ast::Expr>& e, std::string_view role) const {
    return e ? std::optional(bind_as(b_, scope(), *e, ir::kLong, role)) : std::nullopt;
  }

  std::uint32_t input_for(const ast::Name& name) {
    const auto known = std::ranges::find(readers_, &require_stream(b_, name), &Reader::stream);
    if (known != readers_.end()) return static_cast<std::uint32_t>(known - readers_.begin());
    readers_.push_back(open_reader(b_, name, find_stored(b_, name) ? Columns::own : Columns::shared));
    readers_.back().inserts_only = true;
    return static_cast<std::uint32_t>(readers_.size() - 1);
  }

  TermKind bind_term(const term::Event& written, const Parts&) {
    ir::term::Event event{input_for(written.filter.stream)};
    const Value row = readers_[event.input].row;
    const Scope tagged = scope();
    event.condition = bind_filter(
        b_, tagged.with({{written.tag ? written.tag->text : "", row, written.filter.stream.text}}), written.filter);
    if (!written.tag) return event;
    if (tags_.size() == limit::kPatternTags) {
      refuse(written.tag->where, fmt::format("a pattern may have at most {} tags", limit::kPatternTags),
             "tag only the events that are read");
    }
    tags_.push_back({written.tag->text, copy(b_, row, written.tag->text, event.captures), written.tag->where});
    for (const ir::Assignment& capture : event.captures) pattern_.registers.push_back(capture.column);
    return event;
  }

  TermKind bind_term(const term::Interval& written, const Parts&) {
    return ir::term::Interval{bind_period(b_, scope(), written.period)};
  }
  TermKind bind_term(const term::At& written, const Parts&) { return ir::term::At{bind_crontab(b_, written.when)}; }
  TermKind bind_term(const term::And&, const Parts& parts) { return with_children<ir::term::And>(parts); }
  TermKind bind_term(const term::Or&, const Parts& parts) { return with_children<ir::term::Or>(parts); }
  TermKind bind_term(const term::Not&, const Parts& parts) { return with_children<ir::term::Not>(parts); }

  TermKind bind_term(const term::Schedule& written, const Parts&) {
    const Schedule schedule = bind_schedule(b_, scope(), written.arguments);
    most_repeats_ = schedule.most;
    return ir::term::Interval{schedule.delay};
  }

  template <class Term>
  Term with_children(const Parts& parts) {
    add_children(parts);
    return {};
  }

  TermKind bind_term(const term::FollowedBy& written, const Parts& parts) {
    add_children(parts);
    if (!written.limit) return ir::term::FollowedBy{};
    return ir::term::FollowedBy{bind_count(b_, {}, *written.limit, "the limit of '-[n]>'")};
  }

  TermKind bind_term(const term::Every& written, const Parts& parts) {
    add_children(parts);
    ir::term::Every every;
    Arguments keys = written.distinct;
    if (keys.size() > 1 && keys.back().as<ast::expr::Period>()) {
      every.expiry = bind_duration(b_, {}, keys.back(), "the life of a distinct key");
      keys = keys.first(keys.size() - 1);
    }
    every.distinct = bind_keys(b_, scope(), keys);
    const auto is_constant = [&](ExprId key) { return b_.constant_number(key) || b_.constant<std::string>(key); };
    if (!keys.empty() && std::ranges::all_of(every.distinct, is_constant))
      refuse(keys.front().where, "a constant tells no events apart", "for example every-distinct(a.id)");
    if (!std::holds_alternative<term::Schedule>(parts.syntax[0].kind) || !most_repeats_) return every;
    parts.added = {push(every, parts.added)};
    return ir::term::Guard{.max_matches = b_.int64(*most_repeats_)};
  }

  TermKind bind_term(const term::Guard& written, const Parts& parts) {
    ir::term::Guard guard{.max_matches = count(written.max_matches, "the count of 'timer:withinmax'")};
    if (written.within) guard.within = bind_period(b_, scope(), *written.within);
    add_children(parts);
    guard.condition = bind_condition(b_, scope(), written.condition, "a 'while' guard");
    return guard;
  }

  TermKind bind_term(const term::Until& written, const Parts& parts) {
    ir::term::Until until{count(written.low, "the bound of a repeat"), count(written.high, "the bound of a repeat")};
    check_bounds(until, parts.syntax.size() == 2);
    parts.added.push_back(add(parts.syntax[0]));
    for (std::size_t i = parts.first_tag; i < tags_.size(); ++i) tags_[i].value = collected(tags_[i], until.collect);
    if (parts.syntax.size() == 2) parts.added.push_back(add(parts.syntax[1]));
    return until;
  }

  void check_bounds(const ir::term::Until& until, bool has_end) const {
    if (!has_end && until.low != until.high)
      refuse(b_.here, "a range of repeats needs 'until'", "or give one number: [3]");
    const auto low = until.low ? b_.constant<std::int64_t>(*until.low) : std::nullopt;
    const auto high = until.high ? b_.constant<std::int64_t>(*until.high) : std::nullopt;
    if (low.value_or(0) < 0 || (high && *high < std::max<std::int64_t>(low.value_or(0), 1))) {
      refuse(b_.here, "the bounds of a repeat must rise from 0 or more to 1 or more", "for example [1:3]");
    }
  }

  /// A repeat in which the tag did not match, as under an `or`, adds nothing to its lists.
  Value collected(const Member& tag, Assignments& collect) {
    if (tag.value.type.list)
      unsupported(tag.where, "a tag inside two repeats", "drop the tag, or split the pattern in two statements");
    return map_to_lists(b_, tag.value, [&](ExprId part) {
      const ColumnId list = b_.column(b_.graph[*b_.as_column(part)].name + "_list", ir::list_of(b_.type(part)));
      const ExprId longer = b_.call(Function::list_append, {b_.ref(list), part}, b_.graph[list].type);
      collect.push_back({list, b_.choose(b_.is_present(tag.value.id), longer, b_.ref(list))});
      pattern_.registers.push_back(list);
      return b_.ref(list);
    });
  }

  Binder& b_;
  const Scope* outer_;
  std::vector<Reader>& readers_;
  ir::Pattern& pattern_;
  std::vector<Member> tags_;
  /// Of the last `timer:schedule`, for the `every` around it.
  std::optional<std::int64_t> most_repeats_;
};

}  // namespace

void bind_pattern(Binder& b, const ast::Pattern& pattern, const Scope* outer, Input& input) {
  PatternBinder binder(b, outer, input);
  binder.add(pattern);
  input.row.value = event(b, binder.tags());
  input.row.stream = "";
}

}  // namespace eplc::frontend
