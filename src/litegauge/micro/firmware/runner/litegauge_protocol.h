/* The protocol between litegauge and the runner, and what the runner's files share.
 *
 * A frame is a header, and then a payload if it has one. Each of the two is followed by its own
 * CRC-32. The header's layout is the same in every version, and its numbers are little-endian:
 *
 *     version:8  kind:8  sequence:16  payload_bytes:16  word:32 x 4
 *
 * On the line a frame is COBS-encoded, between two zero bytes. All else there is log text.
 *
 * The host sends one request and waits for the reply, which has the same sequence number. So the
 * runner is listening whenever bytes arrive, and a frame may be far longer than a receive buffer.
 * A request that gets no sound reply is sent again. If the runner has already carried it out, it
 * only repeats the reply.
 *
 * The arena starts at offset 0 of the board's RAM. The host decides where all else lies.
 */
#ifndef LITEGAUGE_PROTOCOL_H_
#define LITEGAUGE_PROTOCOL_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LITEGAUGE_VERSION 1

/* The kinds of request, with their words and, after the arrow, those of a DONE reply. */
enum {
  LITEGAUGE_HELLO = 1, /* -> clock_hz, tick_hz, tick_bits, ram_bytes */
  LITEGAUGE_READ,      /* region, offset, bytes -> the region's size, and a payload */
  LITEGAUGE_WRITE,     /* region, offset, and a payload */
  LITEGAUGE_CHECKSUM,  /* region, offset, bytes -> the region's size, CRC-32 */
  LITEGAUGE_MOVE,      /* to, from, bytes */
  LITEGAUGE_LOAD,      /* model, model_bytes or 0 for the one in flash, arena_bytes, variables
                          -> status, ticks, used_bytes */
  /* The next three invoke. `inputs` is the offset of a copy of all inputs, end to end, or
   * LITEGAUGE_NOWHERE. At `times` go up to `count` times, as 64-bit numbers of ticks.
   * -> status, invokes, invokes that were cut short, ops begun in the last invoke */
  LITEGAUGE_TIME,      /* inputs, times, count, ticks: each invoke's, until the ticks are spent */
  LITEGAUGE_PROFILE,   /* inputs, times, count: one invoke's, and then each of its ops' */
  LITEGAUGE_TRACE,     /* inputs, times, count: as PROFILE, but it is PAUSED before each op */
  LITEGAUGE_STEP       /* Go on with a paused invoke. The reply is as for TRACE. */
};

/* The kinds of reply. */
enum {
  LITEGAUGE_DONE = 128,
  LITEGAUGE_PAUSED,  /* Its word is the index of the next op. */
  LITEGAUGE_DAMAGED, /* The header was sound, but the payload was not. */
  LITEGAUGE_REFUSED, /* The request is of another version, out of bounds or out of turn. */
  LITEGAUGE_STARTED  /* There was no HELLO since the start. It is also sent unasked. */
};

/* The regions. Input N is LITEGAUGE_TENSORS + 2 * N, and output N is the one after it. */
enum {
  LITEGAUGE_RAM,
  LITEGAUGE_NAME,
  LITEGAUGE_BUILD,
  LITEGAUGE_OPS,
  LITEGAUGE_FLASH_HASH,
  LITEGAUGE_TENSORS
};

#define LITEGAUGE_NOWHERE 0xFFFFFFFFu

typedef struct {
  uint8_t version;
  uint8_t kind;
  uint16_t sequence;
  uint16_t payload_bytes;
  uint32_t word[4];
  const uint8_t* payload; /* In a request: where it was stored, or NULL if it was dropped. */
} LitegaugeFrame;

typedef enum { LITEGAUGE_NO_FRAME, LITEGAUGE_SOUND_FRAME, LITEGAUGE_BAD_PAYLOAD } LitegaugeArrival;

/* litegauge_frames.c */
void litegauge_put_number(uint8_t* bytes, uint64_t number, int count);
uint32_t litegauge_crc(uint32_t crc, const uint8_t* bytes, uint32_t count);
void litegauge_send(const LitegaugeFrame* frame);
LitegaugeArrival litegauge_receive(LitegaugeFrame* frame);

/* litegauge_memory.c. A function that returns a pointer returns NULL for what is out of bounds. */
uint32_t litegauge_memory_start(uint8_t* ram, uint32_t bytes, const char* name);
const uint8_t* litegauge_readable(uint32_t region, uint32_t* bytes);
uint8_t* litegauge_writable(uint32_t region, uint32_t offset, uint32_t bytes);
uint8_t* litegauge_spare_ram(uint32_t offset, uint64_t bytes);
bool litegauge_is_loaded(void);
bool litegauge_move(const uint32_t* request);
bool litegauge_load(const uint32_t* request, uint32_t* reply);
bool litegauge_restore_inputs(uint32_t offset);

/* litegauge_timing.c */
void litegauge_timing_start(uint32_t tick_bits);
uint64_t litegauge_now(void);
bool litegauge_invoke(const LitegaugeFrame* request, uint32_t* reply);

/* litegauge_runner.c */
uint8_t* litegauge_payload_place(const LitegaugeFrame* header);
bool litegauge_pause(uint32_t op);

#endif /* LITEGAUGE_PROTOCOL_H_ */
