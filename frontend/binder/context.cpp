// `create context`. The order of the nodes decides who sees an event: a partition closes before another opens, and
// both happen before any statement of the context gets the event.
#include <algorithm>

#include "frontend/binder/input.h"
#include "frontend/binder/statements.h"
#include "frontend/input_limits.h"

namespace eplc::frontend {
namespace {

using ast::context::Categories;
using ast::context::Keyed;
using ast::context::Temporal;
using Crontabs = std::vector<ast::Crontab>;

template <class Term>
ast::Pattern term_of(Term term, std::vector<ast::Pattern> children, ir::Span where) {
  return {std::move(term), std::move(children), where};
}

ast::Pattern any_of(std::vector<ast::Pattern> terms, ir::Span where) {
  return terms.size() == 1 ? std::move(terms.front()) : term_of(ast::term::Or{}, std::move(terms), where);
}

ast::Pattern as_pattern(const ast::Condition& condition, ir::Span where) {
  return std::visit(
      ir::Overloaded{
          [&](const ast::TaggedFilter& event) { return term_of(ast::term::Event{event.tag, event.filter}, {}, where); },
          [&](const ast::TaggedPattern& tagged) { return tagged.pattern; },
          [&](const ast::Expr& period) { return term_of(ast::term::Interval{period}, {}, where); },
          [&](const Crontabs& times) {
            std::vector<ast::Pattern> terms;
            terms.reserve(times.size());
            for (const ast::Crontab& time : times) terms.push_back(term_of(ast::term::At{time}, {}, where));
            return any_of(std::move(terms), where);
          }},
      condition);
}

std::optional<ast::Name> pattern_tag(const ast::Condition& condition) {
  const auto* tagged = std::get_if<ast::TaggedPattern>(&condition);
  return tagged ? tagged->tag : std::nullopt;
}

ast::From as_trigger(const ast::Condition& condition, ir::Span where) {
  if (const auto* event = std::get_if<ast::TaggedFilter>(&condition)) {
    return {.source = event->filter, .alias = event->tag, .where = event->filter.stream.where};
  }
  return {.source = as_pattern(condition, where), .alias = pattern_tag(condition), .where = where};
}

std::vector<Member> tags_of(const Input& trigger) {
  if (!trigger.row.alias.empty()) return {{trigger.row.alias, trigger.row.value, trigger.where}};
  return trigger.pattern ? trigger.row.value.members : std::vector<Member>{};
}

/// Binds one level, in the levels around it. The statement is inside the new level afterwards.
class LevelBinder {
 public:
  LevelBinder(Binder& b, const ast::Name& name) : b_(b), where_(name.where), level_{name.text} {
    level_.properties = event(b, {{"name", plain(b, b.string(name.text))}});
    level_.id = b.graph.contexts.add({.name = name.text, .parent = b.context, .statement = b.statement()});
  }

  void operator()(const Temporal& temporal) {
    context().overlapping = temporal.overlapping;
    number_partitions();
    const Assignments times = time_properties(temporal);
    if (temporal.start && !temporal.overlapping && !std::holds_alternative<ast::TaggedFilter>(*temporal.start)) {
      const auto* crontabs = std::get_if<Crontabs>(&*temporal.start);
      return crontabs ? start_on_schedule(temporal, *crontabs, times) : start_after_waiting(temporal, times);
    }
    std::optional<Input> start;
    Assignments values = times;
    if (temporal.start) {
      start = bind_trigger(b_, repeated(*temporal.start));
      add_tags(*start, values);
      warn_of_earlier_events(*start);
      for (const ExprId key : bind_keys(b_, {{start->row}}, temporal.distinct))
        context().keys.push_back(add_column("distinct", key, values));
    }
    const std::optional<NodeId> closed = close_on(temporal.end);
    if (temporal.now) open(temporal.overlapping ? std::vector{started()} : started_or(closed), times);
    if (start) open({emit(b_, *start)}, values);
  }

