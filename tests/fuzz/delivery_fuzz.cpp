// Any bytes on a line, through SLIP, and any packets at both ends of an acknowledged link.
#include "runtime/core/delivery/intake.h"
#include "runtime/core/delivery/outbox.h"
#include "runtime/host/link/framing.h"
#include "tests/fuzz/target.h"

namespace eplc::fuzz {
namespace {

using namespace core::delivery;
using host::Bytes;
using host::bytes_of;

Bytes any_bytes(FuzzedDataProvider& input) {
  return input.ConsumeBytes<std::uint8_t>(input.ConsumeIntegralInRange(0, 40));
}

struct Line : host::Deframer::Listener {
  void hear_packet(const Packet& packet) override { last = host::packet_bytes(packet); }
  void hear_bare_frame(ByteView frame) override { last.assign(frame.begin(), frame.end()); }

  host::Deframer deframer;
  Bytes last;
};

/// Whatever came before, a packet is heard once a frame has ended.
void on_a_line(FuzzedDataProvider& input) {
  Line line;
  while (input.remaining_bytes() > 0) {
    Bytes stream = any_bytes(input);
    stream.push_back(core::link::slip::kEnd);
    const Bytes head = any_bytes(input);
    const Packet packet = read_packet(bytes_of(head));
    if (packet.kind != Kind::unknown) host::put_packet(stream, packet);
    require(line.deframer.hear(bytes_of(stream), line));
    require(packet.kind == Kind::unknown || line.last == host::packet_bytes(packet));
  }
}

/// The two ends talk, and each also hears packets that the other never sent.
void at_both_ends(FuzzedDataProvider& input) {
  Bytes ring(100);
  Bytes buffer(42);
  Outbox outbox;
  Intake intake;
  outbox.start({ring.data(), static_cast<std::uint32_t>(ring.size())}, {10, 1000});
  intake.start(buffer.data(), static_cast<std::uint32_t>(buffer.size()), {});
  for (core::Time now = 0; input.remaining_bytes() > 0; now += 7) {
    Bytes packet = any_bytes(input);
    const int turn = input.ConsumeIntegralInRange(0, 3);
    if (turn == 0) outbox.put(bytes_of(packet), false, true);
    if (turn == 1) outbox.hear(now, bytes_of(packet));
    if (turn != 2) packet.resize(outbox.take(now, packet.data(), packet.size()));
    intake.hear(bytes_of(packet), [&](ByteView frame) { require(frame.size < buffer.size()); });
    Bytes reply(kLongestHead);
    reply.resize(intake.reply(reply.data()));
    outbox.hear(now, bytes_of(reply));
    require(outbox.depth() <= ring.size());
  }
}

}  // namespace

void test(std::string_view input) {
  FuzzedDataProvider data = choices(input);
  data.PickValueInArray({on_a_line, at_both_ends})(data);
}

}  // namespace eplc::fuzz
