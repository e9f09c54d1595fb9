#include <algorithm>

#include "codegen/lookup.h"
#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

Searchable partitions_of(Program& program, ir::ContextId id) {
  return {program.context_names[id] + "_partitions", program.graph.contexts[id].parent, program.properties_of(id)};
}

const RowType& key_of(Program& program, ir::ContextId id) {
  return program.rows.of(program.graph.contexts[id].keys, pascal_case(program.context_names[id]) + "Key");
}

bool is_numbered(const ir::Context& context) { return context.overlapping && context.keys.empty(); }

std::string bind_partition(const Program& program, ir::ContextId id, std::string_view slot) {
  return fmt::format("{}& {} = {}[{}];", program.partition_type(id), program.partition(id), program.partitions(id),
                     slot);
}

std::string settle_call(const Program& program, ir::ContextId id, const std::string& slot) {
  return program.call("settle_" + program.context_names[id], program.graph.contexts[id].parent, {slot}) + ';';
}

/// The equalities between the row and the context's properties that the filter behind an `Enter` will test.
Equalities equalities_ahead(const Site& site, Exprs& exprs) {
  const std::vector<ir::NodeId>* next = &site.program.consumers[site.id];
  ir::ColumnSet computed;
  for (; next->size() == 1; next = &site.program.consumers[next->front()]) {
    const auto* project = std::get_if<ir::Project>(&site.graph[next->front()].op);
    if (project == nullptr) break;
    const ir::Effects effects = ir::effects_of(site.graph, values_of(project->columns));
    if (effects.impure || effects.can_fail) return {};
    for (const auto& [column, value] : project->columns) {
      const auto* copied = std::get_if<ir::ColumnRef>(&site.graph[value].kind);
      if (copied != nullptr && std::ranges::count(site.node.output, copied->column) > 0) {
        exprs.bind(column, exprs.column(copied->column));
      } else {
        computed.insert(column);
      }
    }
  }
  const auto* filter = next->size() == 1 ? std::get_if<ir::Filter>(&site.graph[next->front()].op) : nullptr;
  if (filter == nullptr || !ir::effects_of(site.graph, {filter->keep}).deterministic()) return {};
  return equalities_in(site.graph, {filter->keep}, site.graph.contexts[site.node.context.value()].properties, computed);
}

/// Runs `body` with `slot` set to each partition that the row is for.
std::string for_targets(const Site& site, const ir::Enter& enter, const std::string& body) {
  Program& program = site.program;
  const ir::ContextId id = site.node.context.value();
  Exprs outside = Exprs(program, site.graph.contexts[id].parent, site.node.capacity).with(site.in_row(), "row");
  if (enter.keys) {
    return lines({fmt::format("const Slot slot = {}.find({});", program.partitions(id),
                              key_of(program, id).make(outside(*enter.keys))),
                  outside.unless_failed(*enter.keys), "if (slot == kNoSlot) return;", body});
  }
  const Equalities equalities = site.graph.contexts[id].overlapping ? equalities_ahead(site, outside) : Equalities{};
  return block(
      fmt::format("for (const Slot slot : {})", slots_matching(outside, partitions_of(program, id), equalities)), body);
}

}  // namespace

std::string in_each_partition(const Program& program, Scope outer, Scope inner, const std::string& body, bool settle) {
  if (inner == outer || (body.empty() && !settle)) return body;
  const ir::ContextId id = inner.value();
  const std::string slot = program.context_names[id] + "_slot";
  const std::string loop =
      block(fmt::format("for (const Slot {} : {}.slots())", slot, program.partitions(id)),
            lines({bind_partition(program, id, slot), body, settle ? settle_call(program, id, slot) : ""}));
  return in_each_partition(program, outer, program.graph.contexts[id].parent, loop, settle);
}

void print(const Site& site, const ir::Start& /*start*/) { site.hooks().begin = site.emit(kInsert, site.exprs()); }

void print(const Site& site, const ir::Open& open) {
  Program& program = site.program;
  const ir::Context& context = site.graph.contexts[open.context];
  const RowType& properties = program.properties_of(open.context);
  const std::string opened = program.partitions(open.context) + ".opened()";
  for (std::size_t port = 0; port < site.node.inputs.size(); ++port) {
    const Exprs in = site.input(port);
    Exprs values = in;
    for (const ir::ColumnId column : context.properties) values.bind(column, "{}");
    if (context.number) values.bind(*context.number, fmt::format("Int(static_cast<std::int32_t>({}))", opened));
    for (const auto& [column, value] : open.values) values.bind(column, in(value));
    site.handle(
        lines({site.skip_removed(port), fmt::format("const auto properties = {};", values.make(properties)),
               in.unless_failed(values_of(open.values)),
               program.call("open_" + program.context_names[open.context], context.parent, {"properties"}) + ';'}),
        "", port);
  }
}

