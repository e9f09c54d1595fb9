// `create window` and `create index`.
#include <algorithm>

#include "frontend/binder/input.h"
#include "frontend/binder/results.h"
#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Lane = ir::Stream::Lane;

StreamInfo describe_window(Binder& b, const ast::CreateWindow& window) {
  StreamInfo info{.kind = StreamInfo::Kind::named_window, .name = window.name.text, .context = b.context};
  if (!window.model) {
    info.row = new_row(b, event(b, bind_fields(b, window.fields)));
    return info;
  }
  const std::optional<Value> type = find_event_type(b, *window.model);
  const Value model = type ? *type : require_stream(b, *window.model).row;
  const Scope scope{{{"", model, window.model->text}}};
  info.row = new_row(b, window.items.empty() ? model : bind_items(b, scope, scope.rows, window.items));
  info.ancestors.push_back(window.model->text);
  return info;
}

/// When a program starts its windows are empty, so there is nothing to copy.
void check_initial_rows(Binder& b, const ast::CreateWindow& window) {
  const StreamInfo& model = require_stored(b, *window.model);
  bind_condition(b, {{{"", model.row, model.name}}}, window.filter, "'where'");
  if (b.context) unsupported(window.name.where, "'create window ... insert' in a context", "drop 'insert'");
}

bool is_unique_by(const ir::Window& window, const std::vector<ExprId>& keys) {
  const auto is_key = [&](ExprId e) { return std::ranges::count(keys, e) > 0; };
  const auto ensures_it = [&](const ir::Retention& keep) {
    const auto* unique = std::get_if<ir::KeepUnique>(&keep);
    return unique && std::ranges::all_of(unique->keys, is_key);
  };
  return !window.retain_union && std::ranges::all_of(window.group_by, is_key) &&
         std::ranges::any_of(window.retention, ensures_it);
}

/// Where a new row pushes others out, it may free the key that it needs. A test on arrival would be too early.
bool arrivals_remove_nothing(const ir::Window& window) {
  return window.group_by.empty() && !window.retain_union &&
         std::ranges::all_of(window.retention, [](const ir::Retention& keep) {
           const auto* recent = std::get_if<ir::KeepRecent>(&keep);
           const auto* unique = std::get_if<ir::KeepUnique>(&keep);
           return (recent && !recent->timestamp) || (unique && unique->clash == ir::KeepUnique::Clash::fail);
         });
}

}  // namespace

void bind_statement(Binder& b, const ast::CreateWindow& window) {
  b.catalog.streams.check_unused(window.name);
  StreamInfo info = describe_window(b, window);
  if (window.copies_rows) check_initial_rows(b, window);
  Input input{.row = {"", info.row, info.name}};
  bind_windows(b, window.windows, input);
  if (!input.window || input.summary || input.slide) {
    refuse(window.name.where, "a named window needs a data window",
           fmt::format("for example {}#time(1 min) or {}#keepall", info.name, info.name));
  }
  info.serial = input.window->serial;
  info.entry = add_stream(b, {info.name, Lane::window_inserts}, columns_of(b, info.row), {});
  info.window = b.then(enter_context(b, info.entry, info), *input.window);
  // Inside a context there is no `Stream`, so readers take the window itself.
  info.exit = b.context
                  ? *info.window
                  : add_stream(b, {info.name, Lane::window_changes}, b.graph[*info.window].output, {*info.window});
  declare_stream(b, window.name, std::move(info));
}

// Code generation builds an index for each lookup that needs one, so only uniqueness has an effect.
void bind_statement(Binder& b, const ast::CreateIndex& index) {
  const StreamInfo& stream = require_stored(b, index.window);
  const std::vector<ExprId> keys = bind_keys(b, {{{"", stream.row, stream.name}}}, index.keys);
  ir::Node& node = b.graph.nodes[*stream.window];
  auto& window = std::get<ir::Window>(node.op);
  if (!index.unique || is_unique_by(window, keys)) return;
  if (!arrivals_remove_nothing(window) || std::ranges::any_of(keys, [&](ExprId key) { return !b.as_column(key); })) {
    unsupported(index.name.where, "a unique index on an expression, or on a window other than #keepall or #time",
                "use #unique or #firstunique");
  }
  window.retention.emplace_back(ir::KeepUnique{keys, ir::KeepUnique::Clash::fail});
  std::uint64_t& fingerprint = b.graph.statements[node.statement].fingerprint;
  fingerprint = mix(fingerprint, std::to_string(b.fingerprint()));
}

}  // namespace eplc::frontend
