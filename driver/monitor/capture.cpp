#include "driver/monitor/capture.h"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/host/link/inlet.h"

namespace eplc::driver {
namespace {

class Eavesdropper final : public host::Deframer::Listener {
 public:
  Eavesdropper(std::function<void(const host::Packet&)> on_packet, std::function<void(host::ByteView)> on_frame)
      : on_packet_(std::move(on_packet)), on_frame_(std::move(on_frame)) {}

  void hear_bare_frame(host::ByteView frame) override { on_frame_(frame); }

  void hear_packet(const host::Packet& packet) override {
    using core::delivery::Kind;
    on_packet_(packet);
    if (packet.kind == Kind::hello && inlet_.position.is_opened_by(packet))
      inlet_.open({packet.session, packet.offset});
    if (packet.kind != Kind::narrow && packet.kind != Kind::wide) return;
    inlet_.hear(packet);
    const host::ByteView frames = inlet_.whole_frames(SIZE_MAX);
    for (host::ByteView rest = frames, frame; core::delivery::take_frame(rest, frame);) on_frame_(frame);
    inlet_.pass(frames.size);
  }

 private:
  std::function<void(const host::Packet&)> on_packet_;
  std::function<void(host::ByteView)> on_frame_;
  host::Inlet inlet_;
};

}  // namespace

void read_capture(const std::string& path, const std::function<void(const host::Packet&)>& on_packet,
                  const std::function<void(host::ByteView)>& on_frame) {
  const host::File file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  Eavesdropper eavesdropper(on_packet, on_frame);
  host::Deframer deframer;
  host::Bytes bytes(1 << 16);
  while (const std::size_t size = file.read(bytes.data(), bytes.size())) {
    if (!deframer.hear({bytes.data(), static_cast<std::uint32_t>(size)}, eavesdropper))
      throw host::Error(path + " holds something other than frames");
  }
}

}  // namespace eplc::driver
