"""diff --expected: check the tensors that a device dumped."""