  void operator()(const Keyed& keyed) {
    level_.keyed = &keyed;
    number_partitions();
    const Keyed::Item& first = keyed.items.front();
    const Scope scope{{row_of(first.from)}};
    for (const ast::Expr& key : first.keys) {
      const ExprId value = bind_ordered(b_, scope, key, "a key");
      context().keys.push_back(
          *b_.as_column(add_property(fmt::format("key{}", context().keys.size() + 1), plain(b_, value)).id));
    }
    std::vector<std::pair<Input, Assignments>> starts;
    for (const Keyed::Item& item : keyed.items) {
      partition_keys(b_, level_, item, row_of(item.from));
      if (keyed.initiated.empty()) starts.push_back(keyed_start(keyed, item.from));
    }
    for (const ast::TaggedFilter& filter : keyed.initiated) starts.push_back(keyed_start(keyed, filter));
    if (!keyed.initiated.empty()) close_on(keyed.end);
    for (const auto& [trigger, values] : starts) open({emit(b_, trigger)}, values);
    if (keyed.initiated.empty() && keyed.end) close_on(after_first_event(keyed));
  }

  void operator()(const Categories& categories) {
    level_.categories = &categories;
    const ColumnId id = *b_.as_column(add_property("id", plain(b_, b_.int32(0))).id);
    const ColumnId label = *b_.as_column(add_property("label", plain(b_, b_.string(""))).id);
    context().keys = {id};
    const Scope scope{{row_of({categories.from})}};
    bind_filter(b_, scope, categories.from);
    const NodeId start = started();
    for (std::int32_t i = 0; const ast::Definition& category : categories.labels) {
      bind_as(b_, scope, category.value, ir::kBoolean, "the test of a category");
      open({start}, {{id, b_.int32(i++)}, {label, b_.string(category.name.text)}});
    }
  }

  void enter() {
    b_.current.within.levels.push_back(level_);
    b_.context = level_.id;
  }

 private:
  ir::Context& context() { return b_.graph.contexts[level_.id]; }
  NodeId started() { return b_.node(ir::Start{}, {}, {}); }
  std::vector<NodeId> started_or(std::optional<NodeId> closed) {
    return closed ? std::vector{started(), *closed} : std::vector{started()};
  }
  void open(std::vector<NodeId> inputs, Assignments values) {
    b_.node(ir::Open{level_.id, std::move(values)}, std::move(inputs), {});
  }

  Row row_of(const ast::TaggedFilter& event) {
    return {event.tag ? event.tag->text : "", require_stream(b_, event.filter.stream).row, event.filter.stream.text};
  }

  ColumnId add_column(const std::string& name, ExprId value, Assignments& values) {
    values.push_back({b_.column(name, b_.type(value)), value});
    context().properties.push_back(values.back().column);
    return values.back().column;
  }

  /// The property of that name, which is added in the shape of `value` if it is new.
  Value add_property(const std::string& name, const Value& value) {
    if (const Value* known = level_.properties.find(name)) {
      if (same_shape(*known, value) && b_.as_column(known->id)) return *known;
      refuse(where_, fmt::format("this context has two properties named '{}'", name), "choose another tag");
    }
    Assignments columns;
    level_.properties.members.push_back({name, copy(b_, value, name, columns)});
    for (const ir::Assignment& column : columns) context().properties.push_back(column.column);
    return level_.properties.members.back().value;
  }

  void set_property(const std::string& name, const Value& value, Assignments& values) {
    assign(b_, add_property(name, value), value, values);
  }

  /// Esper shows a new partition all tagged events of its starting pattern again. We keep no such history.
  void warn_of_earlier_events(const Input& start) const {
    const std::vector<Member> tags = tags_of(start);
    const auto is_sequence = [](const ir::Term& term) {
      return std::holds_alternative<ir::term::FollowedBy>(term.kind) ||
             std::holds_alternative<ir::term::And>(term.kind) || std::holds_alternative<ir::term::Until>(term.kind);
    };
    if (tags.empty() || !start.pattern || std::ranges::none_of(start.pattern->terms, is_sequence)) return;
    b_.diagnostics.warning(tags[0].where, "statements in this context see only the last event of its starting pattern",
                           fmt::format("read the others as context.{}", tags[0].name));
  }

