"""Is it right: compare the tensors that backends, models and devices compute."""
