// `eplc streams`.
#include <fmt/format.h>

#include "driver/catalogue/records.h"
#include "driver/cli/commands.h"
#include "runtime/host/text/text_buffer.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

struct StreamsOptions {
  CatalogueOptions catalogue;
  bool json = false;
};

using Words = std::vector<std::string>;

/// Of what the user may not read, only the name, the kind and the owner are told.
struct Listed {
  std::string name;
  std::string kind;
  std::string owner;
  bool is_readable = false;
  Words shared_with;
  Words parents;
  Words fields;
  /// The other users who have statements that read it.
  Words derived_by;
};

Listed listed(const Catalogue& catalogue, const Published& declarer, const frontend::Declaration& declared) {
  const std::string& name = declared.name;
  Listed row{name, name_of(declared.kind), declarer.owner, catalogue.may_read(catalogue.user(), name)};
  if (!row.is_readable) return row;
  std::set<std::string> parents =
      declared.kind == frontend::NameKind::primitive ? std::set<std::string>() : declarer.reads;
  std::set<std::string> derivers;
  for (const auto& [id, statement] : catalogue.statements()) {
    if (declared.kind == frontend::NameKind::output) break;
    if (statement.changes.contains(name)) parents.insert(statement.reads.begin(), statement.reads.end());
    if (statement.reads.contains(name) && statement.owner != declarer.owner) derivers.insert(statement.owner);
  }
  if (declared.kind != frontend::NameKind::output) parents.erase(name);
  const std::set<std::string> readers = catalogue.readers_of(name);
  row.shared_with = {readers.begin(), readers.end()};
  row.parents = {parents.begin(), parents.end()};
  row.fields = declared.fields;
  row.derived_by = {derivers.begin(), derivers.end()};
  return row;
}

std::string as_json(const std::string& text) {
  host::TextBuffer json;
  json.put_json_string(text);
  return std::string(json.text());
}

std::string as_json(Words words) {
  for (std::string& word : words) word = as_json(word);
  return fmt::format("[{}]", fmt::join(words, ","));
}

void print_json(const Listed& row) {
  fmt::print(R"({{"format":1,"name":{},"kind":"{}","owner":{},"readable":{})", as_json(row.name), row.kind,
             as_json(row.owner), row.is_readable);
  if (row.is_readable) {
    fmt::print(R"(,"shared_with":{},"parents":{},"fields":{},"derived_by":{})", as_json(row.shared_with),
               as_json(row.parents), as_json(row.fields), as_json(row.derived_by));
  }
  fmt::print("}}\n");
}

void print_text(Listed row) {
  const auto line = [](const char* label, const Words& words) {
    if (!words.empty()) fmt::print("  {:12} {}\n", label, host::printable(fmt::to_string(fmt::join(words, ", "))));
  };
  fmt::print("{}: {}, of {}{}\n", host::printable(row.name), row.kind, host::printable(row.owner),
             row.is_readable ? "" : ", not shared with you");
  if (std::ranges::count(row.shared_with, kEveryone) > 0) row.shared_with = {"everyone"};
  line("fields", row.fields);
  line("parents", row.parents);
  line("shared with", row.shared_with);
  line("derived by", row.derived_by);
}

void list_streams(const StreamsOptions& options) {
  const Catalogue catalogue(options.catalogue, Catalogue::Access::read);
  for (const auto& [id, statement] : catalogue.statements()) {
    for (const frontend::Declaration& declared : statement.declares) {
      const Listed row = listed(catalogue, statement, declared);
      options.json ? print_json(row) : print_text(row);
    }
  }
}

}  // namespace

Command streams_command() {
  Command command{"streams", "List the streams of a catalogue", {"eplc streams --catalogue plant.db --as bo"}};
  auto& options = command.runs<StreamsOptions>(list_streams);
  add_catalogue(command, options.catalogue);
  command.options.front().required();
  command.flag("--json", "Print a line of JSON for each", options.json);
  return command;
}

}  // namespace eplc::driver
