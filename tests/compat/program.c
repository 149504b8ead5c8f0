/* A program on the C API, valid as C and as C++. Usage: program GRAPH_FLAG CRASH_FLAG
 * CRASH_FLAG, for a model with 256 bytes of input. It prints the first check that fails. */
#define _POSIX_C_SOURCE 200809L

#include "benchmark_c_api.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
  if (!(condition)) printf("line %d: %s\n", __LINE__, #condition), exit(1)

static char events[256];
static pthread_t caller;
static int64_t regular_runs = 3;

static void note(void *user_data, char event) {
  size_t length = strlen(events);
  CHECK(pthread_equal(pthread_self(), caller) && length + 2 < sizeof events);
  events[length] = *(const char *)user_data;
  events[length + 1] = event;
}

static bool saw(const char *expected) {
  bool same = !strcmp(events, expected);
  if (!same) printf("the events were %s\n", events);
  memset(events, 0, sizeof events);
  return same;
}

static void check_stat(TfLiteBenchmarkInt64Stat stat, int64_t count) {
  CHECK(!stat.empty && stat.count == count && stat.all_same == (stat.min == stat.max));
  CHECK(0 <= stat.min && stat.min <= stat.first && stat.first <= stat.max);
  /* With two or three runs, the fields give every sample. */
  int64_t middle = stat.sum - stat.first - stat.newest;
  CHECK(count == 2 ? middle == 0 : stat.min <= middle && middle <= stat.max);
  CHECK(stat.squared_sum == stat.first * stat.first + middle * middle + stat.newest * stat.newest);
  CHECK(stat.avg == (double)stat.sum / count);
  CHECK(fabs(sqrt(fabs(stat.squared_sum / count - stat.avg * stat.avg)) - stat.std_deviation) < 1.01);
}

static void on_start(void *user_data) { note(user_data, '['); }
static void on_run_end(void *user_data) { note(user_data, '.'); }
static void on_run_start(void *user_data, TfLiteBenchmarkRunType type) {
  note(user_data, type == TfLiteBenchmarkWarmup ? 'w' : 'r');
}

static void on_end(void *user_data, TfLiteBenchmarkResults *results) {
  TfLiteBenchmarkInt64Stat regular = TfLiteBenchmarkResultsGetInferenceTimeMicroseconds(results);
  double throughput = TfLiteBenchmarkResultsGetThroughputMbPerSecond(results);
  note(user_data, ']');
  check_stat(regular, regular_runs);
  check_stat(TfLiteBenchmarkResultsGetWarmupTimeMicroseconds(results), 2);
  CHECK(TfLiteBenchmarkResultsGetStartupLatencyMicroseconds(results) > 0);
  CHECK(TfLiteBenchmarkResultsGetInputBytes(results) == 256);
  CHECK(fabs(throughput * regular.avg * 1048576 / 256e6 - 1) < 1e-9);
}

int main(int argc, char **argv) {
  static char a[] = "a", b[] = "b";
  const char *first[] = {"program",      argv[1],           "--num_runs=3",
                         "--min_secs=0", "--warmup_runs=2", "--warmup_min_secs=0"};
  const char *fewer[] = {"program", "--num_runs=2"}, *bad[] = {"program", "--num_runs=x"};
  const char *crash[] = {"program", argv[2], argv[3]};
  TfLiteBenchmarkTfLiteModel *model = TfLiteBenchmarkTfLiteModelCreate();
  TfLiteBenchmarkListener *all = TfLiteBenchmarkListenerCreate();
  TfLiteBenchmarkListener *some = TfLiteBenchmarkListenerCreate();
  TfLiteBenchmarkListener *none = TfLiteBenchmarkListenerCreate();
  CHECK(argc == 4 && model && all && some && none);
  CHECK(sizeof(TfLiteBenchmarkInt64Stat) == 88 && offsetof(TfLiteBenchmarkInt64Stat, avg) == 72);
  caller = pthread_self();
  signal(SIGCHLD, SIG_IGN);
  TfLiteBenchmarkListenerSetCallbacks(all, a, on_start, on_run_start, on_run_end, on_end);
  TfLiteBenchmarkListenerSetCallbacks(some, b, on_start, NULL, NULL, on_end);
  TfLiteBenchmarkTfLiteModelAddListener(model, all);
  TfLiteBenchmarkTfLiteModelAddListener(model, none);
  TfLiteBenchmarkTfLiteModelAddListener(model, some);

  CHECK(TfLiteBenchmarkTfLiteModelInit(model) == kTfLiteError);
  CHECK(TfLiteBenchmarkTfLiteModelRun(NULL) == kTfLiteError);
  CHECK(TfLiteBenchmarkTfLiteModelRunWithArgs(model, 6, (char **)first) == kTfLiteOk);
  CHECK(saw("a[b[awa.awa.ara.ara.ara.a]b]"));
  CHECK(TfLiteBenchmarkTfLiteModelInit(model) == kTfLiteOk && saw(""));

  regular_runs = 2;
  TfLiteBenchmarkListenerSetCallbacks(all, NULL, NULL, NULL, NULL, NULL);
  CHECK(TfLiteBenchmarkTfLiteModelRunWithArgs(model, 2, (char **)fewer) == kTfLiteOk);
  CHECK(TfLiteBenchmarkTfLiteModelRunWithArgs(model, 2, (char **)bad) == kTfLiteError);
  CHECK(TfLiteBenchmarkTfLiteModelRun(model) == kTfLiteOk && saw("b[b]b[b]"));
  CHECK(TfLiteBenchmarkTfLiteModelRunWithArgs(model, 3, (char **)crash) == kTfLiteError);
  CHECK(saw("b["));

  TfLiteBenchmarkTfLiteModelDelete(model);
  TfLiteBenchmarkListenerDelete(all);
  TfLiteBenchmarkListenerDelete(some);
  TfLiteBenchmarkListenerDelete(none);
  puts("every check passed");
  return 0;
}
