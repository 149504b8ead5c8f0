/* Each run is a child process, litegauge/compat/c_child.py, so that the host program holds neither
 * Python nor the runtime. The child sends an event of one byte over a socket, and waits for a byte
 * in reply while the callbacks run. LITEGAUGE_PYTHON is defined when the library is built. */
#define _GNU_SOURCE

#include "benchmark_c_api.h"

#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#include <fcntl.h>
#define environ (*_NSGetEnviron())
#endif

enum { START = 's', WARMUP = 'w', REGULAR = 'r', RUN_END = 'e', END = 'E' };
enum { PARSED = 'p', SUCCEEDED = '0', FAILED = '1' };

struct TfLiteBenchmarkResults { /* The child packs it in this layout. */
  TfLiteBenchmarkInt64Stat inference, warmup;
  int64_t startup_us;
  uint64_t input_bytes;
  double throughput;
};

struct TfLiteBenchmarkListener {
  void *user_data;
  void (*start)(void *);
  void (*run_start)(void *, TfLiteBenchmarkRunType);
  void (*run_end)(void *);
  void (*end)(void *, TfLiteBenchmarkResults *);
};

struct TfLiteBenchmarkTfLiteModel {
  const TfLiteBenchmarkListener **listeners;
  size_t listener_count;
  char *flags; /* Those that are set, as the child last encoded them. */
  bool out_of_memory;
};

static const TfLiteBenchmarkResults *or_none(const TfLiteBenchmarkResults *results) {
#define EMPTY {true, 0, 0, INT64_MIN, INT64_MAX, 0, 0, 0, true, 0, 0}
  static const TfLiteBenchmarkResults none = {EMPTY, EMPTY, 0, 0, NAN};
  return results ? results : &none;
}

TfLiteBenchmarkInt64Stat TfLiteBenchmarkResultsGetInferenceTimeMicroseconds(
    const TfLiteBenchmarkResults *results) {
  return or_none(results)->inference;
}

TfLiteBenchmarkInt64Stat TfLiteBenchmarkResultsGetWarmupTimeMicroseconds(
    const TfLiteBenchmarkResults *results) {
  return or_none(results)->warmup;
}

int64_t TfLiteBenchmarkResultsGetStartupLatencyMicroseconds(const TfLiteBenchmarkResults *results) {
  return or_none(results)->startup_us;
}

uint64_t TfLiteBenchmarkResultsGetInputBytes(const TfLiteBenchmarkResults *results) {
  return or_none(results)->input_bytes;
}

double TfLiteBenchmarkResultsGetThroughputMbPerSecond(const TfLiteBenchmarkResults *results) {
  return or_none(results)->throughput;
}

TfLiteBenchmarkListener *TfLiteBenchmarkListenerCreate(void) {
  return calloc(1, sizeof(TfLiteBenchmarkListener));
}

void TfLiteBenchmarkListenerDelete(TfLiteBenchmarkListener *listener) { free(listener); }

void TfLiteBenchmarkListenerSetCallbacks(TfLiteBenchmarkListener *listener, void *user_data,
                                         void (*start)(void *),
                                         void (*run_start)(void *, TfLiteBenchmarkRunType),
                                         void (*run_end)(void *),
                                         void (*end)(void *, TfLiteBenchmarkResults *)) {
  if (listener) *listener = (TfLiteBenchmarkListener){user_data, start, run_start, run_end, end};
}

TfLiteBenchmarkTfLiteModel *TfLiteBenchmarkTfLiteModelCreate(void) {
  return calloc(1, sizeof(TfLiteBenchmarkTfLiteModel));
}

void TfLiteBenchmarkTfLiteModelDelete(TfLiteBenchmarkTfLiteModel *model) {
  if (!model) return;
  free(model->listeners);
  free(model->flags);
  free(model);
}

void TfLiteBenchmarkTfLiteModelAddListener(TfLiteBenchmarkTfLiteModel *model,
                                           const TfLiteBenchmarkListener *listener) {
  if (!model || !listener) return;
  void *grown = realloc(model->listeners, (model->listener_count + 1) * sizeof listener);
  if (!grown) {
    model->out_of_memory = true; /* The next run reports it. */
    return;
  }
  model->listeners = grown;
  model->listeners[model->listener_count++] = listener;
}

static TfLiteStatus fail(const char *what, int error) {
  fprintf(stderr, "ERROR: %s: %s\n", what, strerror(error));
  return kTfLiteError;
}

static bool receive(int link, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = read(link, (char *)data + done, size - done);
    if (count > 0) done += (size_t)count;
    else if (count == 0 || errno != EINTR) return false;
  }
  return true;
}

