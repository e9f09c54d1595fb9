#include "runtime/host/history/format.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "runtime/host/bulk/bytes.h"

namespace eplc::host::history {
namespace {

const DatabaseFormat kHistoryFormat{
    "a history",
    0x45504C48,
    1,
    {"CREATE TABLE clock(start INTEGER, reached INTEGER, reached_at INTEGER, latest INTEGER, turn INTEGER)",
     "INSERT INTO clock VALUES (0x7FFFFFFFFFFFFFFF, 0x8000000000000000, 0, 0x8000000000000000, 0)",
     "CREATE TABLE layouts(id INTEGER PRIMARY KEY, fields BLOB UNIQUE)",
     "CREATE TABLE streams(name TEXT PRIMARY KEY, keep INTEGER, layout INTEGER, rows INTEGER, first_time INTEGER, "
     "last_time INTEGER, kept_from INTEGER)",
     "CREATE TABLE blocks(stream TEXT, first_row INTEGER, rows INTEGER, last_time INTEGER, layout INTEGER, "
     "goal INTEGER, checksum INTEGER, data BLOB)",
     "CREATE UNIQUE INDEX blocks_by_row ON blocks(stream, first_row)",
     "CREATE INDEX blocks_by_time ON blocks(stream, last_time, first_row)"}};

}  // namespace

// With a write-ahead log, readers do not hold the writer up. Pages of expired blocks go back to the file system.
Database open_file(const std::string& path, Database::Access access) {
  const bool writes = access == Database::Access::create;
  if (writes && mknod(path.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST)
    throw_system_error("cannot make " + path);
  Database file(path, access);
  file.run("PRAGMA busy_timeout = 10000");
  if (writes && file.run("PRAGMA page_count") == 0) file.run("PRAGMA auto_vacuum = INCREMENTAL");
  file.require(kHistoryFormat);
  if (!writes) return file;
  file.run("PRAGMA journal_mode = WAL");
  file.run("PRAGMA journal_size_limit = 16777216");
  file.run("PRAGMA synchronous = FULL");
  return file;
}

void leave_one_file(const Database& file) try {
  file.run("PRAGMA busy_timeout = 0");
  file.run("PRAGMA journal_mode = DELETE");
} catch (const Error&) {
  return;
}

KeptFields kept_fields(Fields fields) {
  KeptFields kept;
  for (const core::FieldInfo& field : fields)
    kept.push_back({field.name, field.type, field.is_list, field.is_struct, field.parent, field.is_file});
  return kept;
}

Bytes encode_fields(const KeptFields& fields) {
  Bytes bytes;
  Encoder out(bytes);
  out(fields.size());
  for (const KeptField& field : fields)
    out(field.name, field.type, field.is_list, field.is_struct, field.is_file, field.parent + 1);
  return bytes;
}

KeptFields decode_fields(ByteView bytes) {
  Decoder in(bytes);
  KeptFields fields;
  for (std::uint64_t count = in.number(); count > 0; --count) {
    KeptField field{in.text()};
    in(field.type, field.is_list, field.is_struct, field.is_file);
    const std::uint64_t holder = in.number();
    bulk::expect(field.type <= core::FieldType::dynamic && holder <= fields.size());
    field.parent = static_cast<std::int32_t>(holder) - 1;
    fields.push_back(std::move(field));
  }
  return fields;
}

std::string path_of(const KeptFields& fields, std::size_t position) {
  std::string path = fields[position].name;
  for (std::int32_t up = fields[position].parent; up >= 0; up = fields[up].parent)
    path.insert(0, fields[up].name + ".");
  return path;
}

std::string type_name(const KeptField& field) {
  constexpr const char* kNames[] = {"boolean", "byte", "short", "int", "long", "float", "double", "string", "object"};
  return (field.is_file ? "file" : kNames[static_cast<int>(field.type)]) + std::string(field.is_list ? "[]" : "");
}

pack::Columns columns_of(const KeptFields& fields) {
  pack::Columns columns{{"time", core::FieldType::int64}, {"turn", core::FieldType::int32}};
  for (const KeptField& field : fields)
    columns.push_back({field.name, field.is_list || is_text(field.type) ? core::FieldType::string : field.type});
  return columns;
}

const StreamState* Contents::find(std::string_view name) const {
  const auto found = std::find_if(streams.begin(), streams.end(), [&](const auto& one) { return one.name == name; });
  return found != streams.end() ? &*found : nullptr;
}

// One statement sees one moment.
Contents read_contents(const Database& file) {
  Contents contents;
  Database::Statement row(file,
                          "SELECT start, reached, name, keep, layout, rows, first_time, last_time, kept_from "
                          "FROM clock, streams ORDER BY streams.rowid");
  while (row.next()) {
    contents.start = row.integer(0);
    contents.reached = row.integer(1);
    contents.streams.push_back({std::string(row.text(2)), row.integer(3), row.integer(4), row.integer(5),
                                row.integer(6), row.integer(7), row.integer(8)});
  }
  return contents;
}

KeptFields read_layout(const Database& file, std::int64_t layout) try {
  Database::Statement row(file, "SELECT fields FROM layouts WHERE id = ?", {layout});
  bulk::expect(row.next());
  return decode_fields(bytes_of(row.text(0)));
} catch (const bulk::Damaged&) {
  throw Error(file.path() + " is damaged");
}

}  // namespace eplc::host::history
