#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "codegen/project/files.h"
#include "driver/calibrate/power_log.h"
#include "driver/cli/commands.h"
#include "driver/exit.h"
#include "driver/program.h"
#include "placement/calibration/profile_writer.h"
#include "placement/system/profile_file.h"

namespace eplc::driver {
namespace {

struct CalibrateOptions {
  std::string measurements;
  /// The profile to start from.
  std::string profile;
  /// Whose radio was measured; it may be empty if the profile has one.
  std::string link;
  /// Where to write the fitted profile; empty for nowhere.
  std::string output;
};

using placement::Finding;

constexpr double kPoorFit = 0.15;

placement::Profile load_base(const std::string& name) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const ir::Span where{sources.add("--profile", name), 0, static_cast<std::uint32_t>(name.size())};
  auto profile = placement::load_profile(name, where, sources, diagnostics);
  report(diagnostics, sources);
  return std::move(profile).value();
}

placement::LinkType measured_link(const placement::Profile& profile, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [type, radio] : profile.radios) {
    if (placement::as_keyword(name) == to_string(type) || (name.empty() && profile.radios.size() == 1)) return type;
    names.emplace_back(to_string(type));
  }
  throw Failure(Exit::usage, fmt::format("--link must say which radio of '{}' sent the frames: {}", profile.name,
                                         fmt::join(names, ", ")));
}

void print_finding(const Finding& finding) {
  const auto shown = [&](double value) { return show(value, finding.dimension); };
  const auto [mean, low, high] = finding.value;
  const std::string remark = !finding.undetermined.empty() ? finding.undetermined
                             : low > 0
                                 ? fmt::format("{} to {}", shown(low), shown(high))
                                 : fmt::format("up to {}; the measurements cannot tell it from zero", shown(high));
  fmt::print("  {:<16} {:>9}   {}\n", finding.key, shown(mean), remark);
}

void print_calibration(const placement::Calibration& calibration) {
  double sum = 0;
  for (const double error : calibration.errors) sum += std::abs(error);
  const auto worst = std::ranges::max_element(calibration.errors, {}, [](double error) { return std::abs(error); });
  fmt::print("The model is off by {:.2f}% on average over {} rows, and by {:.2f}% at worst, on row {}.\n",
             100 * sum / static_cast<double>(calibration.errors.size()), calibration.errors.size(),
             100 * std::abs(*worst), worst - calibration.errors.begin() + 1);
  if (std::abs(*worst) > kPoorFit) {
    fmt::print(stderr, "eplc: warning: the model fits poorly; a row is wrong, or a load that varies has no column\n");
  }
  for (const bool fitted : {true, false}) {
    std::vector<Finding> findings = calibration.findings;
    std::erase_if(findings, [&](const Finding& finding) { return finding.undetermined.empty() != fitted; });
    if (findings.empty()) continue;
    fmt::print("\n{}\n", fitted ? "Fitted, with 95% confidence" : "Not determined, and kept from the profile");
    for (const Finding& finding : findings) print_finding(finding);
  }
}

void calibrate(const CalibrateOptions& options) {
  if (std::error_code absent; std::filesystem::equivalent(options.output, options.measurements, absent)) {
    throw Failure(Exit::usage, "-o: the profile would replace the measurements; choose another name");
  }
  const placement::Profile base = load_base(options.profile);
  const placement::PowerLog log = read_power_log(options.measurements, base.volts.value.mean);
  const auto link = uses_radio(log) ? std::optional(measured_link(base, options.link)) : std::nullopt;
  const placement::Calibration calibration = placement::calibrate(base, link, log);
  if (!options.output.empty()) {
    const std::filesystem::path path = std::filesystem::absolute(options.output);
    codegen::write_files(path.parent_path(), {{path.filename(), write_profile(calibration.profile)}});
  }
  print_calibration(calibration);
}

}  // namespace

Command calibrate_command() {
  Command command{"calibrate",
                  "Fit a profile to measurements of a device's power",
                  {"eplc calibrate power.csv --profile nrf52840 -o our_watch.json"}};
  auto& options = command.runs<CalibrateOptions>(calibrate);
  command.text("measurements", "FILE.csv", "Mean power under several loads", options.measurements).required();
  command.text("--profile", "NAME|FILE", "The profile to start from", options.profile).required();
  command.text("--link", "TYPE", "Whose radio sent the frames, if the profile has several", options.link);
  command.text("-o", "FILE.json", "Write the fitted profile", options.output);
  return command;
}

}  // namespace eplc::driver
