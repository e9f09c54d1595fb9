// `@Load`: a table that follows a store. The host turns the store's changes into events, and they are merged into it.
#include <algorithm>

#include "frontend/binder/statements.h"
#include "frontend/binder/storage.h"
#include "frontend/survey.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

constexpr const char* kGoneField = "_gone";

ir::Loading loading_of(const Settings& settings, const StreamInfo& table) {
  ir::Loading loading{.keys = static_cast<std::uint32_t>(table.primary_key.size())};
  if (settings.has("refresh")) loading.refresh = settings.period("refresh");
  if (settings.has("sqlite") == settings.has("past")) settings.refuse_because("give either 'sqlite' or 'past'");
  if (settings.has("past")) {
    if (settings.has("table") || settings.has("query")) settings.refuse_because("'table' and 'query' go with 'sqlite'");
    loading.store = ir::Loading::Store::history;
    loading.place = settings.name("past").text;
    if (settings.has("last")) loading.last = settings.period("last");
    return loading;
  }
  if (settings.has("last")) settings.refuse_because("'last' goes with 'past'");
  if (settings.has("table") && settings.has("query")) settings.refuse_because("give either 'table' or 'query'");
  loading.place = settings.text("sqlite");
  // SQLite takes a name in backticks as EPL does.
  loading.query = settings.has("query")
                      ? settings.text("query")
                      : "SELECT * FROM " + in_backticks(settings.has("table") ? settings.text("table") : table.name);
  return loading;
}

/// The keys, the other columns, and whether the row has gone.
Value change_of(Binder& b, const StreamInfo& table, const Settings& settings) {
  std::vector<Member> members = table.row.members;
  std::ranges::stable_partition(
      members, [&](const Member& member) { return std::ranges::count(table.primary_key, member.name) > 0; });
  for (const Member& member : members) {
    const Value& value = member.value;
    if (value.kind != Value::Kind::plain || value.type.list || value.is(ir::kDynamic) ||
        table.aggregates.contains(member.name) || member.name == kGoneField)
      settings.refuse_because(
          fmt::format("'{}' cannot be loaded: only numbers, booleans and strings can", member.name));
  }
  members.push_back({kGoneField, plain(b, b.null(ir::kBoolean))});
  return event(b, std::move(members));
}

std::string merge_of(const StreamInfo& table, const std::string& changes) {
  std::vector<std::string> same;
  std::vector<std::string> updates;
  std::vector<std::string> values;
  for (const Member& member : table.row.members) {
    const std::string name = in_backticks(member.name);
    const bool is_key = std::ranges::count(table.primary_key, member.name) > 0;
    (is_key ? same : updates).push_back(fmt::format("_old.{0} {1} _new.{0}", name, is_key ? "is" : "="));
    values.push_back(fmt::format("_new.{0} as {0}", name));
  }
  return fmt::format(
      "on {} as _new merge {} as _old where {} when matched and _new.{} then delete {} "
      "when not matched and not coalesce(_new.{}, false) then insert select {}",
      in_backticks(changes), in_backticks(table.name), join(same, " and "), kGoneField,
      updates.empty() ? "" : "when matched then update set " + join(updates, ", "), kGoneField, join(values, ", "));
}

}  // namespace

void bind_load(Binder& b, const ast::Statement& statement, const ast::Annotation& annotation) {
  const Settings settings(b, annotation, "", {"sqlite", "table", "query", "past", "last", "refresh"},
                          "for example @Load(sqlite: 'plant.db', table: 'rooms')");
  const auto* created = std::get_if<ast::CreateTable>(&statement.kind);
  if (!created || statement.context)
    settings.refuse_because("'@Load' goes before a 'create table' outside any context");
  const StreamInfo& table = require_stream(b, created->name);
  if (table.primary_key.empty()) settings.refuse_because("a table that is loaded needs a primary key");
  const ir::Loading loading = loading_of(settings, table);
  if (loading.store == ir::Loading::Store::history)
    b.mentions.emplace_back(b.statement(), Mention{loading.place, settings.name("past").where});
  const ast::Name changes{table.name + ".changes", annotation.name.where};
  const StreamInfo& stream = declare_source(b, changes, change_of(b, table, settings));
  auto& source = std::get<ir::Source>(b.graph.nodes[*stream.source].op);
  source.name = table.name;
  source.loading = loading;
  bind_implied(b, merge_of(table, changes.text), annotation.name.where);
}

}  // namespace eplc::frontend
