#include "placement/cost/instructions.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "ir/diagnostics.h"
#include "placement/system/json.h"
#include "targets/embedded.h"

namespace eplc::placement {
namespace {

/// Software doubles take about this many times the instructions of hardware's.
constexpr double kSoftwareFactor = 30;

struct Counts {
  double cortex_m3 = 0;
  double cortex_m4 = 0;
};

using InstructionTable = std::unordered_map<std::string, Counts>;

InstructionTable read_instruction_table() {
  constexpr const char* kPath = "targets/instructions.json";
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const ir::FileId file = sources.add(kPath, std::string(targets::embedded_file(kPath).value()));
  const Json json = parse_json(sources, file, diagnostics).value();
  InstructionTable table{{"instruction", {1, 1}}};
  for (const Json& row : json.items) table[row.key] = {row.items.at(0).number, row.items.at(1).number};
  return table;
}

const InstructionTable& instruction_table() {
  static const InstructionTable table = read_instruction_table();
  return table;
}

bool is_in_software(const std::string& operation) {
  return operation.ends_with(".double") || operation == "sqrt" || operation == "pow" || operation == "transcendental";
}

}  // namespace

double instructions_of(const std::string& operation, Processor processor) {
  const auto row = instruction_table().find(operation);
  if (row == instruction_table().end()) throw ir::Bug("no instruction count for " + operation);
  const Counts& counts = row->second;
  switch (processor) {
    case Processor::cortex_m3:
      return counts.cortex_m3;
    case Processor::cortex_m4:
    case Processor::xtensa:
      return counts.cortex_m4;
    case Processor::aarch64:
    case Processor::x86_64:
      return is_in_software(operation) ? std::max(counts.cortex_m4 / kSoftwareFactor, 1.0) : counts.cortex_m4;
  }
  throw ir::Bug("no such processor");
}

std::string dearest_of(const std::string& name) { return instruction_table().contains(name) ? name : name + ".double"; }

std::string family_of(const std::string& operation) { return operation.substr(0, operation.find('.')); }

std::vector<std::string> operation_names() {
  std::set<std::string> names;
  for (const auto& [operation, counts] : instruction_table()) names.insert({operation, family_of(operation)});
  names.erase("instruction");
  return {names.begin(), names.end()};
}

}  // namespace eplc::placement
