/* Answer the host's requests, and carry out each of them only once. */
#include "litegauge_runner.h"

#include <string.h>

#include "litegauge_engine.h"
#include "litegauge_protocol.h"

static struct {
  uint32_t facts[4]; /* The words of the reply to HELLO. */
  bool is_greeted;
  bool is_paused;
  bool was_stepped;
  LitegaugeFrame reply; /* To the latest request, whose sequence number it has. */
} runner;

/* Send a reply that is not kept, because its request was not carried out. */
static void turn_down(uint16_t sequence, uint8_t kind) {
  LitegaugeFrame frame = {.kind = kind, .sequence = sequence};
  litegauge_send(&frame);
}

void litegauge_start(const LitegaugeBoard* board) {
  memset(&runner, 0, sizeof runner);
  runner.facts[0] = board->clock_hz;
  runner.facts[1] = board->tick_hz;
  runner.facts[2] = board->tick_bits;
  runner.facts[3] = litegauge_memory_start(board->ram, board->ram_bytes, board->name);
  litegauge_timing_start(board->tick_bits);
  turn_down(0, LITEGAUGE_STARTED);
}

void litegauge_log(const char* text) { litegauge_port_write((const uint8_t*)text, strlen(text)); }

static bool is_repeat(const LitegaugeFrame* request) {
  return request->kind != LITEGAUGE_HELLO && request->sequence == runner.reply.sequence;
}

/* Where the payload that follows this header belongs, or NULL to drop it. */
uint8_t* litegauge_payload_place(const LitegaugeFrame* header) {
  if (header->version != LITEGAUGE_VERSION || header->kind != LITEGAUGE_WRITE) return NULL;
  if (!runner.is_greeted || runner.is_paused || is_repeat(header)) return NULL;
  return litegauge_writable(header->word[0], header->word[1], header->payload_bytes);
}

/* Answer READ or CHECKSUM, for as many of the bytes as the region has. */
static bool read_region(const LitegaugeFrame* request, LitegaugeFrame* reply) {
  uint32_t size = 0;
  const uint8_t* data = litegauge_readable(request->word[0], &size);
  uint32_t offset = request->word[1];
  uint32_t bytes = request->word[2];
  if (!data || offset > size) return false;
  if (bytes > size - offset) bytes = size - offset;
  reply->word[0] = size;
  if (request->kind == LITEGAUGE_CHECKSUM) {
    reply->word[1] = litegauge_crc(0, data + offset, bytes);
    return true;
  }
  reply->payload = data + offset;
  reply->payload_bytes = bytes < 0xFFFF ? (uint16_t)bytes : 0xFFFF;
  return true;
}

/* Fill in the reply, or return false to refuse the request. */
static bool carry_out(const LitegaugeFrame* request, LitegaugeFrame* reply) {
  switch (request->kind) {
    case LITEGAUGE_HELLO:
      runner.is_greeted = true;
      memcpy(reply->word, runner.facts, sizeof runner.facts);
      return true;
    case LITEGAUGE_READ:
    case LITEGAUGE_CHECKSUM:
      return read_region(request, reply);
    case LITEGAUGE_WRITE:
      return request->payload != NULL;
    case LITEGAUGE_MOVE:
      return litegauge_move(request->word);
    case LITEGAUGE_LOAD:
      return litegauge_load(request->word, reply->word);
    case LITEGAUGE_TIME:
    case LITEGAUGE_PROFILE:
    case LITEGAUGE_TRACE:
      return litegauge_invoke(request, reply->word);
    default:
      return false;
  }
}

/* Keep a reply to the latest request, and send it. */
static void answer(LitegaugeFrame reply) {
  reply.sequence = runner.reply.sequence;
  runner.reply = reply;
  litegauge_send(&runner.reply);
}

/* Tell the host which op is next, and wait for it. So it knows the op that brings the board down,
 * even if the last bytes in a send buffer are lost. Return whether to pause at the next op too. */
bool litegauge_pause(uint32_t op) {
  answer((LitegaugeFrame){.kind = LITEGAUGE_PAUSED, .word = {op}});
  runner.is_paused = true;
  while (runner.is_paused) litegauge_poll();
  return runner.was_stepped;
}

void litegauge_poll(void) {
  LitegaugeFrame request;
  LitegaugeArrival arrival = litegauge_receive(&request);
  /* A line that echoes brings the runner's own replies back. */
  if (arrival == LITEGAUGE_NO_FRAME || request.kind >= LITEGAUGE_DONE) return;

  if (request.version != LITEGAUGE_VERSION) {
    turn_down(request.sequence, LITEGAUGE_REFUSED);
  } else if (!runner.is_greeted && request.kind != LITEGAUGE_HELLO) {
    turn_down(request.sequence, LITEGAUGE_STARTED);
  } else if (is_repeat(&request)) {
    litegauge_send(&runner.reply);
  } else if (arrival == LITEGAUGE_BAD_PAYLOAD) {
    turn_down(request.sequence, LITEGAUGE_DAMAGED);
  } else if (runner.is_paused) {
    /* Any other request than STEP lets the invoke finish. The host will send that one again. */
    runner.is_paused = false;
    runner.was_stepped = request.kind == LITEGAUGE_STEP;
    if (runner.was_stepped) runner.reply.sequence = request.sequence;
  } else {
    LitegaugeFrame reply = {0};
    runner.reply.sequence = request.sequence;
    reply.kind = carry_out(&request, &reply) ? LITEGAUGE_DONE : LITEGAUGE_REFUSED;
    answer(reply);
  }
}
