#include "runtime/host/store/ledger.h"

#include <algorithm>

#include "runtime/host/net/loop.h"

namespace eplc::host {
namespace {

constexpr std::uint64_t kLongestJournal = 16 << 20;
constexpr core::Time kDiskRetryMs = 100;
/// A standby replays the journal when it takes over, so that is kept short.
constexpr core::Time kMirroredCheckpointMs = 1000;

struct SavedPart {
  std::string name;
  bool has_backlog;
  ByteView state;
};

SavedPart next_part(Decoder& in) { return {in.text(), in.number<bool>(), in.bytes()}; }

}  // namespace

Ledger::Ledger(LedgerOptions options) : options_(std::move(options)) {
  if (options_.folder.empty()) return;
  folder_.emplace(options_.folder, options_.mirror);
  journal_.emplace(folder_->open_file("journal"));
}

void Ledger::enrol(std::string name, Recorded& part) {
  part.number_ = parts_.size();
  parts_.push_back({std::move(name), &part});
}

Recorded* Ledger::part(const std::string& name) const {
  const auto entry = std::find_if(parts_.begin(), parts_.end(), [&](const Entry& one) { return one.name == name; });
  return entry == parts_.end() ? nullptr : entry->part;
}

void Ledger::recover() {
  const std::optional<Bytes> saved = folder_ ? load_stored(folder_->path_of("checkpoint")) : std::nullopt;
  if (!saved) return;
  Decoder in(bytes_of(*saved));
  const bool is_ours = in.text() == options_.program;
  in(generation_);
  replaying_ = true;
  const std::vector<Recorded*> parts = load_parts(in);
  journal_->replay(generation_, [&](ByteView block) {
    if (!is_ours) {
      throw Error("another program left " + options_.folder +
                  " without stopping in order; start that program once more, and stop it with SIGTERM");
    }
    replay(parts, block);
  });
  replaying_ = false;
  // A journal that was cut short by a kill may not have reached the disk.
  owes_checkpoint_ = true;
}

/// By their numbers in the journal; null for one that is gone.
std::vector<Recorded*> Ledger::load_parts(Decoder& in) {
  std::vector<Recorded*> parts;
  while (!in.at_end()) {
    const SavedPart saved = next_part(in);
    parts.push_back(part(saved.name));
    if (parts.back() == nullptr && saved.has_backlog) {
      throw Error(
          options_.folder + " holds undelivered data of '" + saved.name +
          "', which this program does not have; deliver it with the earlier program and options, or remove the folder");
    }
    Decoder state(saved.state);
    if (parts.back() != nullptr) parts.back()->restore(state);
  }
  return parts;
}

void Ledger::replay(const std::vector<Recorded*>& parts, ByteView block) {
  for (Decoder steps(block); !steps.at_end();) {
    Decoder step(steps.bytes());
    const std::uint64_t number = step.number();
    if (number >= parts.size()) throw Error("the journal in " + options_.folder + " does not go with its checkpoint");
    if (parts[number] != nullptr) parts[number]->apply(step);
  }
}

void Ledger::take_step() {
  if (journal_) Encoder{pending_}(step_);
  Decoder step(bytes_of(step_));
  parts_[step.number()].part->apply(step);
}

bool Ledger::commit(core::Time now) {
  if (stuck_ && now < retry_at_) return false;
  owes_checkpoint_ |= options_.mirror != nullptr && options_.mirror->begins_copy(*folder_);
  if (journal_ && wants_checkpoint(now) && checkpoint(now)) return !in_doubt_;
  try {
    if (journal_ && (owes_checkpoint_ || (options_.checkpoint_ms == 0 && binding_))) {
      stuck_ = true;
      return false;
    }
    if (!pending_.empty()) write_pending();
  } catch (const Error& error) {
    complaint_.make(error.what() + std::string("; taking no input until it can be written"));
    retry_at_ = now + kDiskRetryMs;
    stuck_ = true;
    return false;
  }
  settle();
  return !in_doubt_;
}

/// The standby writes them while this disk does.
void Ledger::write_pending() {
  if (options_.mirror != nullptr && mirrored_ < pending_.size())
    options_.mirror->append(core::delivery::drop_front(bytes_of(pending_), std::exchange(mirrored_, pending_.size())));
  journal_->append(bytes_of(pending_), binding_);
}

bool Ledger::wants_checkpoint(core::Time now) const {
  if (now < retry_at_) return false;
  if (owes_checkpoint_ || stuck_ || (options_.checkpoint_ms == 0 && binding_)) return true;
  std::uint64_t bytes = journal_->size();
  for (const Entry& entry : parts_) bytes = std::max(bytes, entry.part->unsaved_bytes());
  return bytes > kLongestJournal + (2 * checkpoint_bytes_) || (journal_->size() > 0 && now >= checkpoint_due_);
}

bool Ledger::checkpoint(core::Time now) {
  if (!journal_) return true;
  try {
    Bytes whole;
    Encoder out(whole);
    out(options_.program, generation_ + 1);
    for (const Entry& entry : parts_) {
      Bytes state;
      Encoder state_out(state);
      entry.part->save(state_out);
      out(entry.name, entry.part->has_backlog(), state);
    }
    // If storing fails late, either checkpoint may be the one on the disk, and so no journal fits.
    owes_checkpoint_ = true;
    folder_->store("checkpoint", bytes_of(whole));
    journal_->begin(++generation_);
    if (options_.mirror != nullptr) options_.mirror->begin_journal(generation_);
    checkpoint_bytes_ = whole.size();
  } catch (const Error& error) {
    complaint_.make(error.what() + std::string("; trying again"));
    retry_at_ = now + kDiskRetryMs;
    return false;
  }
  owes_checkpoint_ = false;
  // Large state is saved less often, so that saving takes a twentieth of the time at most.
  const core::Time period =
      core::earliest(options_.checkpoint_ms, options_.mirror != nullptr ? kMirroredCheckpointMs : core::kNever);
  checkpoint_due_ = now + std::max(period, 20 * (steady_now() - now));
  settle();
  return true;
}

void Ledger::settle() {
  pending_.clear();
  mirrored_ = 0;
  if (std::exchange(stuck_, false)) complaint_.withdraw(options_.folder + " can be written again");
  const bool was_binding = std::exchange(binding_, false);
  in_doubt_ = options_.mirror != nullptr && !options_.mirror->confirms(was_binding || in_doubt_);
  if (in_doubt_) return;
  for (const Entry& entry : parts_) entry.part->committed();
}

core::Time Ledger::deadline() const {
  if (stuck_ || in_doubt_) return retry_at_;
  return journal_ && journal_->size() > 0 ? std::max(checkpoint_due_, retry_at_) : core::kNever;
}

std::optional<Bytes> saved_state(const std::string& folder, const std::string& part) {
  const Bytes saved = load_stored(folder + "/checkpoint").value_or(Bytes());
  if (saved.empty()) throw Error(folder + " holds no checkpoint");
  Decoder in(bytes_of(saved));
  in.text();
  in.number();
  while (!in.at_end()) {
    const SavedPart next = next_part(in);
    if (next.name == part) return Bytes(next.state.begin(), next.state.end());
  }
  return std::nullopt;
}

}  // namespace eplc::host
