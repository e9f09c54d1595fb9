#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "runtime/host/live/progress.h"
#include "runtime/host/load/mark.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

/// `retraction` comes before the cells of a row that is to be deleted.
enum class CellTag : std::uint8_t { null, integer, real, text, retraction };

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
    case CellTag::retraction:
      break;
  }
  return {};
}

const char* sql_type(const core::FieldInfo& field) {
  if (!is_scalar(field) || is_text(field.type)) return "TEXT";
  return field.type == core::FieldType::float32 || field.type == core::FieldType::float64 ? "REAL" : "INTEGER";
}

/// SQLite keeps some names for itself, and the sink one.
std::string table_name(std::string_view output) {
  const bool is_taken = is_one_of(output.substr(0, 7), {"sqlite_"}) || is_one_of(output, {"_eplc_progress"});
  return (is_taken ? "_" : "") + std::string(output);
}

/// The table's name, then each column's name and type. SQL takes no heed of letter case, so a name that would repeat
/// gets a `_`.
Bytes heading_of(const core::OutputInfo& output, const Cells& cells, bool has_coverage, bool is_revised, bool is_shed) {
  Bytes heading;
  std::set<std::string> taken;
  const auto add = [&](std::string name, std::string_view type) {
    std::string folded = name;
    std::transform(folded.begin(), folded.end(), folded.begin(), [](unsigned char c) { return std::tolower(c); });
    for (; !taken.insert(folded).second; folded += '_') name += '_';
    Encoder{heading}(name, type);
  };
  Encoder{heading}(table_name(output.name));
  for (const char* ours : {"_time", "_removed"}) add(ours, "INTEGER");
  if (has_coverage) add("_silent", "INTEGER");
  if (is_revised) add("_tentative", "INTEGER");
  if (is_shed) add("_shed", "REAL");
  for (const FlatField& column : cells.columns()) add(column.name, sql_type(column.field->info));
  return heading;
}

/// A table for each output.
class SqliteSink final : public Sink {
 public:
  explicit SqliteSink(const SinkOptions& options)
      : path_(options.endpoint.place),
        is_revised_(options.revised),
        outputs_(options.outputs),
        cells_(outputs_.begin(), outputs_.end()),
        headings_(2 * outputs_.size) {
    require_sqlite();
  }

  void encode(const ResultRun& results, Position& /*position*/, Bytes& record) override {
    const eplc_result* result = results.first;
    Cells& cells = cells_[result->output];
    const int shed = shed_percent(*result);
    Bytes& heading = headings_[(2 * result->output) + (shed > 0 ? 1 : 0)];
    if (heading.empty())
      heading = heading_of(outputs_[result->output], cells, results.coverage != nullptr, is_revised_, shed > 0);
    Encoder out(record);
    out(heading);
    for (std::size_t i = 0; i < results.count; ++i, result = eplc_next_result(result)) {
      if (eplc_is_marked(result, EPLC_RETRACTED)) out(CellTag::retraction);
      out(CellTag::integer, result->time, CellTag::integer, result->removed);
      if (results.coverage != nullptr) out(CellTag::integer, results.coverage->silent);
      if (is_revised_) out(CellTag::integer, eplc_is_marked(result, EPLC_TENTATIVE));
      if (shed > 0) CellEncoder{out}(shed / 100.0);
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
    std::string name;
    /// What finds a row by all its cells, and the statement that deletes one, once that is needed.
    std::string condition;
    std::optional<Database::Statement> erase;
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
    for (Table& table = known->second; !record.at_end();) {
      const bool retracts = Decoder(record).number<CellTag>() == CellTag::retraction;
      if (retracts) record.number();
      Database::Statement& statement = retracts ? eraser_of(table) : table.insert;
      for (int column = 1; column <= table.columns; ++column) statement.bind(column, decode_cell(record));
      statement.run();
    }
  }

  Database::Statement& eraser_of(Table& table) const {
    if (table.erase) return *table.erase;
    const std::string name = sql_name(table.name);
    database_->run("CREATE INDEX IF NOT EXISTS " + sql_name("_eplc_time_of_" + table.name) + " ON " + name + "(_time)");
    return table.erase.emplace(*database_, "DELETE FROM " + name + " WHERE _rowid_ = (SELECT _rowid_ FROM " + name +
                                               " WHERE " + table.condition + " LIMIT 1)");
  }

  /// A table that is there already gains the columns that it lacks.
  Table prepare(Decoder heading) const {
    const std::string table = heading.text();
    database_->run("CREATE TABLE IF NOT EXISTS " + sql_name(table) + "(_time INTEGER)");
    std::string names;
    std::string values;
    std::string condition;
    int columns = 0;
    for (; !heading.at_end(); ++columns) {
      const std::string name = heading.text();
      const std::string type = heading.text();
      if (!database_->run("SELECT 1 FROM pragma_table_info(?) WHERE name = ? COLLATE NOCASE",
                          {std::string_view(table), std::string_view(name)}))
        database_->run("ALTER TABLE " + sql_name(table) + " ADD COLUMN " + sql_name(name) + " " + type);
      names += "," + sql_name(name);
      values += ",?";
      condition += (columns > 0 ? " AND " : "") + sql_name(name) + " IS ?";
    }
    return {
        {*database_, "INSERT INTO " + sql_name(table) + "(" + names.substr(1) + ") VALUES (" + values.substr(1) + ")"},
        columns,
        table,
        condition};
  }

  const std::string path_;
  const bool is_revised_;
  const Outputs outputs_;
  std::vector<Cells> cells_;
  /// Two for each output: without `_shed`, and with it.
  std::vector<Bytes> headings_;
  std::optional<Database> database_;
  std::map<std::string, Table> tables_;
};

}  // namespace

std::unique_ptr<Sink> open_sqlite_sink(const SinkOptions& options) { return std::make_unique<SqliteSink>(options); }

}  // namespace eplc::host
