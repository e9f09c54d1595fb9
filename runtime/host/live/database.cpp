#include "runtime/host/live/database.h"

#include <cmath>

#include "runtime/host/live/sqlite.h"

namespace eplc::host {
namespace {

const Sqlite& sqlite() {
  static const Sqlite library;
  return library;
}

struct Binder {
  sqlite3_stmt* statement;
  int parameter;

  int operator()(std::monostate /*null*/) const { return sqlite().sqlite3_bind_null(statement, parameter); }
  int operator()(bool value) const { return (*this)(std::int64_t{value ? 1 : 0}); }
  int operator()(std::int64_t value) const { return sqlite().sqlite3_bind_int64(statement, parameter, value); }
  /// SQLite would store a NaN as null.
  int operator()(double value) const {
    return std::isnan(value) ? (*this)(std::string_view("NaN"))
                             : sqlite().sqlite3_bind_double(statement, parameter, value);
  }
  int operator()(std::string_view text) const {
    return sqlite().sqlite3_bind_text(statement, parameter, text.empty() ? "" : text.data(),
                                      static_cast<int>(text.size()), nullptr);
  }
};

}  // namespace

void require_sqlite() { sqlite(); }

std::string sql_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

Database::Database(std::string path, Access access)
    : path_(std::move(path)), access_(access), connection_(nullptr, sqlite().sqlite3_close_v2) {
  constexpr int kFlags[] = {Sqlite::kReadOnly, Sqlite::kReadWrite, Sqlite::kReadWrite | Sqlite::kCreate};
  sqlite3* connection = nullptr;
  const int result = sqlite().sqlite3_open_v2(path_.c_str(), &connection, kFlags[static_cast<int>(access)], nullptr);
  connection_.reset(connection);
  check(result == Sqlite::kOk);
  sqlite().sqlite3_busy_timeout(connection, 1000);
}

void Database::require(const DatabaseFormat& format) const {
  if (access_ == Access::create && run("PRAGMA application_id") == 0) create(format);
  if (run("PRAGMA application_id") != format.id) throw Error(path_ + " is not " + format.what + " of eplc");
  if (const std::int64_t version = run("PRAGMA user_version").value(); version != format.version) {
    throw Error(path_ + " has format " + std::to_string(version) + ", and this eplc reads format " +
                std::to_string(format.version));
  }
}

/// Another program may be about to do the same.
void Database::create(const DatabaseFormat& format) const {
  run("BEGIN IMMEDIATE");
  if (!run("SELECT 1 FROM sqlite_master")) {
    for (const char* table : format.tables) run(table);
    run("PRAGMA application_id = " + std::to_string(format.id));
    run("PRAGMA user_version = " + std::to_string(format.version));
  }
  run("COMMIT");
}

void Database::check(bool succeeded) const {
  if (!succeeded) throw Error(path_ + ": " + sqlite().sqlite3_errmsg(connection_.get()));
}

std::optional<std::int64_t> Database::run(const std::string& sql, std::initializer_list<Cell> parameters) const {
  return Statement(*this, sql, parameters).run();
}

Database::Statement::Statement(const Database& database, const std::string& sql, std::initializer_list<Cell> parameters)
    : database_(database), statement_(nullptr, sqlite().sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  database.check(sqlite().sqlite3_prepare_v2(database.connection_.get(), sql.c_str(), -1, &statement, nullptr) ==
                 Sqlite::kOk);
  statement_.reset(statement);
  if (statement == nullptr) throw Error(database.path_ + ": the query is empty");
  int parameter = 0;
  for (const Cell& cell : parameters) bind(++parameter, cell);
}

void Database::Statement::bind(int parameter, const Cell& cell) {
  database_.check(std::visit(Binder{statement_.get(), parameter}, cell) == Sqlite::kOk);
}

void Database::Statement::bind_bytes(int parameter, core::View<std::uint8_t> bytes) {
  database_.check(sqlite().sqlite3_bind_blob(statement_.get(), parameter, bytes.data, static_cast<int>(bytes.size),
                                             nullptr) == Sqlite::kOk);
}

std::optional<std::int64_t> Database::Statement::run() {
  if (!next()) return std::nullopt;
  const std::int64_t first = integer(0);
  sqlite().sqlite3_reset(statement_.get());
  return first;
}

bool Database::Statement::next() {
  const int result = sqlite().sqlite3_step(statement_.get());
  database_.check(result == Sqlite::kRow || result == Sqlite::kDone);
  if (result == Sqlite::kDone) sqlite().sqlite3_reset(statement_.get());
  return result == Sqlite::kRow;
}

int Database::Statement::columns() const { return sqlite().sqlite3_column_count(statement_.get()); }

std::string Database::Statement::column_name(int column) const {
  return sqlite().sqlite3_column_name(statement_.get(), column);
}

Cell Database::Statement::cell(int column) const {
  const int type = sqlite().sqlite3_column_type(statement_.get(), column);
  if (type == Sqlite::kNull) return {};
  if (type == Sqlite::kInteger) return integer(column);
  if (type == Sqlite::kFloat) return sqlite().sqlite3_column_double(statement_.get(), column);
  return text(column);
}

std::int64_t Database::Statement::integer(int column) const {
  return sqlite().sqlite3_column_int64(statement_.get(), column);
}

std::string_view Database::Statement::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite().sqlite3_column_blob(statement_.get(), column));
  if (bytes == nullptr) return "";
  return {bytes, static_cast<std::size_t>(sqlite().sqlite3_column_bytes(statement_.get(), column))};
}

}  // namespace eplc::host
