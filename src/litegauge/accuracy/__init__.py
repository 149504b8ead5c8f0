"""Is it right: run a model on known inputs, and compare runtimes, models and devices."""
