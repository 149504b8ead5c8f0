"""export: the source files that firmware needs to run a model."""
