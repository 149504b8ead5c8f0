/* The port for POSIX. It prints the name of a new pseudo-terminal, and answers on that.
 * With the argument "-", it answers on standard input and output instead. */
#define _XOPEN_SOURCE 700
#define _DEFAULT_SOURCE  /* For cfmakeraw. */
#define _DARWIN_C_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "litegauge_config.h"
#include "litegauge_runner.h"

#ifndef LITEGAUGE_RAM_BYTES
#define LITEGAUGE_RAM_BYTES (16 * 1024 * 1024)
#endif
#define TICK_HZ 10000000 /* So that 32 bits last for seven minutes. */

static uint8_t ram[LITEGAUGE_RAM_BYTES];
static const char* program;

size_t litegauge_port_read(uint8_t* bytes, size_t capacity) {
  ssize_t count = read(STDIN_FILENO, bytes, capacity);
  if (count > 0) return (size_t)count;
  if (count < 0 && errno == EINTR) return 0;
  exit(count == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

void litegauge_port_write(const uint8_t* bytes, size_t count) {
  while (count > 0) {
    ssize_t written = write(STDOUT_FILENO, bytes, count);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) exit(EXIT_FAILURE);
    bytes += written;
    count -= (size_t)written;
  }
}

uint32_t litegauge_port_ticks(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint32_t)now.tv_sec * TICK_HZ + (uint32_t)(now.tv_nsec / (1000000000 / TICK_HZ));
}

/* Make a new pseudo-terminal the standard input and output. Return 0 if that fails. */
static int open_terminal(void) {
  int line = posix_openpt(O_RDWR | O_NOCTTY);
  if (line < 0 || grantpt(line) != 0 || unlockpt(line) != 0) return 0;
  /* The far end stays open here, since reads would fail whenever litegauge has closed it. */
  int far_end = open(ptsname(line), O_RDWR | O_NOCTTY);
  struct termios mode;
  if (far_end < 0 || tcgetattr(far_end, &mode) != 0) return 0;
  cfmakeraw(&mode);
  if (tcsetattr(far_end, TCSANOW, &mode) != 0) return 0;
  puts(ptsname(line));
  fflush(stdout);
  return dup2(line, STDIN_FILENO) >= 0 && dup2(line, STDOUT_FILENO) >= 0;
}

/* Start again on the same line, as a board does after a fault. */
static void restart(int signal_number) {
  (void)signal_number;
  execlp(program, program, "-", (char*)NULL);
  _exit(EXIT_FAILURE);
}

static void restart_on_faults(void) {
  static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_handler = restart;
  action.sa_flags = SA_NODEFER; /* Or the new program would inherit the signal as blocked. */
  for (size_t i = 0; i < sizeof faults / sizeof faults[0]; ++i) {
    sigaction(faults[i], &action, NULL);
  }
}

int main(int argc, char** argv) {
  program = argv[0];
  if (argc > 2 || (argc == 2 && strcmp(argv[1], "-") != 0)) {
    fprintf(stderr, "usage: %s [-]\n", program);
    return 2;
  }
  if (argc == 1 && !open_terminal()) {
    perror("cannot open a pseudo-terminal");
    return EXIT_FAILURE;
  }
  dup2(STDOUT_FILENO, STDERR_FILENO); /* TFLite Micro's log shares the line. */
  restart_on_faults();

  const LitegaugeBoard board = {
      .name = "POSIX", .tick_hz = TICK_HZ, .tick_bits = 32, .ram = ram, .ram_bytes = sizeof ram};
  litegauge_start(&board);
  for (;;) litegauge_poll();
}