static bool receive_flags(int link, TfLiteBenchmarkTfLiteModel *model) {
  uint32_t size;
  char *flags = receive(link, &size, sizeof size) ? calloc((size_t)size + 1, 1) : NULL;
  bool is_whole = flags && receive(link, flags, size);
  free(is_whole ? model->flags : flags);
  if (is_whole) model->flags = flags;
  return is_whole;
}

static void tell(TfLiteBenchmarkTfLiteModel *model, char event, TfLiteBenchmarkResults *results) {
  for (size_t i = 0; i < model->listener_count; i++) {
    const TfLiteBenchmarkListener *each = model->listeners[i];
    if (event == START && each->start) each->start(each->user_data);
    if (event == WARMUP && each->run_start) each->run_start(each->user_data, TfLiteBenchmarkWarmup);
    if (event == REGULAR && each->run_start) each->run_start(each->user_data, TfLiteBenchmarkRegular);
    if (event == RUN_END && each->run_end) each->run_end(each->user_data);
    if (event == END && each->end) each->end(each->user_data, results);
  }
}

/* The status comes over the socket, because a host may ignore SIGCHLD or reap every child. */
static TfLiteStatus follow(int link, TfLiteBenchmarkTfLiteModel *model) {
  TfLiteBenchmarkResults results;
  for (char event; receive(link, &event, 1);) {
    if (event == SUCCEEDED || event == FAILED) return event == FAILED ? kTfLiteError : kTfLiteOk;
    if (event == PARSED && !receive_flags(link, model)) break;
    if (event == END && !receive(link, &results, sizeof results)) break;
    tell(model, event, &results);
    while (send(link, "", 1, MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
  }
  fputs("ERROR: litegauge ended before the benchmark did, in " LITEGAUGE_PYTHON "\n", stderr);
  return kTfLiteError;
}

static int open_link(int ends[2]) {
#ifdef SOCK_CLOEXEC
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
#else
  return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC) ||
         fcntl(ends[1], F_SETFD, FD_CLOEXEC);
#endif
}

static TfLiteStatus spawn(TfLiteBenchmarkTfLiteModel *model, char **command) {
  int ends[2];
  pid_t child;
  posix_spawn_file_actions_t actions;
  if (open_link(ends)) return fail("cannot open a socket", errno);
  fflush(stdout); /* What the host has printed comes before the child's log. */
  int error = posix_spawn_file_actions_init(&actions);
  if (!error) {
    error = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    if (!error) error = posix_spawn(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  close(ends[1]);
  TfLiteStatus status = error ? fail("cannot start " LITEGAUGE_PYTHON, error) : follow(ends[0], model);
  close(ends[0]);
  while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
  return status;
}

static TfLiteStatus run(TfLiteBenchmarkTfLiteModel *model, char *mode, int argc, char **argv) {
  if (!model || argc < 0 || (argc && !argv)) return fail("cannot run the benchmark", EINVAL);
  /* Runs go one at a time only if a callback has to bracket each. */
  for (size_t i = 0; i < model->listener_count && !strcmp(mode, "batch"); i++)
    if (model->listeners[i]->run_start || model->listeners[i]->run_end) mode = "step";
  /* -c, because -m would search the current folder for modules. */
  char *start[] = {LITEGAUGE_PYTHON, "-c",
                   "import sys; sys.path[:] = filter(None, sys.path); "
                   "from litegauge.compat.c_child import main; main()",
                   mode, model->flags ? model->flags : "{}"};
  size_t count = sizeof start / sizeof *start;
  char **command = model->out_of_memory ? NULL : calloc(count + (size_t)argc + 1, sizeof *command);
  if (!command) return fail("cannot run the benchmark", ENOMEM);
  memcpy(command, start, sizeof start);
  for (int i = 1; i < argc; i++)
    if (argv[i]) command[count++] = argv[i];
  TfLiteStatus status = spawn(model, command);
  free(command);
  return status;
}

TfLiteStatus TfLiteBenchmarkTfLiteModelRunWithArgs(TfLiteBenchmarkTfLiteModel *model, int argc,
                                                   char **argv) {
  return run(model, "batch", argc, argv);
}

TfLiteStatus TfLiteBenchmarkTfLiteModelRun(TfLiteBenchmarkTfLiteModel *model) {
  return run(model, "batch", 0, NULL);
}

TfLiteStatus TfLiteBenchmarkTfLiteModelInit(TfLiteBenchmarkTfLiteModel *model) {
  return run(model, "init", 0, NULL);
}
