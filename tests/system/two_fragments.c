/* Both nodes of the step counter in one C program, joined by a link whose frames shrink, and restarted on the way. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "far.h"
#include "near.h"
/* Once more, as larger programs do. */
#include "near.h"

static near_fragment* sender;
static far_fragment* receiver;
static size_t frame_limit = 1400;

static void require(bool condition) {
  if (!condition) abort();
}

static void* allocate(void* user, size_t size) {
  (void)user;
  return malloc(size);
}

static void release(void* user, void* memory, size_t size) {
  (void)user, (void)size;
  free(memory);
}

static void on_frame(void* user, const uint8_t* frame, size_t size) {
  (void)user;
  require(size <= frame_limit);
  require(far_receive(receiver, 0, frame, size) == EPLC_OK);
  require(far_receive(receiver, 0, frame, size) == EPLC_OUT_OF_SEQUENCE);
}

static void on_results(void* user, const eplc_result* result, size_t count) {
  (void)user;
  for (; count > 0; --count, result = eplc_next_result(result)) {
    printf("%ld %ld\n", (long)result->time, (long)((const far_steps_result*)result)->steps);
  }
}

static void start(void) {
  const eplc_config config = {
      .on_results = on_results, .allocator = {allocate, release, NULL}, .uplink = {on_frame, NULL}};
  require(near_init(memset(sender, 0xA5, near_size()), &config) == EPLC_OK);
  require(far_init(memset(receiver, 0xA5, far_size()), &config) == EPLC_OK);
  require(near_limit_frames(sender, frame_limit));
}

static void restart(void) {
  static uint8_t states[2][8192];
  const size_t sender_size = near_save(sender, states[0], sizeof states[0]);
  const size_t receiver_size = far_save(receiver, states[1], sizeof states[1]);
  near_destroy(sender);
  far_destroy(receiver);
  start();
  require(near_restore(sender, states[0], sender_size) == EPLC_OK);
  require(far_restore(receiver, states[1], receiver_size) == EPLC_OK);
}

int main(void) {
  sender = malloc(near_size());
  receiver = malloc(far_size());
  start();
  for (int64_t time = 0; time < 250000; time += 100) {
    const near_Accel_event sample = {.ts = time, .x = (int16_t)(time % 977), .z = time % 1000 == 0 ? 12000 : 8000};
    require(near_push_Accel(sender, time, &sample) == EPLC_OK);
    if (time == 55500) require(near_limit_frames(sender, frame_limit = 20));
    if (time % 7700 == 0) restart();
  }
  require(!far_ended(receiver) && near_finish(sender, false) == EPLC_OK && far_ended(receiver));
  return 0;
}
