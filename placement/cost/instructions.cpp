#include "placement/cost/instructions.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "ir/diagnostics.h"
#include "placement/system/json.h"
#include "targets/embedded.h"

namespace eplc::placement {
namespace {

/// Software doubles are assumed to take this many times the instructions of hardware's.
constexpr double kSoftwareFactor = 30;

using Operations = std::unordered_map<std::string, Operation>;

/// An Xtensa counts as a Cortex-M4, and so does a 64-bit processor but for its doubles.
Operation operation_of(const std::string& name, double cortex_m3, double cortex_m4) {
  const bool on_doubles = name.ends_with(".double") || name == "sqrt" || name == "pow" || name == "transcendental";
  const double wide = on_doubles ? std::max(cortex_m4 / kSoftwareFactor, 1.0) : cortex_m4;
  return {name, name.substr(0, name.find('.')), {cortex_m3, cortex_m4, cortex_m4, wide, wide}};
}

Operations read_operations() {
  constexpr const char* kPath = "targets/instructions.json";
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const ir::FileId file = sources.add(kPath, std::string(targets::embedded_file(kPath).value()));
  const Json json = parse_json(sources, file, diagnostics).value();
  Operations all{{"instruction", operation_of("instruction", 1, 1)}};
  for (const Json& row : json.items)
    all[row.key] = operation_of(row.key, row.items.at(0).number, row.items.at(1).number);
  return all;
}

const Operations& operations() {
  static const Operations all = read_operations();
  return all;
}

}  // namespace

const Operation& operation_named(const std::string& name) {
  auto found = operations().find(name);
  if (found == operations().end()) found = operations().find(name + ".double");
  if (found == operations().end()) throw ir::Bug("no instruction count for " + name);
  return found->second;
}

std::vector<std::string> operation_names() {
  std::set<std::string> names;
  for (const auto& [name, operation] : operations()) names.insert({name, operation.family});
  names.erase("instruction");
  return {names.begin(), names.end()};
}

}  // namespace eplc::placement
