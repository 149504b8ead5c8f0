/* The runner on standard input and output, with an engine that aborts if it is misused. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "litegauge_engine.h"
#include "litegauge_runner.h"

#define RAM_BYTES 1031
#define TENSOR_BYTES 24
#define OPS 3

static const uint8_t weights[64] = {1};
static const LitegaugeFlashModel flash = {weights, sizeof weights, {0}};
static const uint8_t* model;
static uint8_t model_start;
static uint8_t* arena;
static uint32_t arena_bytes;
static uint32_t ticks;

size_t litegauge_port_read(uint8_t* bytes, size_t capacity) {
  ssize_t count = read(0, bytes, 1 + ticks++ % capacity);
  if (count <= 0) _exit(0);
  return (size_t)count;
}

void litegauge_port_write(const uint8_t* bytes, size_t count) {
  if (write(1, bytes, count) < 0) abort();
}

uint32_t litegauge_port_ticks(void) { return ticks += 40; }
const char* litegauge_engine_ops(void) { return "ADD"; }
const char* litegauge_engine_build(void) { return "fuzzed"; }
const LitegaugeFlashModel* litegauge_engine_flash_model(void) { return &flash; }
uint32_t litegauge_engine_used_bytes(void) { return arena_bytes; }

/* The arena has the tensors and then a mark, which stands for a real engine's own data. */
int litegauge_engine_load(const uint8_t* data, uint8_t* memory, uint32_t bytes, uint32_t unused) {
  (void)unused;
  assert(!model && (uintptr_t)memory % 16 == 0);
  model = data;
  model_start = data[0];
  arena = memory;
  arena_bytes = bytes;
  memset(arena, 0xA5, bytes);
  return bytes <= 2 * TENSOR_BYTES;
}

static void check_untouched(void) {
  assert(model && model[0] == model_start);
  for (uint32_t i = 2 * TENSOR_BYTES; i < arena_bytes; i++) assert(arena[i] == 0xA5);
}

void litegauge_engine_unload(void) {
  check_untouched();
  model = NULL;
}

/* The second input of the model in flash is one of its constants. */
uint8_t* litegauge_engine_tensor(int is_output, uint32_t index, uint32_t* bytes) {
  check_untouched();
  *bytes = TENSOR_BYTES;
  if (index == 0) return arena + is_output * TENSOR_BYTES;
  return index == 1 && model == weights ? (uint8_t*)weights : NULL;
}

int litegauge_engine_invoke(void) {
  for (int op = 0; op < OPS; op++) {
    litegauge_op_begin();
    check_untouched();
    litegauge_op_end();
  }
  return 0;
}

int main(void) {
  /* Once aligned, the RAM ends exactly where the allocation does. */
  uint8_t* ram = malloc(9 + RAM_BYTES);
  LitegaugeBoard board = {"fuzzed", 0, 1000, 8, ram + 9, RAM_BYTES};
  litegauge_start(&board);
  for (;;) litegauge_poll();
}
