// The call of a `.op` operator: columns become its payloads, and each item that it pushes becomes a row.
#include <algorithm>

#include "codegen/operators/printers.h"
#include "ir/analysis.h"

namespace eplc::codegen {
namespace {

/// Takes the arguments of the call in turn, as the fields of its payloads.
class PayloadFiller {
 public:
  explicit PayloadFiller(Lines arguments) : arguments_(std::move(arguments)) {}

  /// What `op::make` and `op::load` take: the value, and for a struct how to fill its members.
  std::string source_of(const ir::HostField& field, bool in_list = false) {
    const std::string& argument = arguments_.at(next_++);
    std::string value = in_list ? fmt::format("op::at({}, index)", argument) : argument;
    if (field.members.empty()) return value;
    const std::string object = fmt::format("object{}", next_);
    Lines loads;
    for (const ir::HostField& member : field.members) {
      loads.push_back(
          fmt::format("op::load(env, {}.{}, {});", object, member.name, source_of(member, in_list || field.type.list)));
    }
    const std::string head = fmt::format("[&](auto& {}{})", object, field.type.list ? ", std::uint32_t index" : "");
    return join({value, block(head, lines(loads))});
  }

  const std::string& next() const { return arguments_.at(next_); }

 private:
  Lines arguments_;
  std::size_t next_ = 0;
};

/// For each column of a payload, the arguments with which `op::pick` finds it in `item`.
void add_ways(const ir::HostField& field, const Lines& way, Lines& ways) {
  ways.push_back(join(way));
  for (const ir::HostField& member : field.members) {
    Lines longer = way;
    if (way.size() == 1 && way.front() == "item" && !field.type.list) {
      longer.front() += '.' + member.name;
    } else {
      longer.push_back(fmt::format("[](const auto& part, auto next) {{ return next(part.{}); }}", member.name));
    }
    add_ways(member, longer, ways);
  }
}

/// The lambda behind `pushItem` of the port whose columns begin at `next`, which it moves past them.
std::string pusher(const Site& site, const ir::Apply& apply, const ir::HostField& port, std::size_t& next) {
  Exprs out = site.input();
  for (const ir::ColumnId column : apply.results) out.bind(column, value_type(site.graph[column].type) + "()");
  Lines ways;
  add_ways(port, {"item"}, ways);
  Lines body;
  Namer locals;
  for (const std::string& way : ways) {
    const ir::ColumnId column = apply.results.at(next++);
    if (std::ranges::count(site.node.output, column) == 0) continue;
    out.bind(column, locals.claim("new_" + snake_case(site.graph[column].name)));
    body.push_back(fmt::format("const auto {} = op::pick<{}>(env, {});", out.column(column),
                               value_type(site.graph[column].type), way));
  }
  body.emplace_back("if (env.take_failure()) return;");
  body.push_back(site.emit(site.out().removes ? "change" : kInsert, out));
  return block("[&]([[maybe_unused]] const auto& item)", lines(body));
}

}  // namespace

void print(const Site& site, const ir::Apply& apply) {
  site.program.include("host_call");
  site.program.includes.emplace("runtime/host/op/call.h");
  const ir::HostFunction& function = ir::function_of(site.graph, apply);
  const ir::HostOperator& op = function.op.value();
  const std::string type = "::" + op.spelling;
  Lines arguments;
  Lines values;
  for (const ir::ExprId argument : std::get<ir::HostCall>(site.graph[apply.call].kind).arguments) {
    arguments.push_back(fmt::format("argument{}", arguments.size() + 1));
    values.push_back(fmt::format("const auto {} = {};", arguments.back(), site.input()(argument)));
  }
  PayloadFiller filler(arguments);
  Lines body;
  Lines ports;
  Lines has_payloads;
  for (const ir::HostField& input : op.inputs) {
    const bool is_window = op.windows.contains(input.name);
    has_payloads.push_back(fmt::format("{}.{}", filler.next(), is_window ? "value.size > 0" : "present"));
    const std::string payload = fmt::format("payload{}", ports.size() + 1);
    const std::string item = fmt::format("{}::eplc_item_{}", type, input.name);
    body.push_back(fmt::format("auto {} = op::make<{}>(env, {});", payload,
                               is_window ? fmt::format("std::vector<{}>", item) : item, filler.source_of(input)));
    ports.push_back('{' + payload + '}');
  }
  if (op.inputs.empty()) ports.emplace_back("env.now");
  std::size_t result = 0;
  for (const ir::HostField& output : op.outputs) ports.push_back(pusher(site, apply, output, result));
  const std::string object =
      apply.keeps_state ? site.declare(fmt::format("op::State<{}>", type)) + ".object" : type + "()";
  body.push_back(fmt::format("if (!env.failed) {}.eplc_body({});", object, join(ports)));
  const std::string call = fmt::format("op::call(env, {}, {});", quoted(function.name), block("[&]", lines(body)));
  site.handle(lines({site.out().removes ? "" : site.skip_removed(), lines(values),
                     only_if(join({"!env.take_failure()", join(has_payloads, " && ")}, " && "), call)}),
              site.emit_end(site.end()));
}

}  // namespace eplc::codegen
