#include <fmt/core.h>

#include <filesystem>

#include "codegen/project/files.h"
#include "driver/cli/commands.h"
#include "driver/exit.h"
#include "targets/embedded.h"

namespace eplc::driver {
namespace {

codegen::Files starter_files() {
  constexpr std::string_view kStarter = "targets/starter/";
  codegen::Files files{{".gitignore", "/build/\n/plan.html\n"}};
  for (const auto& [path, text] : targets::embedded_files(kStarter)) {
    std::filesystem::path name = path.substr(kStarter.size());
    files[name.extension() == ".in" ? name.stem() : name] = text;
  }
  return files;
}

void init(const std::string& given) {
  const std::filesystem::path folder = given.empty() ? "." : given;
  const codegen::Files files = starter_files();
  for (const auto& [name, text] : files) {
    if (std::filesystem::exists(std::filesystem::symlink_status(folder / name)))
      throw Failure(Exit::fault, fmt::format("'{}' is there already; name a new folder", (folder / name).string()));
  }
  codegen::write_files(folder, files);
  fmt::print(stderr,
             "Wrote a fridge monitor to {}. Its README.md says how to go on; first, in that folder:\n"
             "  eplc run fridge.epl --input Reading=readings.csv\n",
             folder.string());
}

}  // namespace

Command init_command() {
  Command command{"init", "Write a small working project to start from", {"eplc init fridge"}};
  command.text("folder", "FOLDER", "Where it goes (default: here); no file is replaced",
               command.runs<std::string>(init));
  return command;
}

}  // namespace eplc::driver
