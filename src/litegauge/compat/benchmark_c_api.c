/* The library behind benchmark_c_api.h.
 *
 * Each Init or run is a child process, litegauge/compat/c_child.py, so that the calling program
 * holds neither Python nor the runtime. The child sends an event of one byte over a socket, and
 * waits for a byte in reply while the callbacks run. LITEGAUGE_PYTHON, the path of the Python to
 * start, is defined when the library is built. */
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

/* The events that the child sends. */
enum {
  FLAGS_PARSED = 'p', /* Its payload is a uint32 length, then the given flags as JSON. */
  BENCHMARK_START = 's',
  WARMUP_RUN_START = 'w',
  REGULAR_RUN_START = 'r',
  RUN_END = 'e',
  BENCHMARK_END = 'E', /* Its payload is a TfLiteBenchmarkResults. */
  SUCCEEDED = '0',
  FAILED = '1',
};

/* The child packs it in this layout. */
struct TfLiteBenchmarkResults {
  TfLiteBenchmarkInt64Stat inference;
  TfLiteBenchmarkInt64Stat warmup;
  int64_t startup_us;
  uint64_t input_bytes;
  double throughput_mib_per_s;
};

struct TfLiteBenchmarkListener {
  void *user_data;
  void (*on_start)(void *);
  void (*on_run_start)(void *, TfLiteBenchmarkRunType);
  void (*on_run_end)(void *);
  void (*on_end)(void *, TfLiteBenchmarkResults *);
};

struct TfLiteBenchmarkTfLiteModel {
  const TfLiteBenchmarkListener **listeners;
  size_t listener_count;
  char *flags;        /* Those that are set, as the child last encoded them. */
  bool out_of_memory; /* A listener could not be added. Every later run reports it. */
};

/* ---- Results ---- */

#define EMPTY_STAT {.empty = true, .max = INT64_MIN, .min = INT64_MAX, .all_same = true}

/* NULL reads as the results of no runs. */
static const TfLiteBenchmarkResults *or_empty(const TfLiteBenchmarkResults *results) {
  static const TfLiteBenchmarkResults empty = {
      .inference = EMPTY_STAT, .warmup = EMPTY_STAT, .throughput_mib_per_s = NAN};
  return results ? results : &empty;
}

TfLiteBenchmarkInt64Stat TfLiteBenchmarkResultsGetInferenceTimeMicroseconds(
    const TfLiteBenchmarkResults *results) {
  return or_empty(results)->inference;
}

TfLiteBenchmarkInt64Stat TfLiteBenchmarkResultsGetWarmupTimeMicroseconds(
    const TfLiteBenchmarkResults *results) {
  return or_empty(results)->warmup;
}

int64_t TfLiteBenchmarkResultsGetStartupLatencyMicroseconds(const TfLiteBenchmarkResults *results) {
  return or_empty(results)->startup_us;
}

uint64_t TfLiteBenchmarkResultsGetInputBytes(const TfLiteBenchmarkResults *results) {
  return or_empty(results)->input_bytes;
}

double TfLiteBenchmarkResultsGetThroughputMbPerSecond(const TfLiteBenchmarkResults *results) {
  return or_empty(results)->throughput_mib_per_s;
}

/* ---- Listeners ---- */

TfLiteBenchmarkListener *TfLiteBenchmarkListenerCreate(void) {
  return calloc(1, sizeof(TfLiteBenchmarkListener));
}

void TfLiteBenchmarkListenerDelete(TfLiteBenchmarkListener *listener) { free(listener); }

void TfLiteBenchmarkListenerSetCallbacks(TfLiteBenchmarkListener *listener, void *user_data,
                                         void (*on_start)(void *),
                                         void (*on_run_start)(void *, TfLiteBenchmarkRunType),
                                         void (*on_run_end)(void *),
                                         void (*on_end)(void *, TfLiteBenchmarkResults *)) {
  if (!listener) return;
  *listener = (TfLiteBenchmarkListener){user_data, on_start, on_run_start, on_run_end, on_end};
}

/* Call the listener's callback for this event, if it has one. */
static void notify(const TfLiteBenchmarkListener *listener, char event,
                   TfLiteBenchmarkResults *results) {
  void *user_data = listener->user_data;
  switch (event) {
    case BENCHMARK_START:
      if (listener->on_start) listener->on_start(user_data);
      break;
    case WARMUP_RUN_START:
      if (listener->on_run_start) listener->on_run_start(user_data, TfLiteBenchmarkWarmup);
      break;
    case REGULAR_RUN_START:
      if (listener->on_run_start) listener->on_run_start(user_data, TfLiteBenchmarkRegular);
      break;
    case RUN_END:
      if (listener->on_run_end) listener->on_run_end(user_data);
      break;
    case BENCHMARK_END:
      if (listener->on_end) listener->on_end(user_data, results);
      break;
  }
}

/* ---- The child process ---- */

static TfLiteStatus fail(const char *what, int error) {
  fprintf(stderr, "ERROR: %s: %s\n", what, strerror(error));
  return kTfLiteError;
}