  void add_tags(const Input& trigger, Assignments& values) {
    for (const Member& tag : tags_of(trigger)) {
      set_property(tag.name, tag.value, values);
      level_.tags.push_back(tag.name);
    }
  }

  void number_partitions() { context().number = b_.as_column(add_property("id", plain(b_, b_.int32(0))).id); }

  ExprId next_time(const Crontabs& times) {
    std::optional<ExprId> earliest;
    for (const ast::Crontab& written : times) {
      const ir::Crontab time = bind_crontab(b_, written);
      std::vector<ExprId> arguments{b_.now()};
      for (const std::uint64_t mask : {time.seconds, time.minutes, std::uint64_t{time.hours}, std::uint64_t{time.days},
                                       std::uint64_t{time.months}, std::uint64_t{time.weekdays}}) {
        arguments.push_back(b_.int64(static_cast<std::int64_t>(mask)));
      }
      const ExprId next = b_.apply(Function::cron_next, std::move(arguments));
      earliest = earliest ? b_.apply(Function::least, {*earliest, next}) : next;
    }
    return *earliest;
  }

  /// `startTime`, and `endTime` where it is known from the start.
  Assignments time_properties(const Temporal& temporal) {
    ExprId end = b_.null(ir::kLong);
    if (const auto* crontabs = temporal.end ? std::get_if<Crontabs>(&*temporal.end) : nullptr)
      end = next_time(*crontabs);
    if (const auto* period = temporal.end ? std::get_if<ast::Expr>(&*temporal.end) : nullptr) {
      const auto is_name = [](const ast::Expr& e) { return e.as<ast::expr::Member>() != nullptr; };
      if (!ast::find_in(*period, is_name))
        end = b_.apply(Function::add, {b_.now(), bind_duration(b_, {}, *period, "the life of a partition")});
    }
    Assignments values;
    set_property("startTime", plain(b_, b_.now()), values);
    set_property("endTime", plain(b_, end), values);
    return values;
  }

  /// A timer that starts partitions goes on doing so.
  ast::From repeated(const ast::Condition& start) const {
    if (std::holds_alternative<ast::TaggedFilter>(start) || std::holds_alternative<ast::TaggedPattern>(start))
      return as_trigger(start, where_);
    return {.source = term_of(ast::term::Every{}, {as_pattern(start, where_)}, where_), .where = where_};
  }

  std::optional<NodeId> close_on(const std::optional<ast::Condition>& end) {
    if (!end) return std::nullopt;
    const Override within(b_.current.within, b_.current.within);
    const Override inside(b_.context, level_.id);
    enter();
    const Input trigger = bind_trigger(b_, as_trigger(*end, where_));
    ir::Close close;
    for (const Member& tag : tags_of(trigger)) set_property(tag.name, tag.value, close.values);
    return b_.node(std::move(close), {emit(b_, trigger)}, {});
  }

  /// Between two crontabs a context is open from the first moment if it will end before it next starts.
  void start_on_schedule(const Temporal& temporal, const Crontabs& start, const Assignments& times) {
    const std::optional<NodeId> closed = close_on(temporal.end);
    if (const auto* end = temporal.end ? std::get_if<Crontabs>(&*temporal.end) : nullptr) {
      const ExprId is_running = b_.test(Function::less_equal, {next_time(*end), next_time(start)});
      for (const NodeId moment : started_or(closed)) open({b_.filter(moment, is_running)}, times);
    }
    open({emit(b_, bind_trigger(b_, repeated(start)))}, times);
  }

