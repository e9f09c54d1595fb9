// `eplc publish`, `withdraw`, `share` and `unshare`.
#include "driver/cli/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "driver/catalogue/borrow.h"
#include "driver/catalogue/rules.h"
#include "driver/cli/shared_options.h"
#include "driver/exit.h"

namespace eplc::driver {
namespace {

struct PublishOptions {
  QueryOptions query;
  bool force = false;
};

struct NamesOptions {
  CatalogueOptions catalogue;
  std::vector<std::string> names;
  std::vector<std::string> readers;
  bool force = false;
};

/// What the user has published from these files before, or word for word from others.
StatementIds earlier_versions(const Catalogue& catalogue, const PublishOptions& options, const Program& program) {
  std::set<std::string> files;
  for (const std::string& file : options.query.files) files.insert(std::filesystem::absolute(file).lexically_normal());
  std::set<std::string_view> texts;
  for (const frontend::StatementSurvey* statement : own_statements(program))
    texts.insert(program.sources.text(statement->where));
  StatementIds earlier;
  for (const auto& [id, statement] : catalogue.statements()) {
    if (statement.owner == catalogue.user() && (files.contains(statement.file) || texts.contains(statement.text)))
      earlier.insert(id);
  }
  return earlier;
}

/// A name of the user's own that came from another file is replaced only if they insist.
void settle_clashes(const Catalogue& catalogue, const Program& program, bool force, Amendment& amendment) {
  ir::Diagnostics diagnostics;
  for (const frontend::StatementSurvey* statement : amendment.added) {
    for (const frontend::Declaration& declared : statement->declares) {
      const Published* earlier = catalogue.declarer_of(declared.name);
      const bool is_borrowed = std::ranges::count(statement->reads, declared.name, &frontend::Mention::name) > 0;
      if (earlier == nullptr || is_borrowed || !amendment.removed.insert(earlier->id).second || force) continue;
      diagnostics.error(statement->where,
                        fmt::format("'{}' is published already, from {}", declared.name, earlier->cite()),
                        "choose another name, or replace it with --force");
    }
  }
  report(diagnostics, program.sources);
}

void publish(PublishOptions& options) {
  const CatalogueOptions where = options.query.catalogue;
  if (!std::filesystem::exists(where.file)) options.query.catalogue.file.clear();
  options.query.optimize = false;
  const Program program = load_program(options.query);
  Catalogue catalogue(where, Catalogue::Access::create);
  Amendment amendment{own_statements(program), earlier_versions(catalogue, options, program)};
  settle_clashes(catalogue, program, options.force, amendment);
  fmt::print(stderr, "{}", amend(catalogue, amendment, program.sources, options.force));
  catalogue.commit();
  fmt::print(stderr, "{}: {} statements of {} published\n", where.file, amendment.added.size(), catalogue.user());
}

const Published& require_own(const Catalogue& catalogue, const std::string& name) {
  const Published* declarer = catalogue.declarer_of(name);
  if (declarer == nullptr) {
    const std::string hint = ir::did_you_mean(name, catalogue.names());
    throw Failure(Exit::fault, fmt::format("the catalogue has no '{}'{}{}", name, hint.empty() ? "" : "; ", hint));
  }
  if (declarer->owner != catalogue.user())
    throw Failure(Exit::fault, fmt::format("'{}' belongs to {}, not to {}", name, declarer->owner, catalogue.user()));
  return *declarer;
}

/// By a name, with all that feeds it; or by a file, or a file and a line.
StatementIds statements_named(const Catalogue& catalogue, const std::string& name) {
  StatementIds ids;
  for (const auto& [id, statement] : catalogue.statements()) {
    const bool is_named = statement.changes.contains(name) || statement.cite() == name ||
                          statement.file == std::filesystem::absolute(name).lexically_normal() ||
                          statement.file.ends_with("/" + name) ||
                          std::ranges::count(statement.declares, name, &frontend::Declaration::name) > 0;
    if (is_named && statement.owner == catalogue.user()) ids.insert(id);
  }
  if (ids.empty()) require_own(catalogue, name);
  return ids;
}

void withdraw(const NamesOptions& options) {
  Catalogue catalogue(options.catalogue, Catalogue::Access::write);
  Amendment amendment;
  for (const std::string& name : options.names) amendment.removed.merge(statements_named(catalogue, name));
  fmt::print(stderr, "{}", amend(catalogue, amendment, {}, options.force));
  catalogue.commit();
}

void share(const NamesOptions& options) {
  Catalogue catalogue(options.catalogue, Catalogue::Access::write);
  for (const std::string& name : options.names) {
    require_own(catalogue, name);
    std::set<std::string> readers = catalogue.readers_of(name);
    for (const std::string& reader : options.readers) readers.insert(user_named(reader));
    if (options.readers.empty()) readers.insert(kEveryone);
    catalogue.set_readers(name, readers);
  }
  catalogue.commit();
}

std::set<std::string> readers_left(const Catalogue& catalogue, const std::string& name, const NamesOptions& options) {
  if (options.readers.empty()) return {};
  std::set<std::string> readers = catalogue.readers_of(name);
  if (readers.contains(kEveryone)) {
    throw Failure(
        Exit::fault,
        fmt::format("'{}' is shared with everyone; unshare it, and share it with those who may read it", name));
  }
  for (const std::string& reader : options.readers) {
    if (readers.erase(user_named(reader)) == 0)
      throw Failure(Exit::fault, fmt::format("'{}' is not shared with {}", name, reader));
  }
  return readers;
}

void unshare(const NamesOptions& options) {
  Catalogue catalogue(options.catalogue, Catalogue::Access::write);
  for (const std::string& name : options.names) {
    require_own(catalogue, name);
    catalogue.set_readers(name, readers_left(catalogue, name, options));
    StatementIds cut_off;
    std::set<std::string> lost;
    for (const auto& [id, statement] : catalogue.statements()) {
      if (!statement.reads.contains(name) || catalogue.may_read(statement.owner, name)) continue;
      cut_off.insert(id);
      for (const frontend::Declaration& declared : statement.declares) lost.insert(declared.name);
    }
    cut_off.merge(derivers_of(catalogue, lost));
    fmt::print(stderr, "{}", tell_of_derivers(catalogue, cut_off, "'" + name + "'", options.force));
    for (const std::int64_t id : cut_off) catalogue.remove(id);
  }
  catalogue.commit();
}

Option& add_catalogue_file(Command& command, CatalogueOptions& options) {
  Option& file = command.text("--catalogue", "FILE", "The catalogue of shared streams", options.file);
  command.text("--as", "NAME", "Who you are to the catalogue (default: admin)", options.user).needs("--catalogue");
  command.text("--keys", "FOLDER", "The folder with your certificate", options.keys).needs("--catalogue");
  return file;
}

void add_force(Command& command, bool& force) {
  command.flag("--force", "Also remove the statements that derive from what goes", force);
}

NamesOptions& add_names(Command& command, void (*action)(const NamesOptions&), const std::string& help) {
  auto& options = command.runs<NamesOptions>(action);
  command.texts("names", "NAME", help, options.names).required();
  add_catalogue_file(command, options.catalogue).required();
  return options;
}

}  // namespace

void add_catalogue(Command& command, CatalogueOptions& options) { add_catalogue_file(command, options); }

Command publish_command() {
  Command command{"publish",
                  "Record queries and their streams in a catalogue, as yours",
                  {"eplc publish sensors.epl --catalogue plant.db --as ada"}};
  auto& options = command.runs<PublishOptions>(publish);
  add_queries(command, options.query).required();
  add_catalogue_file(command, options.query.catalogue).required();
  add_force(command, options.force);
  return command;
}

Command withdraw_command() {
  Command command{
      "withdraw",
      "Remove streams or queries of yours from a catalogue",
      {"eplc withdraw Warm --catalogue plant.db --as ada", "eplc withdraw sensors.epl --catalogue plant.db --force"}};
  add_force(command, add_names(command, withdraw, "Streams, outputs, files, or FILE:LINE").force);
  return command;
}

Command share_command() {
  Command command{
      "share",
      "Let others derive from a stream of yours",
      {"eplc share Warm --catalogue plant.db --as ada", "eplc share Warm --with bo --catalogue plant.db --as ada"}};
  NamesOptions& options = add_names(command, share, "Streams, windows, tables or variables");
  command.texts("--with", "USER", "Only with this user (default: everyone)", options.readers);
  return command;
}

Command unshare_command() {
  Command command{"unshare", "Stop sharing a stream", {"eplc unshare Warm --catalogue plant.db --as ada"}};
  NamesOptions& options = add_names(command, unshare, "Streams, windows, tables or variables");
  command.texts("--with", "USER", "Only with this user (default: everyone)", options.readers);
  add_force(command, options.force);
  return command;
}

}  // namespace eplc::driver
