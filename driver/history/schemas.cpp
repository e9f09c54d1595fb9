#include "driver/history/schemas.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/survey.h"
#include "runtime/host/history/format.h"

namespace eplc::driver {
namespace {

using host::history::KeptField;
using host::history::KeptFields;

/// The schema of the members of `holder`, after those of its structs. All members of an array of structs are kept as
/// lists, and a dynamic property may be kept beside the field of its name.
std::string schema_of(const std::string& name, const KeptFields& fields, std::int32_t holder) {
  std::string nested;
  std::vector<std::string> names;
  std::vector<std::string> members;
  for (std::int32_t i = 0; i < std::ssize(fields); ++i) {
    KeptField field = fields[i];
    if (field.parent != holder || std::ranges::count(names, field.name) > 0) continue;
    names.push_back(field.name);
    field.is_list &= holder < 0 || !fields[holder].is_list;
    std::string type = type_name(field);
    if (field.is_struct) {
      const std::string inner = name + "/" + field.name;
      nested += schema_of(inner, fields, i);
      type = frontend::in_backticks(inner) + (field.is_list ? "[]" : "");
    }
    members.push_back(frontend::in_backticks(field.name) + " " + type);
  }
  return fmt::format("{}create schema {}({});\n", nested, frontend::in_backticks(name), fmt::join(members, ", "));
}

}  // namespace

KeptSchemas kept_schemas(const std::string& history) {
  const host::Database file = host::history::open_file(history, host::Database::Access::read);
  KeptSchemas schemas;
  for (const host::history::StreamState& stream : host::history::read_contents(file).streams)
    schemas[stream.name] = schema_of(stream.name, host::history::read_layout(file, stream.layout), -1);
  return schemas;
}

}  // namespace eplc::driver