  /// A pattern or a delay begins anew whenever the context closes. So it lives in a context of its own, which is open
  /// exactly while this one is not.
  void start_after_waiting(const Temporal& temporal, Assignments values) {
    LevelBinder waiting(b_, {level_.name + "_waiting", where_});
    const auto while_waiting = [&](const auto& work) {
      const Override within(b_.current.within, b_.current.within);
      const Override inside(b_.context, waiting.level_.id);
      waiting.enter();
      return work();
    };
    const Input start = while_waiting([&] { return bind_trigger(b_, as_trigger(*temporal.start, where_)); });
    add_tags(start, values);
    if (temporal.inclusive) warn_of_earlier_events(start);
    const std::optional<NodeId> closed = close_on(temporal.end);
    const NodeId matched = while_waiting([&] { return emit(b_, start); });
    const bool reads_events = !start.readers.empty();
    open({reads_events && !temporal.inclusive ? afterwards(matched) : matched}, std::move(values));
    while_waiting([&] { return b_.node(ir::Close{}, {matched}, {}); });
    waiting.open(started_or(closed && reads_events ? afterwards(*closed) : closed), {});
  }

  /// The rows of a node, once every statement has seen the event that caused them. Inner levels have no such queue.
  NodeId afterwards(NodeId node) {
    return b_.context ? node : add_stream(b_, {level_.name}, b_.graph[node].output, {node});
  }

  std::pair<Input, Assignments> keyed_start(const Keyed& keyed, const ast::TaggedFilter& event) {
    Input trigger = bind_trigger(b_, as_trigger(event, where_));
    const Keyed::Item* item = keyed_item_for(b_, keyed, *trigger.readers[0].stream);
    if (!item)
      refuse(event.filter.stream.where, fmt::format("'{}' has no key in this context", event.filter.stream.text),
             "list it after 'partition by'");
    const Row row{item->from.tag ? item->from.tag->text : "", trigger.row.value, item->from.filter.stream.text};
    if (&item->from != &event)
      trigger.readers[0].filter = b_.both(trigger.readers[0].filter, bind_filter(b_, {{row}}, item->from.filter));
    Assignments values;
    for (const ExprId key : partition_keys(b_, level_, *item, row))
      values.push_back({context().keys[values.size()], key});
    add_tags(trigger, values);
    return {std::move(trigger), std::move(values)};
  }

  /// The event that opens a key's partition cannot end it, and the one that ends it opens no other.
  ast::Condition after_first_event(const Keyed& keyed) const {
    if (std::holds_alternative<ast::Expr>(*keyed.end) || std::holds_alternative<Crontabs>(*keyed.end))
      return *keyed.end;
    std::vector<ast::Pattern> first;
    first.reserve(keyed.items.size());
    for (const Keyed::Item& item : keyed.items)
      first.push_back(term_of(ast::term::Event{{}, {item.from.filter.stream}}, {}, where_));
    return ast::TaggedPattern{
        term_of(ast::term::FollowedBy{}, {any_of(std::move(first), where_), as_pattern(*keyed.end, where_)}, where_),
        pattern_tag(*keyed.end)};
  }

  Binder& b_;
  ir::Span where_;
  Level level_;
};

}  // namespace

void bind_statement(Binder& b, const ast::CreateContext& context) {
  if (b.context)
    refuse(context.name.where, "a context is not declared inside another",
           "nest them: create context N context A ..., context B ...");
  if (context.levels.size() > limit::kNestedContexts) {
    refuse(context.name.where, fmt::format("a context may have at most {} levels", limit::kNestedContexts),
           "one 'partition by' can list several keys");
  }
  b.catalog.contexts.check_unused(context.name);
  b.current.within.name = context.name.text;
  for (const ast::CreateContext::Level& level : context.levels) {
    LevelBinder binder(b, level.name);
    std::visit(binder, level.kind);
    binder.enter();
  }
  b.catalog.contexts.declare(context.name, b.current.within, b.fingerprint());
}

}  // namespace eplc::frontend
