// `eplc history`, and the options that other commands have for histories.
#include <fmt/format.h>

#include "driver/cli/commands.h"
#include "driver/history/instants.h"
#include "driver/options.h"
#include "runtime/host/history/format.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

using host::history::StreamState;

struct HistoryListOptions {
  std::string file;
  bool json = false;
};

/// Rows that have expired count until their block goes.
struct Extent {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
};

Extent extent_of(const host::Database& file, const StreamState& stream) {
  host::Database::Statement sums(file, "SELECT sum(rows), sum(length(data)) FROM blocks WHERE stream = ?",
                                 {stream.name});
  sums.next();
  return {sums.integer(0), sums.integer(1)};
}

std::string spell_fields(const host::history::KeptFields& fields) {
  std::vector<std::string> spelled;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].is_struct) spelled.push_back(path_of(fields, i) + " " + type_name(fields[i]));
  }
  return fmt::to_string(fmt::join(spelled, ", "));
}

void print_stream(const host::Database& file, const StreamState& stream, bool json) {
  const auto [rows, bytes] = extent_of(file, stream);
  const core::Time first = std::max(stream.first_time, stream.kept_from);
  if (json) {
    host::TextBuffer name;
    name.put_json_string(stream.name);
    return fmt::print("{{\"format\":1,\"stream\":{},\"keep_ms\":{},\"rows\":{},\"bytes\":{}{}}}\n", name.text(),
                      stream.keep, rows, bytes,
                      rows > 0 ? fmt::format(R"(,"from":{},"to":{})", first, stream.last_time) : "");
  }
  fmt::print("{}({}), kept for {}\n", host::printable(stream.name),
             host::printable(spell_fields(host::history::read_layout(file, stream.layout))),
             stream.keep > 0 ? spell_span(stream.keep) : "ever");
  if (rows == 0) return fmt::print("  no rows\n");
  fmt::print("  {} rows from {} to {}, {:.2f} bytes each\n", rows, spell_instant(first),
             spell_instant(stream.last_time), static_cast<double>(bytes) / static_cast<double>(rows));
}

void list_history(const HistoryListOptions& options) {
  const host::Database file = host::history::open_file(options.file, host::Database::Access::read);
  for (const StreamState& stream : host::history::read_contents(file).streams) print_stream(file, stream, options.json);
}

}  // namespace

void add_past(Command& command, QueryOptions& query) {
  command.text("--past", "FILE", "A history, whose streams the queries may read", query.past);
}

void add_history(Command& command, QueryOptions& query, HistoryOptions& options) {
  command.text("--keep", "FILE", "The history that gets the streams with @Keep", options.keep);
  add_past(command, query);
  command
      .parsed("--from", "TIME", "Give the results from this time on, as if the run had always been going", options.from,
              host::parse_instant)
      .needs("--past")
      .excludes("--start");
  command.parsed("--until", "TIME", "Stop before this time", options.until, host::parse_instant).needs("--past");
  command.flag("--cold", "Begin with empty windows, and read nothing earlier", options.cold).needs("--past");
  command.flag("--follow", "Go on into what is being recorded", options.follow).needs("--past").excludes("--input");
}

Command history_command() {
  Command command{"history", "List what a history has kept", {"eplc history history.db"}};
  auto& options = command.runs<HistoryListOptions>(list_history);
  command.text("file", "FILE", "The history", options.file).required();
  command.flag("--json", "Print a line of JSON for each stream", options.json);
  return command;
}

}  // namespace eplc::driver
