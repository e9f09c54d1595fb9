// The sink of a Flink job's ingress: its parcels become the files that the job reads.
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "runtime/host/flink/parcel.h"
#include "runtime/host/live/sink.h"

namespace eplc::host {
namespace {

class SpoolSink final : public Sink {
 public:
  SpoolSink(std::string folder, std::uint32_t offset) : folder_(std::move(folder)), offset_(offset) {
    if (mkdir(folder_.c_str(), 0750) != 0 && errno != EEXIST) throw_system_error("cannot make the spool " + folder_);
  }

  void encode(const ResultRun& results, Position& /*position*/, Bytes& record) override {
    const eplc_result* result = results.first;
    for (std::size_t i = 0; i < results.count; ++i, result = eplc_next_result(result)) {
      const auto parcel = load<core::Text>(result, offset_);
      Encoder{record}(std::string_view(parcel.data, parcel.size));
    }
  }

  void write(const Consignment& consignment) override {
    flink::Mailbag bag;
    consignment.each_record([&](ByteView record, Offset /*end*/) {
      for (Decoder parcels(record); !parcels.at_end();) bag.add(parcels.bytes());
    });
    bag.write(folder_, consignment.session, consignment.offset, consignment.offset + consignment.stream.size());
    // Flink keeps the name of each file that it has read, so parcels gather meanwhile for the next.
    if (consignment.stream.size() < kWorthAFile) std::this_thread::sleep_for(kPause);
  }

 private:
  static constexpr std::size_t kWorthAFile = 512 << 10;
  static constexpr std::chrono::milliseconds kPause{500};

  std::string folder_;
  std::uint32_t offset_;
};

}  // namespace

std::unique_ptr<Sink> open_spool_sink(const SinkOptions& options) {
  const core::OutputInfo& output = options.outputs[0];
  if (options.chosen != std::vector<std::string>{"parcels"} || output.name != options.chosen.front() ||
      output.field_count != 1 || std::string_view(output.fields->name) != "parcel")
    throw UsageError("only the ingress of a Flink job writes to a spool, with --write parcels=" +
                     options.endpoint.text);
  return std::make_unique<SpoolSink>(options.endpoint.place, output.fields->offset);
}

}  // namespace eplc::host
