"""inputs and run: make a model's input tensors, and compute its outputs."""
