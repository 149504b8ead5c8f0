"""Read and write a model's bytes: as a flatbuffer, or as an array in C source."""
