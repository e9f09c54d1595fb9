#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "runtime/host/agent/options.h"
#include "runtime/host/agent/service.h"
#include "runtime/host/store/folder.h"

namespace eplc::host {

/// A node on this machine: its program, and after an upgrade that changed a link also the one before it, which serves
/// the senders of its plan until they have all changed over. Failures throw `Error`.
class Installation {
 public:
  /// Starts again what was running in the agent's root folder.
  explicit Installation(const AgentOptions& options);

  /// Says what it has done. If the program does not stay up, what ran before runs again, and this throws.
  /// With `abandon`, a retiring program does not stand in the way of yet another plan.
  std::string install(ByteView program, bool abandon);
  /// The state stays, for the next `install`.
  std::string stop();

  void tend();

  const StateFolder& root() const { return root_; }
  /// The state folder of the newest program.
  std::string current_state() const { return state_path(record_.current); }

 private:
  /// A program and its state folder, by their numbers; 0 for none.
  struct Release {
    std::uint64_t program = 0;
    std::uint64_t state = 0;
  };
  struct Record {
    Release current;
    Release previous;
    /// The highest number so far.
    std::uint64_t last = 0;
    std::uint64_t is_running = 0;
  };

  std::string program_path(Release release) const;
  std::string state_path(Release release) const;
  std::string links_of(Release release) const;
  Command command_for(Release release, Command more) const;
  bool is_retiring(const Record& record) const;
  bool has_program(ByteView program) const;

  Record record_with(std::uint64_t program, bool abandon) const;
  void try_out(const Record& next);
  void run(const Record& record);
  void change_to(const Record& record);
  std::optional<std::string> fault_in_trial(Release release);
  void commit(const Record& record);
  void remove_unused() const;

  const AgentOptions& options_;
  StateFolder root_;
  Record record_;
  std::unique_ptr<Service> retiring_;
  std::unique_ptr<Service> current_;
};

}  // namespace eplc::host
