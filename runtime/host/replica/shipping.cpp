#include "runtime/host/replica/shipping.h"

#include "runtime/host/store/folder.h"

namespace eplc::host {
namespace {

constexpr std::uint64_t kMostWaitingBytes = 512 << 20;
constexpr std::chrono::milliseconds kMomentOfDoubt(20);

}  // namespace

void Shipping::queue(Change change) {
  waiting_bytes_ += change.message.size();
  waiting_.push_back(std::move(change));
  ++made_;
  Loop::ring(courier_->descriptor());
}

/// The first checkpoint ends a copy.
void Shipping::begin_journal(std::uint32_t generation) {
  put(TwinSays::journal, generation);
  const std::lock_guard lock(mutex_);
  if (mode_ == Mode::copying && !whole_) whole_ = made_;
}

bool Shipping::begins_copy(const StateFolder& folder) {
  const std::lock_guard lock(mutex_);
  if (mode_ != Mode::wants_copy) return false;
  mode_ = Mode::copying;
  for (const std::string& name : folder.names()) {
    File file = name == "checkpoint" ? File() : folder.open_stored(name);
    if (file.is_open()) queue({encoded(TwinSays::store, name), std::move(file)});
  }
  return true;
}

/// A standby that is silent for too long puts it in doubt, which ends the first wait.
bool Shipping::confirms(bool binding) {
  std::unique_lock lock(mutex_);
  news_.wait(lock, [&] { return mode_ != Mode::in_step || !binding || safe_ == made_; });
  return news_.wait_for(lock, kMomentOfDoubt, [&] { return mode_ != Mode::in_doubt; });
}

void Shipping::wake_with(std::shared_ptr<File> station) {
  const std::lock_guard lock(mutex_);
  station_ = std::move(station);
}

Shipping::Mode Shipping::mode() const {
  const std::lock_guard lock(mutex_);
  return mode_;
}

void Shipping::start_over(Mode mode) {
  const std::lock_guard lock(mutex_);
  mode_ = mode;
  waiting_.clear();
  waiting_bytes_ = made_ = safe_ = 0;
  whole_.reset();
  news_.notify_all();
  if (station_) Loop::ring(station_->descriptor());
}

/// What has left the node without waiting lies before this message, so a standby that has it has all.
void Shipping::go_in_step(std::uint64_t term) {
  const std::lock_guard lock(mutex_);
  mode_ = Mode::in_step;
  queue({encoded(TwinSays::in_step, term)});
}

std::optional<Bytes> Shipping::take() {
  std::unique_lock lock(mutex_);
  if (waiting_.empty()) return std::nullopt;
  Change change = std::move(waiting_.front());
  waiting_.pop_front();
  waiting_bytes_ -= change.message.size();
  lock.unlock();
  if (change.file.is_open()) Encoder{change.message}(contents_of_stored(change.file));
  return std::move(change.message);
}

void Shipping::count(std::uint64_t changes) {
  const std::lock_guard lock(mutex_);
  if (changes > made_) throw Error("it counts changes that were never sent");
  safe_ = changes;
  news_.notify_all();
}

bool Shipping::has_copied() const {
  const std::lock_guard lock(mutex_);
  return mode_ == Mode::copying && whole_ && safe_ >= *whole_;
}

bool Shipping::is_swamped() const {
  const std::lock_guard lock(mutex_);
  return mode_ == Mode::copying && waiting_bytes_ > kMostWaitingBytes && whole_;
}

}  // namespace eplc::host
