#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "runtime/host/history/stream_writer.h"

namespace eplc::host::history {

/// The stream that an output is kept as: `Temp` for `Temp.history`, which is what `@Keep` makes.
std::string kept_name(std::string_view output);

Bytes encode_heading(const Heading& heading);
Heading decode_heading(ByteView bytes);

/// Adds rows to a history, in transactions, and lets them expire. After it has thrown `Error` it is of no more use, and
/// the file is as the last commit left it.
class Writer {
 public:
  explicit Writer(const std::string& path) : file_(open_file(path, Database::Access::create)) {}

  const Database& file() const { return file_; }

  void begin();
  /// Valid until the stream is asked for under another heading.
  StreamWriter& stream(ByteView heading);
  StreamWriter& stream(const Heading& heading) { return stream(bytes_of(encode_heading(heading))); }
  /// A row from before the stream's last gets the time of that, and is counted.
  void add(StreamWriter& stream, core::Time time, Fields fields, const char* row) {
    moved_rows_ += time < stream.state().last_time ? 1 : 0;
    time = std::max(time, stream.state().last_time);
    turn_ = time != latest_ ? 0 : turn_ + (&stream != latest_stream_ ? 1 : 0);
    latest_ = time;
    latest_stream_ = &stream;
    stream.add(time, turn_, fields, row);
  }
  /// The clock of the run began at `start`, and has come to `now`.
  void note_clock(core::Time start, core::Time now) {
    start_ = std::min(start_, start);
    reached_ = std::max(reached_, now);
    has_moved_ = true;
  }
  std::uint64_t moved_rows() const { return moved_rows_; }

  struct Commit {
    /// No more rows are to come for a while, so the open blocks get their last form.
    bool is_last = false;
    /// Rows also expire by the time of day that has passed since the clock last moved.
    bool is_live = false;
  };
  void commit(Commit how);

 private:
  struct Entry {
    Bytes heading;
    std::unique_ptr<StreamWriter> writer;
  };

  void expire(core::Time now) const;

  Database file_;
  std::map<std::string, Entry, std::less<>> streams_;
  core::Time start_ = core::kNever;
  core::Time reached_ = kAlways;
  /// By the wall clock.
  core::Time reached_at_ = 0;
  bool has_moved_ = false;
  std::uint64_t moved_rows_ = 0;
  core::Time latest_ = kAlways;
  std::int32_t turn_ = 0;
  const StreamWriter* latest_stream_ = nullptr;
};

std::string describe_moved_rows(const Writer& writer);

}  // namespace eplc::host::history
