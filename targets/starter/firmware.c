/* Where your firmware goes: it pushes readings into the sensor's part of the queries, and sends the frames that come
 * out. */
#include <stdio.h>

#include "sensor.h"

static void send_by_radio(void* user, const uint8_t* frame, size_t size) {
  (void)user;
  (void)frame;
  printf("a frame of %zu bytes\n", size);
}

int main(void) {
  sensor_fragment* sensor = sensor_static_fragment();
  const eplc_config config = {.start = 0, .uplink = {send_by_radio}};
  sensor_init(sensor, &config);

  for (int64_t now = 0; now < 3600000; now += 60000) {
    const sensor_Reading_event reading = {.ts = now, .celsius = now < 1800000 ? 4.5F : 9.0F};
    sensor_push_Reading(sensor, now, &reading);
  }
  sensor_finish(sensor, true);
  return 0;
}
