"""Run a model on a backend, wherever its runtime is, and name the cause when that fails."""
