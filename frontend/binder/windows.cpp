// Data windows, in EPL's two spellings and in SQL's.
#include <algorithm>

#include "frontend/binder/input.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

/// The arguments of one window. Only keys and timestamps see the row.
struct View : Invocation {
  ExprId size(std::size_t i) const { return zero_if_null(b, bind_count(b, {}, arguments[i], "the size of a window")); }
  ExprId period(std::size_t i) const {
    return zero_if_null(b, bind_duration(b, {}, arguments[i], "the length of a window"));
  }
  ExprId timestamp(std::size_t i) const { return bind_as(b, scope, arguments[i], ir::kLong, "a timestamp"); }

  std::vector<ir::SortKey> order(std::size_t first) const {
    std::vector<ir::SortKey> keys;
    for (const ast::Expr& key : arguments.subspan(first)) {
      check_sort_keys(keys.size() + 1, key.where);
      const auto* ordered = key.as<ast::expr::Ordered>();
      keys.push_back(
          {bind_ordered(b, scope, ordered ? key.operands[0] : key, "a sort key"), ordered && ordered->descending});
    }
    return keys;
  }

  /// The arguments from `first` on: a reference point, and `'FORCE_UPDATE, START_EAGER'`.
  ir::KeepBatch with_options(ir::KeepBatch batch, std::size_t first) const {
    for (const ast::Expr& e : arguments.subspan(first)) {
      const Value option = bind(b, {}, e);
      if (const auto words = b.constant<std::string>(option.id)) {
        set_flags(batch, lower_case(*words), e.where);
      } else if (batch.reference || batch.size) {
        refuse(e.where, "a batch window takes nothing more but 'FORCE_UPDATE' and 'START_EAGER'", "drop this argument");
      } else {
        batch.reference = as_type(b, option, ir::kLong, e.where, "the reference point of a batch");
      }
    }
    return batch;
  }

  static void set_flags(ir::KeepBatch& batch, std::string_view words, ir::Span where) {
    while (!words.empty()) {
      const std::string_view word = words.substr(0, words.find_first_of(", "));
      words.remove_prefix(std::min(words.size(), word.size() + 1));
      if (word.empty()) continue;
      if (!is_one_of(word, {"force_update", "start_eager"})) {
        refuse(where, fmt::format("unknown batch option '{}'", upper_case(word)),
               "there are FORCE_UPDATE and START_EAGER");
      }
      batch.force_update = true;
      batch.start_eager |= word == "start_eager";
    }
  }
};

/// `rank(unique keys..., size, sort keys...)`: the size is the first argument that reads no row.
ir::Retention rank(const View& v) {
  const auto reads_row = [&](const ast::Expr& e) {
    const auto* name = e.as<ast::expr::Identifier>();
    return name && names_field(v.b, v.scope, name->name);
  };
  const auto size = std::ranges::find_if(v.arguments, [&](const ast::Expr& e) { return !ast::find_in(e, reads_row); });
  const auto keys = static_cast<std::size_t>(size - v.arguments.begin());
  if (keys == 0 || keys + 1 >= v.arguments.size()) {
    refuse(v.name.where, "'rank' takes unique keys, a size, and sort keys", "for example #rank(plate, 3, speed desc)");
  }
  return ir::KeepBest{v.size(keys), v.order(keys + 1), bind_keys(v.b, v.scope, v.arguments.first(keys))};
}

struct WindowKind {
  std::string_view name;
  std::size_t least;
  std::size_t most;
  /// Null for `keepall`.
  ir::Retention (*bind)(const View&);
};

constexpr std::size_t kAnyNumber = SIZE_MAX;
using ir::Retention;

