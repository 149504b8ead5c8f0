"""How to generate a one-op model, for each op that `kernels` covers."""
