#include <algorithm>

#include "codegen/control_lines.h"
#include "codegen/links.h"
#include "codegen/revising.h"
#include "codegen/shedding.h"

namespace eplc::codegen {
namespace {

/// Declares the table of fields, and gives the initialisers that refer to it.
std::string field_table(const Program& program, ir::NodeId id, const std::vector<ir::Field>& fields, Lines& tables) {
  const ir::Node& node = program.graph[id];
  const CStruct& names = program.c.structs.at(id);
  Lines rows;
  for (const ir::Field& field : fields) {
    const ir::Type type = program.graph[field.column].type;
    const bool used = std::holds_alternative<ir::Sink>(node.op) || std::ranges::count(node.output, field.column) > 0;
    rows.push_back(fmt::format("{{{0}, {1}, {2}, {3}, {4}, {5}, offsetof({6}, {7}), offsetof({6}, null.{7}){8}}},",
                               quoted(field.name), field_type(type), type.list, field.is_struct, used,
                               field.parent ? static_cast<int>(*field.parent) : -1, names.type,
                               names.fields[rows.size()], type.file ? ", true" : ""));
  }
  const std::string table = program.names[id] + "_fields";
  if (!rows.empty())
    tables.push_back(block(fmt::format("static constexpr FieldInfo {}[] =", table), lines(rows)) + ';');
  return fmt::format("{}, {}, sizeof({})", rows.empty() ? "nullptr" : table, rows.size(), names.type);
}

std::string table_of(std::string_view type, std::string_view name, const Lines& rows, Lines& tables) {
  if (rows.empty()) return "nullptr, 0";
  tables.push_back(block(fmt::format("static constexpr {} {}[] =", type, name), join(rows, ",\n")) + ';');
  return fmt::format("{}, {}", name, rows.size());
}

}  // namespace

std::string print_descriptor(Program& program) {
  program.include("descriptor");
  const std::string& name = program.options.name;
  const auto erased = [](const std::string& function) { return fmt::format("Erased<{}>::call", function); };
  const auto on_hosts = [&](const std::string& function) {
    return program.options.lean_descriptor ? "nullptr" : erased(function);
  };
  Lines tables;
  Lines inputs;
  Lines outputs;
  for (const auto& [id, names] : program.c.structs) {
    if (const auto* source = std::get_if<ir::Source>(&program.graph[id].op)) {
      inputs.push_back(fmt::format("{{{}, {}, {}, {}}}", quoted(source->name),
                                   field_table(program, id, source->fields, tables), erased(names.push),
                                   on_hosts(names.push_batch)));
    } else {
      const auto& sink = std::get<ir::Sink>(program.graph[id].op);
      outputs.push_back(fmt::format("{{{}, {}}}", quoted(sink.name), field_table(program, id, sink.fields, tables)));
    }
  }
  Lines entries{"sizeof(Fragment)", table_of("InputInfo", "inputs", inputs, tables),
                table_of("OutputInfo", "outputs", outputs, tables)};
  entries.insert(entries.end(),
                 {erased(name + "_init"), on_hosts(name + "_destroy"), erased(name + "_advance"),
                  erased(name + "_next_deadline"), erased(name + "_finish"), erased(name + "_open_window"),
                  on_hosts(name + "_save"), on_hosts(name + "_restore"), erased(name + "_stats")});
  tables.push_back(print_link_info(program));
  entries.emplace_back(tables.back().empty() ? "nullptr" : "&links");
  tables.push_back(print_shedding_info(program));
  entries.emplace_back(tables.back().empty() ? "nullptr" : "&shedding");
  entries.push_back(has_control_lines(program) && !program.options.lean_descriptor ? name + "_control" : "nullptr");
  tables.push_back(block("static constexpr Descriptor descriptor =", join(entries, ",\n")) + ';');
  tables.push_back(print_descriptor_return(program));
  return block(fmt::format("const Descriptor* {}_descriptor()", name), lines(tables));
}

}  // namespace eplc::codegen
