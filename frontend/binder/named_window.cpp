// `create window` and `create index`.
#include "frontend/binder/input.h"
#include "frontend/binder/results.h"
#include "frontend/binder/statements.h"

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

}  // namespace

void bind_statement(Binder& b, const ast::CreateWindow& window) {
  b.catalog.streams.check_unused(window.name);
  StreamInfo info = describe_window(b, window);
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

// Code generation builds an index for each lookup that needs one, so there is only the names to check.
void bind_statement(Binder& b, const ast::CreateIndex& index) {
  const StreamInfo& stream = require_stored(b, index.window);
  bind_keys(b, {{{"", stream.row, stream.name}}}, index.keys);
}

}  // namespace eplc::frontend
