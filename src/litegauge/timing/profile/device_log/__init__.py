"""Read what TFLite Micro's MicroProfiler printed on a board, amid other serial output."""
