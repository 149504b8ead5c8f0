// Stands in for what the sketch uses of the Arduino cores and their chips' headers.
#pragma once

#include <stddef.h>
#include <stdint.h>

extern struct SerialPort {
  void begin(unsigned long baud);
  int available();
  int read();
  size_t write(const uint8_t* bytes, size_t count);
} Serial;
uint32_t micros();

#if defined(ARDUINO_ARCH_ESP32)
extern struct Chip {
  const char* getChipModel();
} ESP;
uint32_t getCpuFrequencyMhz();
#elif defined(NRF52_SERIES) || defined(NRF52840_XXAA)
extern struct Registers {
  uint32_t CYCCNT, CTRL, DEMCR;
} *DWT, *CoreDebug;
enum { CoreDebug_DEMCR_TRCENA_Msk, DWT_CTRL_CYCCNTENA_Msk };
#elif defined(ARDUINO_ARCH_RP2040)
enum Clock { clk_sys };
uint32_t clock_get_hz(Clock clock);
#elif defined(__IMXRT1062__)
#define DMAMEM
extern uint32_t F_CPU_ACTUAL;
#endif
