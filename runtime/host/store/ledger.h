#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/net/log.h"
#include "runtime/host/store/coding.h"
#include "runtime/host/store/folder.h"
#include "runtime/host/store/journal.h"

namespace eplc::host {

/// Something whose state outlives a crash. That state changes only in `apply`, as a function of itself and the step.
class Recorded {
 public:
  virtual ~Recorded() = default;

  virtual void apply(Decoder& /*step*/) {}
  /// May throw `Error` if the disk is full.
  virtual void save(Encoder& /*state*/) {}
  virtual void restore(Decoder& /*state*/) {}
  /// Every step so far is safe, so what they made may leave.
  virtual void committed() {}
  /// It holds something that nobody else has.
  virtual bool has_backlog() const { return false; }
  /// Bytes of memory that a checkpoint would free.
  virtual std::uint64_t unsaved_bytes() const { return 0; }

 private:
  friend class Ledger;
  std::size_t number_ = 0;
};

struct LedgerOptions {
  /// Empty to keep nothing.
  std::string folder;
  /// A journal is replayed only by the program that wrote it.
  std::string program;
  /// The longest between checkpoints. With 0 each commit is one, for a program whose steps cannot be repeated exactly.
  core::Time checkpoint_ms = 10'000;
  /// A standby, which must have each step before what that has made may leave.
  Mirror* mirror = nullptr;
};

/// Makes a node's state survive `kill -9` and power cuts: a checkpoint of all its parts, and a journal of the steps
/// since. Nothing that a step made may leave before `commit`. So after a replay the node goes on exactly as the others
/// saw it.
class Ledger {
 public:
  explicit Ledger(LedgerOptions options);

  const StateFolder* folder() const { return folder_ ? &*folder_ : nullptr; }

  /// Saved state goes to the part of the same name.
  void enrol(std::string name, Recorded& part);
  /// Once all parts are enrolled. Throws `Error` if the folder cannot be used.
  void recover();
  bool is_replaying() const { return replaying_; }
  /// Null if there is none of that name.
  Recorded* part(const std::string& name) const;

  /// Records a step of a part, and applies it. Not from within another step.
  template <class... Fields>
  void step(Recorded& part, const Fields&... fields) {
    binding_ = true;
    note(part, fields...);
  }

  /// A step that makes nothing, and need not wait for the disk.
  template <class... Fields>
  void note(Recorded& part, const Fields&... fields) {
    step_.clear();
    Encoder{step_}(part.number_, fields...);
    take_step();
  }

  /// State has been changed outside any step, so the next commit is a checkpoint.
  void demand_checkpoint() { owes_checkpoint_ = true; }
  /// The same, and the steps from there on are of another program.
  void change_program(const LedgerOptions& options) {
    options_.program = options.program;
    options_.checkpoint_ms = options.checkpoint_ms;
    demand_checkpoint();
  }

  /// False, with a warning, while the disk refuses; and while a standby may be taking over.
  bool commit(core::Time now);
  bool checkpoint(core::Time now);
  /// When `commit` has something to do although no step is taken.
  core::Time deadline() const;
  bool is_stuck() const { return stuck_ || in_doubt_; }
  /// A standby may be taking over, so nothing at all may be said in the node's name.
  bool is_in_doubt() const { return in_doubt_; }

 private:
  struct Entry {
    std::string name;
    Recorded* part;
  };

  void take_step();
  std::vector<Recorded*> load_parts(Decoder& in);
  void replay(const std::vector<Recorded*>& parts, ByteView block);
  bool wants_checkpoint(core::Time now) const;
  void write_pending();
  void settle();

  LedgerOptions options_;
  std::optional<StateFolder> folder_;
  std::optional<Journal> journal_;
  std::vector<Entry> parts_;
  Bytes step_;
  /// Steps that are not in the journal yet, and whether any of them is more than a note.
  Bytes pending_;
  bool binding_ = false;
  /// How much of them the mirror has had.
  std::size_t mirrored_ = 0;
  bool in_doubt_ = false;
  bool replaying_ = false;
  /// The last commit failed; or the journal does not go with the checkpoint, which must be written first.
  bool stuck_ = false;
  bool owes_checkpoint_ = true;
  std::uint32_t generation_ = 0;
  std::uint64_t checkpoint_bytes_ = 0;
  core::Time checkpoint_due_ = 0;
  core::Time retry_at_ = 0;
  Complaint complaint_;
};

/// What the part of that name saved in the last checkpoint of a folder, whose program need not have stopped; nothing if
/// there was no such part.
std::optional<Bytes> saved_state(const std::string& folder, const std::string& part);

}  // namespace eplc::host
