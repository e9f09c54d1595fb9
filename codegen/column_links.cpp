#include "codegen/column_links.h"

#include <algorithm>

#include "codegen/batch_loop.h"
#include "codegen/links.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

/// The `Send`s or `Receive`s of a link, by channel.
template <class End>
std::vector<ir::NodeId> channels_of(const ir::Graph& graph, const LinkEnd& link) {
  std::vector<ir::NodeId> channels(link.channels);
  for (const ir::NodeId id : graph.nodes.ids()) {
    const auto* end = std::get_if<End>(&graph[id].op);
    if (end != nullptr && end->link == link.number) channels.at(end->channel) = id;
  }
  return channels;
}

/// Declares the types of the channels' columns, and gives the initialiser of a `ColumnTerms`.
std::string declare_column_terms(Program& program, const LinkEnd& end, const std::vector<ir::NodeId>& channels) {
  program.include("descriptor");
  Lines tables;
  for (const ir::NodeId id : channels) {
    Lines types{"FieldType::int64"};
    for (const ir::ColumnId column : program.row_of(id).columns)
      types.push_back(field_type(program.graph[column].type));
    const std::string name = program.rows.claim('k' + Site(program, id).type_name("Types"));
    program.types.push_back(fmt::format("constexpr FieldType {}[] = {{{}}};", name, join(types)));
    tables.push_back(fmt::format("{{{}, {}}}", name, types.size()));
  }
  const std::string name = program.rows.claim(fmt::format("kChannelsOfLink{}", end.number));
  program.types.push_back(fmt::format("constexpr View<FieldType> {}[] = {{{}}};", name, join(tables)));
  const placement::ColumnCoding& coding = end.coding.columns.value();
  if (coding.needs_library())
    program.includes.insert(fmt::format("runtime/host/bulk/libraries/{}_codec.h", coding.codec));
  return fmt::format("{{/*id=*/{:#x}U, {{{}, {}}}, /*ordered=*/{}, /*resumes=*/{}, {}}}", end.id, name, tables.size(),
                     end.ordered, end.coding.resumes,
                     coding.needs_library() ? fmt::format("&host::bulk::{}_codec()", coding.codec) : "nullptr");
}

std::string coded_value(std::string_view column, ir::Type type, std::string_view index, bool nulls) {
  return fmt::format("{}.at<{}{}>({})", column, value_type(type), nulls ? "" : ", /*Nulls=*/false", index);
}

/// Prints `take_chunk`. A filter that is the channel's only reader tests what it can on the entries of single columns,
/// before the other columns are decoded.
class ChunkPrinter {
 public:
  explicit ChunkPrinter(const Site& receive) : receive_(receive), row_(receive.program.row_of(receive.id)) {
    const std::vector<ir::NodeId>& readers = receive.program.consumers[receive.id];
    if (readers.size() != 1 || receive.graph[readers.front()].context) return;
    const auto* filter = std::get_if<ir::Filter>(&receive.graph[readers.front()].op);
    if (filter == nullptr || !is_total(filter->keep)) return;
    filter_ = readers.front();
    for (const ir::ExprId part : ir::conjuncts(receive.graph, filter->keep)) {
      const ir::ColumnSet read = ir::columns_read(receive.graph, part);
      (read.size() == 1 ? on_entries_[*read.begin()] : on_rows_).push_back(part);
    }
  }

  Lines print() const {
    Lines body;
    for (const auto& [column, conditions] : on_entries_) body.push_back(test_entries(column, conditions));
    body.push_back(
        fmt::format("const host::bulk::Coded* columns = chunk.columns();\nif (columns == nullptr) return;\n"
                    "push_batch_{}(chunk.rows().size, chunk.times(), columns{});",
                    receive_.name(), on_entries_.empty() ? "" : ", chunk.rows().data"));
    const std::string parameters = fmt::format("{}(Time time, const {}& row)", receive_.name(), row_.name);
    return {
        block(fmt::format("EPLC_INLINE void take_kept(const {}& row)", row_.name), pass_on()),
        block("EPLC_INLINE void push_" + parameters,
              "if (!advance(time)) return env.lose(EPLC_LOSS_LATE);\n"
              "open_step(host::bulk::kPlainHead);\ntake_kept(row);\nrun_cascade();"),
        block("EPLC_APART void push_one_" + parameters, fmt::format("push_{}(time, copy_row(row));", receive_.name())),
        print_batch_loop(receive_.program, receive_.id, form()),
        block("void take_chunk(host::bulk::Chunk& chunk)", lines(body))};
  }

 private:
  /// It may be tried on values that no row has, and in any order.
  bool is_total(ir::ExprId condition) const {
    const ir::Effects effects = ir::effects_of(receive_.graph, {condition});
    return effects.deterministic() && !effects.can_fail &&
           std::ranges::none_of(ir::subexpressions(receive_.graph, {condition}), [&](ir::ExprId id) {
             return std::holds_alternative<ir::HostCall>(receive_.graph[id].kind);
           });
  }

  std::string test_entries(ir::ColumnId column, const std::vector<ir::ExprId>& conditions) const {
    const std::string type = value_type(receive_.graph[column].type);
    const std::string test =
        lines({ir::effects_of(receive_.graph, conditions).uses_scratch ? "begin_step();" : "",
               fmt::format("return {};", receive_.exprs().with(column, "value").all_hold(conditions))});
    return fmt::format("if (!chunk.keep_where<{}>({}, {})) return;", type,
                       std::ranges::find(row_.columns, column) - row_.columns.begin() + 1,
                       block(fmt::format("[&]({} value)", type), test));
  }

  std::string pass_on() const {
    if (!filter_) return receive_.emit(kInsert, receive_.exprs().with(row_, "row"));
    const Site filter(receive_.program, *filter_);
    return only_if(filter.input().all_hold(on_rows_), filter.emit(kInsert, filter.input()));
  }

