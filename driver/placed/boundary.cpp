#include "driver/placed/boundary.h"

#include <algorithm>

namespace eplc::driver {
namespace {

/// Room for any value, and then its null flag.
constexpr std::uint32_t kValueBytes = sizeof(eplc_list);
constexpr std::uint32_t kFieldBytes = kValueBytes + 8;

static_assert(static_cast<int>(ir::Scalar::dynamic) == static_cast<int>(core::FieldType::dynamic));

}  // namespace

Boundary::Boundary(const ir::Graph& graph, std::int64_t history_ms) {
  for (const ir::Node& node : graph.nodes) {
    if (const auto* source = std::get_if<ir::Source>(&node.op)) {
      inputs_.push_back(describe<core::InputInfo>(graph, source->name, source->fields, &node.output));
    } else if (const auto* sink = std::get_if<ir::Sink>(&node.op)) {
      outputs_.push_back(describe<core::OutputInfo>(graph, sink->name, sink->fields, nullptr));
    }
  }
  if (history_ms > 0) inputs_ = enveloped_.emplace(inputs(), history_ms).inputs;
}

/// Without `used`, every field is.
template <class Info>
Info Boundary::describe(const ir::Graph& graph, const std::string& name, const std::vector<ir::Field>& fields,
                        const ir::Schema* used) {
  std::vector<core::FieldInfo>& infos = fields_.emplace_back();
  std::uint32_t offset = sizeof(eplc_result);
  for (const ir::Field& field : fields) {
    const ir::Type type = graph[field.column].type;
    infos.push_back({field.name.c_str(), static_cast<core::FieldType>(type.scalar), type.list, field.is_struct,
                     used == nullptr || std::count(used->begin(), used->end(), field.column) > 0,
                     field.parent ? static_cast<std::int32_t>(*field.parent) : -1, offset, offset + kValueBytes,
                     type.file});
    offset += kFieldBytes;
  }
  return {name.c_str(), infos.data(), static_cast<std::uint32_t>(infos.size()), offset};
}

}  // namespace eplc::driver
