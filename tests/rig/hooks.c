/* The port and the engine of the rig. Each function calls one that Python has set. */
#include "litegauge_engine.h"
#include "litegauge_runner.h"

size_t (*hook_read)(uint8_t*, size_t);
void (*hook_write)(const uint8_t*, size_t);
uint32_t (*hook_ticks)(void);
int (*hook_load)(const uint8_t*, uint8_t*, uint32_t, uint32_t);
void (*hook_unload)(void);
uint32_t (*hook_used_bytes)(void);
uint8_t* (*hook_tensor)(int, uint32_t, uint32_t*);
int (*hook_invoke)(void);

static const char* ops;
static LitegaugeFlashModel flash;

size_t litegauge_port_read(uint8_t* bytes, size_t capacity) { return hook_read(bytes, capacity); }
void litegauge_port_write(const uint8_t* bytes, size_t count) { hook_write(bytes, count); }
uint32_t litegauge_port_ticks(void) { return hook_ticks(); }

const char* litegauge_engine_ops(void) { return ops; }
const char* litegauge_engine_build(void) { return "from the wheel"; }
const LitegaugeFlashModel* litegauge_engine_flash_model(void) { return flash.bytes ? &flash : 0; }
void litegauge_engine_unload(void) { hook_unload(); }
uint32_t litegauge_engine_used_bytes(void) { return hook_used_bytes(); }
int litegauge_engine_invoke(void) { return hook_invoke(); }

int litegauge_engine_load(const uint8_t* model, uint8_t* arena, uint32_t arena_bytes,
                          uint32_t variables) {
  return hook_load(model, arena, arena_bytes, variables);
}

uint8_t* litegauge_engine_tensor(int is_output, uint32_t index, uint32_t* bytes) {
  return hook_tensor(is_output, index, bytes);
}

void rig_link_flash(const uint8_t* data, uint32_t bytes, const uint8_t* sha256) {
  flash.data = data;
  flash.bytes = bytes;
  for (int i = 0; i < 32; i++) flash.sha256[i] = sha256[i];
}

void rig_run(const char* name, const char* op_names, uint32_t tick_hz, uint32_t tick_bits,
             uint8_t* ram, uint32_t ram_bytes) {
  LitegaugeBoard board = {name, 64000000, tick_hz, tick_bits, ram, ram_bytes};
  ops = op_names;
  litegauge_start(&board);
  for (;;) litegauge_poll();
}