  BatchForm form() const {
    BatchForm coded{"host::bulk::Coded", coded_value};
    while (coded.positions.size() < row_.columns.size()) coded.positions.push_back(coded.positions.size() + 1);
    if (on_entries_.empty()) return coded;
    coded.more_parameters = ", const std::uint16_t* kept";
    coded.value = [](std::string_view column, ir::Type type, std::string_view index, bool nulls) {
      return coded_value(column, type, fmt::format("kept[{}]", index), nulls);
    };
    return coded;
  }

  const Site& receive_;
  const RowType& row_;
  std::optional<ir::NodeId> filter_;
  std::map<ir::ColumnId, std::vector<ir::ExprId>> on_entries_;
  std::vector<ir::ExprId> on_rows_;
};

}  // namespace

std::string start_column_uplink(Program& program, const LinkEnd& end, std::string_view uplink, std::string_view out) {
  program.includes.insert("runtime/host/bulk/link/column_uplink.h");
  const placement::ColumnCoding& coding = end.coding.columns.value();
  return fmt::format(
      "{}.start({}, {{/*period=*/{}, /*heartbeat=*/{}, {}, /*bytes_per_s=*/{:#}, /*sender_slowness=*/{:#}, "
      "/*may_hurry=*/{}, /*threads=*/{}, /*scaling=*/{}}}, env, {});",
      uplink, declare_column_terms(program, end, channels_of<ir::Send>(program.graph, end)), end.batch_ms,
      end.heartbeat, quoted(coding.codec), coding.bytes_per_s, coding.sender_slowness, coding.may_hurry, coding.threads,
      ir::index(coding.scaling), out);
}

void add_column_functions(const Links& links, const AddFunction& add) {
  if (receives_columns(links)) {
    add("Call it after `receive`, and pass what it writes, if anything, to the sender's `advise`. A bandwidth may be "
        "0.",
        "size_t", "advice_for", {"uint32_t sender", "double bytes_per_s", "uint8_t* out", "size_t capacity"},
        "return sender == 0 ? self.inbox.advice(bytes_per_s, out, capacity) : 0;");
  }
  const auto on_uplink = [&](std::string_view call, std::string_view otherwise) {
    Lines cases;
    for (std::size_t n = 0; n < links.out.size(); ++n) {
      if (links.out[n].coding.columns)
        cases.push_back(fmt::format("if (uplink == {}) return self.{}.{};", n, uplink_name(n), call));
    }
    return lines({lines(cases), std::string(otherwise)});
  };
  if (on_uplink("", "").empty()) return;
  add("Takes what the receiver has measured, by which codecs and batches are chosen.", "void", "advise",
      {"uint32_t uplink", "const uint8_t* advice", "size_t size"}, on_uplink("advise(advice, size)", ""));
  add("Fixes the codec of all columns from the next batch on, or frees it with \"adaptive\". False if there is no "
      "such.",
      "bool", "choose_codec", {"uint32_t uplink", "const char* name"},
      on_uplink("choose_codec(name)", "return false;"));
  add("The nanoseconds that the cost model expects a row to take, from its push until the receiver has queried it.",
      "double", "row_cost", {"uint32_t uplink"}, on_uplink("expected_ns()", "return 0;"));
}

bool receives_columns(const Links& links) { return !links.in.empty() && links.in.front().coding.columns; }

bool takes_chunks(const Program& program, ir::NodeId id) {
  const Links& links = program.options.links;
  return std::holds_alternative<ir::Receive>(program.graph[id].op) && receives_columns(links) &&
         links.in.front().channels == 1 && !links.in.front().ordered && program.shapes[id].single;
}

void print_column_receive(const Site& site, const ir::Receive& receive) {
  const RowType& row = site.program.row_of(site.id);
  Lines values;
  for (const ir::ColumnId id : row.columns) {
    values.push_back(coded_value(fmt::format("columns[{}]", values.size() + 1), site.graph[id].type, "i", true));
  }
  const std::string on_end = lines({site.emit_end("host::bulk::end_of(kind)"), "return;"});
  site.define("EPLC_APART void", "deliver", {"link::Kind kind", "const host::bulk::Coded* columns", "std::size_t i"},
              lines({only_if("kind >= link::Kind::delivery", on_end),
                     fmt::format("const {} row = {};", row.name, row.make(values)),
                     receive.shape.removes ? "const Change change = host::bulk::change_of(kind);" : "",
                     site.emit(receive.shape.removes ? "change" : kInsert, site.exprs().with(row, "row"))}));
}

Lines print_column_inbox(Program& program) {
  program.includes.insert("runtime/host/bulk/link/column_inbox.h");
  const LinkEnd& end = program.options.links.in.front();
  const std::vector<ir::NodeId> channels = channels_of<ir::Receive>(program.graph, end);
  program.link.members.push_back({"host::bulk::ColumnInbox", "inbox", end.id});
  program.link.init.push_back(fmt::format("inbox.start({}, env.now);", declare_column_terms(program, end, channels)));
  Lines cases;
  for (const ir::NodeId id : channels) {
    cases.push_back(
        fmt::format("case {}:\nreturn deliver_{}(head.kind, columns, i);", cases.size(), program.names[id]));
  }
  const Site first(program, channels.front());
  Lines functions =
      takes_chunks(program, first.id) ? ChunkPrinter(first).print() : Lines{"void take_chunk(host::bulk::Chunk&) {}"};
  functions.push_back(block("void take_record(const link::Head& head, const host::bulk::Coded* columns, std::size_t i)",
                            block("switch (head.channel)", lines(cases))));
  return functions;
}

}  // namespace eplc::codegen
