// Virtual streams: each reader binds their statement again, so that its node makes the rows for itself.
#include <algorithm>

#include "frontend/binder/statements.h"
#include "ir/analysis.h"

namespace eplc::frontend {
namespace {

/// `insert into NAME select op() from pattern [every timer:interval(P)]`; of several outputs, that of the name.
ast::Statement generator_statement(const OpDeclaration& declared, const ast::Name& name) {
  const ir::Span at = name.where;
  const ast::Expr amount{ast::expr::Literal{declared.every_ms.value_or(0), ir::kDouble}, {}, at};
  ast::Pattern clock{ast::term::Interval{{ast::expr::Period{{ast::TimeUnit::millisecond}}, {amount}, at}}, {}, at};
  if (declared.every_ms) clock = {ast::term::Every{}, {clock}, at};
  const ast::Expr call{ast::expr::Call{{declared.function.name, at}}, {}, at};
  ast::Select select{.insert = ast::InsertInto{name}, .items = {{call}}, .where = at};
  select.from.push_back({.source = std::move(clock), .where = at});
  const std::vector<HostField>& outputs = declared.function.op.value().outputs;
  if (outputs.size() > 1) {
    const ast::Expr port{ast::expr::Member{name}, {call}, at};
    const bool is_struct = !std::ranges::find(outputs, name.text, &HostField::name)->members.empty();
    select.items = {is_struct ? ast::SelectItem{{ast::expr::Star{}, {port}, at}}
                              : ast::SelectItem{port, {{"value", at}}}};
    select.having = {ast::expr::Operation{ast::Operator::is_not}, {port, {ast::expr::Literal{}, {}, at}}, at};
  }
  return {.kind = std::move(select), .where = at};
}

const ast::Statement* find_generator(Binder& b, const ast::Name& name) {
  const auto known = b.catalog.virtual_streams.find(name.text);
  if (known != b.catalog.virtual_streams.end()) return known->second;
  if (b.catalog.streams.contains(name.text)) return nullptr;
  for (const OpDeclaration& declared : b.options.host.operators) {
    const ir::HostOperator& op = declared.function.op.value();
    if (op.inputs.empty() && std::ranges::count(op.outputs, name.text, &HostField::name) > 0)
      return b.catalog.virtual_streams[name.text] =
                 &b.catalog.generators.emplace_back(generator_statement(declared, name));
  }
  return nullptr;
}

/// Every copy must have the same rows.
void check_self_made(const Binder& b, std::size_t first_node, const ast::Name& name) {
  for (std::size_t at = first_node; at < b.graph.nodes.size(); ++at) {
    const ir::Node& node = b.graph[static_cast<NodeId>(at)];
    const auto is_foreign = [&](NodeId id) { return ir::index(id) < first_node; };
    const ir::Effects effects = ir::effects_of(b.graph, node.op);
    if (ir::is_one_of<ir::Source>(node.op) || std::ranges::any_of(node.inputs, is_foreign) ||
        std::ranges::any_of(effects.nodes, is_foreign) || !effects.variables.empty() || effects.impure) {
      refuse(node.where, fmt::format("the virtual stream '{}' could differ from node to node", name.text),
             "make it from timers, constants, pure functions and other virtual streams alone");
    }
  }
}

StreamInfo& make_copy(Binder& b, const ast::Statement& statement, const ast::Name& name) {
  const Override outside(b.context, std::nullopt);
  const Override own_names(b.current, Binder::Current{&statement});
  const std::string reader = b.graph.statements[b.statement()].name;
  const std::size_t first_node = b.graph.nodes.size();
  b.depend_on(std::to_string(statement.hash));
  b.mentions.emplace_back(b.statement(), Mention{name.text, name.where});
  // Meanwhile the name is free for the select to declare.
  auto declaration = b.catalog.virtual_streams.extract(name.text);
  bind_statement(b, std::get<ast::Select>(statement.kind));
  StreamInfo& copy = b.catalog.virtual_copies.emplace_back(b.catalog.streams.take(name.text));
  check_self_made(b, first_node, name);
  b.catalog.virtual_streams.insert(std::move(declaration));
  b.graph.statements[b.statement()].name = reader;
  std::get<ir::Stream>(b.graph.nodes[copy.entry].op).is_virtual = true;
  return copy;
}

}  // namespace

void declare_virtual_stream(Binder& b, const ast::Statement& statement) {
  const auto* select = std::get_if<ast::Select>(&statement.kind);
  if (!select || !select->insert || select->into_table || statement.context) {
    refuse(statement.where, "'@virtual' needs an 'insert into' outside any context",
           "for example @virtual insert into Tick select current_timestamp as at from pattern [every "
           "timer:interval(1 sec)]");
  }
  const ast::Name& name = select->insert->stream;
  if (find_event_type(b, name) || !b.catalog.virtual_streams.emplace(name.text, &statement).second)
    refuse(name.where, fmt::format("'{}' is already declared", name.text), "a virtual stream needs a name of its own");
  // Nobody reads this copy, but it shows the statement's errors.
  make_copy(b, statement, name);
}

StreamInfo* copy_virtual_stream(Binder& b, const ast::Name& name) {
  const ast::Statement* generator = find_generator(b, name);
  return generator ? &make_copy(b, *generator, name) : nullptr;
}

void check_not_virtual(const Binder& b, const ast::Name& name) {
  if (!b.catalog.virtual_streams.contains(name.text)) return;
  refuse(name.where, fmt::format("'{}' is a virtual stream, which can only be read", name.text),
         "insert it into another stream, and use that");
}

}  // namespace eplc::frontend
