"""check: one gate for many models, built on the other commands."""
