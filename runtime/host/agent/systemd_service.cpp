#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "runtime/host/agent/service.h"

namespace eplc::host {
namespace {

/// Text in which systemd finds no specifier.
std::string without_specifiers(const std::string& text) {
  std::string plain;
  for (const char c : text) plain.append(c == '%' ? 2 : 1, c);
  return plain;
}

/// One word of a command line, whatever it holds. Only arguments have their variables expanded.
std::string unit_word(const std::string& word, bool is_argument) {
  std::string quoted = "\"";
  for (const unsigned char c : without_specifiers(word)) {
    char piece[5];
    std::snprintf(piece, sizeof piece, c < ' ' ? "\\x%02x" : c == '"' || c == '\\' ? "\\%c" : "%c", c);
    quoted += c == '$' && is_argument ? "$$" : piece;
  }
  return quoted + '"';
}

class SystemdService final : public Service {
 public:
  SystemdService(const std::string& name, std::string folder, const std::string& units)
      : unit_(name + ".service"), folder_(std::move(folder)), path_(units + "/" + unit_) {
    if (access(units.c_str(), W_OK) != 0) throw_system_error("cannot write units to " + units);
    if (folder_.find_first_of("\n\r\\\"'") != std::string::npos)
      throw UsageError("systemd cannot run a program in a folder whose path has a quote, a backslash or a line break");
  }

  void start(const Command& command) override {
    const File file(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644), path_);
    const std::string text = unit_for(command);
    const bool is_new = text_in(bytes_of(file.read_all())) != text;
    if (is_new) {
      file.truncate(0);
      file.write(bytes_of(text));
      file.sync();
      systemctl({"daemon-reload"});
    }
    systemctl({"enable", unit_});
    systemctl({is_new ? "restart" : "start", unit_});
  }

  void stop() override {
    if (access(path_.c_str(), F_OK) != 0) return;
    systemctl({"disable", "--now", unit_});
    unlink(path_.c_str());
    systemctl({"daemon-reload"});
  }

  State state() override {
    const std::string shown = systemctl({"show", "--property=ActiveState,NRestarts", unit_}) + "\n";
    const auto says = [&](const std::string& line) { return shown.find(line + "\n") != std::string::npos; };
    if (says("ActiveState=inactive")) return State::ended;
    const bool is_up = says("ActiveState=active") || says("ActiveState=deactivating");
    return is_up && says("NRestarts=0") ? State::running : State::failed;
  }

  std::string last_words() const override {
    return std::string("see journalctl ") + (is_root_ ? "--unit " : "--user-unit ") + unit_;
  }

 private:
  std::string systemctl(Command command) const {
    command.insert(command.begin(), {"systemctl", is_root_ ? "--system" : "--user"});
    return output_of(command);
  }

  std::string unit_for(const Command& command) const {
    std::string line;
    for (const std::string& word : command) line += (line.empty() ? "" : " ") + unit_word(word, !line.empty());
    const std::string folder = without_specifiers(folder_);
    return "# Written by eplc's agent, which will replace it.\n"
           "[Unit]\n"
           "Description=Node of an eplc plan\n"
           "After=network.target\n"
           "StartLimitIntervalSec=0\n\n"
           "[Service]\n"
           "ExecStart=" +
           line +
           "\n"
           "WorkingDirectory=" +
           folder +
           "\n"
           "StandardOutput=append:" +
           folder +
           "/results\n"
           "StandardError=journal\n"
           "Restart=on-failure\n"
           "RestartSec=1\n"
           "TimeoutStopSec=" +
           std::to_string(Child::kStopPatienceMs / 1000) +
           "\n"
           "NoNewPrivileges=yes\n" +
           (is_root_ ? "CapabilityBoundingSet=\n" : "") +
           "\n"
           "[Install]\n"
           "WantedBy=" +
           (is_root_ ? "multi-user.target\n" : "default.target\n");
  }

  const std::string unit_;
  const std::string folder_;
  const std::string path_;
  const bool is_root_ = geteuid() == 0;
};

}  // namespace

std::unique_ptr<Service> systemd_service(const std::string& name, const std::string& folder, const std::string& units) {
  return std::make_unique<SystemdService>(name, folder, units);
}

}  // namespace eplc::host
