#include "codegen/host_source.h"

#include "codegen/expr.h"
#include "codegen/text.h"

namespace eplc::codegen {
namespace {

/// A lambda that writes the members of a struct as a JSON object. Their names are C++ identifiers.
std::string struct_writer(const ir::Graph& graph, const std::vector<ir::Field>& fields,
                          std::optional<std::uint32_t> parent) {
  Lines body;
  for (std::uint32_t i = 0; i < fields.size(); ++i) {
    const ir::Field& field = fields[i];
    if (field.parent != parent || graph[field.column].type.scalar == ir::Scalar::dynamic) continue;
    body.push_back(
        fmt::format("json.put({});", quoted(fmt::format("{}\"{}\":", body.empty() ? '{' : ',', field.name))));
    body.push_back(fmt::format("json.put_value(object.{}, {});", field.name,
                               field.is_struct ? struct_writer(graph, fields, i) : "nullptr"));
  }
  return block("[](SourceWriter& json, const auto& object)", lines({lines(body), "json.put(\"}\");"}));
}

std::string generator_call(const ir::Graph& graph, const ir::HostCall& call) {
  const ir::HostFunction& function = graph.host_functions[call.function];
  Lines arguments;
  for (const ir::HostValue& parameter : function.parameters) {
    const ir::Value& value = std::get<ir::Literal>(graph[call.arguments.at(arguments.size())].kind).value;
    const auto* text = std::get_if<std::string>(&value);
    arguments.push_back(fmt::format("static_cast<{}>({})", parameter.spelling,
                                    text != nullptr ? quoted(*text) : literal(value, parameter.type) + ".value"));
  }
  return fmt::format("::{}({})", function.name, join(arguments));
}

}  // namespace

Lines host_includes(const ir::Graph& graph, const ir::Sources& sources) {
  constexpr const char* kPorts = "#include \"runtime/host/op/ports.h\"";
  Lines includes;
  for (const ir::FileId header : graph.host_headers) {
    const std::string& path = sources.path(header);
    if (path.ends_with(".op.h") && (includes.empty() || includes.front() != kPorts))
      includes.insert(includes.begin(), kPorts);
    includes.push_back(fmt::format("#include \"host/{}\"", path.substr(path.rfind('/') + 1)));
  }
  return includes;
}

std::string print_host_source(const ir::Graph& graph, const ir::Sources& sources, const ir::Source& source,
                              const std::string& name) {
  const std::string call = generator_call(graph, std::get<ir::HostCall>(graph[source.generator.value()].kind));
  const std::string open = block(fmt::format("extern \"C\" Source* {}_open()", name),
                                 fmt::format("return new FunctionSource([] {{ return {}; }}, {});", call,
                                             struct_writer(graph, source.fields, std::nullopt)));
  return lines({"#include \"runtime/host/source.h\"", lines(host_includes(graph, sources)),
                block("namespace eplc::host", lines({"using namespace core;", open}))});
}

}  // namespace eplc::codegen
