#include "placement/system/profile_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "placement/cost/instructions.h"
#include "placement/system/spellings.h"
#include "targets/embedded.h"

namespace eplc::placement {
namespace {

namespace fs = std::filesystem;

constexpr double kMostPerHour = 1e9;

Figure unstated_flash() { return {{0x1p20, 0x1p16, 0x1p22}, Basis::assumed, "the profile gives none"}; }

/// The embedded `targets/*/FOLDER/NAME.json`, by name.
std::map<std::string, targets::EmbeddedFile> built_in(std::string_view folder) {
  std::map<std::string, targets::EmbeddedFile> files;
  for (const targets::EmbeddedFile& file : targets::embedded_files("targets/")) {
    const fs::path path = file.path;
    if (path.extension() == ".json" && path.parent_path().filename() == folder) files[path.stem()] = file;
  }
  return files;
}

std::vector<std::string> names_of(const std::map<std::string, targets::EmbeddedFile>& files) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const auto& [name, file] : files) names.push_back(name);
  return names;
}

class ProfileReader {
 public:
  ProfileReader(ir::Sources& sources, ir::Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

  std::optional<Json> parse(std::string_view path, std::string_view text) {
    return parse_json(sources_, sources_.add(std::string(path), std::string(text)), diagnostics_);
  }

  Profile profile(const Json& json, std::string name) {
    const Record record(json, "a profile",
                        {"target", "processor", "ram", "voltage", "idle", "event", "instruction", "speed", "radios"},
                        {"format", "description", "flash", "operations", "price_per_hour"}, diagnostics_);
    record.check_format();
    Profile profile{.name = std::move(name),
                    .target = record.choice<Target>("target", kTargets).value_or(Target::cloud),
                    .processor = record.choice<Processor>("processor", kProcessors).value_or(Processor::x86_64),
                    .ram_bytes = figure(record, "ram", Dimension::size),
                    .flash_bytes = optional_figure(record, "flash", Dimension::size).value_or(unstated_flash()),
                    .volts = figure(record, "voltage", Dimension::voltage),
                    .idle_mw = figure(record, "idle", Dimension::power),
                    .event_mj = figure(record, "event", Dimension::energy),
                    .instruction_mj = figure(record, "instruction", Dimension::energy),
                    .instructions_per_s = figure(record, "speed", Dimension::rate),
                    .money_per_hour = record.number("price_per_hour", 0, kMostPerHour).value_or(0)};
    if (const Json* operations = record.find("operations")) profile.operation_mj = read_operations(*operations);
    if (!is_microcontroller(profile)) profile.offers = {true, true, true, true};
    if (!diagnostics_.has_errors()) check_processor(profile, record.where("processor"));
    if (const Json* radios = record.find("radios")) profile.radios = read_radios(*radios);
    return profile;
  }

 private:
  void check_processor(const Profile& profile, ir::Span where) {
    const bool runs_linux = profile.processor == Processor::aarch64 || profile.processor == Processor::x86_64;
    if (runs_linux != is_microcontroller(profile)) return;
    diagnostics_.error(
        where, fmt::format("the {} target has no port to {}", to_string(profile.target), to_string(profile.processor)),
        runs_linux ? "choose from cortex_m3, cortex_m4, xtensa" : "choose from aarch64, x86_64");
  }

  Figure figure(const Record& owner, std::string_view key, Dimension dimension) {
    const Json* json = owner.find(key);
    if (json == nullptr) return {};
    const Record record(*json, fmt::format("the figure '{}'", key), {"value", "basis", "source"}, {"low", "high"},
                        diagnostics_);
    // A radio may have no tail. Anything else at zero would make work free, or impossible.
    const auto mean =
        key.starts_with("tail") ? record.quantity("value", dimension) : record.positive("value", dimension);
    const auto basis = record.choice<Basis>("basis", kBases);
    if (!mean || !basis) return {};
    const Interval value{*mean, record.quantity("low", dimension).value_or(*mean),
                         record.quantity("high", dimension).value_or(*mean)};
    if (value.low > value.mean || value.high < value.mean) {
      diagnostics_.error(json->where, fmt::format("the value of '{}' must lie between 'low' and 'high'", key));
    } else if (basis == Basis::assumed && (record.find("low") == nullptr || record.find("high") == nullptr)) {
      diagnostics_.error(json->where, fmt::format("'{}' is assumed, so it needs 'low' and 'high'", key));
    }
    return {value, *basis, record.text("source").value_or("")};
  }

  std::optional<Figure> optional_figure(const Record& owner, std::string_view key, Dimension dimension) {
    return owner.find(key) != nullptr ? std::optional(figure(owner, key, dimension)) : std::nullopt;
  }

  std::map<std::string, Figure> read_operations(const Json& json) {
    const Record record(json, "'operations'", {}, operation_names(), diagnostics_);
    std::map<std::string, Figure> energies;
    for (const Json& entry : json.items) energies[entry.key] = figure(record, entry.key, Dimension::energy);
    return energies;
  }

  std::map<LinkType, Radio> read_radios(const Json& json) {
    const Record record(json, "'radios'", {}, {kLinkTypes.begin(), kLinkTypes.end()}, diagnostics_);
    std::map<LinkType, Radio> radios;
    for (std::size_t type = 0; type < kLinkTypes.size(); ++type) {
      const Json* entry = record.find(kLinkTypes[type]);
      if (entry == nullptr) continue;
      radios[static_cast<LinkType>(type)] = entry->kind == Json::Kind::string ? built_in_radio(*entry) : radio(*entry);
    }
    return radios;
  }

  Radio built_in_radio(const Json& name) {
    const auto files = built_in("radios");
    if (const auto file = files.find(name.text); file != files.end()) {
      return radio(parse(file->second.path, file->second.text).value());
    }
    diagnostics_.error(name.where, fmt::format("there is no built-in radio '{}'", name.text),
                       suggest(name.text, names_of(files)));
    return {};
  }

  Radio radio(const Json& json) {
    const Record record(json, "a radio", {"frame", "byte", "tail_power", "tail_time"},
                        {"description", "wake", "acknowledgement", "transmit", "receive"}, diagnostics_);
    return {figure(record, "frame", Dimension::energy),
            figure(record, "byte", Dimension::energy),
            figure(record, "tail_power", Dimension::power),
            figure(record, "tail_time", Dimension::duration),
            optional_figure(record, "wake", Dimension::energy),
            optional_figure(record, "acknowledgement", Dimension::energy),
            optional_figure(record, "transmit", Dimension::power),
            optional_figure(record, "receive", Dimension::power)};
  }

  ir::Sources& sources_;
  ir::Diagnostics& diagnostics_;
};

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

}  // namespace

std::vector<std::string> built_in_profiles() { return names_of(built_in("profiles")); }

std::optional<Profile> load_profile(const std::string& name, ir::Span where, ir::Sources& sources,
                                    ir::Diagnostics& diagnostics) {
  ProfileReader reader(sources, diagnostics);
  const auto files = built_in("profiles");
  fs::path path = fs::path(sources.path(where.file)).parent_path() / name;
  std::optional<Json> json;
  if (const auto file = files.find(as_keyword(name)); file != files.end()) {
    path = file->first;
    json = reader.parse(file->second.path, file->second.text);
  } else if (const auto text = read_file(path)) {
    json = reader.parse(path.string(), *text);
  } else if (path.has_extension()) {
    diagnostics.error(where, fmt::format("cannot read the profile '{}'", path.string()),
                      "a path starts from the folder of the system file");
  } else {
    diagnostics.error(where, fmt::format("there is no built-in profile '{}'", name), suggest(name, names_of(files)));
  }
  return json ? std::optional(reader.profile(*json, path.stem())) : std::nullopt;
}

}  // namespace eplc::placement
