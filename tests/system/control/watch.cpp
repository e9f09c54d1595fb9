// Firmware for an MPS2 board, with nothing but the generated port between its fragment and the first UART. It takes a
// sample every 10 ms of its own time, which stands still while frames wait for their acknowledgement.
#include "targets/wearable/mps2/board.h"
#include "watch_port.h"

namespace {

std::uint8_t spool_bytes[1024];
std::uint8_t heard[EPLC_REPLY_SIZE + 4];
watch_outbox outbox;

void send_due_packets(std::int64_t now) {
  std::uint8_t packet[20];
  std::uint8_t wrapped[EPLC_WRAPPED_SIZE(sizeof packet)];
  while (const std::size_t size = watch_outbox_take(&outbox, now, packet, sizeof packet)) {
    const std::size_t count = watch_wrap(packet, size, wrapped);
    for (std::size_t i = 0; i < count; ++i) eplc::board::uplink().put(wrapped[i]);
  }
}

}  // namespace

int main() {
  using eplc::board::Uart;
  Uart& line = eplc::board::uplink();
  line.enable_receiving();
  line.control = Uart::kSend | Uart::kReceive;
  eplc_spool spool{spool_bytes, sizeof spool_bytes};
  watch_fragment* fragment = watch_static_fragment();
  eplc_config config{};
  config.uplink = watch_outbox_start(&outbox, fragment, 0, &spool, 200);
  watch_init(fragment, &config);
  eplc_unwrapper stream{heard, sizeof heard, 0, false};
  for (std::int64_t turns = 0, time = 0;; ++turns) {
    const std::int64_t now = turns / 1000;
    if ((line.state & Uart::kReceive) != 0) {
      if (const std::size_t size = watch_unwrap(&stream, line.get())) watch_outbox_hear(&outbox, now, heard, size);
    } else if (watch_outbox_state(&outbox).waiting == 0) {
      const watch_Pulse_event sample{static_cast<std::int32_t>(time / 10 % 100)};
      watch_push_Pulse(fragment, time, &sample);
      time += 10;
    }
    send_due_packets(now);
  }
}
