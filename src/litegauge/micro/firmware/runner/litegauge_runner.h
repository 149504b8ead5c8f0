/* The runner: it answers litegauge over a serial line, and runs models on an engine.
 *
 * A program defines the three port functions, calls litegauge_start once, and then calls
 * litegauge_poll for ever. The runner uses no heap, no printf and no interrupt.
 */
#ifndef LITEGAUGE_RUNNER_H_
#define LITEGAUGE_RUNNER_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the board says of itself. Results carry all of it. */
typedef struct {
  const char* name;    /* Such as "Nano 33 BLE". */
  uint32_t clock_hz;   /* The processor's clock, or 0 if it is unknown. */
  uint32_t tick_hz;    /* How often litegauge_port_ticks counts in a second. */
  uint32_t tick_bits;  /* The counter's width, 8 to 32: it wraps to 0 after 2^tick_bits - 1. */
  uint8_t* ram;        /* The memory for models, their inputs and the arena. Any alignment. */
  uint32_t ram_bytes;
} LitegaugeBoard;

/* Announce that the board has started. The runner copies `board`, but not the name's text. */
void litegauge_start(const LitegaugeBoard* board);

/* Read what has arrived, and carry out the requests that it completes. Call it without pauses. */
void litegauge_poll(void);

/* Copy up to `capacity` received bytes, and return their number. It may wait, or return 0. */
size_t litegauge_port_read(uint8_t* bytes, size_t capacity);

/* Send all `count` bytes unchanged: a line feed must not gain a carriage return. */
void litegauge_port_write(const uint8_t* bytes, size_t count);

/* Read a counter that counts up. It may wrap, but no op may last as long as one full turn. */
uint32_t litegauge_port_ticks(void);

#ifdef __cplusplus
}
#endif

#endif /* LITEGAUGE_RUNNER_H_ */
