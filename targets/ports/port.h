/* What firmware and apps need beside a fragment, and all nodes share. */
#ifndef EPLC_PORT_H
#define EPLC_PORT_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include "runtime/core/delivery/spool.h"
#include "runtime/core/eplc.h"

/* Makes 64-bit milliseconds of a counter that wraps. */
typedef struct eplc_clock {
  int64_t start;
  int64_t elapsed; /* ticks from the start to `last` */
  uint32_t last;
  uint32_t mask;
  uint32_t hertz;
} eplc_clock;

/* The counter has `bits` bits, from 8 to 32, and reads `ticks` at the time `start`. */
static inline void eplc_clock_start(eplc_clock* clock, int64_t start, uint32_t ticks, uint32_t hertz, unsigned bits) {
  clock->start = start;
  clock->elapsed = 0;
  clock->last = ticks;
  clock->mask = UINT32_MAX >> (32 - bits);
  clock->hertz = hertz;
}

/* The time of a reading, which must be within half a wrap of the latest one. It may be older, as a sample's is. */
static inline int64_t eplc_clock_time(eplc_clock* clock, uint32_t ticks) {
  const uint32_t ahead = (ticks - clock->last) & clock->mask;
  int64_t elapsed = clock->elapsed + ahead;
  if (ahead > clock->mask / 2) {
    elapsed -= (int64_t)clock->mask + 1;
  } else {
    clock->elapsed = elapsed;
    clock->last = ticks;
  }
  return clock->start + (elapsed / clock->hertz * 1000) + (elapsed % clock->hertz * 1000 / clock->hertz);
}

/* The ticks to sleep, from the latest reading until `deadline`: a quarter of a wrap at most, so that none is missed. */
static inline uint32_t eplc_clock_ticks_until(const eplc_clock* clock, int64_t deadline) {
  const int64_t longest = clock->mask / 4;
  const int64_t wait = deadline > clock->start ? (int64_t)((uint64_t)deadline - (uint64_t)clock->start) : 0;
  int64_t ticks = longest;
  if (wait >= 0 && wait / 1000 <= (clock->elapsed + longest) / clock->hertz)
    ticks = (wait / 1000 * clock->hertz) + (((wait % 1000 * clock->hertz) + 999) / 1000) - clock->elapsed;
  return (uint32_t)(ticks < 0 ? 0 : ticks < longest ? ticks : longest);
}

typedef struct eplc_outbox_state {
  uint32_t waiting; /* bytes that have not been acknowledged */
  uint32_t room;    /* bytes that any frame may still take */
  uint32_t dropped; /* frames that found no room */
} eplc_outbox_state;

/* How far an intake has come. All zero at first. */
typedef struct eplc_position {
  uint64_t session;
  uint64_t kept;
} eplc_position;

/* The most bytes that a receiver's reply takes. */
#define EPLC_REPLY_SIZE 52

/* The most bytes that a packet takes on a serial line or a TCP connection. */
#define EPLC_WRAPPED_SIZE(packet_size) ((2 * (packet_size)) + 10)

/* Gathers packets from such a stream. Set `packet` and `capacity`, and leave the rest zero. */
typedef struct eplc_unwrapper {
  uint8_t* packet;
  uint32_t capacity; /* the largest packet, and four bytes more */
  uint32_t size;
  bool escaped;
} eplc_unwrapper;
/* NOLINTEND(modernize-*) */

#endif
