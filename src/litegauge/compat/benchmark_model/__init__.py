"""Upstream's benchmark_model, and its sweep of performance options."""
