"""Read and write tensor files, and fit their values to a model's tensors."""
