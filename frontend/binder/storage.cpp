#include "frontend/binder/storage.h"

#include <algorithm>

#include "frontend/binder/expressions.h"
#include "frontend/binder/statements.h"
#include "frontend/syntax/grammar.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

bool is_called(const ast::Annotation& annotation, std::string_view name) {
  return lower_case(annotation.name.text) == name;
}

void begin_implied(Binder& b, ir::Span where, std::string_view text) {
  b.begin_statement(where);
  b.current = {b.current.syntax};
  b.context.reset();
  b.depend_on(text);
}

ir::Keeping keeping_of(const Settings& settings) {
  const std::string goal = settings.has("goal") ? lower_case(settings.name("goal").text) : "speed";
  if (!is_one_of(goal, {"size", "speed"})) settings.refuse_because("the goal is 'size' or 'speed'");
  return {settings.period("keep"), goal == "size"};
}

/// The one stream or named window that a statement declares or inserts into.
const StreamInfo& subject_of(Binder& b, const ast::Statement& statement, const ast::Annotation& annotation) {
  const std::vector<ast::Name> names = names_declared(statement);
  if (b.current.is_virtual)
    refuse(annotation.name.where, "a virtual stream is made wherever it is read",
           "insert it into a stream, and keep that");
  const StreamInfo* stream = names.size() == 1 ? find_stream(b, names[0]) : nullptr;
  if (stream && stream->kind != StreamInfo::Kind::table && !stream->context) return *stream;
  refuse(annotation.name.where,
         fmt::format("'@{}' is for one stream, and this statement has none", annotation.name.text),
         "put it before a 'create schema' or an 'insert into'");
}

void keep_stream(Binder& b, const std::string& name, ir::Keeping keeping, ir::Span where) {
  if (!b.catalog.outputs.insert(name + ir::kKeptSuffix).second)
    refuse(where, fmt::format("'{}' is kept already", name), "say once for how long");
  if (b.options.keeps && !b.is_borrowed()) b.kept.push_back({name, keeping, where});
}

/// Beside the sink that the statement has just made.
bool keep_output(Binder& b, ir::Keeping keeping, ir::Span where) {
  if (b.graph.nodes.empty()) return false;
  const ir::Node last = b.graph[static_cast<NodeId>(b.graph.nodes.size() - 1)];
  const auto* sink = std::get_if<ir::Sink>(&last.op);
  if (!sink || last.statement != b.statement()) return false;
  if (!b.current.name) refuse(where, "an output needs a name to be kept", "add one: @name('alerts')");
  if (!b.catalog.outputs.insert(b.current.name->text + ir::kKeptSuffix).second)
    refuse(where, fmt::format("'{}' is kept already", b.current.name->text), "say once for how long");
  if (b.options.keeps)
    b.node(ir::Sink{.name = sink->name + ir::kKeptSuffix, .fields = sink->fields, .keeping = keeping}, last.inputs, {});
  return true;
}

void bind_keep(Binder& b, const ast::Statement& statement, const ast::Annotation& annotation) {
  const ir::Keeping keeping = keeping_of({b, annotation, "keep", {"goal"}, "for example @Keep(30 days)"});
  if (b.is_borrowed() || keep_output(b, keeping, annotation.name.where)) return;
  keep_stream(b, subject_of(b, statement, annotation).name, keeping, annotation.name.where);
}

/// Those of `of`, or else every number that is no key.
std::vector<std::string> summarised_fields(const Settings& settings, const StreamInfo& stream) {
  const std::vector<ast::Name> keys = settings.names("by");
  std::vector<std::string> fields;
  for (const ast::Name& name : settings.names("of")) {
    const Value* field = stream.row.find(name.text);
    if (!field || !field->is_number()) {
      refuse(name.where, fmt::format("'{}' has no number '{}'", stream.name, name.text),
             field ? "name numbers only" : suggest(name.text, stream.row.member_names()));
    }
    fields.push_back(name.text);
  }
  if (settings.has("of")) return fields;
  for (const Member& member : stream.row.members) {
    if (member.value.is_number() && std::ranges::count(keys, member.name, &ast::Name::text) == 0)
      fields.push_back(member.name);
  }
  return fields;
}

std::string figures_of(const std::string& field, const StreamInfo& stream) {
  const std::string value = in_backticks(field);
  const char* wide = stream.row.find(field)->is_integer() ? "long" : "double";
  return fmt::format(", min({0}) as {1}, avg({0}) as {2}, max({0}) as {3}, sum(cast({0}, {4})) as {5}", value,
                     in_backticks(field + "_min"), in_backticks(field + "_avg"), in_backticks(field + "_max"), wide,
                     in_backticks(field + "_sum"));
}

