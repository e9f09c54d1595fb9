/* A relay that is built on the generated port, as a phone's app is: the watch is on one descriptor and the gateway on
   another. It asks for one reply after each burst, and loses every fifth packet from the gateway. */
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "hub_port.h"

static void send_packet(int to, const uint8_t* packet, size_t size) {
  uint8_t wrapped[EPLC_WRAPPED_SIZE(256)];
  if (size > 0 && write(to, wrapped, hub_wrap(packet, size, wrapped)) < 0) exit(1);
}

static int64_t milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int argc, char** argv) {
  static uint8_t spool_bytes[1 << 16], packets[2][300], packet[256], bytes[4096];
  static hub_outbox outbox;
  static hub_intake intake;
  if (argc != 3) return 2;
  struct pollfd lines[] = {{atoi(argv[1]), POLLIN, 0}, {atoi(argv[2]), POLLIN, 0}};
  eplc_unwrapper streams[] = {{packets[0], 300, 0, false}, {packets[1], 300, 0, false}};
  const eplc_spool spool = {.memory = spool_bytes, .size = sizeof spool_bytes};
  hub_fragment* fragment = hub_static_fragment();
  const eplc_config config = {.uplink = hub_outbox_start(&outbox, fragment, 0, &spool, 20)};
  hub_init(fragment, &config);
  hub_intake_start(&intake, fragment, 0, (eplc_position){0, 0});
  for (unsigned count = 0; poll(lines, 2, 5) >= 0;) {
    for (int n = 0; n < 2; ++n) {
      const ssize_t got = lines[n].revents != 0 ? read(lines[n].fd, bytes, sizeof bytes) : -1;
      if (got == 0) return 0;
      for (ssize_t i = 0; i < got; ++i) {
        const size_t size = hub_unwrap(&streams[n], bytes[i]);
        if (size == 0 || (n == 1 && ++count % 5 == 0)) continue;
        n == 0 ? (void)hub_intake_hear(&intake, packets[0], size)
               : hub_outbox_hear(&outbox, milliseconds(), packets[1], size);
      }
      if (n == 0 && got > 0) send_packet(lines[0].fd, packet, hub_intake_reply(&intake, packet));
    }
    for (size_t size; (size = hub_outbox_take(&outbox, milliseconds(), packet, sizeof packet)) > 0;)
      send_packet(lines[1].fd, packet, size);
  }
  return 1;
}
