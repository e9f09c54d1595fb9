#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/event.h"
#include "runtime/host/options.h"
#include "runtime/host/text/scalars.h"
#include "runtime/host/text/text_file.h"

namespace eplc::host {

/// The position in `names` of the time column, which is the one asked for or else `ts`, `time` or `timestamp`.
std::optional<std::size_t> find_time_column(const std::vector<std::string>& names, const TimeColumn& wanted);

/// The fault of a header, or first row, without a time column.
TextFault no_time_column(const char* where, const TimeColumn& wanted);

/// What the readers of all formats share: blocks of events, the order of times, and faults.
class RowReader : public EventSource {
 public:
  Events read() final;

 protected:
  RowReader(TextFile file, Inputs inputs, InputOptions options);

  /// Consumes rows of the window until the block is full. It may throw `TextFault`.
  virtual void read_rows() = 0;

  bool has_room() const { return size_ < kBlockSize && !file_.empty(); }

  /// The C struct of an event whose fields are all null.
  char* new_event(std::uint32_t input) { return memory_.copy(blanks_[input].data(), blanks_[input].size()); }

  /// `where` is the time's place in the file.
  void add(const Event& event, const char* where) {
    if (EPLC_UNLIKELY(event.time < latest_)) {
      admit_early(event.time, where);
    } else {
      latest_ = event.time;
    }
    events_[size_++] = event;
  }

  /// Whether a plain integer in the time column needs no `column_time`.
  bool times_are_plain() const { return times_are_plain_; }
  /// The time of a row whose time column holds `token`.
  core::Time column_time(const Token& token, std::string_view column);

  TextFile file_;
  const InputOptions options_;
  NumberStyle numbers_;
  /// Lasts as long as the block.
  Arena memory_;

 private:
  static constexpr std::uint32_t kBlockSize = 1024;

  void admit_early(core::Time time, const char* where) const;
  void fill_block();

  std::vector<std::vector<char>> blanks_;
  std::vector<Event> events_;
  std::uint32_t size_ = 0;
  core::Time latest_;
  bool has_time_ = false;
  bool times_are_plain_ = false;
  std::optional<InputError> fault_;
};

}  // namespace eplc::host
