#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "runtime/host/printer.h"
#include "runtime/host/threads/monitor.h"
#include "runtime/host/threads/page.h"

namespace eplc::host {

/// Formats pages on any threads, and writes them in their order. Every call is made under the monitor's lock.
class Press {
 public:
  Press(Monitor& monitor, PagePool& pool, Printer& printer, std::size_t most_pages)
      : monitor_(monitor), pool_(pool), printer_(printer), most_pages_(most_pages) {}

  void add(std::unique_ptr<Page> page);
  bool is_idle() const { return jobs_.empty(); }
  bool has_room() const { return jobs_.size() < most_pages_; }

  /// Each does one task for a page of `worker`, or of anyone, and returns false if there was none.
  bool write(Monitor::Lock& lock, std::optional<std::size_t> worker);
  bool format(Monitor::Lock& lock, std::optional<std::size_t> worker);

  /// The time that its tasks have taken.
  double seconds = 0;

 private:
  enum class Stage : std::uint8_t { waiting, formatting, formatted, writing };

  struct Job {
    std::unique_ptr<Page> page;
    Stage stage;

    bool is(Stage wanted, std::optional<std::size_t> worker) const {
      return stage == wanted && page->worker == worker.value_or(page->worker);
    }
  };

  Monitor& monitor_;
  PagePool& pool_;
  Printer& printer_;
  std::size_t most_pages_;
  std::deque<Job> jobs_;
};

}  // namespace eplc::host
