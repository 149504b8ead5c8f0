"""diff-tensors: compare two tensor files, with no model."""
