/* The engine: what the runner needs of a runtime. It holds one model at a time. */
#ifndef LITEGAUGE_ENGINE_H_
#define LITEGAUGE_ENGINE_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A model that is linked into flash. */
typedef struct {
  const uint8_t* data; /* Aligned to 16 bytes. */
  uint32_t bytes;
  uint8_t sha256[32]; /* Of those bytes. */
} LitegaugeFlashModel;

/* The engine defines these. A status is a TfLiteStatus, so 0 is success. */

/* The names of the ops that have a kernel, with spaces between: "ADD CONV_2D SignalRfft". */
const char* litegauge_engine_ops(void);

/* One line on how the runtime was built, such as its kernels and its compiler. */
const char* litegauge_engine_build(void);

/* The model in flash, or NULL. */
const LitegaugeFlashModel* litegauge_engine_flash_model(void);

/* Load a model, allocate its tensors in exactly this arena, and return the status.
 *
 * The model and the arena are aligned to 16 bytes, and the arena is zeroed. `variables` is the
 * number of resource variables to make room for, usually 0. The runner resets a model by loading
 * it again, as nothing else restores resource variables.
 */
int litegauge_engine_load(const uint8_t* model, uint8_t* arena, uint32_t arena_bytes,
                          uint32_t variables);

/* Forget the model. It is called once after each load, even a failed one, and before the model
 * or the arena is overwritten. The functions below are called only while a model is loaded. */
void litegauge_engine_unload(void);

/* The bytes of the arena that are in use. */
uint32_t litegauge_engine_used_bytes(void);

/* Return the data of an input or an output and set `*bytes`, or return NULL past the last one.
 * A tensor of no bytes has a pointer too. */
uint8_t* litegauge_engine_tensor(int is_output, uint32_t index, uint32_t* bytes);

/* Invoke once, and return the status. The runner times the whole of this call. */
int litegauge_engine_invoke(void);

/* The runner defines these, for the engine to call. */

/* Call these from the profiler hook, around every event. Events may nest, as in a WHILE op: the
 * runner reads the tick counter for the outermost ones, which are the ops of subgraph 0. */
void litegauge_op_begin(void);
void litegauge_op_end(void);

/* Send text of the runtime's log. A log that already goes to the same line needs no such call. */
void litegauge_log(const char* text);

#ifdef __cplusplus
}
#endif

#endif /* LITEGAUGE_ENGINE_H_ */
