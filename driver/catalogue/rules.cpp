#include "driver/catalogue/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "driver/exit.h"

namespace eplc::driver {
namespace {

using frontend::Declaration;
using frontend::Mention;
using frontend::NameKind;

/// `out1`, `out2` and so on belong to nobody: they shift as statements come and go.
bool is_unnamed(const Declaration& declared) {
  return declared.kind == NameKind::output && declared.name.size() > 3 && declared.name.starts_with("out") &&
         declared.name.find_first_not_of("0123456789", 3) == std::string::npos;
}

/// Null if it is the user's own, or nobody's.
const std::string* other_owner(const Catalogue& catalogue, const std::string& name) {
  const Published* declarer = catalogue.declarer_of(name);
  return declarer != nullptr && declarer->owner != catalogue.user() ? &declarer->owner : nullptr;
}

void check_read(const Catalogue& catalogue, const Mention& read, ir::Diagnostics& diagnostics) {
  if (catalogue.may_read(catalogue.user(), read.name)) return;
  const std::string& owner = *other_owner(catalogue, read.name);
  diagnostics.error(read.where,
                    fmt::format("'{}' belongs to {}, and is not shared with {}", read.name, owner, catalogue.user()),
                    fmt::format("{} can share it with `eplc share`", owner));
}

void check_statement(const Catalogue& catalogue, const frontend::StatementSurvey& statement,
                     ir::Diagnostics& diagnostics) {
  for (const Declaration& declared : statement.declares) {
    if (!declared.is_implied && !is_unnamed(declared))
      report_taken_name(catalogue, {declared.name, statement.where}, diagnostics);
  }
  for (const Mention& read : statement.reads) {
    if (std::ranges::count(statement.changes, read.name, &Mention::name) == 0) check_read(catalogue, read, diagnostics);
  }
  for (const Mention& change : statement.changes) {
    if (const std::string* owner = other_owner(catalogue, change.name)) {
      diagnostics.error(change.where, fmt::format("'{}' belongs to {}, who alone may change it", change.name, *owner),
                        "derive one of your own from it");
    }
  }
}

Published publication_of(const Catalogue& catalogue, const frontend::StatementSurvey& statement,
                         const ir::Sources& sources) {
  Published published{.owner = catalogue.user(),
                      .file = std::filesystem::absolute(sources.path(statement.where.file)).lexically_normal(),
                      .line = sources.position(statement.where).line,
                      .text = std::string(sources.text(statement.where)),
                      .is_header = statement.is_header};
  for (const Declaration& declared : statement.declares) {
    published.has_output |= declared.kind == NameKind::output;
    const bool is_known = declared.is_implied && catalogue.declarer_of(declared.name) != nullptr;
    if (!is_unnamed(declared) && !is_known) published.declares.push_back(declared);
  }
  for (const Mention& read : statement.reads) published.reads.insert(read.name);
  for (const Mention& change : statement.changes) {
    published.reads.insert(change.name);
    published.changes.insert(change.name);
  }
  return published;
}

/// Whether what was written for the earlier one can do with the later.
bool stands_in_for(const Declaration& later, const Declaration& earlier) {
  return later.name == earlier.name && (later.kind == NameKind::output) == (earlier.kind == NameKind::output) &&
         std::ranges::all_of(earlier.fields,
                             [&](const auto& field) { return std::ranges::count(later.fields, field) > 0; });
}

/// The user's own names that go, or lose a field.
std::set<std::string> names_lost(const Catalogue& catalogue, const Amendment& amendment) {
  std::set<std::string> lost;
  for (const std::int64_t id : amendment.removed) {
    const Published& removed = catalogue.statements().at(id);
    for (const Declaration& earlier : removed.declares) {
      const auto replaces = [&](const frontend::StatementSurvey* added) {
        return std::ranges::any_of(added->declares,
                                   [&](const Declaration& later) { return stands_in_for(later, earlier); });
      };
      if (removed.owner == catalogue.user() && catalogue.declarer_of(earlier.name) == &removed &&
          std::ranges::none_of(amendment.added, replaces))
        lost.insert(earlier.name);
    }
  }
  return lost;
}

std::string list_statements(const Catalogue& catalogue, const StatementIds& ids) {
  std::string lines;
  for (const std::int64_t id : ids) {
    const Published& statement = catalogue.statements().at(id);
    lines += fmt::format("\n  {} of {}{}", statement.cite(), statement.owner,
                         statement.declares.empty() ? "" : ": " + statement.declares.front().name);
  }
  return lines;
}

}  // namespace

void report_taken_name(const Catalogue& catalogue, const Mention& name, ir::Diagnostics& diagnostics) {
  if (const std::string* owner = other_owner(catalogue, name.name)) {
    diagnostics.error(name.where, fmt::format("'{}' belongs to {}, who alone may define it", name.name, *owner),
                      "if it is shared, use it without declaring it; else choose another name");
  }
}

void check_access(const Catalogue& catalogue, const Surveys& statements, const ir::Sources& sources) {
  ir::Diagnostics diagnostics;
  for (const frontend::StatementSurvey* statement : statements) check_statement(catalogue, *statement, diagnostics);
  report(diagnostics, sources);
}

StatementIds derivers_of(const Catalogue& catalogue, std::set<std::string> names, const StatementIds& but) {
  StatementIds derivers;
  const auto is_lost = [&](const std::string& name) { return names.contains(name); };
  for (std::size_t known = 0; std::exchange(known, names.size()) != names.size();) {
    for (const auto& [id, statement] : catalogue.statements()) {
      if (but.contains(id) || std::ranges::none_of(statement.reads, is_lost)) continue;
      derivers.insert(id);
      for (const Declaration& declared : statement.declares) {
        if (declared.kind != NameKind::output) names.insert(declared.name);
      }
    }
  }
  return derivers;
}

std::string tell_of_derivers(const Catalogue& catalogue, const StatementIds& derivers, const std::string& what,
                             bool force) {
  if (derivers.empty()) return "";
  if (!force) {
    throw Failure(Exit::fault, fmt::format("these statements would lose {}; --force removes them too{}", what,
                                           list_statements(catalogue, derivers)));
  }
  return fmt::format("eplc: warning: these statements lose {}, and go too{}\n", what,
                     list_statements(catalogue, derivers));
}

std::string amend(Catalogue& catalogue, const Amendment& amendment, const ir::Sources& sources, bool force,
                  const StatementIds& staying) {
  check_access(catalogue, amendment.added, sources);
  StatementIds going = amendment.removed;
  std::erase_if(going, [&](std::int64_t id) { return catalogue.statements().at(id).owner != catalogue.user(); });
  StatementIds settled = staying;
  settled.insert(going.begin(), going.end());
  const std::set<std::string> lost = names_lost(catalogue, amendment);
  const StatementIds derivers = derivers_of(catalogue, lost, settled);
  going.insert(derivers.begin(), derivers.end());
  StatementIds foreign = amendment.removed;
  std::erase_if(foreign, [&](std::int64_t id) { return going.contains(id); });
  if (!foreign.empty())
    throw Failure(Exit::fault, "only their owners may remove these statements" + list_statements(catalogue, foreign));
  std::string warning = tell_of_derivers(catalogue, derivers, fmt::format("'{}'", fmt::join(lost, "', '")), force);
  for (const std::int64_t id : going) catalogue.remove(id);
  for (const frontend::StatementSurvey* added : amendment.added)
    catalogue.add(publication_of(catalogue, *added, sources));
  return warning;
}

}  // namespace eplc::driver
