/* Where firmware keeps the frames that have not been acknowledged. */
#ifndef EPLC_SPOOL_H
#define EPLC_SPOOL_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stddef.h>
#include <stdint.h>

/* What a spool in flash must remember through a reset. All zero at first. */
typedef struct eplc_spool_marks {
  uint64_t session;
  uint64_t kept;
  uint64_t end;
} eplc_spool_marks;

/* A ring of `size` bytes: in `memory`, or, if that is NULL, behind the callbacks. */
typedef struct eplc_spool {
  uint8_t* memory;
  uint32_t size;
  /* Bytes that stay unused, so that `write` may erase a sector as it enters it. */
  uint32_t erase_size;
  /* Room that only urgent frames may take. */
  uint32_t reserve;
  /* Each write begins where the last one ended, or at 0 after the last byte. No call crosses the ring's end. */
  void (*write)(void* user, uint32_t at, const uint8_t* bytes, size_t size);
  void (*read)(void* user, uint32_t at, uint8_t* bytes, size_t size);
  /* May be NULL. The marks have changed: store them, and give them back in `marks` after a reset. */
  void (*on_marks)(void* user, const eplc_spool_marks* marks);
  void* user;
  eplc_spool_marks marks;
} eplc_spool;
/* NOLINTEND(modernize-*) */

#endif
