/* The port for Arduino: nRF52, ESP32, RP2040, Teensy and others. Upload it, close the serial
 * monitor, and give litegauge the board's port. */
#include <Arduino.h>

// This line makes the IDE link TFLite Micro. For another library, name its header instead, such as
// TensorFlowLite.h. The ESP32 core brings its own copy from version 3 on.
#ifndef ARDUINO_ARCH_ESP32
#include <Chirale_TensorFlowLite.h>
#endif

#if defined(ARDUINO_NRF52_ADAFRUIT) && defined(USE_TINYUSB)
#include <Adafruit_TinyUSB.h>  // It defines Serial.
#endif

#include "litegauge_config.h"
#include "litegauge_runner.h"

#if defined(ARDUINO_ARCH_ESP32)
#define CHIP_NAME ESP.getChipModel()
#define CHIP_HZ (getCpuFrequencyMhz() * 1000000)
#define CHIP_RAM_KIB 80
#elif defined(NRF52840_XXAA) || defined(NRF52_SERIES)
#include <nrf.h>
#define CHIP_NAME "nRF52"
#define CHIP_HZ 64000000
#define COUNTS_CYCLES  // In Adafruit's core, micros() moves in steps of a millisecond.
#ifdef NRF52840_XXAA
#define CHIP_RAM_KIB 160
#else
#define CHIP_RAM_KIB 24
#endif
#elif defined(ARDUINO_ARCH_RP2040)
#include <hardware/clocks.h>
#define CHIP_NAME "RP2040 or RP2350"
#define CHIP_HZ clock_get_hz(clk_sys)
#define CHIP_RAM_KIB 160
#elif defined(__IMXRT1062__)
#define CHIP_NAME "Teensy 4"
#define CHIP_HZ F_CPU_ACTUAL
#define CHIP_RAM_KIB 448
#define RAM_SECTION DMAMEM  // The faster bank also holds all the code, and has little room.
#else
#define CHIP_NAME "Arduino"
#define CHIP_HZ 0
#define CHIP_RAM_KIB 24
#endif

#ifndef LITEGAUGE_RAM_BYTES
#define LITEGAUGE_RAM_BYTES (CHIP_RAM_KIB * 1024)
#endif
#ifndef RAM_SECTION
#define RAM_SECTION
#endif

const unsigned long kBaud = 115200;  // Another rate needs litegauge's --baud. USB ignores it.

RAM_SECTION static uint8_t runner_ram[LITEGAUGE_RAM_BYTES];

size_t litegauge_port_read(uint8_t* bytes, size_t capacity) {
  size_t count = 0;
  while (count < capacity && Serial.available() > 0) {
    bytes[count++] = Serial.read();
  }
  return count;
}

void litegauge_port_write(const uint8_t* bytes, size_t count) { Serial.write(bytes, count); }

uint32_t litegauge_port_ticks(void) {
#ifdef COUNTS_CYCLES
  return DWT->CYCCNT;
#else
  return micros();
#endif
}

void setup() {
  Serial.begin(kBaud);
  LitegaugeBoard board = {};
  board.name = CHIP_NAME;
  board.clock_hz = CHIP_HZ;
#ifdef COUNTS_CYCLES
  CoreDebug->DEMCR |= CoreDebug_DEMCR_TRCENA_Msk;
  DWT->CTRL |= DWT_CTRL_CYCCNTENA_Msk;
  board.tick_hz = board.clock_hz;
#else
  board.tick_hz = 1000000;
#endif
  board.tick_bits = 32;
  board.ram = runner_ram;
  board.ram_bytes = sizeof runner_ram;
  litegauge_start(&board);
}

void loop() { litegauge_poll(); }
