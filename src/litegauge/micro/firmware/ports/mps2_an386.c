/* The port for QEMU's mps2-an386, a Cortex-M4, with its start-up code.
 *
 * Start QEMU with -icount shift=6. Its timers then advance by 64 ns an instruction, whatever the
 * computer is doing, and the 25 MHz timer resolves a single instruction.
 */
#include <string.h>

#include "litegauge_config.h"
#include "litegauge_runner.h"

#ifndef LITEGAUGE_RAM_BYTES
#define LITEGAUGE_RAM_BYTES (4 * 1024 * 1024)
#endif
#define TIMER_HZ 25000000

#define REGISTER(address) (*(volatile uint32_t*)(address))
#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_INTERRUPT_CLEAR REGISTER(0x4000400C)
#define UART_BAUD_DIVIDER REGISTER(0x40004010)
#define NVIC_ISER REGISTER(0xE000E100)
#define NVIC_ICPR REGISTER(0xE000E280)
#define SCB_AIRCR REGISTER(0xE000ED0C)
#define SCB_CPACR REGISTER(0xE000ED88)
#define MPU_CTRL REGISTER(0xE000ED94)
#define MPU_RBAR REGISTER(0xE000ED9C)
#define MPU_RASR REGISTER(0xE000EDA0)

/* The bits of the UART's state, control and interrupt registers. */
enum { UART_TX = 1, UART_RX = 2, UART_RX_INTERRUPT_ENABLE = 8 };
enum { UART_RX_IRQ = 0 };

/* The linker script defines these. */
extern uint8_t data_in_flash[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
extern void (*constructors_start[])(void), (*constructors_end[])(void);

/* The PSRAM is outside the program, so a model in it outlasts a reset and is not sent again. */
#define PSRAM ((uint8_t*)0x21000000)
_Static_assert(LITEGAUGE_RAM_BYTES <= 16 * 1024 * 1024, "This board has 16 MiB for models.");

size_t litegauge_port_read(uint8_t* bytes, size_t capacity) {
  /* Sleep, or QEMU would keep a core busy. The masked interrupt ends the sleep and runs nothing. */
  UART_INTERRUPT_CLEAR = UART_RX;
  NVIC_ICPR = 1 << UART_RX_IRQ;
  if (!(UART_STATE & UART_RX)) __asm__ volatile("wfi");
  size_t count = 0;
  while (count < capacity && (UART_STATE & UART_RX)) {
    bytes[count++] = (uint8_t)UART_DATA;
  }
  return count;
}

void litegauge_port_write(const uint8_t* bytes, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    while (UART_STATE & UART_TX) continue;
    UART_DATA = bytes[i];
  }
}

uint32_t litegauge_port_ticks(void) { return ~TIMER_VALUE; /* The timer counts down. */ }

/* QEMU has no clock rate. Report the rate of instructions, so that a cycle is an instruction. */
static uint32_t instructions_per_second(void) {
  const uint32_t instructions = 2000000;
  uint32_t turns = instructions / 2;
  const uint32_t start = litegauge_port_ticks();
  __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(turns) : : "cc");
  const uint32_t ticks = litegauge_port_ticks() - start;
  const float kilohertz = (float)instructions / (float)ticks * (TIMER_HZ / 1000);
  return (uint32_t)(kilohertz + 0.5f) * 1000;
}

static void __attribute__((noreturn)) reset_after(const char* cause) {
  litegauge_port_write((const uint8_t*)cause, strlen(cause));
  SCB_AIRCR = 0x05FA0004; /* The key, and SYSRESETREQ. */
  for (;;) __asm__ volatile("wfi");
}

static void on_fault(void) { reset_after("hard fault\n"); }

/* A failed assertion calls this. */
void abort(void) { reset_after("abort\n"); }

/* The C library sends standard error here, and some builds of TFLite Micro log to that. */
int _write(int file, const char* text, int count) {
  (void)file;
  litegauge_port_write((const uint8_t*)text, (size_t)count);
  return count;
}

/* QEMU's "flash" is RAM. A write through a null pointer would destroy the vector table. */
static void protect_flash(void) {
  MPU_RBAR = 0;
  MPU_RASR = 6 << 24 | 1 << 17 | 22 << 1 | 1; /* Read-only, normal memory, 8 MiB, enabled. */
  MPU_CTRL = 5;                               /* Enabled, with the default map elsewhere. */
}

static void __attribute__((noinline)) serve(void) {
  TIMER_RELOAD = UINT32_MAX;
  TIMER_CONTROL = 1;
  UART_BAUD_DIVIDER = TIMER_HZ / 115200;
  UART_CONTROL = UART_TX | UART_RX | UART_RX_INTERRUPT_ENABLE;
  NVIC_ISER = 1 << UART_RX_IRQ;

  const LitegaugeBoard board = {.name = "QEMU mps2-an386",
                                .clock_hz = instructions_per_second(),
                                .tick_hz = TIMER_HZ,
                                .tick_bits = 32,
                                .ram = PSRAM,
                                .ram_bytes = LITEGAUGE_RAM_BYTES};
  litegauge_start(&board);
  for (;;) litegauge_poll();
}

void on_reset(void) {
  SCB_CPACR = 0xF << 20; /* Turn the FPU on, before any function that uses it is entered. */
  protect_flash();
  __asm__ volatile("cpsid i\n dsb\n isb" : : : "memory");
  memcpy(data_start, data_in_flash, (size_t)(data_end - data_start));
  memset(bss_start, 0, (size_t)(bss_end - bss_start));
  for (void (**each)(void) = constructors_start; each < constructors_end; ++each) (*each)();
  serve();
}

/* With interrupts masked, every other fault becomes a hard fault, so the table can end there. */
__attribute__((section(".vectors"), used)) static const struct {
  void* stack;
  void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, on_reset, on_fault, on_fault};
