#include "frontend/frontend.h"

#include <algorithm>
#include <iterator>

#include "frontend/binder/binder.h"
#include "frontend/input_limits.h"
#include "frontend/op/op_file.h"
#include "frontend/syntax/parser.h"

namespace eplc::frontend {
namespace {

std::vector<ast::Statement> parse_files(const ir::Sources& sources, const std::vector<ir::FileId>& files,
                                        ir::Diagnostics& diagnostics) {
  std::vector<ast::Statement> statements;
  for (const ir::FileId file : files)
    std::ranges::move(parse_file(sources, file, diagnostics), std::back_inserter(statements));
  if (statements.size() <= limit::kStatements) return statements;
  diagnostics.error(statements[limit::kStatements].where,
                    fmt::format("the queries may have at most {} statements", limit::kStatements),
                    "keep what differs between them in a table, or in the keys of a context");
  return {};
}

/// Syntax errors are found first, but are best read in the order of the text. One in a declared expression is found
/// at each use, and reported once.
void report_in_order(const ir::Diagnostics& found, ir::Diagnostics& diagnostics) {
  std::vector<ir::Diagnostic> all = found.all();
  const auto place = [](const ir::Diagnostic& d) { return std::pair(d.where.file, d.where.begin); };
  std::ranges::stable_sort(all, {}, place);
  const auto repeats = [&](const ir::Diagnostic& x, const ir::Diagnostic& y) {
    return place(x) == place(y) && x.message == y.message;
  };
  all.erase(std::unique(all.begin(), all.end(), repeats), all.end());
  for (const auto& [severity, where, message, hint] : all) {
    severity == ir::Severity::error ? diagnostics.error(where, message, hint)
                                    : diagnostics.warning(where, message, hint);
  }
}

}  // namespace

void check_syntax(const ir::Sources& sources, const std::vector<ir::FileId>& files, ir::Diagnostics& diagnostics) {
  for (const ir::FileId file : files) {
    is_op_path(sources.path(file)) ? void(parse_op_file(sources, file, diagnostics))
                                   : void(parse_file(sources, file, diagnostics));
  }
}

std::optional<ir::Graph> build_graph(const ir::Sources& sources, const std::vector<ir::FileId>& files,
                                     const Options& options, ir::Diagnostics& diagnostics, Survey* survey) {
  ir::Diagnostics found;
  ir::Graph graph = bind_program(parse_files(sources, files, found), options, found, survey);
  report_in_order(found, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  return graph;
}

}  // namespace eplc::frontend
