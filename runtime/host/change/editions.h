#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/change/edition.h"
#include "runtime/host/node/options.h"

namespace eplc::host {

inline constexpr const char* kChangesPart = "changes";

/// Which fragment a program runs: the one that it was built with, or the one that changes have led to.
class Editions {
 public:
  /// Looks in the state folder that the arguments name. Throws `Error` if the fragment there cannot be loaded.
  Editions(Edition own, Alternatives alternatives, std::vector<std::string> command_line);

  const Edition& running() const { return running_; }
  /// Its own, and then its alternatives.
  const std::vector<Edition>& built_in() const { return built_in_; }
  const std::vector<Change>& built_in_changes() const { return built_in_changes_; }
  /// The state folder was last used by a program that has nothing to do with this one.
  bool is_stranger() const { return is_stranger_; }

  /// The command line as it reads for that fragment, were it the next. Throws `UsageError`.
  NodeOptions options_for(const Edition& edition) const;

  /// What the change leads to. It must be built in, in the state folder, or have been given to `learn`.
  Edition edition_after(const Change& change) { return find(change.to, change.defaults); }
  void learn(const std::string& program, ByteView shared_object);
  void go_over_to(Edition edition);

  static std::string file_of(const std::string& program) { return kFilePrefix + program; }
  static constexpr const char* kFilePrefix = "fragment-";

  void save(Encoder& state) const;

 private:
  /// What the command line, and the state folder, may still say of earlier fragments.
  struct Past {
    /// A hash of the defaults of each that has run.
    std::vector<std::string> lineage;
    /// Outputs that are gone, and the defaults that named their sinks.
    std::vector<std::string> outputs;
    std::vector<std::string> sinks;
    /// The first one's only input, if it had just one.
    std::string sole_input;
  };

  void recall(ByteView saved);
  Edition find(const std::string& program, const std::vector<std::string>& defaults);
  Past past_of(const Edition& next) const;

  std::vector<Edition> built_in_;
  std::vector<Change> built_in_changes_;
  const std::vector<std::string> command_line_;
  std::string folder_;
  std::map<std::string, Edition> loaded_;
  Edition running_;
  Past past_;
  bool is_stranger_ = false;
};

}  // namespace eplc::host
