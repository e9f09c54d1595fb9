#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/host/replica/twin.h"
#include "runtime/host/store/mirror.h"

namespace eplc::host {

/// The changes on their way from a leader's station to its standby. The station's thread uses it as a `Mirror`, and the
/// thread that talks to the standby uses the rest.
class Shipping final : public Mirror {
 public:
  enum class Mode : std::uint8_t {
    /// Nobody else can lead, and nothing is sent.
    alone,
    /// Nobody else can lead yet, so the station does not wait for what is sent.
    wants_copy,
    copying,
    in_step,
    /// The standby may be taking over, so nothing may leave.
    in_doubt,
  };

  /// `courier` is rung when there is something to send.
  explicit Shipping(std::shared_ptr<File> courier) : courier_(std::move(courier)) {}

  void store(const std::string& name, ByteView contents) override { put(TwinSays::store, name, contents); }
  void remove(const std::string& name) override { put(TwinSays::remove, name); }
  void begin_journal(std::uint32_t generation) override;
  void append(ByteView block) override { put(TwinSays::block, block); }
  bool begins_copy(const StateFolder& folder) override;
  bool confirms(bool binding) override;
  /// The station's last change.
  void conclude() { put(TwinSays::done); }
  /// It is rung when the station has to take a turn.
  void wake_with(std::shared_ptr<File> station);

  Mode mode() const;
  /// For `alone`, `wants_copy` and `in_doubt`, which forget what waits.
  void start_over(Mode mode);
  void go_in_step(std::uint64_t term);

  std::optional<Bytes> take();
  /// The standby has made so many changes safe.
  void count(std::uint64_t changes);
  bool has_copied() const;
  /// A standby that cannot keep up with a copy must not fill the leader's memory.
  bool is_swamped() const;

 private:
  /// A file of a copy is read only when its turn has come.
  struct Change {
    Bytes message;
    File file{};
  };

  template <class... Fields>
  void put(TwinSays kind, const Fields&... fields) {
    const std::lock_guard lock(mutex_);
    if (mode_ == Mode::copying || mode_ == Mode::in_step) queue({encoded(kind, fields...)});
  }
  void queue(Change change);

  const std::shared_ptr<File> courier_;
  std::shared_ptr<File> station_;
  mutable std::mutex mutex_;
  std::condition_variable news_;
  Mode mode_ = Mode::alone;
  std::deque<Change> waiting_;
  std::uint64_t waiting_bytes_ = 0;
  /// Changes since the copy began: all, those that are safe, and those that make the copy whole.
  std::uint64_t made_ = 0;
  std::uint64_t safe_ = 0;
  std::optional<std::uint64_t> whole_;
};

}  // namespace eplc::host