constexpr WindowKind kWindows[] = {
    {"keepall", 0, 0, nullptr},
    {"length", 1, 1, [](const View& v) -> Retention { return ir::KeepLast{v.size(0)}; }},
    {"lastevent", 0, 0, [](const View& v) -> Retention { return ir::KeepLast{v.b.int64(1)}; }},
    {"time", 1, 1, [](const View& v) -> Retention { return ir::KeepRecent{v.period(0)}; }},
    {"ext_timed", 2, 2, [](const View& v) -> Retention { return ir::KeepRecent{v.period(1), v.timestamp(0)}; }},
    {"time_accum", 1, 1, [](const View& v) -> Retention { return ir::KeepUntilQuiet{v.period(0)}; }},
    {"timetolive", 1, 1, [](const View& v) -> Retention { return ir::KeepUntil{v.timestamp(0)}; }},
    {"time_order", 2, 2,
     [](const View& v) -> Retention { return ir::KeepUntil{v.b.apply(Function::add, {v.timestamp(0), v.period(1)})}; }},
    {"firstevent", 0, 0, [](const View& v) -> Retention { return ir::KeepFirst{v.b.int64(1)}; }},
    {"firstlength", 1, 1, [](const View& v) -> Retention { return ir::KeepFirst{v.size(0)}; }},
    {"firsttime", 1, 1, [](const View& v) -> Retention { return ir::KeepFirst{.period = v.period(0)}; }},
    {"unique", 1, kAnyNumber,
     [](const View& v) -> Retention { return ir::KeepUnique{bind_keys(v.b, v.scope, v.arguments)}; }},
    {"firstunique", 1, kAnyNumber,
     [](const View& v) -> Retention {
       return ir::KeepUnique{bind_keys(v.b, v.scope, v.arguments), ir::KeepUnique::Clash::ignore};
     }},
    {"sort", 2, kAnyNumber, [](const View& v) -> Retention { return ir::KeepBest{v.size(0), v.order(1)}; }},
    {"expr", 1, 1, [](const View& v) -> Retention { return bind_expression_window(v, false); }},
    {"expr_batch", 1, 2, [](const View& v) -> Retention { return bind_expression_window(v, true); }},
    {"rank", 3, kAnyNumber, rank},
    {"length_batch", 1, 1, [](const View& v) -> Retention { return ir::KeepBatch{v.size(0)}; }},
    {"time_batch", 1, 3, [](const View& v) -> Retention { return v.with_options({.period = v.period(0)}, 1); }},
    {"time_length_batch", 2, 3, [](const View& v) -> Retention { return v.with_options({v.size(1), v.period(0)}, 2); }},
    {"ext_timed_batch", 2, 3,
     [](const View& v) -> Retention {
       return ir::KeepBatch{.period = v.period(1),
                            .timestamp = v.timestamp(0),
                            .reference = v.arguments.size() == 3
                                             ? std::optional(bind_as(v.b, {}, v.arguments[2], ir::kLong,
                                                                     "the reference point of a batch"))
                                             : std::nullopt};
     }},
};

const WindowKind& window_kind(const ast::Name& name) {
  const std::string word = lower_case(name.text);
  const auto* kind = std::ranges::find(kWindows, word, &WindowKind::name);
  if (kind != std::end(kWindows)) return *kind;
  std::vector<std::string> known{"groupwin"};
  for (const WindowKind& other : kWindows) known.emplace_back(other.name);
  const std::string hint = ir::did_you_mean(word, known);
  refuse(name.where, fmt::format("unknown window '{}'", name.text),
         hint.empty() ? "the usual ones are length, time, length_batch and time_batch" : hint);
}

void add_retention(Binder& b, const ast::View& view, const Scope& scope, Input& input) {
  const WindowKind& kind = window_kind(view.name);
  check_arity(view.name, view.arguments.size(), kind.least, kind.most);
  if (!input.window) input.window = keep_all(b);
  std::vector<Retention>& retention = input.window->retention;
  if (kind.bind) retention.push_back(kind.bind({{b, scope, view.name, view.arguments}}));
  if (std::ranges::count_if(retention, ir::holds_batches) > 1) {
    refuse(view.name.where, "a stream can have only one batch window", "for both limits, use #time_length_batch");
  }
}

