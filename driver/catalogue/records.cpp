#include "driver/catalogue/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "driver/catalogue/identity.h"
#include "driver/exit.h"
#include "runtime/host/control/protocol.h"

namespace eplc::driver {
namespace {

using Query = host::Database::Statement;

const host::DatabaseFormat kCatalogueFormat{
    "a catalogue",
    0x45504C43,
    1,
    {("CREATE TABLE statements(id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT, file TEXT, line INTEGER, text TEXT, "
      "is_header INTEGER, has_output INTEGER)"),
     "CREATE TABLE names(statement INTEGER, name TEXT, kind TEXT, is_implied INTEGER)",
     "CREATE TABLE fields(statement INTEGER, name TEXT, kind TEXT, field TEXT)",
     "CREATE TABLE uses(statement INTEGER, name TEXT, changes INTEGER)",
     "CREATE TABLE shares(name TEXT, owner TEXT, reader TEXT)", "CREATE TABLE authority(certificate TEXT)"}};

constexpr std::array kKindNames{"primitive", "virtual", "generated",  "window", "table",
                                "variable",  "context", "expression", "output"};
static_assert(kKindNames.size() == static_cast<std::size_t>(frontend::NameKind::output) + 1);

[[noreturn]] void refuse_damaged(const std::string& path) {
  throw Failure(Exit::fault, fmt::format("the catalogue '{}' is damaged", path));
}

}  // namespace

std::string Published::cite() const { return fmt::format("{}:{}", file.substr(file.rfind('/') + 1), line); }

std::string user_named(std::string_view name) {
  return std::string(name.substr(host::is_operator(name) ? host::kOperatorPrefix.size() : 0));
}

const char* name_of(frontend::NameKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

Catalogue::Catalogue(const CatalogueOptions& options, Access access)
    : database_(options.file, access), user_(user_named(options.user)) {
  database_.run("PRAGMA busy_timeout = 10000");
  database_.require(kCatalogueFormat);
  database_.run(access == Access::read ? "BEGIN" : "BEGIN IMMEDIATE");
  load();
  check_identity(options, access);
  if (access == Access::read) database_.run("COMMIT");
}

/// The first user who brings a certificate, while nobody else owns anything, binds the catalogue to its authority.
void Catalogue::check_identity(const CatalogueOptions& options, Access access) {
  if (user_.empty() || user_ == kEveryone) throw Failure(Exit::usage, "--as needs the name of a user");
  const std::string shown = options.keys.empty() ? "" : prove_identity(options.keys, user_);
  if (Query bound(database_, "SELECT certificate FROM authority"); bound.next()) {
    if (bound.text(0) == shown) return;
    throw Failure(Exit::fault, shown.empty()
                                   ? fmt::format("'{}' takes only users with a certificate; give --keys FOLDER", path())
                                   : fmt::format("'{}' trusts another authority than {}/ca.pem", path(), options.keys));
  }
  if (access != Access::read && !shown.empty() && is_users_alone())
    database_.run("INSERT INTO authority VALUES (?)", {shown});
}

bool Catalogue::is_users_alone() const {
  return std::ranges::all_of(statements_, [&](const auto& one) { return one.second.owner == user_; });
}

void Catalogue::load() {
  const auto statement = [&](const Query& row) -> Published& {
    const auto found = statements_.find(row.integer(0));
    if (found == statements_.end()) refuse_damaged(path());
    return found->second;
  };
  const auto text = [](const Query& row, int column) { return std::string(row.text(column)); };
  for (Query row(database_, "SELECT id, owner, file, line, text, is_header, has_output FROM statements"); row.next();) {
    statements_[row.integer(0)] = {
        row.integer(0), text(row, 1),        text(row, 2), static_cast<std::uint32_t>(row.integer(3)),
        text(row, 4),   row.integer(5) != 0, {},           row.integer(6) != 0};
  }
  for (Query row(database_, "SELECT statement, name, kind, is_implied FROM names ORDER BY rowid"); row.next();) {
    const auto* kind = std::ranges::find(kKindNames, row.text(2));
    if (kind == kKindNames.end()) refuse_damaged(path());
    statement(row).declares.push_back(
        {text(row, 1), static_cast<frontend::NameKind>(kind - kKindNames.begin()), {}, row.integer(3) != 0});
  }
  for (Query row(database_, "SELECT statement, name, kind, field FROM fields ORDER BY rowid"); row.next();) {
    for (frontend::Declaration& declared : statement(row).declares) {
      if (declared.name == row.text(1) && name_of(declared.kind) == row.text(2))
        declared.fields.push_back(text(row, 3));
    }
  }
  for (Query row(database_, "SELECT statement, name, changes FROM uses"); row.next();) {
    statement(row).reads.insert(text(row, 1));
    if (row.integer(2) != 0) statement(row).changes.insert(text(row, 1));
  }
  for (Query row(database_, "SELECT name, owner, reader FROM shares"); row.next();)
    readers_[{text(row, 0), text(row, 1)}].insert(text(row, 2));
  for (const auto& [id, one] : statements_) index(one);
}

void Catalogue::index(const Published& statement) {
  for (const frontend::Declaration& declared : statement.declares) declarers_.emplace(declared.name, statement.id);
}

/// An owner may give an output the name of a stream. The stream is published first, and so is the one that is found.
const Published* Catalogue::declarer_of(const std::string& name) const {
  const auto found = declarers_.lower_bound(name);
  return found != declarers_.end() && found->first == name ? &statements_.at(found->second) : nullptr;
}

std::vector<std::string> Catalogue::names() const {
  std::vector<std::string> all;
  for (const auto& [name, id] : declarers_) all.push_back(name);
  return all;
}

std::set<std::string> Catalogue::readers_of(const std::string& name) const {
  const Published* declarer = declarer_of(name);
  const auto found = declarer != nullptr ? readers_.find({name, declarer->owner}) : readers_.end();
  return found != readers_.end() ? found->second : std::set<std::string>();
}

bool Catalogue::may_read(const std::string& reader, const std::string& name) const {
  const Published* declarer = declarer_of(name);
  const std::set<std::string> readers = readers_of(name);
  return declarer == nullptr || declarer->owner == reader || readers.contains(reader) || readers.contains(kEveryone);
}

void Catalogue::add(Published statement) {
  database_.run("INSERT INTO statements VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                {statement.owner, statement.file, std::int64_t{statement.line}, statement.text, statement.is_header,
                 statement.has_output});
  const std::int64_t id = statement.id = database_.run("SELECT last_insert_rowid()").value();
  for (const frontend::Declaration& declared : statement.declares) {
    const std::string_view kind = name_of(declared.kind);
    database_.run("INSERT INTO names VALUES (?, ?, ?, ?)", {id, declared.name, kind, declared.is_implied});
    for (const std::string& field : declared.fields)
      database_.run("INSERT INTO fields VALUES (?, ?, ?, ?)", {id, declared.name, kind, field});
  }
  for (const std::string& name : statement.reads)
    database_.run("INSERT INTO uses VALUES (?, ?, ?)", {id, name, statement.changes.contains(name)});
  index(statements_[id] = std::move(statement));
}

void Catalogue::remove(std::int64_t id) {
  database_.run("DELETE FROM statements WHERE id = ?", {id});
  for (const char* table : {"names", "fields", "uses"})
    database_.run(fmt::format("DELETE FROM {} WHERE statement = ?", table), {id});
  std::erase_if(declarers_, [&](const auto& entry) { return entry.second == id; });
  statements_.erase(id);
}

void Catalogue::set_readers(const std::string& name, const std::set<std::string>& readers) {
  const std::string& owner = declarer_of(name)->owner;
  database_.run("DELETE FROM shares WHERE name = ?", {name});
  for (const std::string& reader : readers) database_.run("INSERT INTO shares VALUES (?, ?, ?)", {name, owner, reader});
  readers_[{name, owner}] = readers;
}

void Catalogue::commit() {
  database_.run(
      "DELETE FROM shares WHERE (name, owner) NOT IN (SELECT name, owner FROM names JOIN statements ON id = "
      "statement)");
  database_.run("COMMIT");
}

}  // namespace eplc::driver
