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

Database::Database(std::string path) : path_(std::move(path)), connection_(nullptr, sqlite().sqlite3_close_v2) {
  sqlite3* connection = nullptr;
  const int result = sqlite().sqlite3_open(path_.c_str(), &connection);
  connection_.reset(connection);
  check(result == Sqlite::kOk);
  sqlite().sqlite3_busy_timeout(connection, 1000);
}

void Database::check(bool succeeded) const {
  if (!succeeded) throw Error(path_ + ": " + sqlite().sqlite3_errmsg(connection_.get()));
}

std::optional<std::int64_t> Database::run(const std::string& sql, std::initializer_list<Cell> parameters) const {
  Statement statement(*this, sql);
  int parameter = 0;
  for (const Cell& cell : parameters) statement.bind(++parameter, cell);
  return statement.run();
}

Database::Statement::Statement(const Database& database, const std::string& sql)
    : database_(database), statement_(nullptr, sqlite().sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  database.check(sqlite().sqlite3_prepare_v2(database.connection_.get(), sql.c_str(), -1, &statement, nullptr) ==
                 Sqlite::kOk);
  statement_.reset(statement);
}

void Database::Statement::bind(int parameter, const Cell& cell) {
  database_.check(std::visit(Binder{statement_.get(), parameter}, cell) == Sqlite::kOk);
}

std::optional<std::int64_t> Database::Statement::run() {
  const int result = sqlite().sqlite3_step(statement_.get());
  database_.check(result == Sqlite::kRow || result == Sqlite::kDone);
  std::optional<std::int64_t> first;
  if (result == Sqlite::kRow) first = sqlite().sqlite3_column_int64(statement_.get(), 0);
  sqlite().sqlite3_reset(statement_.get());
  return first;
}

}  // namespace eplc::host
