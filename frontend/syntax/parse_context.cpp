// `create context`.
#include "frontend/syntax/grammar.h"

namespace eplc::frontend::parse {
namespace {

using Level = ast::CreateContext::Level;

/// A comma that goes on with this level, and does not begin the next.
bool accept_comma(Cursor& in) { return !in.at("context", 1) && in.accept(","); }

ast::TaggedFilter tagged_filter(Cursor& in) {
  ast::EventFilter filter = event_filter(in);
  return {std::move(filter), in.alias()};
}

ast::Condition condition(Cursor& in) {
  if (in.accept("after")) return arithmetic(in);
  if (auto terms = pattern(in)) return ast::TaggedPattern{std::move(*terms), in.at("as") ? in.alias() : std::nullopt};
  if (!in.at("(")) return tagged_filter(in);
  std::vector<ast::Crontab> times = all_of(crontab(in));
  while (accept_comma(in)) times.push_back(crontab(in));
  return times;
}

std::optional<ast::Condition> terminated(Cursor& in) {
  if (!in.accept("terminated")) return std::nullopt;
  in.accept("by");
  return condition(in);
}

ast::context::Temporal start_and_end(Cursor& in) {
  ast::context::Temporal level{.now = in.accept("@ now")};
  if (!level.now) level.start = condition(in);
  level.inclusive = in.accept("@ inclusive");
  if (in.accept("end")) level.end = condition(in);
  return level;
}

ast::context::Temporal overlapping(Cursor& in) {
  ast::context::Temporal level{.overlapping = true};
  in.accept("by");
  if (in.accept("distinct")) level.distinct = in.bracketed(expression);
  level.now = in.accept("@ now and");
  level.start = condition(in);
  level.inclusive = in.accept("@ inclusive");
  level.end = terminated(in);
  return level;
}

ast::context::Keyed::Item keyed_item(Cursor& in) {
  std::vector<ast::Expr> keys = all_of(arithmetic(in));
  while (in.accept("and") || in.accept(",")) keys.push_back(arithmetic(in));
  in.expect("from");
  return {std::move(keys), tagged_filter(in)};
}

ast::context::Keyed keyed(Cursor& in) {
  ast::context::Keyed level;
  in.accept("by");
  do {
    level.items.push_back(keyed_item(in));
  } while (accept_comma(in));
  if (in.accept("initiated")) {
    in.accept("by");
    do {
      level.initiated.push_back(tagged_filter(in));
    } while (accept_comma(in));
  }
  level.end = terminated(in);
  return level;
}

ast::Definition category(Cursor& in) {
  in.expect("group");
  in.accept("by");
  ast::Expr test = expression(in);
  in.expect("as");
  return {in.name("a label"), std::move(test)};
}

ast::context::Categories categories(Cursor& in) {
  std::vector<ast::Definition> labels = in.list(category);
  in.expect("from");
  return {std::move(labels), event_filter(in)};
}

Level level(Cursor& in, const ast::Name& name) {
  if (in.accept("start")) return {name, start_and_end(in)};
  if (in.accept("initiated")) return {name, overlapping(in)};
  if (in.accept("partition")) return {name, keyed(in)};
  if (in.at("group")) return {name, categories(in)};
  if (in.at("coalesce")) unsupported(in.here(), "hash contexts ('coalesce by')", "use 'partition by'");
  in.expected("'partition by', 'group', 'start' or 'initiated by'");
}

Level nested_level(Cursor& in) {
  in.expect("context");
  const ast::Name name = in.name("a name for the context");
  in.accept("as");
  return level(in, name);
}

}  // namespace

ast::CreateContext context(Cursor& in) {
  const ast::Name name = in.name("a name for the context");
  in.accept("as");
  return {name, in.at("context") ? in.list(nested_level) : all_of(level(in, name))};
}

}  // namespace eplc::frontend::parse
