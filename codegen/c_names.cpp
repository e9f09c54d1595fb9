#include "codegen/c_names.h"

#include <array>

namespace eplc::codegen {
namespace {

Lines field_names(const std::vector<ir::Field>& fields) {
  Namer namer;
  Lines paths;
  Lines names;
  for (const ir::Field& field : fields) {
    paths.push_back(field.parent ? paths.at(*field.parent) + '.' + field.name : field.name);
    names.push_back(namer.claim(member_name(paths.back())));
  }
  return names;
}

}  // namespace

CNames c_names(const ir::Graph& graph, const FragmentOptions& options) {
  CNames names;
  Namer namer;
  const auto claim = [&](std::string_view before, const std::string& name, std::string_view after) {
    return namer.claim(fmt::format("{}_{}{}{}", options.name, before, identifier(name), after));
  };
  for (const ir::NodeId id : graph.nodes.ids()) {
    if (const auto* source = std::get_if<ir::Source>(&graph[id].op)) {
      names.structs[id] = {claim("", source->name, "_event"), field_names(source->fields),
                           claim("push_", source->name, ""), claim("push_", source->name, "_batch"), ""};
    } else if (const auto* sink = std::get_if<ir::Sink>(&graph[id].op)) {
      names.structs[id] = {claim("", sink->name, "_result"), field_names(sink->fields), "", "",
                           claim("", sink->name, "_output")};
    }
  }
  for (const ir::VariableId id : graph.variables.ids()) names.setters[id] = claim("set_", graph.variables[id].name, "");
  return names;
}

std::string c_type(ir::Type type) {
  static constexpr std::array kNames{"bool",  "int8_t", "int16_t",   "int32_t",  "int64_t",
                                     "float", "double", "eplc_text", "eplc_text"};
  return type.list ? "eplc_list" : kNames.at(ir::index(type.scalar));
}

}  // namespace eplc::codegen
