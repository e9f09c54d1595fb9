#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>

#include "runtime/host/live/cells.h"

struct sqlite3;
struct sqlite3_stmt;

namespace eplc::host {

/// Throws `Error` if SQLite is not installed.
void require_sqlite();

/// A user's name, as SQL.
std::string sql_name(std::string_view name);

/// An SQLite file. Failures throw `Error`; closing it rolls back what was not committed.
class Database {
 public:
  explicit Database(std::string path);

  class Statement {
   public:
    Statement(const Database& database, const std::string& sql);

    /// Parameters count from 1. Text must last until `run`.
    void bind(int parameter, const Cell& cell);
    /// The first column of the first row, if there is one.
    std::optional<std::int64_t> run();

   private:
    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  std::optional<std::int64_t> run(const std::string& sql, std::initializer_list<Cell> parameters = {}) const;

 private:
  void check(bool succeeded) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace eplc::host
