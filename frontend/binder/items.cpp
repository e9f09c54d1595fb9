// The select list.
#include <algorithm>

#include "frontend/binder/operator_calls.h"

namespace eplc::frontend {
namespace {

void add_fields(std::vector<Member>& members, const Value& event, ir::Span where) {
  for (const Member& member : event.members) {
    // `*, alias.*` brings the same fields twice.
    const auto is_same = [&](const Member& known) {
      return known.from_wildcard && known.name == member.name && known.value.id == member.value.id;
    };
    if (std::ranges::none_of(members, is_same))
      members.push_back({member.name, member.value, where, member.hidden, true});
  }
}

/// Of a join, `*` is an event for each stream.
void add_rows(std::vector<Member>& members, const std::vector<Row>& rows, ir::Span where) {
  if (rows.size() == 1) return add_fields(members, rows[0].value, where);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    members.push_back({rows[i].alias.empty() ? fmt::format("stream_{}", i) : rows[i].alias, rows[i].value, where});
  }
}

}  // namespace

Value bind_items(Binder& b, const Scope& scope, const std::vector<Row>& rows, const std::vector<ast::SelectItem>& items,
                 bool needs_distinct_names) {
  std::vector<Member> members;
  std::string schema;
  b.for_each_reporting(items, [&](const ast::SelectItem& item) {
    const ast::Expr& e = item.value;
    if (!item.alias && called_operator(b, e)) {
      const Value pushed = bind(b, scope, e);
      pushed.is_event() && !pushed.type.list ? add_fields(members, pushed, e.where)
                                             : members.push_back({"value", pushed, e.where});
    } else if (item.alias || !e.as<ast::expr::Star>()) {
      members.push_back(
          {item.alias ? item.alias->text : ast::spell(e), bind(b, scope, e), item.alias ? item.alias->where : e.where});
    } else if (e.operands.empty()) {
      add_rows(members, rows, e.where);
      if (rows.size() == 1) schema = rows[0].value.schema;
    } else {
      const Value spread = bind(b, scope, e);
      if (!spread.is_event() || spread.type.list)
        refuse(e.where, fmt::format("'.*' needs an event, but this is {}", describe(spread)), "drop the '.*'");
      add_fields(members, spread, e.where);
      schema = spread.schema;
    }
  });
  if (needs_distinct_names) check_distinct_names(members);
  return event(b, std::move(members), schema);
}

}  // namespace eplc::frontend