/* Read exactly `size` bytes. False means that the child has gone. */
static bool receive(int link, void *data, size_t size) {
  size_t done = 0;
  while (done < size) {
    ssize_t count = read(link, (char *)data + done, size - done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += (size_t)count;
  }
  return true;
}

/* Read the payload of FLAGS_PARSED. The model keeps its flags unless the new ones arrive whole. */
static bool receive_flags(int link, TfLiteBenchmarkTfLiteModel *model) {
  uint32_t size;
  if (!receive(link, &size, sizeof size)) return false;
  char *flags = calloc((size_t)size + 1, 1);
  if (!flags || !receive(link, flags, size)) {
    free(flags);
    return false;
  }
  free(model->flags);
  model->flags = flags;
  return true;
}

/* Let the child go on. If it has gone, the next read finds that out. */
static void send_reply(int link) {
  while (send(link, "", 1, MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
}

/* Pass the child's events to the listeners, up to the last, which is its status. That comes over
 * the socket because the calling program may ignore SIGCHLD, or reap every child. */
static TfLiteStatus handle_events(int link, TfLiteBenchmarkTfLiteModel *model) {
  TfLiteBenchmarkResults results;
  char event;
  while (receive(link, &event, 1)) {
    if (event == SUCCEEDED) return kTfLiteOk;
    if (event == FAILED) return kTfLiteError;
    if (event == FLAGS_PARSED && !receive_flags(link, model)) break;
    if (event == BENCHMARK_END && !receive(link, &results, sizeof results)) break;
    for (size_t i = 0; i < model->listener_count; i++) {
      notify(model->listeners[i], event, &results);
    }
    send_reply(link);
  }
  fputs("ERROR: litegauge ended before the benchmark did, in " LITEGAUGE_PYTHON "\n", stderr);
  return kTfLiteError;
}

/* Open a pair of sockets that close on exec. Return 0, or else set errno. */
static int open_link(int ends[2]) {
#ifdef SOCK_CLOEXEC
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
#else
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) return -1;
  if (fcntl(ends[0], F_SETFD, FD_CLOEXEC)) return -1;
  return fcntl(ends[1], F_SETFD, FD_CLOEXEC);
#endif
}

/* Start `command` with `link` as its standard input. Return 0 or an error number. */
static int start_child(char **command, int link, pid_t *child) {
  posix_spawn_file_actions_t actions;
  int error = posix_spawn_file_actions_init(&actions);
  if (error) return error;
  error = posix_spawn_file_actions_adddup2(&actions, link, STDIN_FILENO);
  if (!error) error = posix_spawn(child, command[0], &actions, NULL, command, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/* Start the child, handle its events, and wait for it to exit. */
static TfLiteStatus run_child(TfLiteBenchmarkTfLiteModel *model, char **command) {
  int ends[2];
  if (open_link(ends)) return fail("cannot open a socket", errno);
  int own_end = ends[0];
  int child_end = ends[1];

  fflush(stdout); /* What the calling program has printed comes before the child's log. */
  pid_t child;
  int error = start_child(command, child_end, &child);
  close(child_end);
  if (error) {
    close(own_end);
    return fail("cannot start " LITEGAUGE_PYTHON, error);
  }

  TfLiteStatus status = handle_events(own_end, model);
  close(own_end);
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
  return status;
}

/* Run c_child.main in one of its modes, with the model's flags and argv[1:]. */
static TfLiteStatus call_python(TfLiteBenchmarkTfLiteModel *model, char *mode, int argc,
                                char **argv) {
  if (!model || argc < 0 || (argc && !argv)) return fail("cannot run the benchmark", EINVAL);
  if (model->out_of_memory) return fail("cannot run the benchmark", ENOMEM);

  /* -c, because -m would search the current folder for modules. */
  char *script =
      "import sys; sys.path[:] = filter(None, sys.path); "
      "from litegauge.compat.c_child import main; main()";
  char *prefix[] = {LITEGAUGE_PYTHON, "-c", script, mode, model->flags ? model->flags : "{}"};
  size_t count = sizeof prefix / sizeof *prefix;
  char **command = calloc(count + (size_t)argc + 1, sizeof *command);
  if (!command) return fail("cannot run the benchmark", ENOMEM);
  memcpy(command, prefix, sizeof prefix);
  for (int i = 1; i < argc; i++) {
    if (argv[i]) command[count++] = argv[i];
  }

  TfLiteStatus status = run_child(model, command);
  free(command);
  return status;
}

/* ---- Models ---- */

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
    model->out_of_memory = true;
    return;
  }
  model->listeners = grown;
  model->listeners[model->listener_count++] = listener;
}

static bool has_run_callbacks(const TfLiteBenchmarkTfLiteModel *model) {
  for (size_t i = 0; i < model->listener_count; i++) {
    if (model->listeners[i]->on_run_start || model->listeners[i]->on_run_end) return true;
  }
  return false;
}

TfLiteStatus TfLiteBenchmarkTfLiteModelRunWithArgs(TfLiteBenchmarkTfLiteModel *model, int argc,
                                                   char **argv) {
  /* Runs go one at a time only if a callback has to bracket each. */
  char *mode = model && has_run_callbacks(model) ? "step" : "batch";
  return call_python(model, mode, argc, argv);
}

TfLiteStatus TfLiteBenchmarkTfLiteModelRun(TfLiteBenchmarkTfLiteModel *model) {
  return TfLiteBenchmarkTfLiteModelRunWithArgs(model, 0, NULL);
}

TfLiteStatus TfLiteBenchmarkTfLiteModelInit(TfLiteBenchmarkTfLiteModel *model) {
  return call_python(model, "init", 0, NULL);
}
