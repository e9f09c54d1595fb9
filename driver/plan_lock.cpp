#include "driver/plan_lock.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "codegen/device.h"
#include "driver/cli/commands.h"
#include "driver/deploy/manifest.h"
#include "driver/exit.h"
#include "driver/placed/projects.h"
#include "ir/hash.h"
#include "placement/lock/diff.h"
#include "placement/lock/keeping.h"

namespace eplc::driver {
namespace {

struct DiffOptions {
  /// Lock files, or folders with one.
  std::string before;
  std::string after;
  bool json = false;
};

namespace fs = std::filesystem;
using placement::Lock;

bool is_there(const std::string& path) {
  std::error_code unreadable;
  return !path.empty() && fs::exists(path, unreadable);
}

Lock load_lock(const std::string& path, ir::Sources& sources) {
  ir::Diagnostics diagnostics;
  auto lock = placement::read_lock(read_source(path, sources), sources, diagnostics);
  report(diagnostics, sources);
  return std::move(lock).value();
}

bool asks_anew(const SystemOptions& options, const Lock& lock) {
  return options.replan || (options.goal && options.goal->name() != lock.place) ||
         (options.objective && to_string(*options.objective) != lock.objective);
}

/// Comments cite the lines of the queries, which move with every edit, and so does the note about an open window.
/// A line with any other string on it stays whole.
std::string without_citations(const std::string& source) {
  std::string code;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t comment = line.find("//"); comment < line.find('"')) line.resize(comment);
    line.erase(line.find_last_not_of(' ') + 1);
    if (line.find(codegen::kOpenWindowTest) != std::string::npos) line = codegen::kOpenWindowTest;
    if (!line.empty() && !line.starts_with("#line ")) code += line + "\n";
  }
  return code;
}

/// The plan's id only labels a project, and changes with any other node.
std::uint64_t hash_of(const codegen::Project& project, std::uint64_t plan_id) {
  const std::string label = fmt::format("{:016x}", plan_id);
  std::string hashes;
  for (const auto& [path, text] : project.files) {
    if (path.ends_with(".md")) continue;
    std::string code = text;
    for (std::size_t at = 0; (at = code.find(label, at)) != std::string::npos;) code.erase(at, label.size());
    hashes += fmt::format("{} {:x}\n", path, ir::stable_hash(code));
  }
  return ir::stable_hash(hashes);
}

/// Whole or not at all.
void write_lock(const std::string& path, const std::string& text) {
  const std::string draft = path + ".new";
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (!error) fs::rename(draft, path, error);
  if (error) throw Failure(Exit::fault, fmt::format("cannot write '{}': {}", path, error.message()));
}

/// Such a lock describes the programs beside it, so only `compile` may replace it, along with them.
bool is_in_compiled_folder(const fs::path& lock) {
  return lock.filename() == kLockName && is_there(lock.parent_path() / kManifestFile);
}

std::string lock_path(const std::string& path) {
  std::error_code absent;
  return fs::is_directory(path, absent) ? (fs::path(path) / kLockName).string() : path;
}

void diff(const DiffOptions& options) {
  ir::Sources sources;
  const Lock before = load_lock(lock_path(options.before), sources);
  const placement::Difference difference = difference_of(before, load_lock(lock_path(options.after), sources));
  fmt::print("{}", options.json ? to_json(difference) : to_summary(difference));
}

}  // namespace

std::optional<Lock> lock_if_sound(const std::string& text) {
  ir::Sources sources;
  ir::Diagnostics ignored;
  return placement::read_lock(sources.add(kLockName, text), sources, ignored);
}

SystemOptions with_lock_in(const std::string& folder, SystemOptions options) {
  const fs::path own = fs::path(folder) / kLockName;
  if (options.lock.empty()) options.lock = own.string();
  std::error_code unknown;
  options.writes_lock = fs::weakly_canonical(options.lock, unknown) != fs::weakly_canonical(own, unknown);
  return options;
}

std::optional<Lock> lock_to_keep(const SystemOptions& options, ir::Sources& sources) {
  if (options.replan || !is_there(options.lock)) return std::nullopt;
  Lock lock = load_lock(options.lock, sources);
  if (options.amend_lock) options.amend_lock(lock);
  return asks_anew(options, lock) ? std::nullopt : std::optional(std::move(lock));
}

std::string complete_lock(Lock lock, const Program& program, const placement::Plan& plan) {
  for (std::size_t device = 0; device < plan.devices.size(); ++device) {
    const placement::Device& node = plan.devices[device];
    if (node.forward_only) continue;
    Lock::Node& entry = lock.nodes[node.name];
    codegen::Fragment fragment = codegen::print_device(plan, device, program.sources);
    const std::vector<std::string> names = placement::statement_names(node.graph, program.sources);
    for (const auto& [statement, fingerprint] : fragment.states)
      entry.states[fingerprint] = names[ir::index(statement)];
    fragment.source = without_citations(fragment.source);
    entry.program =
        hash_of(codegen::make_project(plan, device, printed_for(program, plan, device, std::move(fragment))), plan.id);
  }
  return to_json(lock);
}

void record_lock(const SystemOptions& options, const placement::Plan& plan) {
  if (options.lock.empty()) return;
  if (!is_there(options.lock)) return options.writes_lock ? write_lock(options.lock, plan.lock) : void();
  const std::string text = codegen::read_file(options.lock);
  if (text == plan.lock) return;
  // So that a slip of the hand cannot cost the user another file.
  if (text.find("\"lock_format\"") == std::string::npos && options.writes_lock) {
    throw Failure(Exit::fault, fmt::format("--lock: '{}' is no lock file, so it is left as it is", options.lock));
  }
  const auto earlier = lock_if_sound(text);
  if (earlier) {
    fmt::print(stderr, "Against {}: {}", options.lock,
               to_summary(difference_of(*earlier, lock_if_sound(plan.lock).value())));
  }
  if (!options.writes_lock || is_in_compiled_folder(options.lock)) return;
  if (!earlier || asks_anew(options, *earlier)) write_lock(options.lock, plan.lock);
}

Command diff_command() {
  Command command{"diff", "Say which nodes need flashing and which state resets", {"eplc diff deployed out"}};
  auto& options = command.runs<DiffOptions>(diff);
  command.text("old", "LOCK", "The deployed plan: a lock file, or what eplc compile wrote", options.before).required();
  command.text("new", "LOCK", "The next one", options.after).required();
  command.flag("--json", "Print it as JSON", options.json);
  return command;
}

}  // namespace eplc::driver
