"""kernels: compare backends on generated one-op models."""
