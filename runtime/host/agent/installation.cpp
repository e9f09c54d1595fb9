#include "runtime/host/agent/installation.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <filesystem>

#include "runtime/host/net/http.h"
#include "runtime/host/net/loop.h"
#include "runtime/host/store/signs.h"

namespace eplc::host {
namespace {

constexpr const char* kRecordFile = "installed";
constexpr core::Time kStartPatienceMs = 30'000;

std::unique_ptr<Service> service_for(const AgentOptions& options, const std::string& suffix) {
  std::string name = "eplc-" + options.keys.name + (options.is_replica ? "-replica" : "") + suffix;
  const auto is_unfit = [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; };
  std::replace_if(name.begin(), name.end(), is_unfit, '-');
  return options.units.empty() ? child_service(name, options.root) : systemd_service(name, options.root, options.units);
}

bool answers(const std::string& state) try {
  Stream program = dial(status_endpoint(state, Endpoint::Kind::local), {}, "");
  return exchange(program, "GET /metrics", "", "").status == 200;
} catch (const Error&) {
  return false;
}

void write_program(const std::string& path, ByteView program) {
  unlink(path.c_str());
  const File file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0700), path);
  file.write(program);
  file.sync();
}

}  // namespace

Installation::Installation(const AgentOptions& options)
    : options_(options),
      root_(options.root),
      retiring_(service_for(options, "-retiring")),
      current_(service_for(options, "")) {
  const std::optional<Bytes> stored = load_stored(root_.path_of(kRecordFile));
  if (stored && stored->size() != sizeof record_) throw Error(root_.path_of(kRecordFile) + " is of another eplc");
  if (stored) std::memcpy(&record_, stored->data(), sizeof record_);
  run(record_);
}

std::string Installation::program_path(Release release) const {
  return root_.path_of("program-" + std::to_string(release.program));
}

std::string Installation::state_path(Release release) const {
  return root_.path_of("state-" + std::to_string(release.state));
}

std::string Installation::links_of(Release release) const {
  Command command{program_path(release), "--link-ids"};
  // A change may have left another fragment there.
  if (release.state != 0) command.insert(command.end(), {"--state", state_path(release)});
  return output_of(command);
}

Command Installation::command_for(Release release, Command more) const {
  Command command{program_path(release), "--state", state_path(release), "--keys", options_.keys.folder};
  if (const std::size_t slash = options_.keys.name.find('/'); slash != std::string::npos)
    more.insert(more.end(), {"--device", options_.keys.name.substr(slash + 1)});
  if (options_.is_replica) more.emplace_back("--replica");
  command.insert(command.end(), more.begin(), more.end());
  command.insert(command.end(), options_.arguments.begin(), options_.arguments.end());
  return command;
}

bool Installation::is_retiring(const Record& record) const {
  return record.previous.program != 0 && access((state_path(record.previous) + "/" + kRetiredFile).c_str(), F_OK) != 0;
}

bool Installation::has_program(ByteView program) const {
  if (record_.current.program == 0) return false;
  const std::string path = program_path(record_.current);
  return text_in(bytes_of(File(open(path.c_str(), O_RDONLY | O_CLOEXEC), path).read_all())) == text_in(program);
}

/// A state folder holds frames of certain links, so it goes to the new program only if that has the same ones.
Installation::Record Installation::record_with(std::uint64_t program, bool abandon) const {
  const std::string links = links_of({program});
  const auto& [current, previous, last, is_running] = record_;
  if (current.program == 0) return {{program, program}, {}, program, 1};
  if (links == links_of(current)) return {{program, current.state}, previous, program, 1};
  if (is_retiring(record_) && links == links_of(previous)) return {{program, previous.state}, {}, program, 1};
  if (is_retiring(record_) && !abandon) {
    throw Error(
        "it still serves the plan before its present one, whose senders have not all changed over; "
        "upgrade those first, or give up on them with --abandon");
  }
  return {{program, program}, current, program, 1};
}

void Installation::run(const Record& record) {
  if (record.is_running != 0 && is_retiring(record)) {
    retiring_->start(command_for(record.previous, {"--retired"}));
  } else {
    retiring_->stop();
  }
  if (record.is_running == 0) return current_->stop();
  unlink((state_path(record.current) + "/" + kRetiredFile).c_str());
  const bool succeeds = record.previous.program != 0;
  current_->start(
      command_for(record.current, succeeds ? Command{"--previous", state_path(record.previous)} : Command{}));
}

/// The program that runs now has to let go of its state folder first.
void Installation::change_to(const Record& record) {
  current_->stop();
  run(record);
}

/// It must answer on its status socket, and go on doing so for the length of the trial, unless its input ends.
std::optional<std::string> Installation::fault_in_trial(Release release) {
  const core::Time began = steady_now();
  for (core::Time up_since = core::kNever;; pause_ms(50)) {
    const Service::State state = current_->state();
    if (state == Service::State::ended) return std::nullopt;
    if (state == Service::State::failed) return "failed";
    const core::Time now = steady_now();
    up_since = answers(state_path(release)) ? core::earliest(up_since, now) : core::kNever;
    if (up_since != core::kNever && now - up_since >= options_.trial_ms) return std::nullopt;
    if (up_since == core::kNever && steady_now() - began >= kStartPatienceMs) return "does not answer";
  }
}

void Installation::try_out(const Record& next) try {
  change_to(next);
  if (const std::optional<std::string> fault = fault_in_trial(next.current))
    throw Error("the new program " + *fault + ":\n" + current_->last_words());
  commit(next);
} catch (const Error& error) {
  change_to(record_);
  if (record_.is_running == 0) throw;
  const bool is_back = !fault_in_trial(record_.current);
  throw Error(error.what() + std::string(is_back ? "\nrolled back: the program before it is running again"
                                                 : "\nrolled back, but the program before it does not stay up either"));
}

void Installation::commit(const Record& record) {
  root_.store(kRecordFile, {reinterpret_cast<const std::uint8_t*>(&record), sizeof record});
  record_ = record;
}

/// A state folder may hold rows that were acknowledged, so only that of a program which has retired is removed.
void Installation::remove_unused() const {
  for (const std::string& name : root_.names()) {
    const std::string path = root_.path_of(name);
    const auto is_of = [&](Release release) { return path == program_path(release) || path == state_path(release); };
    if (is_of(record_.current) || is_of(record_.previous)) continue;
    const bool has_retired = name.rfind("state-", 0) == 0 && access((path + "/" + kRetiredFile).c_str(), F_OK) == 0;
    std::error_code ignored;
    if (has_retired || name.rfind("program-", 0) == 0) std::filesystem::remove_all(path, ignored);
  }
}

std::string Installation::install(ByteView program, bool abandon) {
  if (has_program(program) && current_->state() == Service::State::running) return "unchanged";
  const Record before = record_;
  Record numbered = record_;
  ++numbered.last;
  commit(numbered);
  remove_unused();
  write_program(program_path({numbered.last}), program);
  try_out(record_with(numbered.last, abandon));
  remove_unused();
  if (before.is_running == 0) return "started";
  return is_retiring(record_) ? "upgraded; the old program serves its senders until they have changed over"
                              : "upgraded";
}

std::string Installation::stop() {
  Record stopped = record_;
  stopped.is_running = 0;
  commit(stopped);
  change_to(stopped);
  return "stopped";
}

void Installation::tend() {
  retiring_->tend();
  current_->tend();
}

}  // namespace eplc::host
