#pragma once

#include <algorithm>

#include "runtime/host/live/database.h"
#include "runtime/host/live/sink.h"

// How far each spool has been written to a database is committed with the rows, so none is written twice.
namespace eplc::host {

inline void prepare_progress(const Database& database) {
  database.run("CREATE TABLE IF NOT EXISTS _eplc_progress(session INTEGER PRIMARY KEY, written INTEGER)");
}

/// Within a transaction: calls `write` with each record that the database has not had.
template <class Write>
void write_once(const Database& database, const Consignment& consignment, Write&& write) {
  const auto session = static_cast<std::int64_t>(consignment.session);
  auto written =
      static_cast<Offset>(database.run("SELECT written FROM _eplc_progress WHERE session = ?", {session}).value_or(0));
  consignment.each_record([&](ByteView record, Offset end) {
    if (end > written) write(record);
    written = std::max(written, end);
  });
  database.run("REPLACE INTO _eplc_progress VALUES (?, ?)", {session, static_cast<std::int64_t>(written)});
}

}  // namespace eplc::host
