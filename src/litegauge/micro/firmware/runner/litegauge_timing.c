/* Invoke the model, and time it and its ops. */
#include <string.h>

#include "litegauge_engine.h"
#include "litegauge_protocol.h"
#include "litegauge_runner.h"

#define TIME_BYTES 8
#define CUT_SHORT 15 /* kTfLiteAbort: a streaming op has no output yet. That is no failure. */

static uint32_t tick_mask;
static uint32_t last_ticks;
static uint64_t total_ticks;

/* The invoke in progress. */
static struct {
  uint32_t depth; /* How many events are open. */
  uint32_t begun; /* How many ops have begun. */
  uint64_t start; /* Of the latest op. */
  uint8_t* times;
  uint32_t capacity; /* How many ops' times there is room for. */
  bool pauses;
} ops;

void litegauge_timing_start(uint32_t tick_bits) {
  tick_mask = tick_bits < 32 ? ((uint32_t)1 << tick_bits) - 1 : 0xFFFFFFFFu;
  memset(&ops, 0, sizeof ops);
}

/* A count that never wraps. The time between two calls is right if it is under one turn. */
uint64_t litegauge_now(void) {
  uint32_t ticks = litegauge_port_ticks();
  total_ticks += (ticks - last_ticks) & tick_mask;
  last_ticks = ticks;
  return total_ticks;
}

void litegauge_op_begin(void) {
  if (ops.depth++) return;
  if (ops.pauses) ops.pauses = litegauge_pause(ops.begun);
  ops.begun++;
  if (ops.capacity) ops.start = litegauge_now();
}

void litegauge_op_end(void) {
  if (!ops.depth || --ops.depth) return;
  uint64_t end = litegauge_now(); /* Always read, so that an invoke may outlast the counter. */
  uint32_t index = ops.begun - 1;
  if (index < ops.capacity) {
    litegauge_put_number(ops.times + index * TIME_BYTES, end - ops.start, TIME_BYTES);
  }
}

bool litegauge_invoke(const LitegaugeFrame* request, uint32_t* reply) {
  uint32_t count = request->word[2];
  uint8_t* times = litegauge_spare_ram(request->word[1], (uint64_t)count * TIME_BYTES);
  if (!litegauge_is_loaded() || !times || !count) return false;
  bool times_ops = request->kind != LITEGAUGE_TIME;
  uint32_t runs = times_ops ? 1 : count;
  uint64_t deadline = litegauge_now() + request->word[3];

  for (uint32_t run = 0; run < runs; run++) {
    if (!litegauge_restore_inputs(request->word[0])) return false;
    memset(&ops, 0, sizeof ops);
    ops.times = times + TIME_BYTES;
    ops.capacity = times_ops ? count - 1 : 0;
    ops.pauses = request->kind == LITEGAUGE_TRACE;
    /* Nothing but the invoke may stand between these two clock reads. */
    uint64_t start = litegauge_now();
    int status = litegauge_engine_invoke();
    uint64_t end = litegauge_now();
    litegauge_put_number(times + run * TIME_BYTES, end - start, TIME_BYTES);
    reply[0] = status == CUT_SHORT ? 0 : (uint32_t)status;
    reply[1]++;
    reply[2] += status == CUT_SHORT;
    reply[3] = ops.begun;
    memset(&ops, 0, sizeof ops); /* An event outside an invoke must not pause or write. */
    if (reply[0] || end >= deadline) break;
  }
  return true;
}
