/* A watch whose spool is in flash sends through an outage that overfills it. Prints the numbers that arrive. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "phone_port.h"
#include "watch_port.h"

static uint8_t flash[256];

static void write_flash(void* user, uint32_t at, const uint8_t* bytes, size_t size) {
  memcpy((uint8_t*)user + at, bytes, size);
}

static void read_flash(void* user, uint32_t at, uint8_t* bytes, size_t size) {
  memcpy(bytes, (const uint8_t*)user + at, size);
}

static void on_results(void* user, const eplc_result* result, size_t count) {
  (void)user;
  for (; count > 0; --count, result = eplc_next_result(result)) printf("%d\n", ((const phone_out1_result*)result)->n);
}

int main(void) {
  static watch_outbox outbox;
  static phone_intake intake;
  const eplc_spool spool = {.size = sizeof flash, .write = write_flash, .read = read_flash, .user = flash};
  watch_fragment* watch = watch_static_fragment();
  const eplc_config config = {.uplink = watch_outbox_start(&outbox, watch, 0, &spool, 0)};
  watch_init(watch, &config);
  phone_fragment* phone = malloc(phone_size());
  eplc_config phone_setup = phone_config(0);
  phone_setup.on_results = on_results;
  phone_init(phone, &phone_setup);
  phone_intake_start(&intake, phone, 0, (eplc_position){0, 0});
  for (int n = 0; n <= 600; ++n) {
    const int64_t now = 5000LL * n;
    const watch_A_event event = {.n = n};
    n < 600 ? watch_push_A(watch, now, &event) : watch_finish(watch, true);
    const size_t capacity = n >= 100 && n < 500 ? 0 : 11;
    uint8_t packet[EPLC_REPLY_SIZE];
    for (size_t size; (size = watch_outbox_take(&outbox, now, packet, capacity)) > 0;) {
      phone_intake_hear(&intake, packet, size);
      if ((size = phone_intake_reply(&intake, packet)) > 0) watch_outbox_hear(&outbox, now, packet, size);
    }
  }
  return phone_ended(phone) && watch_outbox_state(&outbox).dropped > 0 ? 0 : 1;
}
