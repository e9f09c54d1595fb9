#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/host/event.h"
#include "runtime/host/live/attachment.h"
#include "runtime/host/net/tls.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host {

/// Results of one output that follow each other.
struct ResultRun {
  const eplc_result* first;
  std::size_t count;
  /// Null unless they rest on a fleet.
  const eplc_coverage* coverage;
};

/// Records on their way out of a spool.
struct Consignment {
  std::uint64_t session = 0;
  /// Where they begin in the session's stream.
  Offset offset = 0;
  /// Each record stands after its length.
  Bytes stream;

  /// Calls `use(record, offset of its end)`.
  template <class Use>
  void each_record(Use&& use) const {
    ByteView rest = bytes_of(stream);
    for (ByteView record; core::delivery::take_frame(rest, record);) use(record, offset + stream.size() - rest.size);
  }
};

/// The reader of a sink has gone for good.
struct SinkClosed : Error {
  using Error::Error;
};

/// Where results end up. They become records at once, wait in a spool, and are written on another thread.
class Sink {
 public:
  virtual ~Sink() = default;

  /// A number of the sink's own, which is saved with the spool; and what it is at first.
  using Position = std::uint64_t;
  virtual Position first_position() const { return 0; }

  /// Appends one record, which depends on nothing but the arguments, and needs no schema to be written.
  virtual void encode(const ResultRun& results, Position& position, Bytes& record) = 0;

  /// Returns when the records are safe. After it has thrown `Error`, and after a crash, it gets the same ones again.
  virtual void write(const Consignment& consignment) = 0;
  /// If it has one, it is written to at first and then so often, also with no records.
  virtual core::Time upkeep_period() const { return core::kNever; }
};

struct SinkOptions {
  Endpoint endpoint;
  /// All that the node has, and the names of those that come here.
  Outputs outputs;
  std::vector<std::string> chosen;
  std::vector<std::string> tags;
  PrintOptions::Format format = PrintOptions::Format::jsonl;
  Keys keys;
  /// Results may be tentative, and may be retracted.
  bool revised = false;
  /// As in `PrintOptions`.
  std::string files_folder = {};
  /// The settings of each of the chosen.
  std::vector<Attachment> attachments = {};
  /// When the node's clock began. It may be asked from within steps.
  std::function<core::Time()> start = {};
};

/// Each throws `Error` for what would make every write fail. They connect when they first write.
std::unique_ptr<Sink> open_text_sink(const SinkOptions& options);
std::unique_ptr<Sink> open_mqtt_sink(const SinkOptions& options);
std::unique_ptr<Sink> open_influx_sink(const SinkOptions& options);
std::unique_ptr<Sink> open_sqlite_sink(const SinkOptions& options);
std::unique_ptr<Sink> open_spool_sink(const SinkOptions& options);

}  // namespace eplc::host
