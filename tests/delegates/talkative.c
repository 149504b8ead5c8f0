/* An external delegate that takes no op, prints as vendors' do, and ends as its option says. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct delegate {
  void *data;
  int (*prepare)(void *, struct delegate *);
  void *unused[3];
  int64_t flags;
  void *builder;
};

static char mode[16];

static int prepare(void *context, struct delegate *self) {
  fprintf(stderr, "INFO: Vendor delegate: 0 nodes delegated\n");
  for (int line = 0; line < 1000; line++) fprintf(stderr, "INFO: detail \033[2J\n");
  printf("INFO: by printf\n");
  if (!strcmp(mode, "crash")) raise(SIGSEGV);
  return !strcmp(mode, "fail");
}

void *tflite_plugin_create_delegate(char **keys, char **values, size_t count,
                                    void (*report)(const char *)) {
  struct delegate *self = calloc(1, sizeof *self);
  if (count) strncpy(mode, values[0], sizeof mode - 1);
  self->prepare = prepare;
  return self;
}

void tflite_plugin_destroy_delegate(void *self) {
  fprintf(stderr, "INFO: Vendor delegate freed\n");
  free(self);
}
