"""Build a model from numpy-like expressions, without TensorFlow."""
