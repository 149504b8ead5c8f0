/* The board's RAM and the model in it. Every offset from the host is checked here. */
#include <string.h>

#include "litegauge_engine.h"
#include "litegauge_protocol.h"

#define ALIGNMENT 16u

static uint8_t* ram;
static uint32_t ram_bytes;
static const char* board_name;

/* What the engine uses. While a model is loaded, nothing but its inputs is written there. */
static struct {
  bool is_loaded;
  uint32_t arena_bytes;
  uint32_t model;
  uint32_t model_bytes;
} held;

/* Return how many of the bytes can be used, once they are aligned. */
uint32_t litegauge_memory_start(uint8_t* start, uint32_t bytes, const char* name) {
  uint32_t padding = (uint32_t)((0 - (uintptr_t)start) % ALIGNMENT);
  if (padding > bytes) padding = bytes;
  ram = start + padding;
  ram_bytes = (bytes - padding) / ALIGNMENT * ALIGNMENT;
  board_name = name;
  memset(&held, 0, sizeof held);
  return ram_bytes;
}

bool litegauge_is_loaded(void) { return held.is_loaded; }

static void unload(void) {
  if (held.is_loaded) litegauge_engine_unload();
  memset(&held, 0, sizeof held);
}

static bool is_within(uint64_t offset, uint64_t bytes, uint32_t size) {
  return offset <= size && bytes <= size - offset;
}

/* RAM that neither the loaded model nor its arena takes. */
uint8_t* litegauge_spare_ram(uint32_t offset, uint64_t bytes) {
  if (!is_within(offset, bytes, ram_bytes) || offset < held.arena_bytes) return NULL;
  bool meets_model = offset < held.model + held.model_bytes && offset + bytes > held.model;
  return meets_model ? NULL : ram + offset;
}

static const uint8_t* text_region(const char* text, uint32_t* bytes) {
  if (!text) text = "";
  *bytes = (uint32_t)strlen(text);
  return (const uint8_t*)text;
}

static uint8_t* tensor_region(uint32_t region, uint32_t* bytes) {
  if (!held.is_loaded) return NULL;
  uint32_t number = region - LITEGAUGE_TENSORS;
  return litegauge_engine_tensor((int)(number % 2), number / 2, bytes);
}

const uint8_t* litegauge_readable(uint32_t region, uint32_t* bytes) {
  const LitegaugeFlashModel* flash = litegauge_engine_flash_model();
  switch (region) {
    case LITEGAUGE_RAM:
      *bytes = ram_bytes;
      return ram;
    case LITEGAUGE_NAME:
      return text_region(board_name, bytes);
    case LITEGAUGE_BUILD:
      return text_region(litegauge_engine_build(), bytes);
    case LITEGAUGE_OPS:
      return text_region(litegauge_engine_ops(), bytes);
    case LITEGAUGE_FLASH_HASH:
      if (!flash) return text_region("", bytes);
      *bytes = sizeof flash->sha256;
      return flash->sha256;
    default:
      return tensor_region(region, bytes);
  }
}

/* A model decides where its tensors lie, and may name a constant in flash as an input. */
static bool is_in_ram(const uint8_t* data, uint32_t bytes) {
  return is_within((uintptr_t)data - (uintptr_t)ram, bytes, ram_bytes);
}

/* The model is unloaded if these bytes are its own or its arena's. */
uint8_t* litegauge_writable(uint32_t region, uint32_t offset, uint32_t bytes) {
  if (region == LITEGAUGE_RAM) {
    if (!is_within(offset, bytes, ram_bytes)) return NULL;
    if (!litegauge_spare_ram(offset, bytes)) unload();
    return ram + offset;
  }
  if (region < LITEGAUGE_TENSORS) return NULL;
  uint32_t size = 0;
  uint8_t* data = tensor_region(region, &size);
  return data && is_in_ram(data, size) && is_within(offset, bytes, size) ? data + offset : NULL;
}

bool litegauge_move(const uint32_t* request) {
  uint32_t from = request[1];
  uint32_t bytes = request[2];
  if (!is_within(from, bytes, ram_bytes)) return false;
  uint8_t* to = litegauge_writable(LITEGAUGE_RAM, request[0], bytes);
  if (to) memmove(to, ram + from, bytes);
  return to != NULL;
}

bool litegauge_load(const uint32_t* request, uint32_t* reply) {
  uint32_t model = request[0];
  uint32_t model_bytes = request[1];
  uint32_t arena_bytes = request[2];
  const LitegaugeFlashModel* flash = litegauge_engine_flash_model();
  if (!is_within(model, model_bytes, ram_bytes) || model % ALIGNMENT) return false;
  if (arena_bytes > model || (!model_bytes && !flash)) return false;

  unload();
  memset(ram, 0, arena_bytes);
  const uint8_t* data = model_bytes ? ram + model : flash->data;
  uint64_t start = litegauge_now();
  int status = litegauge_engine_load(data, ram, arena_bytes, request[3]);
  reply[1] = (uint32_t)(litegauge_now() - start);
  reply[0] = (uint32_t)status;
  if (status) {
    litegauge_engine_unload();
    return true;
  }
  held.is_loaded = true;
  held.arena_bytes = arena_bytes;
  held.model = model;
  held.model_bytes = model_bytes;
  reply[2] = litegauge_engine_used_bytes();
  return true;
}

/* Fill the inputs from their copy. An invoke may overwrite them, so each one needs this first. */
bool litegauge_restore_inputs(uint32_t offset) {
  if (offset == LITEGAUGE_NOWHERE) return true;
  for (uint32_t index = 0;; index++) {
    uint32_t bytes = 0;
    uint8_t* input = litegauge_engine_tensor(0, index, &bytes);
    if (!input) return true;
    if (!bytes) continue;
    const uint8_t* copy = litegauge_spare_ram(offset, bytes);
    if (!copy || !is_in_ram(input, bytes)) return false;
    memmove(input, copy, bytes);
    offset += bytes;
  }
}
