#pragma once

#include <optional>
#include <string>

#include "driver/change/conductor.h"
#include "driver/change/record.h"
#include "placement/lock/lock.h"
#include "runtime/host/link/file.h"

namespace eplc::driver {

/// What `add`, `remove` and `move` all take.
struct ChangeOptions {
  /// The folder that `compile` wrote.
  std::string folder;
  ReachOptions reach;
  core::Time patience_ms = 60'000;
  bool dry_run = false;
  /// Statements whose state cannot be kept may start afresh.
  bool may_reset = false;
  /// Statements that derive from one that is removed go with it.
  bool force = false;
  std::string catalogue;
};

/// The queries as they would be, placed.
struct Proposal {
  Record record;
  Program program;
  placement::Plan plan;
  Recipe recipe;

  /// Why running nodes cannot go over to it, if they cannot.
  std::optional<std::string> objection(bool may_reset) const;
};

/// Running nodes, and the compiled folder that says what they run. One command at a time has it.
class LiveSystem {
 public:
  /// `request` is what the user has asked for. A change that an earlier command has left is seen through first.
  LiveSystem(ChangeOptions options, std::string request);

  /// That earlier command had asked for the same, so nothing is left to do.
  bool is_done() const { return is_done_; }
  const Record& record() const { return record_; }
  const Program& program() const { return program_; }

  /// Plans the queries of `next`, an edited copy of `record`.
  Proposal propose(Record next, const std::optional<placement::Move>& move = std::nullopt) const;
  /// Changes the nodes, and then the folder. Fails if the proposal has an objection.
  void carry_out(const Proposal& proposal);

 private:
  std::string lock_path() const;
  CatalogueOptions catalogue_of(const Record& record) const;
  void update_folder() const;
  void lock_folder();
  void resume();
  void stage(const Proposal& proposal, Recipe& recipe, std::map<std::string, std::string>& fragments) const;
  Decision prepare(Conductor& conductor, const Proposal& proposal, Recipe& recipe) const;
  /// Stores the decision, and tells the nodes.
  void decide(Conductor& conductor, Decision decision, bool needs_agreement) const;
  bool see_through(Conductor& conductor, const Decision& decision);
  void discard_pending() const;

  ChangeOptions options_;
  const std::string request_;
  /// Beside the folder: the folder as it will be, and the decision once it is taken.
  const std::string pending_;
  host::File lock_;
  bool is_done_ = false;
  Record record_;
  Program program_;
};

}  // namespace eplc::driver
