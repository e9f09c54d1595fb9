#include "driver/change/record.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "driver/exit.h"
#include "ir/hash.h"
#include "targets/embedded.h"

namespace eplc::frontend {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Define, name, value)
}

namespace eplc::driver {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layout::Node, count, fixed, program, work, arguments, inputs, outputs, states)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layout::Link, from, to, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layout, nodes, links, statements, anchors, is_balanced)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rewiring, reads, writes, muted)

namespace {

namespace fs = std::filesystem;

constexpr int kRecordFormat = 1;
/// With a dot, as no node's name has.
constexpr const char* kCopies = "running.files";

/// A fragment and the program that loads it have to be built from the same core.
std::string runtime_id() {
  std::string text;
  for (const targets::EmbeddedFile& file : targets::embedded_files("runtime/core/")) text += file.text;
  return fmt::format("{:016x}", ir::stable_hash(text));
}

fs::path whole(const std::string& path) { return fs::absolute(path).lexically_normal(); }

bool is_within(const fs::path& path, const fs::path& folder) {
  return *path.lexically_relative(folder).begin() != "..";
}

/// Files that come together keep their places to each other, since headers and profiles are found by them.
class Copier {
 public:
  Copier(const Record& record, const Program& program, const std::string& lock)
      : copies(record.copies), folder_(whole(record.root)) {
    std::vector<std::string> named = record.query.files;
    named.insert(named.end(), record.query.host_headers.begin(), record.query.host_headers.end());
    named.push_back(record.system);
    const std::vector<std::string> paths = program.sources.paths();
    std::map<std::string, std::string> texts;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (std::ranges::count(program.borrowed, static_cast<ir::FileId>(i)) > 0) {
        add_borrowed(paths[i], program.sources.text(static_cast<ir::FileId>(i)));
        continue;
      }
      const bool is_found = paths[i] != lock && fs::is_regular_file(paths[i]) && !targets::embedded_file(paths[i]);
      if (is_found || std::ranges::count(named, paths[i]) > 0)
        texts.emplace(paths[i], program.sources.text(static_cast<ir::FileId>(i)));
    }
    for (const auto& [path, text] : texts) widen_root(path);
    while (has_batch()) ++batch_;
    for (const auto& [path, text] : texts) copies[place_of(path)] = text;
  }

  std::string place_of(const std::string& path) const {
    if (is_copy(path)) return whole(path).lexically_relative(folder_);
    const fs::path inside =
        fs::is_regular_file(path) ? whole(path).lexically_relative(root_) : fs::path(path).filename();
    return fmt::format("{}/{}/{}", kCopies, batch_, inside.string());
  }

  std::vector<std::string> places_of(std::vector<std::string> paths) const {
    for (std::string& path : paths) path = place_of(path);
    return paths;
  }

  codegen::Files copies;
  std::vector<std::string> borrowed;

 private:
  void add_borrowed(const std::string& path, const std::string& text) {
    copies[borrowed.emplace_back(
        fmt::format("{}/borrowed/{}/{}", kCopies, borrowed.size(), fs::path(path).filename().string()))] = text;
  }

  bool is_copy(const std::string& path) const { return is_within(whole(path), folder_ / kCopies); }

  bool has_batch() const {
    const std::string prefix = fmt::format("{}/{}/", kCopies, batch_);
    return std::ranges::any_of(copies, [&](const auto& copy) { return copy.first.starts_with(prefix); });
  }

  void widen_root(const std::string& path) {
    if (is_copy(path) || !fs::is_regular_file(path)) return;
    if (root_.empty()) root_ = whole(path).parent_path();
    while (!is_within(whole(path), root_)) root_ = root_.parent_path();
  }

  const fs::path folder_;
  fs::path root_;
  int batch_ = 1;
};

void set_endpoint(std::vector<std::string>& arguments, const std::string& prefix, const std::string& endpoint) {
  const auto given = std::ranges::find_if(arguments, [&](const std::string& one) { return one.starts_with(prefix); });
  (given != arguments.end() ? *given : arguments.emplace_back()) = prefix + endpoint;
}

}  // namespace

codegen::Files print_record(const Record& record, const Program& program, const std::string& lock) {
  Copier copier(record, program, lock);
  const nlohmann::ordered_json json{{"format", kRecordFormat},
                                    {"runtime", runtime_id()},
                                    {"queries", copier.places_of(record.query.files)},
                                    {"borrowed", copier.borrowed},
                                    {"catalogue", record.catalogue.empty() ? "" : whole(record.catalogue).string()},
                                    {"host", copier.places_of(record.query.host_headers)},
                                    {"defines", nlohmann::json(record.query.defines)},
                                    {"optimize", record.query.optimize},
                                    {"changeable", record.is_changeable},
                                    {"gone", record.gone},
                                    {"system", copier.place_of(record.system)},
                                    {"rewiring", nlohmann::json(record.rewiring)},
                                    {"layout", nlohmann::json(record.layout)}};
  copier.copies[kRecordFile] = json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  return std::move(copier.copies);
}

Record read_record(const std::string& folder) try {
  const fs::path root(folder);
  if (!fs::exists(root / kRecordFile))
    throw Failure(Exit::fault, fmt::format("'{}' is no folder that this version of 'eplc compile' wrote", folder));
  const auto json = nlohmann::json::parse(codegen::read_file(root / kRecordFile));
  if (json.at("format") != kRecordFormat || json.at("runtime") != runtime_id()) {
    throw Failure(Exit::fault,
                  fmt::format("another version of eplc wrote '{}'; compile and deploy with this one first", folder));
  }
  Record record{{},
                json.at("changeable"),
                root / json.at("system").get<std::string>(),
                json.at("layout"),
                json.at("catalogue"),
                json.at("rewiring")};
  record.root = folder;
  json.at("gone").get_to(record.gone);
  for (const std::string path : json.at("queries")) record.query.files.push_back(root / path);
  for (const std::string path : json.at("borrowed")) record.query.borrowed.push_back(root / path);
  for (const std::string path : json.at("host")) record.query.host_headers.push_back(root / path);
  json.at("defines").get_to(record.query.defines);
  record.query.optimize = json.at("optimize");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / kCopies)) {
    if (entry.is_regular_file())
      record.copies[entry.path().lexically_relative(root)] = codegen::read_file(entry.path());
  }
  return record;
} catch (const nlohmann::json::exception&) {
  throw Failure(Exit::fault, fmt::format("'{}/{}' is damaged", folder, kRecordFile));
} catch (const fs::filesystem_error& error) {
  throw Failure(Exit::fault, fmt::format("cannot read '{}': {}", error.path1().string(), error.code().message()));
}

void rewire(placement::Plan& plan, const Rewiring& rewiring) {
  for (placement::Device& device : plan.devices) {
    for (const ir::Node& node : device.graph.nodes) {
      const auto* source = std::get_if<ir::Source>(&node.op);
      const auto* sink = std::get_if<ir::Sink>(&node.op);
      if (source != nullptr && rewiring.reads.contains(source->name))
        set_endpoint(device.arguments, "--read=" + source->name + "=", rewiring.reads.at(source->name));
      if (sink != nullptr && rewiring.writes.contains(sink->name))
        set_endpoint(device.arguments, "--write=" + sink->name + "=", rewiring.writes.at(sink->name));
      if (sink != nullptr && rewiring.muted.contains(sink->name)) device.arguments.push_back("--mute=" + sink->name);
    }
  }
}

}  // namespace eplc::driver
