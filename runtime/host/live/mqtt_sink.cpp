#include "runtime/host/live/mqtt_client.h"
#include "runtime/host/live/sink.h"
#include "runtime/host/net/loop.h"
#include "runtime/host/text/result_format.h"

namespace eplc::host {
namespace {

/// Nothing keeps an idle connection alive, so one is not used again after this long.
constexpr core::Time kStaleMs = 45'000;

/// A message for each result: its line of JSON, with a `seq` by which a subscriber can tell a repeat or a gap.
class MqttSink final : public Sink {
 public:
  explicit MqttSink(const SinkOptions& options)
      : broker_(options.endpoint), keys_(options.keys), format_(options.outputs, {}) {
    require_mqtt(broker_, keys_);
  }

  void encode(const ResultRun& results, Position& position, Bytes& record) override {
    const eplc_result* result = results.first;
    for (std::size_t i = 0; i < results.count; ++i, result = eplc_next_result(result)) {
      text_.clear();
      format_.put(result, 1, text_, results.coverage);
      const std::string_view line = text_.text();
      Encoder{record}(std::string(line.substr(0, line.rfind('}'))) + ",\"seq\":" + std::to_string(++position) + "}");
    }
  }

  void write(const Consignment& consignment) override {
    std::unique_ptr<MqttClient> client = std::move(client_);
    if (!client || steady_now() - used_at_ > kStaleMs) client = std::make_unique<MqttClient>(broker_, keys_, "");
    consignment.each_record([&](ByteView record, Offset /*end*/) {
      for (Decoder messages(record); !messages.at_end();) client->publish(broker_.path, messages.bytes(), 1);
    });
    client->await_confirmation();
    client_ = std::move(client);
    used_at_ = steady_now();
  }

 private:
  const Endpoint broker_;
  const Keys keys_;
  const ResultFormat format_;
  TextBuffer text_;
  std::unique_ptr<MqttClient> client_;
  core::Time used_at_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_mqtt_sink(const SinkOptions& options) { return std::make_unique<MqttSink>(options); }

}  // namespace eplc::host
