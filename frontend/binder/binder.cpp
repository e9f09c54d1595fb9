#include "frontend/binder/binder.h"

#include <algorithm>

#include "frontend/binder/operator_calls.h"
#include "frontend/binder/statements.h"
#include "frontend/binder/storage.h"
#include "frontend/binder/surveyor.h"
#include "frontend/syntax/parser.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

void bind_annotation(Binder& b, const ast::Annotation& annotation) {
  const std::string name = lower_case(annotation.name.text);
  if (name == "name") {
    if (!annotation.value || annotation.value->text.empty())
      refuse(annotation.name.where, "'@name' needs a name", "for example @name('alerts')");
    b.current.name = annotation.value;
    b.graph.statements[b.statement()].name = annotation.value->text;
    return;
  }
  if (is_one_of(name, {"keep", "summary", "load"})) return;
  b.current.is_virtual |= name == "virtual";
  if (name == "virtual") return;
  // These describe a statement, or tell Esper how to store and share it, and change no result.
  if (is_one_of(name, {"description", "tag", "public", "protected", "private", "buseventtype", "eventrepresentation",
                       "nolock"}))
    return;
  b.diagnostics.warning(annotation.name.where, fmt::format("the annotation '@{}' has no effect", annotation.name.text),
                        ir::did_you_mean(name, {"name", "quality", "description", "keep", "summary", "load"}));
}

/// After the statement has been bound.
void bind_quality(Binder& b, const ir::Quality& quality) {
  const auto is_own_sink = [&](const ir::Node& node) {
    return node.statement == b.statement() && std::holds_alternative<ir::Sink>(node.op);
  };
  if (std::ranges::none_of(b.graph.nodes, is_own_sink))
    refuse(quality.where, "only an output has a '@quality'", "put it before the plain select that this leads to");
  ir::check_quality(quality, b.diagnostics);
  b.graph.statements[b.statement()].quality = quality;
}

void enter_statement(Binder& b, const ast::Statement& statement) {
  b.begin_statement(statement.where);
  b.current = {&statement};
  b.depend_on(std::to_string(statement.hash));
  for (const ast::Annotation& annotation : statement.annotations) bind_annotation(b, annotation);
  if (!statement.context) return;
  const ContextInfo* context = b.use(b.catalog.contexts, statement.context->text);
  if (!context)
    b.unknown("context", *statement.context, b.catalog.contexts.names(), "declare it with 'create context'");
  b.current.within = *context;
  b.context = context->levels.back().id;
}

void bind_any(Binder& b, const ast::Statement& statement) {
  enter_statement(b, statement);
  if (b.current.is_virtual) {
    declare_virtual_stream(b, statement);
    return bind_storage(b, statement);
  }
  std::visit(ir::Overloaded{[](const ast::Broken&) { throw Refusal{}; },
                            [&](const ast::Header& header) { b.catalog.imports_math |= header.imports_math; },
                            [&](const ast::DeclareExpression& declared) {
                              b.catalog.expressions.declare(declared.name, &declared, b.fingerprint());
                            },
                            [&](const auto& other) { bind_statement(b, other); }},
             statement.kind);
  bind_storage(b, statement);
  if (statement.quality) bind_quality(b, *statement.quality);
}

/// A declared type need not be an input if nobody reads it, or if statements feed it.
void mark_optional_sources(Binder& b) {
  for (const std::string& name : b.catalog.streams.names()) {
    const StreamInfo& stream = b.catalog.streams.find(name)->info;
    if (!stream.source) continue;
    auto& source = std::get<ir::Source>(b.graph.nodes[*stream.source].op);
    const auto is_read = [&](const std::string& type) { return b.catalog.streams.find(type)->info.is_read; };
    const bool wanted = stream.is_read || std::ranges::any_of(stream.ancestors, is_read);
    source.optional = !source.generator && (!wanted || b.graph[stream.entry].inputs.size() > 1);
  }
}

void warn_of_unused_defines(Binder& b, ir::Span where) {
  for (const Define& define : b.options.defines) {
    if (b.catalog.used_defines.contains(define.name)) continue;
    b.diagnostics.warning(where, fmt::format("no statement uses -D {}", define.name),
                          ir::did_you_mean(define.name, b.catalog.variables.names()));
  }
}

