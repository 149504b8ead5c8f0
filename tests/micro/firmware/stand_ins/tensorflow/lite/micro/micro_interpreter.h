// Stands in for TFLite Micro's interpreter. Whatever the model, one op copies 8 floats.
// The first of them can ask for something else: see Invoke.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

struct TfLiteTensor {
  struct {
    uint8_t* uint8;
  } data;
  size_t bytes;
};

namespace tflite {
inline const uint8_t* GetModel(const uint8_t* data) { return data; }

struct MicroProfilerInterface {
  virtual ~MicroProfilerInterface() {}
  virtual uint32_t BeginEvent(const char* tag) = 0;
  virtual void EndEvent(uint32_t event) = 0;
};

struct MicroAllocator {
  static size_t GetDefaultTailUsage(bool) { return 64; }
  static MicroAllocator* Create(uint8_t* arena, size_t bytes) {
    if (bytes < 64) abort();
    return reinterpret_cast<MicroAllocator*>(arena);
  }
};

struct MicroResourceVariables {
  int count;
  static MicroResourceVariables* Create(MicroAllocator*, int count) {
    static MicroResourceVariables table;
    table.count = count;
    return &table;
  }
};

class MicroInterpreter {
 public:
  template <class Resolver>
  MicroInterpreter(const uint8_t*, const Resolver&, MicroAllocator* allocator,
                   MicroResourceVariables* variables, MicroProfilerInterface* profiler)
      : input_{{reinterpret_cast<uint8_t*>(allocator)}, 32},
        output_{{input_.data.uint8 + 32}, 32},
        used_bytes_(64 + (variables ? 20 * variables->count : 0)),
        profiler_(profiler) {}

  TfLiteStatus AllocateTensors() { return kTfLiteOk; }
  size_t arena_used_bytes() const { return used_bytes_; }
  size_t inputs_size() const { return 1; }
  size_t outputs_size() const { return 1; }
  TfLiteTensor* input(size_t) { return &input_; }
  TfLiteTensor* output(size_t) { return &output_; }

  TfLiteStatus Invoke() {
    float request;
    memcpy(&request, input_.data.uint8, sizeof request);
    const uint32_t event = profiler_->BeginEvent("COPY");
    if (request == 100) *static_cast<volatile int*>(null_) = 0;
    if (request == 200) abort();
    memcpy(output_.data.uint8, input_.data.uint8, output_.bytes);
    profiler_->EndEvent(event);
    return request == 300 ? static_cast<TfLiteStatus>(-9) : kTfLiteOk;
  }

 private:
  TfLiteTensor input_, output_;
  size_t used_bytes_;
  MicroProfilerInterface* profiler_;
  void* volatile null_ = nullptr;
};
}  // namespace tflite
