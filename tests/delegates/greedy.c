/* An external delegate that takes every op and computes nothing. Its "mode" option makes the
   invoke crash, hang or fail, or leaves every op to the runtime. */
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct registration {
  void *init, *free, *prepare;
  int (*invoke)(void *, void *);
  void *unused[12];
};

struct context {
  size_t tensors_size;
  int (*get_plan)(struct context *, int **);
  void *unused[6];
  int (*replace)(struct context *, struct registration, const int *, void *);
};

struct delegate {
  void *data;
  int (*prepare)(struct context *, struct delegate *);
  void *unused[3];
  int64_t flags;
  void *builder;
};

static char mode[16];

static int invoke(void *context, void *node) {
  if (!strcmp(mode, "crash")) raise(SIGSEGV);
  while (!strcmp(mode, "hang")) sleep(1);
  return !strcmp(mode, "fail");
}

static int prepare(struct context *context, struct delegate *self) {
  int *plan;
  if (context->get_plan(context, &plan)) return 1;
  if (!plan[0] || !strcmp(mode, "decline")) return 0;
  int nodes[2] = {1, plan[1]};
  return context->replace(context, (struct registration){.invoke = invoke}, nodes, self);
}

void *tflite_plugin_create_delegate(char **keys, char **values, size_t count,
                                    void (*report)(const char *)) {
  if (count) strncpy(mode, values[0], sizeof mode - 1);
  if (!strcmp(mode, "refuse")) return NULL;
  struct delegate *self = calloc(1, sizeof *self);
  self->prepare = prepare;
  return self;
}

void tflite_plugin_destroy_delegate(void *self) { free(self); }
