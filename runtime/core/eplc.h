/* The types that the C interfaces of all fragments share. */
#ifndef EPLC_H
#define EPLC_H

/* NOLINTBEGIN(bugprone-casting-through-void, modernize-*, performance-enum-size, readability-identifier-naming): this
 * header is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Times are milliseconds. */
#define EPLC_NEVER INT64_MAX

typedef enum eplc_status {
  EPLC_OK,
  EPLC_LATE,           /* an event was older than the clock; it was counted and skipped */
  EPLC_RUNAWAY,        /* statements kept inserting into each other; the cascade was dropped */
  EPLC_NO_ROOM,        /* a buffer or a capacity is too small */
  EPLC_CORRUPT,        /* a frame or saved state is damaged, or is not of this plan */
  EPLC_STATE_RESET,    /* restored, but some statements had changed and start afresh */
  EPLC_OUT_OF_SEQUENCE /* a frame is repeated, or one before it is missing */
} eplc_status;

/* Why a row was lost. */
typedef enum eplc_loss {
  EPLC_LOSS_LATE,
  EPLC_LOSS_TOO_MANY_ROWS,
  EPLC_LOSS_TOO_MANY_KEYS,
  EPLC_LOSS_TEXT_TOO_LONG,
  EPLC_LOSS_DIVISION_BY_ZERO,
  EPLC_LOSS_BAD_ARGUMENT, /* a cast of text that is no number, a bad regular expression */
  EPLC_LOSS_DUPLICATE_KEY,
  EPLC_LOSS_RUNAWAY,
  EPLC_LOSS_LINK_FULL,
  EPLC_LOSS_BAD_FRAME,
  EPLC_LOSS_KINDS
} eplc_loss;

typedef struct eplc_stats {
  uint64_t events;
  uint64_t results;
  uint32_t lost[EPLC_LOSS_KINDS]; /* each stops at UINT32_MAX */
} eplc_stats;

/* Which of the devices that report to a node, directly or through others, its results rest on. */
typedef struct eplc_coverage {
  uint32_t devices;
  uint32_t silent; /* those that it has stopped waiting for */
  uint64_t ahead;  /* rows set aside because their time was far beyond the wall clock */
  uint64_t forged; /* rows refused because they had the key of another device than their sender */
} eplc_coverage;

/* The rows that have come to a drop, and those that it has shed. */
typedef struct eplc_drops {
  uint64_t offered;
  uint64_t dropped;
} eplc_drops;

/* UTF-8, not terminated. */
typedef struct eplc_text {
  const char* data;
  uint32_t size;
} eplc_text;

/* An array of `struct { T value; bool present; }`. */
typedef struct eplc_list {
  const void* data;
  uint32_t size;
} eplc_list;

/* One field of a batch. Bit i % 8 of nulls[i / 8] is set if row i is null; `nulls` may be NULL. */
typedef struct eplc_column {
  const void* values;
  const uint8_t* nulls;
} eplc_column;

/* The head of every result. The struct of its output begins with it. */
typedef struct eplc_result {
  int64_t time;
  uint32_t size; /* bytes from here to the next result */
  uint16_t output;
  bool removed;
  uint8_t mark; /* 0, but where a host puts the percentage of the input that was shed, or the flags below */
} eplc_result;

/* The result was given before and is no longer true; it was made without waiting for a silent input. */
enum { EPLC_RETRACTED = 0x81, EPLC_TENTATIVE = 0x82 };

static inline bool eplc_is_marked(const eplc_result* result, uint8_t flag) { return (result->mark & flag) == flag; }

typedef struct eplc_allocator {
  void* (*allocate)(void* user, size_t size); /* aligned to 8 bytes; NULL if there is no room */
  void (*release)(void* user, void* memory, size_t size);
  void* user;
} eplc_allocator;

/* What only a machine with an operating system offers; `runtime/host/services.h` has them. */
typedef struct eplc_services eplc_services;

/* Where a node's frames go. A frame is valid until `on_frame` returns, which must not call the fragment. */
typedef struct eplc_uplink {
  void (*on_frame)(void* user, const uint8_t* frame, size_t size);
  void* user;
  /* If it is not NULL, it gets in place of `on_frame` the frames that hold a row of an urgent output. */
  void (*on_urgent_frame)(void* user, const uint8_t* frame, size_t size);
} eplc_uplink;

typedef struct eplc_config {
  int64_t start; /* the same on every node */
  /* Results gather in `results` (aligned to 8 bytes), and go to `on_results` when it is full and before each call
     returns. Without a buffer they go one by one. They are valid until `on_results` returns, which must not call
     the fragment. */
  void (*on_results)(void* user, const eplc_result* first, size_t count);
  void* user;
  void* results;
  size_t results_size;
  eplc_allocator allocator; /* unused by a fragment with fixed capacities */
  const eplc_services* services;
  eplc_uplink uplink;              /* unused by a fragment that sends nothing */
  const eplc_uplink* more_uplinks; /* the second and later ones, of a fragment that sends on several links */
} eplc_config;

static inline const eplc_result* eplc_next_result(const eplc_result* result) {
  return (const eplc_result*)(const void*)((const char*)result + result->size);
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(bugprone-casting-through-void, modernize-*, performance-enum-size, readability-identifier-naming) */

#endif
