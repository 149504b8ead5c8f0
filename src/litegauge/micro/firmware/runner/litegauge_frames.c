/* Send and receive frames. Neither needs a buffer for a whole one. */
#include <string.h>

#include "litegauge_protocol.h"
#include "litegauge_runner.h"

#define FIELD_BYTES 22u
#define CRC_BYTES 4u
#define HEADER_BYTES (FIELD_BYTES + CRC_BYTES)
#define LONGEST_RUN 254u /* Of bytes that are not zero, after one code of COBS. */

void litegauge_put_number(uint8_t* bytes, uint64_t number, int count) {
  for (int i = 0; i < count; i++) {
    bytes[i] = (uint8_t)number;
    number >>= 8;
  }
}

static uint32_t get_number(const uint8_t* bytes, int count) {
  uint32_t number = 0;
  while (count--) number = number << 8 | bytes[count];
  return number;
}

/* The same as zlib's crc32, four bits at a time. */
uint32_t litegauge_crc(uint32_t crc, const uint8_t* bytes, uint32_t count) {
  static const uint32_t table[16] = {
      0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC,
      0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
      0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
      0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
  crc = ~crc;
  for (uint32_t i = 0; i < count; i++) {
    crc ^= bytes[i];
    crc = crc >> 4 ^ table[crc & 15];
    crc = crc >> 4 ^ table[crc & 15];
  }
  return ~crc;
}

/* A frame on its way out. Its bytes are gathered, as each write may cost a USB packet. */
typedef struct {
  const LitegaugeFrame* frame;
  uint8_t header[HEADER_BYTES];
  uint8_t payload_crc[CRC_BYTES];
  uint8_t gathered[64];
  size_t gathered_count;
} Sender;

static uint8_t byte_at(const Sender* sender, uint32_t position) {
  if (position < HEADER_BYTES) return sender->header[position];
  position -= HEADER_BYTES;
  if (position < sender->frame->payload_bytes) return sender->frame->payload[position];
  return sender->payload_crc[position - sender->frame->payload_bytes];
}

static void gather(Sender* sender, uint8_t byte) {
  if (sender->gathered_count == sizeof sender->gathered) {
    litegauge_port_write(sender->gathered, sender->gathered_count);
    sender->gathered_count = 0;
  }
  sender->gathered[sender->gathered_count++] = byte;
}

static uint32_t frame_bytes(const LitegaugeFrame* frame) {
  return HEADER_BYTES + (frame->payload_bytes ? frame->payload_bytes + CRC_BYTES : 0);
}

void litegauge_send(const LitegaugeFrame* frame) {
  Sender sender = {.frame = frame, .header = {LITEGAUGE_VERSION, frame->kind}};
  uint8_t* header = sender.header;
  litegauge_put_number(header + 2, frame->sequence, 2);
  litegauge_put_number(header + 4, frame->payload_bytes, 2);
  for (int i = 0; i < 4; i++) litegauge_put_number(header + 6 + 4 * i, frame->word[i], 4);
  litegauge_put_number(header + FIELD_BYTES, litegauge_crc(0, header, FIELD_BYTES), CRC_BYTES);
  uint32_t payload_crc = litegauge_crc(0, frame->payload, frame->payload_bytes);
  litegauge_put_number(sender.payload_crc, payload_crc, CRC_BYTES);

  uint32_t total = frame_bytes(frame);
  uint32_t position = 0;
  gather(&sender, 0);
  while (position <= total) {
    uint32_t run = 0;
    while (run < LONGEST_RUN && position + run < total && byte_at(&sender, position + run)) run++;
    gather(&sender, (uint8_t)(run + 1));
    for (uint32_t i = 0; i < run; i++) gather(&sender, byte_at(&sender, position++));
    if (run < LONGEST_RUN) position++; /* The code stands for the zero that ends the run. */
  }
  gather(&sender, 0);
  litegauge_port_write(sender.gathered, sender.gathered_count);
}

/* The frame on its way in. It is all zeros between frames. */
static struct {
  uint8_t run_left;
  bool owes_zero;
  uint32_t position; /* How many bytes were decoded. It stops one past the frame's end. */
  uint8_t header[HEADER_BYTES];
  bool has_sound_header;
  LitegaugeFrame frame;
  uint8_t* place;
  uint32_t crc;
  uint8_t sent_crc[CRC_BYTES];
} incoming;

static void take_header(void) {
  const uint8_t* header = incoming.header;
  if (litegauge_crc(0, header, FIELD_BYTES) != get_number(header + FIELD_BYTES, CRC_BYTES)) return;
  LitegaugeFrame* frame = &incoming.frame;
  frame->version = header[0];
  frame->kind = header[1];
  frame->sequence = (uint16_t)get_number(header + 2, 2);
  frame->payload_bytes = (uint16_t)get_number(header + 4, 2);
  for (int i = 0; i < 4; i++) frame->word[i] = get_number(header + 6 + 4 * i, 4);
  incoming.has_sound_header = true;
  /* The payload goes straight to its place. If it proves damaged, the host writes there again. */
  incoming.place = litegauge_payload_place(frame);
  frame->payload = incoming.place;
}

static void take_decoded(uint8_t byte) {
  uint32_t total = frame_bytes(&incoming.frame);
  if (incoming.position > total) return;
  uint32_t position = incoming.position++;
  if (position < HEADER_BYTES) {
    incoming.header[position] = byte;
    if (position == HEADER_BYTES - 1) take_header();
  } else if (position - HEADER_BYTES < incoming.frame.payload_bytes) {
    if (incoming.place) incoming.place[position - HEADER_BYTES] = byte;
    incoming.crc = litegauge_crc(incoming.crc, &byte, 1);
  } else if (position < total) {
    incoming.sent_crc[position + CRC_BYTES - total] = byte;
  }
}

static void take_encoded(uint8_t byte) {
  if (incoming.run_left) {
    incoming.run_left--;
    take_decoded(byte);
    return;
  }
  if (incoming.owes_zero) take_decoded(0);
  incoming.run_left = (uint8_t)(byte - 1);
  incoming.owes_zero = incoming.run_left < LONGEST_RUN;
}

static LitegaugeArrival end_frame(LitegaugeFrame* frame) {
  LitegaugeArrival arrival = LITEGAUGE_NO_FRAME;
  if (incoming.has_sound_header) {
    *frame = incoming.frame;
    bool is_whole = incoming.position == frame_bytes(frame);
    bool is_sound = is_whole && incoming.crc == get_number(incoming.sent_crc, CRC_BYTES);
    arrival = is_sound ? LITEGAUGE_SOUND_FRAME : LITEGAUGE_BAD_PAYLOAD;
  }
  memset(&incoming, 0, sizeof incoming);
  return arrival;
}

/* Read the port at most once, and stop at the end of a frame. */
LitegaugeArrival litegauge_receive(LitegaugeFrame* frame) {
  static uint8_t bytes[64];
  static size_t count;
  static size_t taken;
  if (taken == count) {
    taken = 0;
    count = litegauge_port_read(bytes, sizeof bytes);
    if (count > sizeof bytes) count = 0; /* A port that passes on a driver's -1. */
  }
  while (taken < count) {
    uint8_t byte = bytes[taken++];
    if (byte) {
      take_encoded(byte);
      continue;
    }
    LitegaugeArrival arrival = end_frame(frame);
    if (arrival != LITEGAUGE_NO_FRAME) return arrival;
  }
  return LITEGAUGE_NO_FRAME;
}
