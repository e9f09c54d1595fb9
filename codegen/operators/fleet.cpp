// The operators that placement adds for fleets.
#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

/// Folds `parts` into `kept`, and may return false.
std::string fold_part(const ir::Combine::Part& part, const RowType& row) {
  Lines kept;
  Lines more;
  Lines copies;
  for (const ir::ColumnId column : part.columns) {
    kept.push_back("kept." + row.field(column));
    more.push_back("parts." + row.field(column));
    copies.push_back(fmt::format("{} = {};", kept.back(), more.back()));
  }
  using enum ir::Combine::Part::Kind;
  switch (part.kind) {
    case sum:
      return fmt::format("add_part({}, {});", kept.front(), more.front());
    case exact_sum:
      return fmt::format("if (!add_exactly({}, {})) return false;", join(kept), join(more));
    case least:
    case greatest:
      break;
  }
  return only_if(fmt::format("beats<{}>({}, {})", part.kind == least ? -1 : 1, more.front(), kept.front()),
                 lines(copies));
}

class CombinePrinter {
 public:
  CombinePrinter(const Site& site, const ir::Combine& combine)
      : site_(site),
        combine_(combine),
        key_(site.program.rows.of(key_columns(), site.type_name("Key"))),
        parts_(site.program.rows.of(part_columns(), site.type_name("Parts"))),
        row_(site.program.row_of(site.id)) {}

  void print() {
    site_.program.include("operators/combine");
    const std::string room = site_.program.room(site_.node.capacity.keys);
    state_ = site_.declare(fmt::format("Combiner<{}, {}, {}>", key_.name, parts_.name, room));
    if (combine_.order)
      sorter_ = site_.declare(fmt::format("Sorter<{}, Single<Long>, 0, {}>", row_.name, room), "order");
    if (is_first_to_know()) began_ = site_.declare("Long", "began");
    if (combine_.steps_after > 0 && !combine_.reference) asked_ = site_.declare("bool", "asked");
    site_.define("void", "pass", {fmt::format("const {}& row", row_.name)},
                 site_.emit(kInsert, site_.exprs().with(row_, "row")));
    site_.define("void", "add", {fmt::format("const {}& row", row_.name)}, add());
    for (std::size_t port = 0; port < site_.node.inputs.size(); ++port)
      site_.handle(lines({site_.skip_removed(port), site_.call("add", {site_.input(port).make(row_)}) + ';'}), "",
                   port);
    site_.hooks().waiting = state_ + ".waiting()";
    const std::string release = fmt::format("{}.release(env, [&](Change, const {}& row) {{ {}; }});", sorter_,
                                            row_.name, site_.call("pass", {"row"}));
    site_.on_timer(state_,
                   lines({fmt::format("{}.fire(env, {});", state_, emitter()), sorter_.empty() ? "" : release}));
  }

 private:
  ir::Schema key_columns() const {
    ir::Schema columns;
    for (const ir::ExprId key : combine_.keys) columns.push_back(std::get<ir::ColumnRef>(site_.graph[key].kind).column);
    return columns;
  }

  ir::Schema part_columns() const {
    ir::Schema columns;
    for (const auto& part : combine_.parts) columns.insert(columns.end(), part.columns.begin(), part.columns.end());
    return columns;
  }

  bool is_first_to_know() const { return combine_.steps_after == 0 && !combine_.reference; }

  /// The fleet's first row passes at once, since it starts the window's clock.
  std::string add() const {
    const Exprs in = site_.exprs().with(row_, "row");
    const std::string pass = fmt::format("return {};", site_.call("pass", {"row"}));
    const std::string anchor = combine_.reference ? literal(*combine_.reference, ir::kLong) + ".value"
                                                  : fmt::format("anchors[{}]", combine_.anchor);
    Lines folds;
    for (const ir::Combine::Part& part : combine_.parts) folds.push_back(fold_part(part, parts_));
    const std::string fold = block(fmt::format("[&]({}& kept)", parts_.name), lines({lines(folds), "return true;"}));
    const std::string begin = block(fmt::format("if (!{}.present)", began_),
                                    lines({fmt::format("{} = {} = env.now;", began_, anchor), pass}));
    const std::string ask = fmt::format("if ({0} == kNever && !{1}) {1} = asks_for_anchor = true;", anchor, asked_);
    return lines({asked_.empty() ? "" : ask,
                  began_.empty() ? "" : lines({begin, fmt::format("{} = {}.value;", anchor, began_)}),
                  fmt::format("if (!{}.can_hold(env, {}, /*period=*/{}, /*lead=*/{})) {}", state_, anchor,
                              combine_.period_ms, combine_.steps_after + 1, pass),
                  fmt::format("const auto parts = {};", in.make(parts_)),
                  fmt::format("{}.add(env, {}, parts, {}, {});", state_, in.make(key_), fold, emitter())});
  }

  std::string emitter() const {
    const Exprs held = site_.exprs().with(key_, "key").with(parts_, "folded");
    return block(fmt::format("[&](const {}& key, const {}& folded)", key_.name, parts_.name),
                 sorter_.empty() ? site_.call("pass", {held.make(row_)}) + ';'
                                 : fmt::format("{}.add(env, {}, {}, {{{}}});", sorter_, kInsert, held.make(row_),
                                               held.column(combine_.order.value())));
  }

  const Site& site_;
  const ir::Combine& combine_;
  const RowType& key_;
  const RowType& parts_;
  const RowType& row_;
  std::string state_;
  std::string sorter_;
  /// The time of the first row, in the step that all rows pass.
  std::string began_;
  /// A device's first row does not wait for its link's batch, so that the answer soon brings the anchor.
  std::string asked_;
};

}  // namespace

void print(const Site& site, const ir::Combine& combine) { CombinePrinter(site, combine).print(); }

void print(const Site& site, const ir::Rank& rank) {
  const Exprs exprs = site.input();
  const std::string skip = site.out().removes ? "" : site.skip_removed();
  const std::string emit = site.emit(site.out().removes ? "change" : kInsert, exprs);
  // A group's earlier results follow its new ones, and hold an earlier rank.
  const auto* aggregate = std::get_if<ir::Aggregate>(&site.graph[site.node.inputs.front()].op);
  const bool stale = aggregate != nullptr && aggregate->report == ir::Aggregate::Report::changed_groups &&
                     rank.together && site.in().removes;
  const std::string note =
      only_if(stale ? "change == Change::insert" : "", fmt::format("turn.rank = ({}).value;", exprs(rank.value)));
  if (rank.together || site.in().single) return site.handle(lines({skip, note, emit}), site.emit_end(site.end()));
  const std::string ranked = site.declare_transient("bool", "noted");
  site.handle(lines({only_if('!' + ranked, note), ranked + " = true;", skip, emit}),
              lines({ranked + " = false;", site.emit_end(site.end())}));
}

}  // namespace eplc::codegen
