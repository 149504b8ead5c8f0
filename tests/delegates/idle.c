/* An external delegate that takes no op, and misbehaves as its "mode" option says. */
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct delegate {
  void *data;
  int (*prepare)(void *, struct delegate *);
  void *unused[3];
  int64_t flags;
  void *builder;
};

static char mode[16];

static int prepare(void *context, struct delegate *self) {
  if (!strcmp(mode, "crash")) raise(SIGSEGV);
  while (!strcmp(mode, "hang")) sleep(1);
  return 0;
}

void *tflite_plugin_create_delegate(char **keys, char **values, size_t count,
                                    void (*report)(const char *)) {
  struct delegate *self = calloc(1, sizeof *self);
  if (count) strncpy(mode, values[0], sizeof mode - 1);
  if (!strcmp(mode, "refuse")) {
    report("no such board");
    return NULL;
  }
  self->prepare = prepare;
  return self;
}

void tflite_plugin_destroy_delegate(void *self) {
  if (!strcmp(mode, "late")) abort();
  free(self);
}
