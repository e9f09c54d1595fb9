#include <assert.h>

#include "targets/ports/port.h"

int main(void) {
  eplc_clock clock;
  eplc_clock_start(&clock, 5000, 4294967290U, 1000, 32);
  assert(eplc_clock_time(&clock, 4) == 5010);
  assert(eplc_clock_time(&clock, 4294967295U) == 5005);
  assert(eplc_clock_ticks_until(&clock, 5025) == 15);
  assert(eplc_clock_ticks_until(&clock, INT64_MIN) == 0);
  assert(eplc_clock_ticks_until(&clock, EPLC_NEVER) == UINT32_MAX / 4);

  /* A counter of 24 bits at 32,768 Hz wraps every 512 s. Sleeping as it says wakes on time after 100 days, not early.
   */
  const int64_t deadline = (100 * 86400000LL) + 1;
  uint32_t ticks = 123;
  eplc_clock_start(&clock, 0, ticks, 32768, 24);
  for (uint32_t sleep; (sleep = eplc_clock_ticks_until(&clock, deadline)) > 0;) {
    ticks = (ticks + sleep) & 0xFFFFFF;
    assert(eplc_clock_time(&clock, ticks) <= deadline);
  }
  assert(eplc_clock_time(&clock, ticks) == deadline);
  assert(eplc_clock_time(&clock, (ticks - 1) & 0xFFFFFF) == deadline - 1);
  return 0;
}
