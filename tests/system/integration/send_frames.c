/* Prints the frames of a meter's readings, each as a JSON array. */
#include <math.h>
#include <stdio.h>

#include "meter.h"

static void on_frame(void* user, const uint8_t* frame, size_t size) {
  (void)user;
  for (size_t i = 0; i < size; ++i) printf("%c%d", i == 0 ? '[' : ',', frame[i]);
  puts("]");
}

int main(void) {
  const struct {
    int32_t value;
    bool present;
  } list[] = {{-3, true}, {0, false}, {70000, true}};
  const meter_Reading_event readings[] = {
      {.n = 1, .level = 7, .celsius = 21.55f, .rough = 3.14159, .share = 1234.5, .exact = 0.1, .open = true},
      {.n = INT64_MIN, .level = 5000, .celsius = NAN, .rough = -1e300, .exact = -INFINITY, .name = {"\xc3\xa9", 2}},
      {.n = 9007199254740993, .celsius = -0.123456f, .share = -0.002, .exact = 5e-324, .counts = {list, 3}},
      {.null = {true, true, true, true, true, true, true, true, true}}};
  const int64_t times[] = {0, 1500, 600000, 3600000};
  meter_fragment* meter = meter_static_fragment();
  const eplc_config config = {.start = 1700000000000, .uplink = {on_frame, NULL, NULL}};
  meter_init(meter, &config);
  for (int i = 0; i < 4; ++i) meter_push_Reading(meter, config.start + times[i], &readings[i]);
  return meter_finish(meter, false);
}
