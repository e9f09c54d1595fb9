// Plays many devices of the class `sensor` against one gateway: devices COUNT READINGS START ENDPOINT [KEYS].
// Each runs the generated fragment, and keeps a connection of its own until standard input ends.
#include <sys/resource.h>

#include <cstdio>
#include <deque>
#include <string>

#include "runtime/host/instance.h"
#include "runtime/host/link/framing.h"
#include "runtime/host/net/stream.h"
#include "runtime/host/store/coding.h"

extern "C" const eplc::core::Descriptor* sensor_descriptor();

namespace eplc::host {
namespace {

struct NoResults : ResultSink {
  void take(const eplc_result* /*first*/, std::size_t /*count*/) override {}
};

/// The frames of a device that reads its own number once a second, each after its length.
Bytes frames_of(int device, int readings, core::Time start) {
  const core::Descriptor& sensor = *sensor_descriptor();
  const auto keep = [](void* stream, const std::uint8_t* frame, std::size_t size) {
    Encoder{*static_cast<Bytes*>(stream)}(ByteView{frame, static_cast<std::uint32_t>(size)});
  };
  Bytes stream;
  NoResults results;
  Instance instance(sensor, start, results, nullptr, {{keep, &stream}});
  std::vector<std::uint64_t> event(sensor.inputs[0].event_size);
  for (const core::FieldInfo& field : fields_of(sensor.inputs[0])) store(event.data(), field.offset, device);
  for (int second = 0; second < readings; ++second)
    sensor.inputs[0].push(instance.fragment(), start + (1000 * second), event.data());
  sensor.links->flush(instance.fragment());
  return stream;
}

void play(int count, int readings, core::Time start, const std::string& address, const std::string& keys) {
  Endpoint gateway = parse_endpoint(address);
  if (!keys.empty()) gateway.security = Endpoint::Security::tls;
  std::deque<Stream> connections;
  for (int device = 0; device < count; ++device) {
    const std::string name = "sensor/" + std::to_string(device);
    const Bytes frames = frames_of(device, readings, start);
    Bytes packets;
    put_packet(packets, {core::delivery::Kind::hello, 1, 0, 0, 0, 0, bytes_of(name)});
    put_packet(packets, {core::delivery::Kind::wide, 0, 0, 0, 0, 0, bytes_of(frames)});
    connections.emplace_back(dial(gateway, {keys, name}, "gateway")).write_all(text_in(bytes_of(packets)));
  }
  while (std::getchar() != EOF) {
  }
}

}  // namespace
}  // namespace eplc::host

int main(int argc, char** argv) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  eplc::host::play(std::stoi(argv[1]), std::stoi(argv[2]), std::stoll(argv[3]), argv[4], argc > 5 ? argv[5] : "");
}
