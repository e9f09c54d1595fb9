#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "runtime/host/live/progress.h"

namespace eplc::host {
namespace {

enum class CellTag : std::uint8_t { null, integer, real, text };

struct CellEncoder {
  Encoder& out;
  void operator()(std::monostate /*null*/) const { out(CellTag::null); }
  void operator()(bool value) const { out(CellTag::integer, value); }
  void operator()(std::int64_t value) const { out(CellTag::integer, value); }
  void operator()(double value) const { out(CellTag::real, core::bits_as<std::uint64_t>(value)); }
  void operator()(std::string_view text) const { out(CellTag::text, text); }
};

Cell decode_cell(Decoder& in) {
  switch (in.number<CellTag>()) {
    case CellTag::integer:
      return in.number<std::int64_t>();
    case CellTag::real:
      return core::bits_as<double>(in.number());
    case CellTag::text:
      return text_in(in.bytes());
    case CellTag::null:
      break;
  }
  return {};
}

const char* sql_type(const core::FieldInfo& field) {
  if (!is_scalar(field) || is_text(field.type)) return "TEXT";
  return field.type == core::FieldType::float32 || field.type == core::FieldType::float64 ? "REAL" : "INTEGER";
}

/// The table's name, then each column's name and type. SQL takes no heed of letter case, so a name that would repeat
/// gets a `_`.
Bytes heading_of(const core::OutputInfo& output, const Cells& cells, bool has_coverage) {
  Bytes heading;
  std::set<std::string> taken;
  const auto add = [&](std::string name, std::string_view type) {
    std::string folded = name;
    std::transform(folded.begin(), folded.end(), folded.begin(), [](unsigned char c) { return std::tolower(c); });
    for (; !taken.insert(folded).second; folded += '_') name += '_';
    Encoder{heading}(name, type);
  };
  Encoder{heading}(std::string_view(output.name));
  for (const char* ours : {"_time", "_removed"}) add(ours, "INTEGER");
  if (has_coverage) add("_silent", "INTEGER");
  for (const FlatField& column : cells.columns()) add(column.name, sql_type(column.field->info));
  return heading;
}

/// A table for each output.
class SqliteSink final : public Sink {
 public:
  explicit SqliteSink(const SinkOptions& options)
      : path_(options.endpoint.place),
        outputs_(options.outputs),
        cells_(outputs_.begin(), outputs_.end()),
        headings_(outputs_.size) {
    require_sqlite();
  }

  void encode(const ResultRun& results, Position& /*position*/, Bytes& record) override {
    const eplc_result* result = results.first;
    Cells& cells = cells_[result->output];
    Bytes& heading = headings_[result->output];
    if (heading.empty()) heading = heading_of(outputs_[result->output], cells, results.coverage != nullptr);
    Encoder out(record);
    out(heading);
    for (std::size_t i = 0; i < results.count; ++i, result = eplc_next_result(result)) {
      out(CellTag::integer, result->time, CellTag::integer, result->removed);
      if (results.coverage != nullptr) out(CellTag::integer, results.coverage->silent);
      for (const FlatField& column : cells.columns()) std::visit(CellEncoder{out}, cells.get(column, result));
    }
  }

  void write(const Consignment& consignment) override try {
    if (!database_) open();
    database_->run("BEGIN IMMEDIATE");
    write_once(*database_, consignment, [&](ByteView record) { insert(Decoder(record)); });
    database_->run("COMMIT");
  } catch (const Error&) {
    tables_.clear();
    database_.reset();
    throw;
  }

 private:
  struct Table {
    Database::Statement insert;
    int columns;
  };

  /// With a write-ahead log, readers do not hold it up.
  void open() {
    database_.emplace(path_);
    database_->run("PRAGMA journal_mode = WAL");
    database_->run("PRAGMA synchronous = FULL");
    prepare_progress(*database_);
  }

  void insert(Decoder record) {
    const std::string heading = record.text();
    auto known = tables_.find(heading);
    if (known == tables_.end()) known = tables_.emplace(heading, prepare(Decoder(bytes_of(heading)))).first;
    for (Table& table = known->second; !record.at_end(); table.insert.run()) {
      for (int column = 1; column <= table.columns; ++column) table.insert.bind(column, decode_cell(record));
    }
  }

  /// A table that is there already gains the columns that it lacks.
  Table prepare(Decoder heading) const {
    const std::string table = heading.text();
    database_->run("CREATE TABLE IF NOT EXISTS " + sql_name(table) + "(_time INTEGER)");
    std::string names;
    std::string values;
    int columns = 0;
    for (; !heading.at_end(); ++columns) {
      const std::string name = heading.text();
      const std::string type = heading.text();
      if (!database_->run("SELECT 1 FROM pragma_table_info(?) WHERE name = ? COLLATE NOCASE",
                          {std::string_view(table), std::string_view(name)}))
        database_->run("ALTER TABLE " + sql_name(table) + " ADD COLUMN " + sql_name(name) + " " + type);
      names += "," + sql_name(name);
      values += ",?";
    }
    return {
        {*database_, "INSERT INTO " + sql_name(table) + "(" + names.substr(1) + ") VALUES (" + values.substr(1) + ")"},
        columns};
  }

  const std::string path_;
  const Outputs outputs_;
  std::vector<Cells> cells_;
  std::vector<Bytes> headings_;
  std::optional<Database> database_;
  std::map<std::string, Table> tables_;
};

}  // namespace

std::unique_ptr<Sink> open_sqlite_sink(const SinkOptions& options) { return std::make_unique<SqliteSink>(options); }

}  // namespace eplc::host
