"""How far apart two tensors are, and whether that is only rounding."""
