#include "driver/change/editing.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "driver/change/grafting.h"
#include "driver/exit.h"
#include "frontend/op/op_header.h"
#include "frontend/syntax/parser.h"
#include "placement/lock/keeping.h"

namespace eplc::driver {
namespace {

using Statement = frontend::StatementSurvey;

bool lies_in(ir::Span inner, ir::Span outer) {
  return inner.file == outer.file && outer.begin <= inner.begin && inner.begin < outer.end;
}

const ir::Graph& as_written(const Program& program) { return program.written ? *program.written : program.graph; }

std::set<std::string> outputs_in(const Program& program, ir::Span text) {
  const ir::Graph& graph = as_written(program);
  std::set<std::string> outputs;
  for (const ir::Node& node : graph.nodes) {
    const auto* sink = std::get_if<ir::Sink>(&node.op);
    if (sink != nullptr && lies_in(graph.statements[node.statement].where, text)) outputs.insert(sink->name);
  }
  return outputs;
}

void blank(std::string& text, ir::Span statement) {
  const std::size_t next = text.find_first_not_of(" \t\r\n", statement.end);
  const std::size_t end = next != std::string::npos && text[next] == ';' ? next + 1 : statement.end;
  std::replace_if(&text[statement.begin], &text[end], [](char c) { return c != '\n' && c != '\r'; }, ' ');
}

bool has_file(const Program& program, const std::string& text) {
  for (std::uint32_t file = 0; file < program.sources.paths().size(); ++file) {
    if (program.sources.text(static_cast<ir::FileId>(file)) == text) return true;
  }
  return false;
}

/// Its statements, by a hash that layout and comments do not change.
std::map<std::uint64_t, ir::Span> by_tokens(const Program& program) {
  std::set<ir::FileId> files;
  for (const Statement& statement : program.survey.statements) files.insert(statement.where.file);
  std::map<std::uint64_t, ir::Span> statements;
  ir::Diagnostics none;
  for (const ir::FileId file : files) {
    for (const auto& statement : frontend::parse_file(program.sources, file, none))
      statements[statement.hash] = statement.where;
  }
  return statements;
}

class Adder {
 public:
  Adder(Record& record, const Program& running) : record_(record), running_(running), known_(by_tokens(running)) {}

  void add_code(const std::string& path, std::vector<std::string>& list) {
    const std::string& text = sources_.text(read_source(path, sources_));
    if (has_file(running_, text)) return;
    list.push_back(graft(path, record_));
    has_changed = true;
  }

  void add_statements(const std::string& path) {
    const ir::FileId file = read_source(path, sources_);
    std::string text = sources_.text(file);
    ir::Diagnostics diagnostics;
    const auto statements = frontend::parse_file(sources_, file, diagnostics);
    if (diagnostics.has_errors()) report(diagnostics, sources_);
    bool has_new = false;
    for (const frontend::ast::Statement& statement : statements) {
      const auto same = known_.find(statement.hash);
      has_new |= same == known_.end();
      if (same == known_.end()) continue;
      blank(text, statement.where);
      for (const std::string& output : outputs_in(running_, same->second))
        has_changed |= record_.rewiring.muted.erase(output) > 0;
    }
    if (!has_new) return;
    record_.query.files.push_back(path);
    record_.query.texts[path] = std::move(text);
    has_changed = true;
  }

  bool has_changed = false;

 private:
  Record& record_;
  const Program& running_;
  const std::map<std::uint64_t, ir::Span> known_;
  ir::Sources sources_;
};

/// A schema stays, since its node goes on reading the stream.
std::set<std::string> names_of(const Statement& statement, const Program& program,
                               const std::vector<std::string>& names) {
  std::set<std::string> found = outputs_in(program, statement.where);
  for (const frontend::Declaration& declared : statement.declares) {
    if (declared.kind == frontend::NameKind::primitive && !declared.is_implied) return {};
    if (!declared.is_implied) found.insert(declared.name);
  }
  found.insert({program.sources.cite(statement.where),
                std::filesystem::path(program.sources.path(statement.where.file)).filename()});
  for (const ir::StatementId id : as_written(program).statements.ids()) {
    if (lies_in(as_written(program).statements[id].where, statement.where)) found.insert(names[ir::index(id)]);
  }
  return found;
}

}  // namespace

bool add_queries(Record& record, const Program& running, const QueryOptions& added) {
  Adder adder(record, running);
  for (const std::string& path : added.host_headers) adder.add_code(path, record.query.host_headers);
  for (const std::string& path : added.files)
    frontend::is_op_path(path) ? adder.add_code(path, record.query.files) : adder.add_statements(path);
  record.query.defines.insert(record.query.defines.end(), added.defines.begin(), added.defines.end());
  return adder.has_changed;
}

std::set<std::string> removable_names(const Program& program) {
  const std::vector<std::string> statement_names = placement::statement_names(as_written(program), program.sources);
  std::set<std::string> all;
  for (const Statement& statement : program.survey.statements) all.merge(names_of(statement, program, statement_names));
  return all;
}

Removal find_removal(const Program& running, const std::string& name, bool with_readers) {
  const std::vector<std::string> statement_names = placement::statement_names(as_written(running), running.sources);
  Removal removal;
  std::set<std::string> declared;
  for (const Statement& statement : running.survey.statements) {
    const auto use =
        std::ranges::find_if(statement.reads, [&](const auto& read) { return declared.contains(read.name); });
    const bool is_named = names_of(statement, running, statement_names).contains(name);
    if (!is_named && use == statement.reads.end()) continue;
    if (!is_named && !with_readers) {
      ir::Diagnostics diagnostics;
      diagnostics.error(use->where, fmt::format("this statement needs '{}'", use->name),
                        "remove it first, or pass --force");
      report(diagnostics, running.sources);
    }
    for (const frontend::Declaration& one : statement.declares) {
      if (!one.is_implied) declared.insert(one.name);
    }
    removal.statements.push_back(statement.where);
    removal.outputs.merge(outputs_in(running, statement.where));
  }
  if (!removal.statements.empty()) return removal;
  const std::set<std::string> all = removable_names(running);
  const std::string hint = ir::did_you_mean(name, {all.begin(), all.end()});
  throw Failure(Exit::fault, fmt::format("no statement '{}' runs{}{}", name, hint.empty() ? "" : "; ", hint));
}

void remove_statements(Record& record, const Program& running, const Removal& removal) {
  for (const ir::Span statement : removal.statements) {
    const ir::Sources& sources = running.sources;
    blank(record.query.texts.try_emplace(sources.path(statement.file), sources.text(statement.file)).first->second,
          statement);
  }
  for (const std::string& output : removal.outputs) {
    record.rewiring.muted.erase(output);
    record.rewiring.writes.erase(output);
  }
}

}  // namespace eplc::driver
