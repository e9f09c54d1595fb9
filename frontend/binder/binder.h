#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/binder/builder.h"
#include "frontend/binder/catalog.h"
#include "frontend/frontend.h"

namespace eplc::frontend {

/// For each declared type, the undeclared fields that some statement reads as `name?`.
using DynamicFields = std::map<std::string, std::set<std::string>>;

/// What lives while a program is bound.
struct Binder : Builder {
  Binder(const Options& given, DynamicFields& dynamic, ir::Diagnostics& reported)
      : options(given), dynamic_fields(dynamic), diagnostics(reported) {}

  const Options& options;
  DynamicFields& dynamic_fields;
  ir::Diagnostics& diagnostics;
  Catalog catalog;

  /// The statement at hand.
  struct Current {
    const ast::Statement* syntax = nullptr;
    std::optional<ast::Name> name;
    ContextInfo within;
    /// The columns that exist only inside the lambdas that are being bound.
    ir::Schema lambda_columns;
    std::size_t depth = 0;
    std::size_t exprs_bound = 0;
    bool is_virtual = false;
  } current;

  /// Every name that `use` has found.
  std::vector<std::pair<ir::StatementId, Mention>> mentions;
  /// The streams with `@Keep`.
  struct Kept {
    std::string stream;
    ir::Keeping keeping;
    ir::Span where;
  };
  std::vector<Kept> kept;

  /// Looks a name up, and makes the statement's fingerprint depend on what it finds.
  template <class Info>
  Info* use(Names<Info>& names, const std::string& name) {
    auto* entry = names.find(name);
    if (!entry) return nullptr;
    depend_on(std::to_string(entry->fingerprint));
    mentions.emplace_back(statement(), Mention{name, here});
    return &entry->info;
  }
  /// Another's statement is there for what derives from it. Its results go nowhere.
  bool is_borrowed() const { return std::ranges::count(options.borrowed, current.syntax->where.file) > 0; }
  void depend_on(std::string_view text);
  std::uint64_t fingerprint() const { return graph.statements[statement()].fingerprint; }

  /// Refuses a name that is not declared: "unknown `what` 'name'", with the nearest of `known`.
  [[noreturn]] void unknown(std::string_view what, const ast::Name& name, const std::vector<std::string>& known,
                            std::string_view otherwise = {}) const;

  /// Runs `work` on each item, and reports each refusal before it gives up on the statement.
  template <class Items, class Work>
  void for_each_reporting(const Items& items, const Work& work) {
    constexpr std::size_t kMostReported = 10;
    std::size_t failures = 0;
    for (const auto& item : items) {
      if (failures < kMostReported && !attempt(diagnostics, [&] { work(item); })) ++failures;
    }
    if (failures > 0) throw Refusal{};
  }
};

/// Something that a name can stand for: the row of a stream, a tag, a parameter.
struct Row {
  std::string alias;
  Value value;
  /// The stream that it is a row of. Its fields then need no prefix, and the stream's name will do as one.
  std::optional<std::string> stream;
};

/// The names that an expression can see, before variables and constants.
struct Scope {
  using Claim = std::function<std::optional<Value>(const ast::Expr&, const Scope&)>;

  std::vector<Row> rows;
  const Scope* outer = nullptr;
  /// Sees each expression first, and binds those that only this clause understands: aggregates, `prev`.
  Claim claim;

  /// More names, which hide those of this scope.
  Scope with(std::vector<Row> more) const { return {std::move(more), this, claim}; }
  Scope claimed_by(Claim other) const { return {{}, this, std::move(other)}; }
};

/// The names that a statement declares, or would if they are new.
std::vector<ast::Name> names_declared(const ast::Statement& statement);

/// The graph of a program, which is incomplete if errors were reported.
ir::Graph bind_program(const std::vector<ast::Statement>& statements, const Options& options,
                       ir::Diagnostics& diagnostics, Survey* survey);

}  // namespace eplc::frontend
