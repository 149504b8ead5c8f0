/* litegauge's implementation of the TensorFlow Lite benchmark C API. Valid C99 and C++11.
 *
 * Handles are not thread-safe, but separate models may run on separate threads. */
#ifndef LITEGAUGE_BENCHMARK_C_API_H
#define LITEGAUGE_BENCHMARK_C_API_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* LiteRT's own header defines this too. To use both, include that one first. */
#if !defined(TENSORFLOW_LITE_CORE_C_C_API_TYPES_H_) && !defined(TENSORFLOW_LITE_C_C_API_TYPES_H_)
typedef enum TfLiteStatus { kTfLiteOk = 0, kTfLiteError = 1 } TfLiteStatus;
#endif

typedef enum { TfLiteBenchmarkWarmup = 0, TfLiteBenchmarkRegular = 1 } TfLiteBenchmarkRunType;

/* The runs of one phase, in microseconds. */
typedef struct TfLiteBenchmarkInt64Stat {
  bool empty;
  int64_t first;
  int64_t newest;
  int64_t max;
  int64_t min;
  int64_t count;
  int64_t sum;
  double squared_sum;
  bool all_same;
  double avg;
  int64_t std_deviation;
} TfLiteBenchmarkInt64Stat;

/* Results. A pointer to them is valid only during the benchmark-end callback. */
typedef struct TfLiteBenchmarkResults TfLiteBenchmarkResults;

TfLiteBenchmarkInt64Stat TfLiteBenchmarkResultsGetInferenceTimeMicroseconds(
    const TfLiteBenchmarkResults *results);
TfLiteBenchmarkInt64Stat TfLiteBenchmarkResultsGetWarmupTimeMicroseconds(
    const TfLiteBenchmarkResults *results);
int64_t TfLiteBenchmarkResultsGetStartupLatencyMicroseconds(const TfLiteBenchmarkResults *results);
uint64_t TfLiteBenchmarkResultsGetInputBytes(const TfLiteBenchmarkResults *results);
/* Input MiB a second. NaN if there was no regular run. */
double TfLiteBenchmarkResultsGetThroughputMbPerSecond(const TfLiteBenchmarkResults *results);

/* Listeners. Callbacks run on the thread that runs the model, outside the timing. Any may be
 * NULL. The benchmark-end callback is not called after a failure. */
typedef struct TfLiteBenchmarkListener TfLiteBenchmarkListener;

TfLiteBenchmarkListener *TfLiteBenchmarkListenerCreate(void);
void TfLiteBenchmarkListenerDelete(TfLiteBenchmarkListener *listener);
void TfLiteBenchmarkListenerSetCallbacks(
    TfLiteBenchmarkListener *listener, void *user_data,
    void (*on_benchmark_start)(void *user_data),
    void (*on_single_run_start)(void *user_data, TfLiteBenchmarkRunType run_type),
    void (*on_single_run_end)(void *user_data),
    void (*on_benchmark_end)(void *user_data, TfLiteBenchmarkResults *results));

/* Models. A failure prints its cause on standard error and returns kTfLiteError. */
typedef struct TfLiteBenchmarkTfLiteModel TfLiteBenchmarkTfLiteModel;

TfLiteBenchmarkTfLiteModel *TfLiteBenchmarkTfLiteModelCreate(void);
void TfLiteBenchmarkTfLiteModelDelete(TfLiteBenchmarkTfLiteModel *model);
/* The listener must outlive every run of the model. */
void TfLiteBenchmarkTfLiteModelAddListener(TfLiteBenchmarkTfLiteModel *model,
                                           const TfLiteBenchmarkListener *listener);
/* Set benchmark_model's flags, on top of those of earlier calls, and run. argv[0] is skipped. */
TfLiteStatus TfLiteBenchmarkTfLiteModelRunWithArgs(TfLiteBenchmarkTfLiteModel *model, int argc,
                                                   char **argv);
/* Run with the flags that are set. */
TfLiteStatus TfLiteBenchmarkTfLiteModelRun(TfLiteBenchmarkTfLiteModel *model);
/* Check that the model loads with the flags that are set. A run does not need this first. */
TfLiteStatus TfLiteBenchmarkTfLiteModelInit(TfLiteBenchmarkTfLiteModel *model);

#ifdef __cplusplus
}
#endif

#endif
