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

/// One of our own kinds of SQLite file.
struct DatabaseFormat {
  /// With its article, for messages: "a catalogue".
  const char* what;
  /// Its `application_id` and `user_version`.
  std::int32_t id;
  std::int32_t version;
  std::initializer_list<const char*> tables;
};

/// An SQLite file. Failures throw `Error`; closing it rolls back what was not committed.
class Database {
 public:
  enum class Access : std::uint8_t { read, write, create };

  explicit Database(std::string path, Access access = Access::create);

  const std::string& path() const { return path_; }

  /// Refuses a file of another kind or version. An empty one gets the tables, if it was opened to be created.
  void require(const DatabaseFormat& format) const;

  class Statement {
   public:
    Statement(const Database& database, const std::string& sql, std::initializer_list<Cell> parameters = {});

    /// Parameters count from 1. Text and bytes must last while it runs.
    void bind(int parameter, const Cell& cell);
    void bind_bytes(int parameter, core::View<std::uint8_t> bytes);
    /// The first column of the first row, if there is one.
    std::optional<std::int64_t> run();

    /// Moves to the next row. After the last it is ready to run again.
    bool next();
    /// Columns count from 0. Text lasts until the next row, and the bytes of a blob count as text.
    int columns() const;
    std::string column_name(int column) const;
    Cell cell(int column) const;
    std::int64_t integer(int column) const;
    std::string_view text(int column) const;

   private:
    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  std::optional<std::int64_t> run(const std::string& sql, std::initializer_list<Cell> parameters = {}) const;

 private:
  void check(bool succeeded) const;
  void create(const DatabaseFormat& format) const;

  std::string path_;
  Access access_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace eplc::host
