#include <algorithm>

#include "codegen/lookup.h"
#include "codegen/operators/printers.h"
#include "ir/diagnostics.h"

namespace eplc::codegen {
namespace {

using Action = ir::Modify::Action;

class ModifyPrinter {
 public:
  ModifyPrinter(const Site& site, const ir::Modify& modify)
      : site_(site),
        modify_(modify),
        window_(site.program, modify.window),
        stored_(site.program.stored_row_of(modify.window)),
        state_(site.program.state(modify.window)) {}

  void print() const {
    const std::string room = site_.program.room(window_.node.capacity.rows);
    const std::string found = site_.declare_transient(fmt::format("Vec<Slot, {}>", room), "found");
    const Exprs in = site_.input();
    const std::string test = in.with(stored_, state_ + "[slot]").holds(modify_.where);
    const std::string search =
        never_matches()
            ? ""
            : block(fmt::format("for (const Slot slot : {})", window_slots(in, modify_.window, modify_.where)),
                    only_if(test, found + ".push(env, slot);"));
    const std::string parameter = fmt::format("const {}& row", site_.in_row().name);
    site_.define("void", "matched", {parameter, "Slot slot"}, on_match());
    site_.define("void", "unmatched", {parameter},
                 lines({fmt::format("const {} target{{}};", stored_.name), clauses(false, scope(false))}));
    site_.handle(
        lines({site_.skip_removed(), search, only_if(found + ".empty()", site_.call("unmatched", {"row"}) + ';'),
               fmt::format("for (const Slot slot : {}) {};", found, site_.call("matched", {"row", "slot"})),
               found + ".truncate(env);", window_.call("deliver") + ';',
               site_.emit_end(modify_.force ? "End::forced" : kDelivery)}),
        "");
  }

 private:
  /// A plain insert searches for nothing.
  bool never_matches() const {
    const auto* where = modify_.where ? std::get_if<ir::Literal>(&site_.graph[*modify_.where].kind) : nullptr;
    return where != nullptr && where->value != ir::Value(true);
  }

  static std::string initial_name(std::size_t n) { return fmt::format("initial{}", n + 1); }

  /// Columns that nothing has assigned are null.
  Exprs scope(bool matched) const {
    Exprs exprs = site_.input();
    for (const ir::ColumnId column : ir::columns_defined(site_.graph, site_.node.op)) {
      exprs.bind(column, value_type(site_.graph[column].type) + "()");
    }
    for (std::size_t i = 0; matched && i < modify_.initial.size(); ++i)
      exprs.bind(modify_.initial[i].column, initial_name(i));
    return exprs.with(stored_, "target");
  }

  /// Actions work on a copy.
  std::string on_match() const {
    const Exprs exprs = scope(true);
    Lines body{fmt::format("if (!{0}.live(slot)) return;\n{1} target = {0}[slot];", state_, stored_.name)};
    for (std::size_t i = 0; i < modify_.initial.size(); ++i) {
      body.push_back(fmt::format("const auto {} = {};", initial_name(i), exprs(modify_.initial[i].value)));
    }
    const auto changes = [](const ir::Modify::Clause& clause) {
      return std::ranges::any_of(clause.actions, [](const Action& a) {
        return a.kind == Action::Kind::update || a.kind == Action::Kind::erase;
      });
    };
    if (std::ranges::none_of(modify_.clauses, changes)) return lines({lines(body), clauses(true, exprs)});
    return lines({lines(body), "bool updated = false;\nbool erased = false;", clauses(true, exprs),
                  fmt::format("if (erased) return {}.erase(env, slot);", state_),
                  fmt::format("if (updated) {};", window_.call("update", {"slot", "target"}))});
  }

  std::string clauses(bool matched, const Exprs& exprs) const {
    Lines branches;
    for (const ir::Modify::Clause& clause : modify_.clauses) {
      if (clause.matched != matched) continue;
      Lines actions;
      for (const Action& action : clause.actions)
        actions.push_back(only_if(exprs.holds(action.condition), perform(action, exprs)));
      if (!clause.condition)
        return branches.empty() ? lines(actions)
                                : join({join(branches, " else "), block("", lines(actions))}, " else ");
      branches.push_back(block(fmt::format("if ({})", exprs.holds(clause.condition)), lines(actions)));
    }
    return join(branches, " else ");
  }

  std::string perform(const Action& action, const Exprs& exprs) const {
    const std::string check = exprs.unless_failed(values_of(action.values));
    switch (action.kind) {
      case Action::Kind::update:
        return lines({assign("target", action, exprs), check, "updated = true;"});
      case Action::Kind::erase:
        return "erased = true;";
      case Action::Kind::insert:
        return block("", lines({stored_.name + " added;", assign("added", action, exprs), check,
                                window_.call("add", {"added"}) + ';'}));
      case Action::Kind::emit:
        return emit(action, exprs, check);
    }
    throw ir::Bug("unknown action");
  }

  std::string assign(std::string_view object, const Action& action, const Exprs& exprs) const {
    Lines body;
    for (const auto& [column, value] : action.values)
      body.push_back(fmt::format("{}.{} = {};", object, stored_.field(column), exprs(value)));
    return lines(body);
  }

  std::string emit(const Action& action, const Exprs& exprs, const std::string& check) const {
    Exprs out = exprs;
    Lines body;
    for (const auto& [column, value] : action.values) {
      out.bind(column, fmt::format("value{}", body.size() + 1));
      body.push_back(fmt::format("const auto {} = {};", out.column(column), exprs(value)));
    }
    return body.empty() ? site_.emit(kInsert, out) : block("", lines({lines(body), check, site_.emit(kInsert, out)}));
  }

  const Site& site_;
  const ir::Modify& modify_;
  const Site window_;
  const RowType& stored_;
  const std::string state_;
};

}  // namespace

void print(const Site& site, const ir::Modify& modify) { ModifyPrinter(site, modify).print(); }

}  // namespace eplc::codegen