void bind_views(Binder& b, const ast::Windows& windows, Input& input) {
  const Scope scope{{input.row}};
  Arguments group_by;
  for (const ast::View& view : windows.views) {
    const std::string word = lower_case(view.name.text);
    // What was split by `groupwin` comes together by itself.
    if (word == "merge" && !group_by.empty() && &view == &windows.views.back()) break;
    if (input.summary)
      refuse(view.name.where, "nothing can follow a statistics view", "insert its rows into a stream first");
    if (word == "groupwin" || word == "groupby") {
      check_arity(view.name, view.arguments.size(), 1, kAnyNumber);
      if (&view != &windows.views.front() || &view == &windows.views.back()) {
        refuse(view.name.where, "'groupwin' comes first, and a window after it",
               "for example #groupwin(key)#length(10)");
      }
      group_by = view.arguments;
    } else if (is_summary(word)) {
      bind_summary(b, view, group_by, input);
    } else {
      add_retention(b, view, scope, input);
    }
  }
  if (!input.window) return;
  input.window->group_by = bind_keys(b, scope, group_by);
  if (windows.retain_union && std::ranges::any_of(input.window->retention, ir::holds_batches))
    unsupported(windows.views.front().name.where, "a batch window under 'retain-union'", "drop one of the two");
  const auto keeps_all = [](const ast::View& view) { return lower_case(view.name.text) == "keepall"; };
  if (windows.retain_union && std::ranges::any_of(windows.views, keeps_all)) input.window->retention.clear();
  input.window->retain_union = windows.retain_union && input.window->retention.size() > 1;
}

bool is_period(const ast::Expr& e) { return e.as<ast::expr::Period>() != nullptr; }

std::optional<ir::Pace> bind_slide(Binder& b, const ast::SqlWindow& sql) {
  if (!sql.slide) return std::nullopt;
  if (is_period(*sql.slide) || (sql.size && is_period(*sql.size)))
    return ir::Pace{.period = zero_if_null(b, bind_duration(b, {}, *sql.slide, "a slide")), .slides = true};
  const ExprId count = zero_if_null(b, bind_count(b, {}, *sql.slide, "a slide"));
  return b.constant<std::int64_t>(count) == 1 ? std::nullopt : std::optional(ir::Pace{.count = count});
}

void bind_sql_window(Binder& b, const ast::SqlWindow& sql, Input& input) {
  input.slide = bind_slide(b, sql);
  const std::vector<ExprId> keys = bind_keys(b, {{input.row}}, sql.partition_by);
  if (!sql.now && !sql.size) return;
  ir::Window& window = input.window.emplace(keep_all(b));
  if (sql.now || is_period(*sql.size)) {
    const ExprId period =
        sql.now ? b.int64(1) : zero_if_null(b, bind_duration(b, {}, *sql.size, "the length of a window"));
    // One more millisecond, so that the slide at t still sees the row from t - period.
    window.retention.emplace_back(ir::KeepRecent{input.slide ? b.apply(Function::add, {period, b.int64(1)}) : period});
    return;
  }
  const ExprId size = zero_if_null(b, bind_count(b, {}, *sql.size, "the size of a window"));
  if (!keys.empty() && b.constant<std::int64_t>(size) == 1) {
    window.retention.emplace_back(ir::KeepUnique{keys});
  } else {
    window.retention.emplace_back(ir::KeepLast{size});
    window.group_by = keys;
  }
}

}  // namespace

void bind_windows(Binder& b, const ast::Windows& windows, Input& input) {
  if (windows.sql) return bind_sql_window(b, *windows.sql, input);
  bind_views(b, windows, input);
}

// Among equal rows, `#sort` puts the newest first.
std::vector<ir::SortKey> held_order(Builder& b, const ir::Window& window) {
  const bool is_alone = window.retention.size() == 1 && window.group_by.empty();
  const auto* best = is_alone ? std::get_if<ir::KeepBest>(&window.retention.front()) : nullptr;
  if (!best) return {};
  std::vector<ir::SortKey> order = best->order;
  if (!best->unique) order.push_back({b.ref(*window.serial), true});
  return order;
}

ir::Window keep_all(Builder& b) { return {.serial = b.column("serial", ir::kLong)}; }

}  // namespace eplc::frontend
