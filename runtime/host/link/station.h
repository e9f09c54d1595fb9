#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/host/link/metrics.h"
#include "runtime/host/net/loop.h"
#include "runtime/host/store/ledger.h"

namespace eplc::host {

/// One of a station's jobs: a fragment, a link, a source or a sink. Times are of the steady clock, and those that are
/// returned say when the next call is due at the latest.
class Duty : public Recorded {
 public:
  /// State has been recovered, and the outside world may be met.
  virtual void begin() {}
  /// Takes steps. It takes input only while the station `is_open`.
  virtual core::Time work(core::Time /*now*/) { return core::kNever; }
  /// Sends what has been committed. Unless `durable`, there are later steps which may yet be lost.
  virtual core::Time release(core::Time /*now*/, bool /*durable*/) { return core::kNever; }

  /// If any duty has none, the station takes no input.
  virtual bool has_room() const { return true; }
  /// The station ends when all are done.
  virtual bool is_done() const { return !has_backlog(); }
  /// The station was asked to stop: pass on what can be.
  virtual void wind_down() {}
  /// All are done, and that is saved.
  virtual void take_leave() {}

  virtual void measure(Metrics& /*metrics*/) const {}
};

/// Runs duties on one thread, in turns: take input, commit, send.
class Station {
 public:
  explicit Station(LedgerOptions options) : ledger(std::move(options)) {}

  /// Makes a `T(station, arguments...)`. Its saved state goes by `name`. One that another's `work` adds begins then.
  template <class T, class... Arguments>
  T& add(std::string name, Arguments&&... arguments) {
    auto duty = std::make_unique<T>(*this, std::forward<Arguments>(arguments)...);
    T& added = *duty;
    ledger.enrol(std::move(name), added);
    duties_.push_back(std::move(duty));
    return added;
  }

  bool is_open() const;

  /// True when all duties are done; false after `stop`. Throws what any duty throws.
  bool run();
  /// For a station that keeps nothing, and whose peers need no leave-taking.
  void run_until(const std::function<bool()>& is_over);
  /// Takes no more input, and delivers for a moment longer. A signal handler may call it.
  void stop();
  /// From a `catch`: takes no more input, delivers what it has no folder to keep in, and has `run` throw the exception.
  void fail();

  bool has_backlog() const;
  std::string metrics() const;

  Loop loop;
  Ledger ledger;

 private:
  core::Time turn();
  void begin_new_duties();
  bool is_done() const;
  bool is_stopping() const { return stop_at_ != core::kNever || failure_; }
  void wind_down();

  std::vector<std::unique_ptr<Duty>> duties_;
  std::size_t begun_ = 0;
  std::atomic<core::Time> stop_at_ = core::kNever;
  std::exception_ptr failure_;
};

}  // namespace eplc::host
