/* The engine for TFLite Micro. It is C++11, and needs a TFLite Micro of 2023 or later. */
#include "litegauge_engine.h"

#include <string.h>

#include <new>

#include "litegauge_ops.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

// TFLite Micro's cortex_m_generic build drops its log unless this is called. Other builds lack the
// function, and write their log to Serial or to standard error by themselves.
#if defined(__GNUC__) && defined(__arm__)
#define LOG_MAY_NEED_CALLBACK
extern "C" void RegisterDebugLogCallback(void (*callback)(const char*)) __attribute__((weak));
#endif

namespace {

// kTfLiteAbort, with which a streaming op ends an invoke early. Its value has changed.
constexpr int kAbort = 15;
constexpr int kOldAbort = -9;

#define COUNT(...) +1
#define NAME(name, ...) name " "
constexpr unsigned kOpCount = 0 LITEGAUGE_OPS(COUNT) LITEGAUGE_CUSTOM_OPS(COUNT);
constexpr size_t kNamesBytes = sizeof("" LITEGAUGE_OPS(NAME) LITEGAUGE_CUSTOM_OPS(NAME));

class Profiler : public tflite::MicroProfilerInterface {
 public:
  uint32_t BeginEvent(const char*) override {
    litegauge_op_begin();
    return 0;
  }
  void EndEvent(uint32_t) override { litegauge_op_end(); }

  // Without this, the virtual destructor would link the heap.
  static void operator delete(void*) {}
};

Profiler profiler;
tflite::MicroMutableOpResolver<kOpCount ? kOpCount : 1> resolver;
char op_names[kNamesBytes];
bool is_set_up = false;
alignas(tflite::MicroInterpreter) uint8_t interpreter_storage[sizeof(tflite::MicroInterpreter)];
tflite::MicroInterpreter* interpreter = nullptr;

// Two overloads for each op. The first calls the resolver's method. The compiler falls back on the
// second if this version of TFLite Micro lacks that method, and the op is then left out.
#define DEFINE_ADD(name, method)                                                      \
  template <class Resolver>                                                           \
  auto method(Resolver& ops, int) -> decltype(ops.method()) { return ops.method(); }  \
  template <class Resolver>                                                           \
  TfLiteStatus method(Resolver&, long) { return kTfLiteError; }
LITEGAUGE_OPS(DEFINE_ADD)

inline void ListIfAdded(const char* name, TfLiteStatus status) {
  if (status != kTfLiteOk) return;
  if (op_names[0] != '\0') strcat(op_names, " ");
  strcat(op_names, name);
}

void SetUpOnce() {
  if (is_set_up) return;
  is_set_up = true;
#ifdef LOG_MAY_NEED_CALLBACK
  if (RegisterDebugLogCallback) RegisterDebugLogCallback(litegauge_log);
#endif
#define ADD(name, method) ListIfAdded(name, method(resolver, 0));
#define ADD_CUSTOM(name, registration) ListIfAdded(name, resolver.AddCustom(name, registration));
  LITEGAUGE_OPS(ADD)
  LITEGAUGE_CUSTOM_OPS(ADD_CUSTOM)
}

// The allocator and the table of variables are built in the arena with no check that they fit.
// This is room for both, and is less than any model needs.
size_t UncheckedBytes(uint32_t variables) {
  const size_t variable_bytes = 5 * sizeof(void*);
  return tflite::MicroAllocator::GetDefaultTailUsage(false) + 64 + variables * variable_bytes;
}

}  // namespace

const char* litegauge_engine_ops(void) {
  SetUpOnce();
  return op_names;
}

const char* litegauge_engine_build(void) {
  // These are the macros of this file's compilation, which may lack some of the library's.
  return ""
#if defined(CMSIS_NN)
         "with CMSIS-NN, "
#elif defined(ESP_NN)
         "with ESP-NN, "
#endif
#if defined(TF_LITE_STRIP_ERROR_STRINGS)
         "with no log or profiler, "
#endif
#if defined(__clang__)
         "built by Clang " __clang_version__
#elif defined(__GNUC__)
         "built by GCC " __VERSION__
#else
         "built by an unknown compiler"
#endif
      ;
}

int litegauge_engine_load(const uint8_t* model, uint8_t* arena, uint32_t arena_bytes,
                          uint32_t variables) {
  SetUpOnce();
  if (arena_bytes < UncheckedBytes(variables)) {
    litegauge_log("Failed to allocate tail memory for the allocator itself.\n");
    return kTfLiteError;
  }
  tflite::MicroAllocator* allocator = tflite::MicroAllocator::Create(arena, arena_bytes);
  tflite::MicroResourceVariables* table = nullptr;
  if (variables > 0) table = tflite::MicroResourceVariables::Create(allocator, variables);
  tflite::MicroInterpreter* built = ::new (interpreter_storage)
      tflite::MicroInterpreter(tflite::GetModel(model), resolver, allocator, table, &profiler);
  const TfLiteStatus status = built->AllocateTensors();
  // A failed load may have corrupted the arena, which the destructor would follow pointers in.
  if (status == kTfLiteOk) interpreter = built;
  return status;
}

void litegauge_engine_unload(void) {
  if (interpreter != nullptr) interpreter->~MicroInterpreter();
  interpreter = nullptr;
}

uint32_t litegauge_engine_used_bytes(void) { return interpreter->arena_used_bytes(); }

uint8_t* litegauge_engine_tensor(int is_output, uint32_t index, uint32_t* bytes) {
  if (index >= (is_output ? interpreter->outputs_size() : interpreter->inputs_size())) {
    return nullptr;
  }
  TfLiteTensor* tensor = is_output ? interpreter->output(index) : interpreter->input(index);
  if (tensor->data.uint8 == nullptr) {
    // An empty tensor has no memory, but null would mean that there is no such tensor.
    *bytes = 0;
    return interpreter_storage;
  }
  *bytes = tensor->bytes;
  return tensor->data.uint8;
}

int litegauge_engine_invoke(void) {
  // On Arm, the status is an enum of one byte without a sign.
  const int status = static_cast<int8_t>(interpreter->Invoke());
  return status == kOldAbort ? kAbort : status;
}
