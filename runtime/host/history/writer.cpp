#include "runtime/host/history/writer.h"

#include <algorithm>

#include "runtime/host/live/attachment.h"
#include "runtime/host/live/live_clock.h"

namespace eplc::host::history {

std::string kept_name(std::string_view output) {
  return std::string(output.substr(0, output.size() - (is_kept_output(output) ? kKeptSuffix.size() : 0)));
}

Bytes encode_heading(const Heading& heading) {
  Bytes bytes;
  Encoder{bytes}(heading.stream, heading.keep, heading.goal, encode_fields(heading.fields));
  return bytes;
}

Heading decode_heading(ByteView bytes) {
  Decoder in(bytes);
  Heading heading{in.text()};
  in(heading.keep, heading.goal);
  heading.fields = decode_fields(in.bytes());
  return heading;
}

void Writer::begin() {
  file_.run("BEGIN IMMEDIATE");
  for (Database::Statement clock(file_, "SELECT start, reached, reached_at, latest, turn FROM clock"); clock.next();) {
    start_ = clock.integer(0);
    reached_ = clock.integer(1);
    reached_at_ = clock.integer(2);
    latest_ = clock.integer(3);
    turn_ = static_cast<std::int32_t>(clock.integer(4));
  }
  const Contents contents = read_contents(file_);
  for (auto& [name, entry] : streams_) entry.writer->resume(contents.find(name));
}

StreamWriter& Writer::stream(ByteView heading) {
  const auto known = streams_.find(text_in(Decoder(heading).bytes()));
  if (known != streams_.end()) {
    if (text_in(bytes_of(known->second.heading)) == text_in(heading)) return *known->second.writer;
    known->second.writer->store(true);
  }
  const Heading decoded = decode_heading(heading);
  Entry& entry =
      streams_[decoded.stream] = {{heading.begin(), heading.end()}, std::make_unique<StreamWriter>(file_, decoded)};
  entry.writer->resume(read_contents(file_).find(decoded.stream));
  return *entry.writer;
}

void Writer::commit(Commit how) {
  for (auto& [name, entry] : streams_) entry.writer->store(how.is_last);
  if (std::exchange(has_moved_, false)) reached_at_ = wall_now();
  file_.run("UPDATE clock SET start = ?, reached = ?, reached_at = ?, latest = ?, turn = ?",
            {start_, reached_, reached_at_, latest_, std::int64_t{turn_}});
  if (reached_ != kAlways) expire(reached_ + (how.is_live ? std::max<core::Time>(wall_now() - reached_at_, 0) : 0));
  file_.run("COMMIT");
  if (how.is_last) leave_one_file(file_);
}

/// Also of streams that no query writes any more. The limit never passes the last row, so that it cannot hide new ones.
void Writer::expire(core::Time now) const {
  file_.run("UPDATE streams SET kept_from = max(kept_from, min(? - keep, last_time + 1)) WHERE keep > 0 AND rows > 0",
            {now});
  file_.run(
      "DELETE FROM blocks WHERE rowid IN "
      "(SELECT blocks.rowid FROM streams CROSS JOIN blocks ON stream = name AND blocks.last_time < kept_from)");
  constexpr std::int64_t kSparePages = 1024;
  if (file_.run("PRAGMA freelist_count").value() < kSparePages) return;
  for (Database::Statement vacuum(file_, "PRAGMA incremental_vacuum"); vacuum.next();) {
  }
}

std::string describe_moved_rows(const Writer& writer) {
  return writer.file().path() + ": " + std::to_string(writer.moved_rows()) +
         " rows came after later ones of their stream, and are kept with the time of those";
}

}  // namespace eplc::host::history