void print(const Site& site, const ir::Enter& enter) {
  Program& program = site.program;
  const ir::ContextId id = site.node.context.value();
  const std::string pass = lines({bind_partition(program, id, "slot"), site.emit(site.change(), site.input())});
  if (site.in().single)
    return site.handle(for_targets(site, enter, lines({pass, settle_call(program, id, "slot")})), "");
  const Scope outside = site.graph.contexts[id].parent;
  program.members.push_back({fmt::format("Vec<Slot, {}>", program.room(site.graph.contexts[id].capacity)),
                             site.name() + "_slots", outside, site.node.statement, false});
  const std::string slots = program.reach(outside, site.name() + "_slots");
  const std::string entered = site.declare_transient("bool", "entered");
  site.handle(
      for_targets(site, enter, lines({pass, fmt::format("if (!{0}) {0} = {1}.push(env, slot);", entered, slots)})),
      lines({block(fmt::format("for (const Slot slot : {})", slots),
                   lines({bind_partition(program, id, "slot"), entered + " = false;", site.emit_end("end"),
                          settle_call(program, id, "slot")})),
             slots + ".truncate(env);"}));
}

void print(const Site& site, const ir::Close& close) {
  Program& program = site.program;
  const ir::ContextId id = site.node.context.value();
  const std::string closed_by = program.reach(id, "closed_by");
  const Exprs in = site.input();
  Lines body{site.skip_removed(),
             fmt::format("if ({} != 0) return;\n{} = {};", closed_by, closed_by, ir::index(site.id) + 1)};
  for (const auto& [column, value] : close.values)
    body.push_back(fmt::format("assign(env, {}, {});", in.column(column), in(value)));
  body.push_back(program.call("close_" + program.context_names[id], id) + ';');
  site.handle(lines(body), "");
}

std::string print_context(Program& program, ir::ContextId id) {
  program.include("operators/partitions");
  const ir::Context& context = program.graph.contexts[id];
  const std::string& name = program.context_names[id];
  const Searchable rows = partitions_of(program, id);
  const std::string state = program.partitions(id);
  const std::string room = program.room(context.capacity);
  const Exprs outside(program, context.parent, {});
  const std::string key_type = is_numbered(context) ? "Single<Long>" : key_of(program, id).name;
  const std::string key = is_numbered(context) ? fmt::format("{{{}.opened()}}", state)
                                               : outside.with(rows.row, "properties").make(key_of(program, id));
  program.members.push_back({fmt::format("Partitions<{}, {}, {}>", key_type, program.partition_type(id), room),
                             rows.name, context.parent, context.statement});
  declare_indexes(program, rows, context.statement, room);
  program.members.push_back({rows.row.name, "properties", id, context.statement});
  program.members.push_back({"std::uint32_t", "closed_by", id, context.statement});

  Lines on_close;
  Lines after_close;
  for (const ir::NodeId node : program.graph.nodes.ids()) {
    const Site site(program, node);
    const std::vector<ir::ContextId> levels = program.levels(site.node.context);
    if (std::ranges::count(levels, id) > 0)
      on_close.push_back(in_each_partition(program, id, site.node.context, site.hooks().close, false));
    if (site.node.context == id && std::holds_alternative<ir::Close>(site.node.op)) {
      after_close.push_back(only_if(fmt::format("closed_by == {}", ir::index(node) + 1), site.emit(kInsert, outside)));
    }
  }
  const std::string partition = bind_partition(program, id, "slot");
  const std::string kept = program.reach(id, "properties");
  const std::string open =
      lines({fmt::format("const Slot slot = {}.open(env, {});\nif (slot == kNoSlot) return;", state, key), partition,
             fmt::format("if (!replace_row(env, {}, properties)) return {}.close(env, slot);", kept, state),
             update_indexes(outside, rows, kInsert, kept), program.call("start_" + name, id) + ';',
             settle_call(program, id, "slot")});
  const std::string settle =
      lines({partition, fmt::format("const std::uint32_t closed_by = {};", program.reach(id, "closed_by")),
             fmt::format("if (closed_by == 0) return {}.schedule(env, slot, {});", state,
                         program.call("deadline_" + name, id)),
             update_indexes(outside, rows, kRemove, kept), state + ".close(env, slot);",
             lines(after_close).empty()
                 ? ""
                 : fmt::format("{}.after_closing(env, {});", state, block("[&]", lines(after_close)))});
  const std::string fire = block(fmt::format("while ({}.deadline() <= env.now)", state),
                                 lines({fmt::format("const Slot slot = {}.first_due();", state), partition,
                                        program.call("fire_" + name, id) + ';', settle_call(program, id, "slot")}));
  return join({block("EPLC_INLINE void " + program.signature("open_" + name, context.parent,
                                                             {fmt::format("const {}& properties", rows.row.name)}),
                     open),
               block("void " + program.signature("close_" + name, id), lines(on_close)),
               block("void " + program.signature("settle_" + name, context.parent, {"Slot slot"}), settle),
               block("void " + program.signature("fire_" + rows.name, context.parent), fire)},
              "\n\n");
}

}  // namespace eplc::codegen
