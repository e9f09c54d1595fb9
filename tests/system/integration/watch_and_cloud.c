/* Plays the two neighbours of PhoneRelay.java over standard input and output, on a link that loses packets and changes
   their size. The cloud's results go to standard error. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cloud_port.h"
#include "watch_port.h"

static watch_outbox outbox;
static cloud_intake intake;
static int64_t now;

static void on_results(void* user, const eplc_result* result, size_t count) {
  (void)user;
  for (; count > 0; --count, result = eplc_next_result(result))
    fprintf(stderr, "%" PRId64 " %" PRId64 "\n", result->time, ((const cloud_steps_result*)result)->steps);
}

/* Gives the phone a packet, and then takes all that it says. */
static void tell_phone(char from, const uint8_t* packet, size_t size) {
  printf("%c ", from);
  for (size_t i = 0; i < size; ++i) printf("%02x", packet[i]);
  puts("");
  fflush(stdout);
  char line[512];
  uint8_t bytes[256];
  while (fgets(line, sizeof line, stdin) != NULL && line[0] != '.') {
    for (size = 0; sscanf(line + 2 + (2 * size), "%2hhx", &bytes[size]) == 1;) ++size;
    if (line[0] == 'c') cloud_intake_hear(&intake, bytes, size);
    if (line[0] == 'w' && rand() % 4 != 0) watch_outbox_hear(&outbox, now, bytes, size);
  }
  if ((size = cloud_intake_reply(&intake, bytes)) > 0) tell_phone('c', bytes, size);
}

static void serve_link(void) {
  uint8_t packet[244];
  for (size_t size; (size = watch_outbox_take(&outbox, now, packet, rand() % 2 ? 20 : 244)) > 0;) {
    if (rand() % 4 != 0) tell_phone('w', packet, size);
  }
}

int main(void) {
  static uint8_t memory[16384];
  const eplc_spool spool = {.memory = memory, .size = sizeof memory};
  watch_fragment* watch = watch_static_fragment();
  const eplc_config config = {.uplink = watch_outbox_start(&outbox, watch, 0, &spool, 100)};
  watch_init(watch, &config);
  cloud_fragment* cloud = malloc(cloud_size());
  eplc_config cloud_setup = cloud_config(0);
  cloud_setup.on_results = on_results;
  cloud_init(cloud, &cloud_setup);
  cloud_intake_start(&intake, cloud, 0, (eplc_position){0, 0});
  for (; now < 250000; now += 100) {
    const watch_Accel_event sample = {.ts = now, .x = (int16_t)(now % 977), .z = now % 1000 == 0 ? 12000 : 8000};
    watch_push_Accel(watch, now, &sample);
    serve_link();
  }
  watch_finish(watch, false);
  for (; watch_outbox_deadline(&outbox) != EPLC_NEVER && now < 900000; now += 100) serve_link();
  return cloud_ended(cloud) && watch_outbox_state(&outbox).dropped == 0 ? 0 : 1;
}
