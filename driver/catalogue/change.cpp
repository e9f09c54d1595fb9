#include "driver/catalogue/change.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "driver/catalogue/identity.h"
#include "driver/catalogue/rules.h"

namespace eplc::driver {
namespace {

using frontend::StatementSurvey;

/// The statements of a program that the catalogue has, by their ids there, and the others.
struct Matching {
  std::map<std::int64_t, const StatementSurvey*> known;
  Surveys unknown;
};

/// Where several users have the same text, the acting user's is matched last, and so is the one that goes.
Matching match_statements(const Catalogue& catalogue, const Program& program) {
  std::multimap<std::string_view, std::int64_t> by_text;
  for (const bool own : {false, true}) {
    for (const auto& [id, statement] : catalogue.statements()) {
      if ((statement.owner == catalogue.user()) == own) by_text.emplace(statement.text, id);
    }
  }
  Matching matching;
  for (const StatementSurvey& statement : program.survey.statements) {
    const std::string_view text = program.sources.text(statement.where);
    if (const auto found = by_text.lower_bound(text); found != by_text.end() && found->first == text) {
      matching.known[by_text.extract(found).mapped()] = &statement;
    } else {
      matching.unknown.push_back(&statement);
    }
  }
  return matching;
}

/// Another `-D` or host header may change what a statement means, though its text is the same.
void check_meanings(const Catalogue& catalogue, const Matching& before, const Matching& after,
                    const ir::Sources& sources) {
  std::set<std::string> redefined;
  for (const StatementSurvey* added : after.unknown) {
    for (const frontend::Declaration& declared : added->declares) redefined.insert(declared.name);
  }
  const StatementIds affected = derivers_of(catalogue, redefined);
  ir::Diagnostics diagnostics;
  for (const auto& [id, now] : after.known) {
    const std::string& owner = catalogue.statements().at(id).owner;
    const auto earlier = before.known.find(id);
    if (owner == catalogue.user() || earlier == before.known.end()) continue;
    if (affected.contains(id)) {
      diagnostics.warning(now->where, "this statement of " + owner + " derives from what is being redefined");
    } else if (earlier->second->fingerprint != now->fingerprint) {
      diagnostics.error(now->where, "the change would alter this statement of " + owner,
                        "keep its -D values as they are");
    }
  }
  report(diagnostics, sources);
}

/// Statements that run without a record become the user's, so they must not be another's.
void check_unrecorded(const Catalogue& catalogue, const Matching& before, const Matching& after,
                      const ProgramChange& change) {
  if (catalogue.is_users_alone()) return;
  std::set<std::string_view> running;
  for (const StatementSurvey* statement : before.unknown) running.insert(change.before.sources.text(statement->where));
  ir::Diagnostics diagnostics;
  for (const StatementSurvey* statement : after.unknown) {
    if (running.contains(change.after.sources.text(statement->where))) {
      diagnostics.error(statement->where, "this statement is running, and the catalogue does not say whose it is",
                        "its owner has to publish it; or remove it");
    }
  }
  report(diagnostics, change.after.sources);
}

/// It has been told of already if it `is_checked`.
void make_change(Catalogue& catalogue, const ProgramChange& change, bool is_checked) {
  const Matching before = match_statements(catalogue, change.before);
  const Matching after = match_statements(catalogue, change.after);
  if (!is_checked) {
    check_unrecorded(catalogue, before, after, change);
    check_meanings(catalogue, before, after, change.after.sources);
  }
  Amendment amendment{after.unknown};
  StatementIds staying;
  for (const auto& [id, statement] : after.known) staying.insert(id);
  for (const auto& [id, statement] : before.known) {
    if (!staying.contains(id)) amendment.removed.insert(id);
  }
  // What was only published gives way to its owner's new definition.
  for (const StatementSurvey* added : after.unknown) {
    for (const frontend::Declaration& declared : added->declares) {
      const Published* earlier = catalogue.declarer_of(declared.name);
      if (earlier != nullptr && earlier->owner == catalogue.user() && !staying.contains(earlier->id) &&
          !declared.is_implied)
        amendment.removed.insert(earlier->id);
    }
  }
  const std::string warning = amend(catalogue, amendment, change.after.sources, change.force, staying);
  if (!is_checked) fmt::print(stderr, "{}", warning);
}

}  // namespace

void check_change(const CatalogueOptions& options, const ProgramChange& change) {
  if (options.file.empty()) return;
  if (!std::filesystem::exists(options.file)) {
    if (!options.keys.empty()) prove_identity(options.keys, user_named(options.user));
    return;
  }
  Catalogue trial(options, Catalogue::Access::write);
  make_change(trial, change, false);
}

void record_change(const CatalogueOptions& options, const ProgramChange& change) {
  if (options.file.empty()) return;
  Catalogue catalogue(options, Catalogue::Access::create);
  make_change(catalogue, change, true);
  catalogue.commit();
}

}  // namespace eplc::driver
