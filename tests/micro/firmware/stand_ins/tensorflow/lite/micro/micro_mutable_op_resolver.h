// Stands in for an old TFLite Micro's resolver, which has only some of today's methods.
#pragma once

enum TfLiteStatus : unsigned char { kTfLiteOk, kTfLiteError };

namespace tflite {
template <unsigned kSlots>
class MicroMutableOpResolver {
 public:
  TfLiteStatus AddConv2D() { return Add(); }
  TfLiteStatus AddFullyConnected() { return Add(); }
  TfLiteStatus AddRfft() { return Add(); }
  TfLiteStatus AddCustom(const char*, int) { return Add(); }

 private:
  TfLiteStatus Add() { return used_++ < kSlots ? kTfLiteOk : kTfLiteError; }
  unsigned used_ = 0;
};
}  // namespace tflite