void bind_summary_stream(Binder& b, const ast::Statement& statement, const ast::Annotation& annotation) {
  const Settings settings(b, annotation, "name", {"every", "keep", "by", "of", "goal"},
                          "for example @Summary(Hourly, every: 1 hour, by: room, keep: 365 days)");
  const StreamInfo& stream = subject_of(b, statement, annotation);
  if (stream.window) settings.refuse_because("a named window has no summary; put it on the stream that feeds it");
  const ast::Name name = settings.name("name");
  b.catalog.streams.check_unused(name);
  const std::int64_t period = settings.period("every");
  const ir::Keeping keeping = keeping_of(settings);
  std::vector<std::string> keys;
  for (const ast::Name& key : settings.names("by")) keys.push_back(in_backticks(key.text));
  std::string columns = fmt::format("current_timestamp - {}L as began, count(*) as `count`", period);
  for (const std::string& field : summarised_fields(settings, stream)) columns += figures_of(field, stream);
  bind_implied(b,
               fmt::format("insert into {} select {}{} from {}#time_batch({}L msec, 0L) {} having count(*) > 0",
                           in_backticks(name.text), keys.empty() ? "" : join(keys, ", ") + ", ", columns,
                           in_backticks(stream.name), period, keys.empty() ? "" : "group by " + join(keys, ", ")),
               annotation.name.where);
  keep_stream(b, name.text, keeping, annotation.name.where);
}

}  // namespace

Settings::Settings(Binder& b, const ast::Annotation& annotation, std::string_view first,
                   const std::vector<std::string>& known, std::string example)
    : b_(b), where_(annotation.name.where), example_(std::move(example)) {
  for (const ast::Expr& argument : annotation.arguments) {
    const auto* named = argument.as<ast::expr::Named>();
    if (!named && (first.empty() || !values_.empty())) refuse(argument.where, "this needs a name before it", example_);
    const std::string name = named ? lower_case(named->name.text) : std::string(first);
    if (named && std::ranges::count(known, name) == 0)
      refuse(named->name.where, fmt::format("'@{}' has no setting '{}'", annotation.name.text, name),
             suggest(name, known));
    if (!values_.emplace(name, named ? std::span(argument.operands) : std::span(&argument, 1)).second)
      refuse(argument.where, fmt::format("'{}' is given twice", name), "drop one");
  }
}

const ast::Expr& Settings::one(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || found->second.size() != 1) refuse_because(fmt::format("this needs one '{}'", name));
  return found->second[0];
}

std::int64_t Settings::period(const std::string& name) const {
  const ast::Expr& value = one(name);
  const auto known = b_.constant<std::int64_t>(bind_duration(b_, {}, value, "this period"));
  if (!known) refuse(value.where, "this period must be a constant", example_);
  return *known;
}

std::string Settings::text(const std::string& name) const {
  const ast::Expr& value = one(name);
  const auto known = b_.constant<std::string>(bind(b_, {}, value).id);
  if (!known || known->empty()) refuse(value.where, fmt::format("'{}' must be a constant string", name), example_);
  return *known;
}

ast::Name Settings::name_in(const ast::Expr& value) const {
  if (const auto* identifier = value.as<ast::expr::Identifier>()) return {identifier->name, value.where};
  refuse(value.where, "this must be a name, without quotes", example_);
}

ast::Name Settings::name(const std::string& name) const { return name_in(one(name)); }

std::vector<ast::Name> Settings::names(const std::string& name) const {
  std::vector<ast::Name> all;
  if (!has(name)) return all;
  for (const ast::Expr& value : values_.at(name)) all.push_back(name_in(value));
  return all;
}

void bind_implied(Binder& b, const std::string& text, ir::Span where) {
  ir::Sources scratch;
  std::vector<Token> tokens = lex(scratch, scratch.add("", text));
  for (Token& token : tokens) token.where = where;
  Cursor in(tokens);
  begin_implied(b, where, text);
  if (in.accept("on")) return bind_statement(b, std::get<ast::OnMerge>(parse::on(in)));
  bind_statement(b, parse::select(in));
}

std::vector<ast::Name> summaries_of(const ast::Statement& statement) {
  std::vector<ast::Name> names;
  for (const ast::Annotation& annotation : statement.annotations) {
    if (!is_called(annotation, "summary") || annotation.arguments.empty()) continue;
    if (const auto* name = annotation.arguments[0].as<ast::expr::Identifier>())
      names.push_back({name->name, annotation.arguments[0].where});
  }
  return names;
}

void bind_storage(Binder& b, const ast::Statement& statement) {
  for (const ast::Annotation& annotation : statement.annotations) {
    if (is_called(annotation, "keep")) bind_keep(b, statement, annotation);
  }
  for (const ast::Annotation& annotation : statement.annotations) {
    if (is_called(annotation, "summary")) bind_summary_stream(b, statement, annotation);
    if (is_called(annotation, "load")) bind_load(b, statement, annotation);
  }
}

// An input is kept as it came, before any `update istream`, so that a replay of it gives the same results.
void add_kept_streams(Binder& b) {
  for (const auto& [name, keeping, where] : b.kept) {
    StreamInfo& stream = b.catalog.streams.find(name)->info;
    const bool is_input = stream.source && b.graph[stream.entry].inputs.size() == 1;
    stream.is_read = true;
    begin_implied(b, where, name + ir::kKeptSuffix);
    b.graph.statements[b.statement()].name = name + ir::kKeptSuffix;
    b.node(ir::Sink{.name = name + ir::kKeptSuffix, .fields = fields_of(b, stream.row, is_input), .keeping = keeping},
           {is_input ? *stream.source : stream.entry}, {});
  }
}

}  // namespace eplc::frontend
