"""Seeded one-op models: make them, run them on several backends, and shrink what fails."""