/// An `update istream` comes last, when all that feeds its stream is known.
std::vector<std::reference_wrapper<const ast::Statement>> in_binding_order(
    const std::vector<ast::Statement>& statements) {
  std::vector<std::reference_wrapper<const ast::Statement>> ordered(statements.begin(), statements.end());
  std::ranges::stable_partition(ordered, [](const ast::Statement& statement) {
    return !std::holds_alternative<ast::UpdateStream>(statement.kind);
  });
  return ordered;
}

ir::Graph bind_once(const std::vector<ast::Statement>& statements, const Options& options, DynamicFields& dynamic,
                    ir::Diagnostics& diagnostics, Survey* survey) {
  Binder b(options, dynamic, diagnostics);
  b.graph.host_headers = options.host.headers;
  for (const ast::Statement& statement : statements) {
    for (const ast::Name& name : names_declared(statement)) b.catalog.declared_anywhere.insert(name.text);
  }
  bool complete = attempt(diagnostics, [&] { check_operator_names(b); });
  for (const ast::Statement& statement : in_binding_order(statements)) {
    if (too_many_errors(diagnostics, statement.where)) break;
    if (attempt(diagnostics, [&] { bind_any(b, statement); })) continue;
    complete = false;
    for (const ast::Name& name : names_declared(statement)) b.catalog.broken.insert(name.text);
    for (const ast::Name& name : summaries_of(statement)) b.catalog.broken.insert(name.text);
  }
  if (complete) add_kept_streams(b);
  mark_optional_sources(b);
  if (survey && !diagnostics.has_errors()) *survey = survey_program(b, statements);
  if (complete && !statements.empty()) warn_of_unused_defines(b, statements.front().where);
  return std::move(b.graph);
}

}  // namespace

std::vector<ast::Name> names_declared(const ast::Statement& statement) {
  std::vector<ast::Name> names;
  const auto add_target = [&](const ast::Select& select) {
    if (select.insert) names.push_back(select.insert->stream);
  };
  std::visit(ir::Overloaded{[&](const ast::Broken& broken) {
                              if (broken.declares) names.push_back(*broken.declares);
                            },
                            [&](const ast::Select& select) { add_target(select); },
                            [&](const ast::OnSelect& on) { add_target(on.select); },
                            [&](const ast::OnSplit& on) { std::ranges::for_each(on.branches, add_target); },
                            [&](const ast::OnMerge& on) {
                              for (const ast::OnMerge::Clause& clause : on.clauses) {
                                for (const ast::OnMerge::Action& action : clause.actions)
                                  names.push_back(action.into.stream);
                              }
                            },
                            [](const ast::Header&) {}, [](const ast::OnSet&) {}, [](const ast::UpdateStream&) {},
                            [&](const auto& declaration) { names.push_back(declaration.name); }},
             statement.kind);
  return names;
}

void Binder::depend_on(std::string_view text) { graph.statements[statement()].fingerprint = mix(fingerprint(), text); }

void Binder::unknown(std::string_view what, const ast::Name& name, const std::vector<std::string>& known,
                     std::string_view otherwise) const {
  if (catalog.broken.contains(name.text)) throw Refusal{};
  std::string hint =
      otherwise.empty() || ir::nearest(name.text, known) ? suggest(name.text, known) : std::string(otherwise);
  if (catalog.declared_anywhere.contains(name.text) && !catalog.streams.contains(name.text)) {
    hint = "it is declared further on; move that statement before this one";
  }
  refuse(name.where, fmt::format("unknown {} '{}'", what, name.text), hint);
}

// A source needs its dynamic fields before the statements that name them, so a program that has any is bound again.
ir::Graph bind_program(const std::vector<ast::Statement>& statements, const Options& options,
                       ir::Diagnostics& diagnostics, Survey* survey) {
  DynamicFields dynamic;
  ir::Diagnostics first = diagnostics;
  ir::Graph graph = bind_once(statements, options, dynamic, first, survey);
  if (!dynamic.empty()) return bind_once(statements, options, dynamic, diagnostics, survey);
  diagnostics = std::move(first);
  return graph;
}

}  // namespace eplc::frontend
