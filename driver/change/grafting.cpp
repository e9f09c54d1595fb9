#include "driver/change/grafting.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace eplc::driver {
namespace {

using FilePath = std::filesystem::path;

/// The file and those that it includes in quotes, directly or not.
void collect_includes(const FilePath& file, codegen::Files& found) {
  if (found.contains(file) || !std::filesystem::is_regular_file(file)) return;
  std::istringstream lines(found[file] = codegen::read_file(file));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t open = line.find('"');
    if (open == std::string::npos || line.find('#') > open || line.find("include") > open) continue;
    const std::string name = line.substr(open + 1, line.find('"', open + 1) - open - 1);
    collect_includes((file.parent_path() / name).lexically_normal(), found);
  }
}

/// Where each file goes if `anchor` is at `copy`; nothing if that is outside the copies, or another file is there.
std::map<std::string, std::string> places_beside(const codegen::Files& files, const FilePath& anchor,
                                                 const FilePath& copy, const codegen::Files& copies) {
  std::map<std::string, std::string> places;
  for (const auto& [file, text] : files) {
    const FilePath place =
        (copy.parent_path() / FilePath(file).lexically_relative(anchor.parent_path())).lexically_normal();
    if (*place.begin() != *copy.begin() || (copies.contains(place) && copies.at(place) != text)) return {};
    places[file] = place;
  }
  return places;
}

/// The compiled folder stays as it is until the change has succeeded.
void work_elsewhere(Record& record) {
  if (record.workplace) return;
  record.workplace = std::make_shared<codegen::TemporaryFolder>();
  const auto follow = [&](std::string& file) {
    const std::string inside = FilePath(file).lexically_relative(record.root);
    if (record.copies.contains(inside)) file = FilePath(record.workplace->path()) / inside;
  };
  for (auto* files : {&record.query.files, &record.query.borrowed, &record.query.host_headers})
    std::ranges::for_each(*files, follow);
  follow(record.system);
  record.root = record.workplace->path();
}

}  // namespace

std::string graft(const std::string& file, Record& record) {
  const FilePath whole_path = std::filesystem::absolute(file).lexically_normal();
  codegen::Files files;
  collect_includes(whole_path, files);
  for (const auto& [anchor, text] : files) {
    for (const auto& [copy, known] : record.copies) {
      if (known != text || FilePath(copy).filename() != FilePath(anchor).filename()) continue;
      const std::map<std::string, std::string> places = places_beside(files, anchor, copy, record.copies);
      if (places.empty()) continue;
      work_elsewhere(record);
      for (const auto& [original, place] : places) record.copies[place] = files.at(original);
      codegen::write_files(record.root, record.copies);
      return FilePath(record.root) / places.at(whole_path);
    }
  }
  return file;
}

}  // namespace eplc::driver
