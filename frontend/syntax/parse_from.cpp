// Streams, their windows, and joins.
#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend::parse {
namespace {

using Join = ast::From::Join;

bool at_sql_window(const Cursor& in) {
  return in.at("[ now ]") || in.at("[ partition by") || ((in.at("[ range") || in.at("[ rows")) && !in.at("]", 2));
}

ast::Expr sql_extent(Cursor& in) {
  ast::Expr extent = arithmetic(in);
  if (!in.accept("rows")) in.accept("events");
  return extent;
}

ast::SqlWindow sql_window(Cursor& in) {
  const ir::Span start = in.take().where;
  ast::SqlWindow window;
  if (in.accept("partition by")) window.partition_by = in.list(arithmetic);
  window.now = in.accept("now");
  if (!window.now) {
    if (!in.accept("rows") && !in.accept("range")) in.expected("'range' or 'rows'");
    if (!in.accept("unbounded")) window.size = sql_extent(in);
    if (in.accept("slide")) window.slide = sql_extent(in);
  }
  in.expect("]");
  window.where = in.since(start);
  return window;
}

ast::View view(Cursor& in) {
  if (in.at(":", 1)) {
    const ast::Name space = in.name("a window");
    if (!is_one_of(lower_case(space.text), {"win", "std", "ext", "stat"})) {
      unsupported(space.where, fmt::format("the plug-in views of '{}'", space.text),
                  suggest(space.text, {"win", "std", "ext", "stat"}));
    }
    in.take();
  }
  ast::View result{in.name("a window")};
  // In `create window W#keepall (id int)` the brackets hold fields.
  const bool takes_none = is_one_of(lower_case(result.name.text), {"keepall", "lastevent", "firstevent"});
  if (in.at("(") && !(takes_none && in.at_name(1) && in.at_name(2))) result.arguments = in.bracketed(argument);
  return result;
}

void retention(Cursor& in, ast::Windows& windows) {
  if (in.accept("retain - union")) windows.retain_union = true;
  in.accept("retain - intersection");
}

std::optional<Join> join_keyword(Cursor& in) {
  if (in.accept("join") || in.accept("inner join")) return Join::inner;
  for (const auto& [word, kind] : {std::pair{"left", Join::left}, {"right", Join::right}, {"full", Join::full}}) {
    if (!in.accept(word)) continue;
    in.accept("outer");
    in.expect("join");
    return kind;
  }
  return std::nullopt;
}

}  // namespace

ast::EventFilter event_filter(Cursor& in) {
  if (in.at("sql :"))
    unsupported(in.here(), "joins with a database ('sql:')", "join a table that has @Load(sqlite: 'FILE')");
  if (in.at("method :")) unsupported(in.here(), "joins with a Java method ('method:')", "feed the rows into a table");
  if (in.at("( select")) {
    unsupported(in.here(), "a select inside 'from'", "name it in a statement of its own: (select ...) as Name;");
  }
  if (is_one_of(in.peek().key, {"select", "where", "from"})) in.expected("a stream");
  ast::EventFilter filter{in.dotted_name("a stream")};
  if (in.at("(")) filter.conditions = in.bracketed(expression);
  if (in.at("[") && !at_sql_window(in)) {
    unsupported(in.here(), "contained-event selection", "use an enumeration method, or a window such as [range 10]");
  }
  return filter;
}

ast::Windows windows(Cursor& in) {
  ast::Windows result;
  if (at_sql_window(in)) result.sql = sql_window(in);
  while (!result.sql && (in.accept("#") || in.accept("."))) result.views.push_back(view(in));
  retention(in, result);
  return result;
}

ast::From stream(Cursor& in) {
  const ir::Span start = in.here();
  ast::From from;
  if (auto terms = pattern(in)) {
    from.source = std::move(*terms);
  } else {
    from.source = event_filter(in);
  }
  from.windows = windows(in);
  from.alias = in.alias();
  if (from.windows.empty() && at_sql_window(in)) from.windows = windows(in);
  from.unidirectional = in.accept("unidirectional");
  retention(in, from.windows);
  from.where = in.since(start);
  return from;
}

std::vector<ast::From> from_clause(Cursor& in) {
  std::vector<ast::From> streams = all_of(stream(in));
  while (true) {
    const auto join = join_keyword(in);
    if (!join && !in.accept(",")) return streams;
    streams.push_back(stream(in));
    if (!join) continue;
    streams.back().join = *join;
    streams.back().on = expression_after(in, "on");
  }
}

}  // namespace eplc::frontend::parse
