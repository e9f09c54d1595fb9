#pragma once

#include "runtime/host/net/library.h"

struct sqlite3;
struct sqlite3_stmt;

namespace eplc::host {

/// What we use of SQLite 3.
struct Sqlite : Library {
  Sqlite() : Library("libsqlite3.so.0", "libsqlite3-0") {}

  static constexpr int kOk = 0;
  static constexpr int kRow = 100;
  static constexpr int kDone = 101;
  static constexpr int kReadOnly = 1;
  static constexpr int kReadWrite = 2;
  static constexpr int kCreate = 4;
  static constexpr int kInteger = 1;
  static constexpr int kFloat = 2;
  static constexpr int kNull = 5;

  EPLC_IMPORT(int, sqlite3_open_v2, (const char*, sqlite3**, int, const char*));
  EPLC_IMPORT(int, sqlite3_close_v2, (sqlite3*));
  EPLC_IMPORT(int, sqlite3_busy_timeout, (sqlite3*, int));
  EPLC_IMPORT(const char*, sqlite3_errmsg, (sqlite3*));
  EPLC_IMPORT(int, sqlite3_prepare_v2, (sqlite3*, const char*, int, sqlite3_stmt**, const char**));
  EPLC_IMPORT(int, sqlite3_step, (sqlite3_stmt*));
  EPLC_IMPORT(int, sqlite3_reset, (sqlite3_stmt*));
  EPLC_IMPORT(int, sqlite3_finalize, (sqlite3_stmt*));
  EPLC_IMPORT(int, sqlite3_bind_null, (sqlite3_stmt*, int));
  EPLC_IMPORT(int, sqlite3_bind_int64, (sqlite3_stmt*, int, long long));
  EPLC_IMPORT(int, sqlite3_bind_double, (sqlite3_stmt*, int, double));
  EPLC_IMPORT(int, sqlite3_bind_text, (sqlite3_stmt*, int, const char*, int, void (*)(void*)));
  EPLC_IMPORT(int, sqlite3_bind_blob, (sqlite3_stmt*, int, const void*, int, void (*)(void*)));
  EPLC_IMPORT(int, sqlite3_column_count, (sqlite3_stmt*));
  EPLC_IMPORT(const char*, sqlite3_column_name, (sqlite3_stmt*, int));
  EPLC_IMPORT(int, sqlite3_column_type, (sqlite3_stmt*, int));
  EPLC_IMPORT(long long, sqlite3_column_int64, (sqlite3_stmt*, int));
  EPLC_IMPORT(double, sqlite3_column_double, (sqlite3_stmt*, int));
  EPLC_IMPORT(const void*, sqlite3_column_blob, (sqlite3_stmt*, int));
  EPLC_IMPORT(int, sqlite3_column_bytes, (sqlite3_stmt*, int));
};

}  // namespace eplc::host
