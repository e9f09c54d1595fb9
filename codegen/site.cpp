#include "codegen/site.h"

#include <algorithm>

namespace eplc::codegen {
namespace {

std::string handler(const Program& program, std::string_view verb, ir::NodeId id, std::size_t port) {
  const std::string suffix = program.graph[id].inputs.size() > 1 ? fmt::format("_input{}", port + 1) : "";
  return fmt::format("{}_{}{}", verb, program.names[id], suffix);
}

/// The handlers of an `Enter` are outside the context that it leads into.
Scope handler_scope(const ir::Graph& graph, ir::NodeId id) {
  const ir::Node& node = graph[id];
  return std::holds_alternative<ir::Enter>(node.op) ? graph.contexts[node.context.value()].parent : node.context;
}

/// How many operators' code inlining this one would print, up to `limit`.
int inlined_size(const Program& program, ir::NodeId id, int limit) {
  const ir::Op& op = program.graph[id].op;
  if (ir::is_one_of<ir::Join, ir::Pattern, ir::Modify, ir::Open, ir::Close, ir::Send>(op) || program.queued[id])
    return 1;
  const int copies = ir::is_one_of<ir::Window, ir::Aggregate>(op) && !program.shapes[id].single ? 2 : 1;
  int size = 1;
  for (const ir::NodeId consumer : program.consumers[id]) {
    if (size <= limit) size += copies * inlined_size(program, consumer, limit - size);
  }
  return size;
}

/// Fuses a short chain of operators into the loop over its events, where constant null flags and changes fold away.
/// The many readers of one stream stay apart: as one function they would take very long to compile.
std::string_view inlining_of(const Program& program, ir::NodeId id) {
  constexpr int kLongestChain = 40;
  constexpr std::size_t kMostReaders = 6;
  constexpr std::size_t kMostOperations = 300;
  const ir::Node& node = program.graph[id];
  if (program.consumers[node.inputs.front()].size() > kMostReaders) return "EPLC_APART ";
  // The C++ compiler would join the statements of a long chain, and work through all the rest again for each.
  const bool is_long = inlined_size(program, id, kLongestChain) > kLongestChain;
  if (is_long && ir::is_one_of<ir::Stream>(node.op)) return "EPLC_APART ";
  if (ir::subexpressions(program.graph, ir::exprs_of(node.op)).size() > kMostOperations) return "EPLC_APART ";
  const bool is_small = ir::is_one_of<ir::Sink, ir::Stream, ir::Filter, ir::Project, ir::Apply, ir::Pick, ir::Prior,
                                      ir::Window, ir::Aggregate, ir::Match, ir::Pace, ir::Enter, ir::Rank, ir::Shed,
                                      ir::Join, ir::Arrange, ir::Pattern>(node.op);
  return is_small && !is_long ? "EPLC_INLINE " : "";
}

/// Whether the end of a delivery means nothing to this operator, nor to those that it would pass it to.
bool ignores_ends(const Program& program, ir::NodeId id) {
  const ir::Node& node = program.graph[id];
  if (ir::is_one_of<ir::Pattern, ir::Open, ir::Close, ir::Modify, ir::Combine>(node.op)) return true;
  if (ir::is_one_of<ir::Stream>(node.op)) return program.shapes[id].single;
  if (ir::is_one_of<ir::Sink>(node.op)) return !program.shapes[node.inputs.front()].removes;
  return ir::is_one_of<ir::Filter, ir::Project, ir::Apply, ir::Pick, ir::Prior, ir::SetVariables>(node.op) &&
         std::ranges::all_of(program.consumers[id], [&](ir::NodeId next) { return ignores_ends(program, next); });
}

bool is_on_cycle(const Program& program, ir::NodeId id) {
  std::set<ir::NodeId> seen;
  std::vector<ir::NodeId> pending = program.consumers[id];
  while (!pending.empty()) {
    const ir::NodeId at = pending.back();
    pending.pop_back();
    if (!seen.insert(at).second) continue;
    pending.insert(pending.end(), program.consumers[at].begin(), program.consumers[at].end());
    if (const auto* modify = std::get_if<ir::Modify>(&program.graph[at].op)) pending.push_back(modify->window);
  }
  return seen.contains(id);
}

}  // namespace

std::set<ir::NodeId> reached_at_once(const Program& program, ir::NodeId from) {
  std::set<ir::NodeId> reached;
  for (std::vector<ir::NodeId> pending{from}; !pending.empty();) {
    const ir::NodeId at = pending.back();
    pending.pop_back();
    if (!reached.insert(at).second || ir::is_one_of<ir::Stream, ir::Enter, ir::Close>(program.graph[at].op)) continue;
    pending.insert(pending.end(), program.consumers[at].begin(), program.consumers[at].end());
  }
  return reached;
}

std::string hold_join(const Program& program, ir::NodeId join) {
  return fmt::format("++{}_held;", program.state(join));
}

std::string release_join(const Program& program, ir::NodeId join) {
  return fmt::format("--{}_held;\n{};", program.state(join),
                     program.call("settle_" + program.names[join], program.graph[join].context));
}

std::string Site::skip_removed(std::size_t port) const {
  return in(port).removes ? "if (change == Change::remove) return;" : "";
}

std::string Site::declare(const std::string& type, std::string_view suffix) const {
  const std::string member = join({name(), std::string(suffix)}, "_");
  program.members.push_back({type, member, node.context, node.statement});
  return program.reach(node.context, member);
}

std::string Site::declare_transient(const std::string& type, std::string_view suffix) const {
  std::string member = declare(type, suffix);
  program.members.back().saved = false;
  return member;
}

void Site::define(std::string_view result, std::string_view verb, const Lines& parameters,
                  const std::string& body) const {
  const std::string signature = program.signature(fmt::format("{}_{}", verb, name()), node.context, parameters);
  program.functions[id].push_back(block(fmt::format("{} {}", result, signature), body));
}

std::string Site::call(std::string_view verb, const Lines& arguments) const {
  return program.call(fmt::format("{}_{}", verb, name()), node.context, arguments);
}

void Site::handle(const std::string& on_row, const std::string& on_end, std::size_t port) const {
  const auto add = [&](std::string_view verb, const Lines& parameters, const std::string& body) {
    const std::string signature =
        program.signature(handler(program, verb, id, port), handler_scope(graph, id), parameters);
    program.functions[id].push_back(block(fmt::format("{}void {}", inlining_of(program, id), signature), body));
  };
  const Lines parameters{in(port).removes ? "Change change" : "", fmt::format("const {}& row", in_row(port).name)};
  const ColumnCode::Detour& detour = program.columns.detours[id];
  add("on", parameters, lines({detour.before_row, on_row, in(port).single ? on_end : ""}));
  if (!in(port).single && !ignores_ends(program, id))
    add("end", {"End end"}, lines({detour.before_end, on_end, detour.after_end}));
}

void Site::on_timer(const std::string& timed, const std::string& body) const {
  // Draining a batch that feeds itself would never end.
  const bool drains = !hooks().waiting.empty() && !is_on_cycle(program, id);
  hooks().deadline = fmt::format(fmt::runtime(drains ? "env.due({})" : "env.due_unless_draining({})"), timed);
  // The last slide covers its own range, so rows go on leaving until then.
  if (const auto pace = ir::slide_of(graph, id)) {
    hooks().deadline =
        fmt::format("(env.draining && !{}.waiting() ? kNever : {}.deadline())", program.state(*pace), timed);
  }
  hooks().fire = call("fire") + ';';
  define("EPLC_APART void", "fire", {}, block(fmt::format("while ({} <= env.now)", hooks().deadline), body));
}

template <class CallOf>
std::string Site::fan_out(bool ends_delivery, CallOf call_of) const {
  Lines calls;
  std::map<ir::NodeId, std::vector<std::size_t>> calls_by_join;
  for (const ir::NodeId consumer : program.consumers[id]) {
    for (std::size_t port = 0; port < graph[consumer].inputs.size(); ++port) {
      if (graph[consumer].inputs[port] != id) continue;
      for (const ir::NodeId reached : reached_at_once(program, consumer)) {
        if (ends_delivery && ir::is_one_of<ir::Join>(graph[reached].op)) calls_by_join[reached].push_back(calls.size());
      }
      calls.push_back(call_of(consumer, port));
    }
  }
  for (const auto& [join, feeding] : calls_by_join) {
    if (feeding.size() < 2) continue;
    calls[feeding.front()] = lines({hold_join(program, join), calls[feeding.front()]});
    calls[feeding.back()] = lines({calls[feeding.back()], release_join(program, join)});
  }
  return lines(calls);
}

std::string Site::row_call(ir::NodeId consumer, std::size_t port, std::string_view change,
                           const std::string& row) const {
  const Lines arguments{out().removes ? std::string(change) : "", row};
  return program.call(handler(program, "on", consumer, port), handler_scope(graph, consumer), arguments) + ';';
}

std::string Site::end_call(ir::NodeId consumer, std::size_t port, std::string_view end) const {
  if (ignores_ends(program, consumer)) return "";
  return program.call(handler(program, "end", consumer, port), handler_scope(graph, consumer), {std::string(end)}) +
         ';';
}

std::string Site::emit(std::string_view change, const Exprs& exprs) const {
  if (program.consumers[id].empty() || (change == kRemove && !out().removes)) return "";
  const std::string row = exprs.make(program.row_of(id));
  const bool named = row.ends_with('}') && program.consumers[id].size() > 1;
  const std::string calls = fan_out(out().single, [&](ir::NodeId consumer, std::size_t port) {
    return row_call(consumer, port, change, named ? "out" : row);
  });
  const std::string body = named ? block("", fmt::format("const auto out = {};\n{}", row, calls)) : calls;
  return only_if(out().removes || change == kInsert ? "" : fmt::format("{} == Change::insert", change), body);
}

std::string Site::emit_end(std::string_view end) const {
  if (out().single) return "";
  return fan_out(true, [&](ir::NodeId consumer, std::size_t port) { return end_call(consumer, port, end); });
}

std::string Site::emitter(const RowType& type, const Exprs& exprs) const {
  return block(fmt::format("[&](Change kind, const {}& held)", type.name), emit("kind", exprs));
}

std::string Site::replay(const std::string& loop, const std::string& prologue, std::string_view end) const {
  return fan_out(true, [&](ir::NodeId consumer, std::size_t port) {
    return lines(
        {block(loop, lines({prologue, row_call(consumer, port, "change", "row")})), end_call(consumer, port, end)});
  });
}

}  // namespace eplc::codegen
